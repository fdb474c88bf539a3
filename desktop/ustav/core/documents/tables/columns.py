"""Each column of a table is found to hold numbers, dates or texts, however they were typed."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from ustav.core.documents.excel.book import Cell, Sheet, address
from ustav.core.documents.excel.dates import moment_of
from ustav.core.documents.excel.number_formats import LAST_DAY, is_date_format, shown
from ustav.core.documents.excel.typed_values import TypedNumber, typed_dates, typed_number
from ustav.core.documents.tables.layout import Layout
from ustav.core.documents.tables.question import Spelling

MAX_NAMED = 3
_NOTHING = re.compile(r"(?i)[-–—]*|n/?a|nan|null|none|н/д")


class Column(Struct):
    name: str
    kind: Literal["number", "date", "text"]
    # A date is a text such as 2026-05-01.
    values: list[str | float | None]
    # The model has to be told this with any result that uses the column.
    remark: str = ""
    # Its values can be read in two ways, so a query may not use it.
    is_ambiguous: bool = False


def columns_of(sheet: Sheet, layout: Layout, is_1904: bool, spelling: Spelling) -> list[Column]:
    # A cell that is merged over several rows holds for each of them.
    covered = {
        (row, area.left): sheet.cell(area.top, area.left)
        for area in sheet.merged
        for row in range(area.top + 1, min(area.bottom, sheet.last_row) + 1)
    }

    def cells_of(column: int) -> list[Cell | None]:
        own = (sheet.cell(row, column) or _if_label(covered.get((row, column))) for row in layout.rows)
        return [cell if cell and cell.is_filled else None for cell in own]

    cells = {column: cells_of(column) for column in layout.names}
    texts = {cell.value for own in cells.values() for cell in own if cell and isinstance(cell.value, str)}
    numbers = {text: number for text in texts if (number := typed_number(text))}
    columns, taken = [], Counter[str]()
    for column, name in layout.names.items():
        taken[name.casefold()] += 1
        unique = name + f" {taken[name.casefold()]}" * (taken[name.casefold()] > 1)
        places = [address(row, column) for row in layout.rows]
        columns.append(_column(unique, cells[column], places, numbers, is_1904, spelling))
    return columns


def _if_label(cell: Cell | None) -> Cell | None:
    """A sum that is merged over several rows still counts once."""
    return (
        cell
        if cell
        and ((isinstance(cell.value, str) and not typed_number(cell.value)) or is_date_format(cell.format))
        else None
    )


def _decimal_signs(numbers: Sequence[TypedNumber]) -> set[str]:
    return {min(number.readings) for number in numbers if len(number.readings) == 1}


def _column(
    name: str,
    cells: list[Cell | None],
    places: list[str],
    numbers: dict[str, TypedNumber],
    is_1904: bool,
    spelling: Spelling,
) -> Column:
    texts = Counter(cell.value for cell in cells if cell and isinstance(cell.value, str))
    words = {text for text in texts if text not in numbers and not _NOTHING.fullmatch(text.strip())}
    dates = {text: found for text in words if (found := typed_dates(text))}
    stored = [cell for cell in cells if cell and isinstance(cell.value, float)]
    days = sum(is_date_format(cell.format) for cell in stored)
    count = {
        "text": sum(texts[text] for text in words if text not in dates),
        "number": len(stored) - days + sum(texts[text] for text in texts if text in numbers),
        "date": days + sum(texts[text] for text in dates),
    }
    # Among codes such as 007, 120 is a code too.
    has_codes = any(re.fullmatch(r"0\d+|\d{16,}", text.strip()) for text in words)
    if has_codes or count["text"] > max(count["number"], count["date"]) or not any(count.values()):
        return Column(name, "text", [" ".join(shown(c, is_1904).split()) if c else None for c in cells])
    column = Column(name, "date" if count["date"] > count["number"] else "number", [])
    readings = (
        _dates(column, dates, spelling.first)
        if column.kind == "date"
        else _numbers(column, list(texts), numbers, spelling.decimal)
    )
    strays = []
    for cell, place in zip(cells, places, strict=True):
        value = cell.value if cell else None
        if isinstance(value, str):
            value = readings.get(value)
        elif isinstance(value, float) and column.kind == "date":
            value = _iso(moment_of(value, is_1904).isoformat(" ")) if 0 <= value <= LAST_DAY else None
        elif cell and is_date_format(cell.format):
            value = None
        column.values.append(value)
        if (
            cell
            and value is None
            and not _NOTHING.fullmatch(text := shown(cell, is_1904).strip() or "no result")
        ):
            strays.append(f'{place} "{text[:40]}"')
    if column.kind == "date" and any(" " in str(value) for value in column.values):
        column.values = [
            f"{one} 00:00:00" if isinstance(one, str) and len(one) == 10 else one for one in column.values
        ]
    if strays and not column.is_ambiguous:
        more = f" and {len(strays) - MAX_NAMED} more" * (len(strays) > MAX_NAMED)
        column.remark += (
            f'"{name}" has no {column.kind} in {", ".join(strays[:MAX_NAMED])}{more}: counted as empty.'
        )
    return column


def _iso(moment: str) -> str:
    return moment.removesuffix(" 00:00:00").removeprefix("1899-12-30 ")


def _numbers(
    column: Column, texts: list[str], numbers: dict[str, TypedNumber], decimal: str
) -> dict[str, str | float]:
    """«1,234» is read as the other numbers of its column are written, or else those of the table."""
    own = {text: numbers[text] for text in texts if text in numbers}
    doubtful = next((text for text, number in own.items() if number.is_ambiguous), "")
    signs = (
        _decimal_signs(list(own.values())) or _decimal_signs(list(numbers.values())) if doubtful else {"."}
    )
    signs = {decimal} if decimal else signs
    if len(signs) != 1:
        column.is_ambiguous = True
        column.remark = (
            f'"{doubtful}" in "{column.name}" may be thousands or a fraction, and the file does not tell. '
            'Ask the user, and call again with one more argument: "decimal": "," or ".".'
        )
    return {
        text: one.readings.get(min(signs, default="."), min(one.readings.values()))
        for text, one in own.items()
    }


def _dates(column: Column, dates: dict[str, dict[str, datetime]], first: str) -> dict[str, str | float]:
    orders = {first} if first else {min(found) for found in dates.values() if len(found) == 1}
    doubtful = next((text for text, found in dates.items() if len(set(found.values())) > 1), "")
    if doubtful and len(orders) != 1:
        column.is_ambiguous = True
        column.remark = (
            f'"{doubtful}" in "{column.name}" may have its day or month first, and the file does not tell. '
            'Ask the user, and call again with one more argument: "first": "day" or "month".'
        )
    order = min(orders, default="day")
    return {text: _iso(found.get(order, min(found.values())).isoformat(" ")) for text, found in dates.items()}
