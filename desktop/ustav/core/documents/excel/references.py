"""The references in a formula are found and moved here."""

import re
from collections.abc import Callable, Iterator

from ustav.core.documents.excel.book import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    Book,
    ExcelTable,
    area_of,
    column_name,
    column_number,
)

MAX_NESTED_NAMES = 10
_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?\d+"
TOKEN = re.compile(
    r'(?P<text>"(?:[^"]|"")*")'
    r"|(?P<reference>(?:(?P<sheet>'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?"
    rf"(?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w(.!\[]))"
    r"|(?P<column>(?P<table>[\w.]*)\[(?P<inside>(?:'.|[^\[\]']|\[(?:'.|[^\]'])*\])*)\])"
    r"|(?P<function>[\w.]+(?=\())|(?P<number>\d+(?:\.\d+)?(?:[Ee][-+]?\d+)?)|(?P<name>[\w.\\]+)"
)
_PART = re.compile(r"(\$?)([A-Za-z]+|\d+)")
# What these refer to is known only when they are calculated.
_UNFORESEEN = re.compile(r"(?i)\b(?:INDIRECT|OFFSET)\(")


def quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


def sheet_named(token: re.Match[str]) -> str:
    name = token["sheet"] or ""
    return (name[1:-1].replace("''", "'") if name.startswith("'") else name).casefold()


def with_references(formula: str, change: Callable[[re.Match[str]], str]) -> str:
    """`change` gives the new text of a reference, without its sheet."""

    def changed(token: re.Match[str]) -> str:
        if not token["reference"]:
            return token[0]
        return formula[token.start() : token.start("area")] + change(token)

    return TOKEN.sub(changed, formula)


def shifted(formula: str, rows: int, columns: int) -> str:
    """Return the formula as it is when copied this far down and to the right."""

    def moved(part: re.Match[str]) -> str:
        if part[1]:
            return part[0]
        if part[2].isdigit():
            return str((int(part[2]) + rows - 1) % LAST_ROW + 1)
        return column_name((column_number(part[2]) + columns - 1) % LAST_COLUMN + 1)

    return (
        with_references(formula, lambda token: _PART.sub(moved, token["area"]))
        if rows or columns
        else formula
    )


def spelled_out(formula: str, book: Book, sheet: int, row: int, column: int, depth: int = 0) -> str:
    """Put plain references in the place of names, of a table's columns and of a span of sheets."""

    def plain(token: re.Match[str]) -> str:
        name = (token["name"] or "").upper()
        if (
            defined := book.names.get((sheet, name)) or book.names.get((-1, name))
        ) and depth < MAX_NESTED_NAMES:
            inner = spelled_out(shifted(defined, row - 1, column - 1), book, sheet, row, column, depth + 1)
            return inner if TOKEN.fullmatch(inner) else f"({inner})"
        if token["reference"] and ":" in (span := sheet_named(token)):
            names, (first, _, last) = [one.name.casefold() for one in book.sheets], span.partition(":")
            if first in names and last in names:
                sheets = book.sheets[names.index(first) : names.index(last) + 1]
                return ",".join(f"{quoted(one.name)}!{token['area']}" for one in sheets)
        for place, one in enumerate(book.sheets if token["column"] or name else ()):
            for table in one.tables:
                wanted = (token["table"] or name).upper()
                is_meant = (
                    table.name.upper() == wanted if wanted else place == sheet and (row, column) in table.area
                )
                if is_meant and (area := _part_of(table, token["inside"] or "", row)):
                    return f"{quoted(one.name)}!{area}"
        return token[0]

    return TOKEN.sub(plain, formula)


def _part_of(table: ExcelTable, inside: str, row: int) -> Area | None:
    items = re.findall(r"\[((?:'.|[^\]'])*)\]", inside) or [inside.removeprefix("@")]
    items, area = [re.sub("'(.)", r"\1", item).casefold() for item in items if item], table.area
    first, last = area.top + table.heading_rows, area.bottom - table.total_rows
    spans = {"#all": (area.top, area.bottom), "#headers": (area.top,) * 2, "#totals": (area.bottom,) * 2}
    spans |= {"#data": (first, last), "#this row": (row, row)}
    rows = [n for item in items for n in spans.get(item, ())] or (
        [row] if inside.startswith("@") else [first, last]
    )
    names = [name.casefold() for name in table.columns]
    if not all(item in spans or item in names for item in items):
        return None
    columns = [area.left + names.index(item) for item in items if item not in spans] or [
        area.left,
        area.right,
    ]
    return Area(min(rows), min(columns), max(rows), max(columns))


def areas_read(formula: str, book: Book, sheet: int) -> Iterator[tuple[int, Area]]:
    """Give what a formula that is spelled out depends on, each after the place of its sheet."""
    # «A1:INDEX(…)» spans cells that it does not name.
    if _UNFORESEEN.search(formula) or ":" in TOKEN.sub("", formula):
        yield from ((n, Area(1, 1, LAST_ROW, LAST_COLUMN)) for n in range(len(book.sheets)))
    for token in TOKEN.finditer(formula):
        if token["reference"] and (area := area_of(token["area"])):
            if not (name := sheet_named(token)):
                yield sheet, area
            else:
                yield from ((n, area) for n, one in enumerate(book.sheets) if one.name.casefold() == name)


def works_on_blocks(formula: str) -> bool:
    """In `SUM(B2:B9*C2:C9)`, a file has to say that whole blocks are multiplied."""
    blocks = (token for token in TOKEN.finditer(formula) if token["reference"] and ":" in token["area"])
    sides = (formula[: one.start()].rstrip()[-1:] + formula[one.end() :].lstrip()[:1] for one in blocks)
    return not formula.startswith("SUMPRODUCT(") and any(re.search(r"[-+*/^&<>=]", side) for side in sides)
