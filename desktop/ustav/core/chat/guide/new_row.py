"""A small model cannot keep to a sheet's columns, so it fills in a new row as a form, a column to a line."""

import asyncio
import re
from datetime import date

from ustav.core.chat.guide.interview import Interview, OffTrackError
from ustav.core.chat.guide.ranking import UserFile
from ustav.core.chat.guide.tables import shared, table_in
from ustav.core.documents.excel.number_formats import shown
from ustav.core.documents.excel.typed_values import typed_dates, typed_number
from ustav.core.documents.tables.layout import calculated_columns
from ustav.core.models.messages import Form
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.tools.tables.edit_cells import EDIT_CELLS

MAX_COLUMNS, MAX_ROWS = 20, 5


def _is_given(value: str, kind: str, request: str) -> bool:
    """The model fills a blank with the example's value, or with one that it makes up."""
    if kind == "date":
        return bool(typed_dates(value))
    if kind == "number":
        digits = re.findall(r"\d+", re.sub(r"(?<=\d)[ \u00a0](?=\d{3})", "", request))
        number = typed_number(value)
        return bool(number) and any(
            str(int(abs(one))) in digits for one in (number.readings.values() if number else ())
        )
    return bool(shared(value, request)) or value.lower() in re.findall(r"\w+", request.lower())


async def add_row(interview: Interview, file: UserFile, request: str) -> None:
    if not (table := await asyncio.to_thread(table_in, file, request)):
        raise OffTrackError
    last = table.sheet.rows[table.layout.rows[-1]]
    calculated = calculated_columns(table.sheet, table.layout)
    typed = {n: one for n, one in table.columns.items() if n not in calculated}
    if not 0 < len(typed) <= MAX_COLUMNS:
        raise OffTrackError
    starts = {f"{one.name}: ": n for n, one in typed.items()}
    example = "\n".join(start + (shown(last[n], False) if n in last else "-") for start, n in starts.items())
    today = f"Today is {date.today()}.\n\n" * bool(table.of_kind("date"))
    material = defused(f"{today}The last row of {file.name}:\n{example}")
    form = Form(tuple(starts), True, len(starts) * MAX_ROWS, most_tokens=60 * len(starts) + 100)
    order = "Write the new row in the same way. Put - where the request gives nothing."
    rows: list[dict[int, object]] = [{}]
    for line in (await interview.ask(Question(order, form, (file.path,), request, material))).split("\n"):
        if start := next((start for start in starts if line.startswith(start)), None):
            column, value = starts[start], line.removeprefix(start).strip()
            rows += [{}] * (column in rows[-1])
            rows[-1][column] = value if _is_given(value, typed[column].kind, request) else ""
    # A column that counts the rows goes on counting.
    counter = next(
        (n for n, one in typed.items() if one.values[-2:] == [len(one.values) - 1, len(one.values)]), None
    )
    named = [
        row
        for row in rows
        if any(row.get(n) for n, one in typed.items() if one.kind == "text") or not table.of_kind("text")
    ]
    filled = [row for n, row in enumerate(named) if any(row.values()) and row not in named[:n]]
    for count, row in enumerate(filled, len(table.layout.rows) + 1):
        row |= {counter: count} if counter == min(typed) else {}
    if not filled:
        raise OffTrackError
    values = [[row.get(n, "") for n in table.columns] for row in filled]
    cells = [{"range": "new", "value": row} for row in values]
    await interview.edit(EDIT_CELLS, {"path": file.name, "sheet": table.sheet.name, "cells": cells})
