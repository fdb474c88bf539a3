"""«Подними цены на 7%» is arithmetic: the guide makes the formula, and the model names the column."""

import asyncio
import re
from decimal import Decimal

from ustav.core.chat.guide.cues import EACH, FILE_NAME, FILLER, LEFT_ALONE, VERB
from ustav.core.chat.guide.interview import Interview, OffTrackError
from ustav.core.chat.guide.ranking import UserFile, spans, words_of
from ustav.core.chat.guide.tables import Table, best_named, chosen_column, table_in, values_named
from ustav.core.documents.excel.book import address
from ustav.core.tools.tables.edit_cells import EDIT_CELLS
from ustav.core.workspace.words import folded

_UP = r"подн[ия]|повы[сш]|увелич|подорож|выр[оа]с|индексир|приба|накин|raise|increase|bump|\bup\b"
_DOWN = r"сни[зж]|пони[зж]|уменьш|подешев|скидк|скин|lower|reduce|decrease|\bcut\b|discount|\bdown\b"
_AMOUNT = re.compile(
    r"(?:\b(?:на|by) |(?=[\d.,]+ ?(?:%|процент|per "
    r"?cent)))\$?(\d[\d ]*(?:[.,]\d+)?) ?(%|процент\w*|per ?cent)?"
)
_TO_WHOLE = re.compile(r"до (?:цел\w+|рубл\w+)(?: рубл\w+)?|без копеек|(?:whole|nearest) \w+")
_IDLE = re.compile(
    rf"{_UP}|{_DOWN}|руб|округл|round|столб|колонк|таблиц|excel|эксел|лист|sheet|column|list|позици|товар|item|цен|price|ставк|rate"
)


def is_scaling(request: str) -> bool:
    text = folded(request)
    is_to_a_value = re.search(r"\b(?:до|to) \$?\d", text)
    return bool(_AMOUNT.search(text) and re.search(f"{_UP}|{_DOWN}", text) and not is_to_a_value)


def _rows_with(table: Table, text: str) -> set[int] | None:
    """Return None if the text names no row."""
    rows = None
    for column, values in values_named(table, text):
        own = {row for row, value in zip(table.layout.rows, column.values, strict=True) if value in values}
        rows = own if rows is None else rows & own or rows | own
    return rows


def _rows_meant(table: Table, request: str) -> set[int]:
    """A word that names nothing here may be about some rows, so they are not guessed at."""
    text = folded(FILE_NAME.sub(" ", LEFT_ALONE.sub(" ", request)))
    text = _TO_WHOLE.sub(" ", _AMOUNT.sub(" ", VERB.sub(" ", text)))
    if (rows := _rows_with(table, text)) is None:
        names = folded(" ".join((table.file.name, table.sheet.name, *table.layout.names.values())))
        rest = " ".join(
            word for word in re.findall(r"\w+", text) if not (_IDLE.match(word) or FILLER.match(word))
        )
        if (
            not EACH.search(text)
            and re.search(r"\b(?:на|для|у|of|for|on) ", text)
            and not all(w.search(names) for w in words_of(rest))
        ):
            raise OffTrackError
        rows = set(table.layout.rows)
    for clause in LEFT_ALONE.findall(request):
        if (spared := _rows_with(table, clause)) is None:
            raise OffTrackError
        rows -= spared
    return rows


async def scale(interview: Interview, file: UserFile, request: str) -> None:
    text, table = folded(request), await asyncio.to_thread(table_in, file, request)
    if not table or not (amount := _AMOUNT.search(text)):
        raise OffTrackError
    rows = await asyncio.to_thread(_rows_meant, table, request)
    typed = {
        number: column
        for number, column in table.columns.items()
        if column.kind == "number"
        and not all(not (cell := table.sheet.cell(row, number)) or cell.formula for row in rows)
    }
    if not typed:
        raise OffTrackError
    among = best_named(list(typed.values()), request)
    column = await chosen_column(interview, table, among, "Which column has to change?", request)
    number = next(number for number, one in typed.items() if one is column)
    step = Decimal(amount[1].replace(" ", "").replace(",", ".")) * (-1 if re.search(_DOWN, text) else 1)
    change = f"*{1 + step / 100}" if amount[2] else f"{step:+}"
    present = {row: cell for row in rows if (cell := table.sheet.cell(row, number))}
    plain = [row for row, cell in present.items() if isinstance(cell.value, float) and not cell.formula]
    cells = [
        {
            "range": f"{address(start, number)}:{address(end - 1, number)}",
            "compute": f"ROUND({address(start, number)}{change},{0 if _TO_WHOLE.search(text) else 2})",
        }
        for start, end in spans(plain)
    ]
    if not cells:
        raise OffTrackError
    # A number that is stored as text is not calculated with.
    texts = "".join(cell.value for cell in present.values() if isinstance(cell.value, str))
    interview.left += [file.name] * any(map(str.isdigit, texts))
    await interview.edit(EDIT_CELLS, {"path": file.name, "sheet": table.sheet.name, "cells": cells})
