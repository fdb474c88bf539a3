"""«Подними цены на 7%» is arithmetic: the guide makes the formula, and the model names the column."""

import asyncio
import re
from decimal import Decimal

from ustav.core.chat.guide.conditions import Conditions
from ustav.core.chat.guide.cues import FILE_NAME, FILLER, VERB
from ustav.core.chat.guide.interview import Interview, OffTrackError
from ustav.core.chat.guide.ranking import UserFile, spans
from ustav.core.chat.guide.tables import Table, best_named, chosen_column, table_in
from ustav.core.documents.excel.book import address
from ustav.core.tools.tables.edit_cells import EDIT_CELLS
from ustav.core.workspace.words import folded

_DIRECTION = re.compile(
    r"\b(?:(?P<up>подн[ия]|повы[сш]|увелич|подорож|выр[оа]с|(?:про)?индексир|приба|накин|добав|add\b|raise|increase|bump|up\b)"
    r"|сни[зж]|пони[зж]|уменьш|подешев|скин|lower|reduce|decrease|cut\b|down\b)\w*"
)
_AMOUNT = re.compile(
    r"(?:\b(?:на|by) |(?=[\d.,]+ ?(?:%|процент|per "
    r"?cent)))\$?(?P<number>\d+(?:[ ,]\d{3})*(?:[.,]\d\d?)?)(?!\d| год)"
    r" ?(?:(?P<percent>%|процент\w*|per ?cent)|(?P<thousands>тыс\w*))?"
)
_ROUNDED = re.compile(
    r"(?:округл\w+ |round\w* (?:\w+ )?to (?:the )?)(?:до )?(?:(десят|nearest ten)|(сот[ен]"
    r"|nearest hundred)|цел|рубл|whole|nearest)\w*(?: рубл\w+| \w+s\b| dollar)?|без копеек"
)
_TALK = re.compile(
    r"re|ve|ll|put\w*|go(?:es|ing)?|decided|want|spreadsheet|workbook|решил\w*|надо|хочу|хотим"
)


def is_scaling(request: str) -> bool:
    text = folded(FILE_NAME.sub(" ", request))
    is_to_a_value = re.search(r"\b(?:до|to|с|from) \$?\d", text) and "%" not in text
    return bool(_AMOUNT.search(text) and _DIRECTION.search(text) and not is_to_a_value)


def _rows_meant(table: Table, request: str) -> set[int]:
    """A word that names nothing here may be about some rows, so they are not guessed at."""
    conditions = Conditions(table, request)
    counts = [len(conditions.take(pattern)) for pattern in (_ROUNDED, _AMOUNT, _DIRECTION, VERB)]
    conditions.of_texts()
    left = (
        word
        for word in re.findall(r"\w+", conditions.rest)
        if not (FILLER.match(word) or _TALK.fullmatch(word))
    )
    if counts[1:3] != [1, 1] or conditions.not_understood() or not all(map(conditions.is_known, left)):
        raise OffTrackError
    rows = set(table.layout.rows)
    for one in conditions.found:
        # «Ивановой» is not also Иванов.
        if len(one.values) > 1 and len(re.findall(r"(?<=\w )[A-ZА-ЯЁ][a-zа-яё]", request)) == 1:
            raise OffTrackError
        own = {
            row
            for row, value in zip(table.layout.rows, one.column.values, strict=True)
            if value in one.values
        }
        rows = rows & own if one.sign == "IN" else rows - own
    return rows


def _formula_end(text: str) -> str:
    amount, direction, rounded = (pattern.search(text) for pattern in (_AMOUNT, _DIRECTION, _ROUNDED))
    assert amount and direction
    step = Decimal(re.sub(r"[ ,](?=\d{3})", "", amount["number"]).replace(",", "."))
    step *= (1 if direction["up"] else -1) * (1000 if amount["thousands"] else 1)
    return (
        f"*{1 + step / 100}" if amount["percent"] else f"{step:+}"
    ) + f",{-(rounded.lastindex or 0) if rounded else 2})"


async def scale(interview: Interview, file: UserFile, request: str) -> None:
    if not (table := await asyncio.to_thread(table_in, file, request)):
        raise OffTrackError
    rows = await asyncio.to_thread(_rows_meant, table, request)
    cells = {n: {row: cell for row in rows if (cell := table.sheet.cell(row, n))} for n in table.columns}
    plain = {
        n: [row for row, cell in own.items() if isinstance(cell.value, float) and not cell.formula]
        for n, own in cells.items()
    }
    if not (
        typed := {n: column for n, column in table.columns.items() if column.kind == "number" and plain[n]}
    ):
        raise OffTrackError
    column = await chosen_column(
        interview, table, best_named(list(typed.values()), request), "Which column has to change?", request
    )
    number, ending = (
        next(n for n, one in typed.items() if one is column),
        _formula_end(folded(FILE_NAME.sub(" ", request))),
    )
    orders = [
        {
            "range": f"{address(start, number)}:{address(end - 1, number)}",
            "compute": f"ROUND({address(start, number)}{ending}",
        }
        for start, end in spans(plain[number])
    ]
    # A number that is stored as text is not calculated with.
    texts = "".join(cell.value for cell in cells[number].values() if isinstance(cell.value, str))
    interview.left += [file.name] * any(map(str.isdigit, texts))
    await interview.edit(EDIT_CELLS, {"path": file.name, "sheet": table.sheet.name, "cells": orders})
