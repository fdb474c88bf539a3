"""A workbook of any format is read into these types. Rows and columns count from 1."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.documents import UnknownSheet
from ustav.core.notices.notice import Problem
from ustav.core.workspace.words import folded

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
GENERAL = "General"
# A date is a number of days, as in the file.
Value = str | float | bool | None
_CORNER = re.compile(r"\$?([A-Za-z]{0,3})\$?(\d{0,7})")


@lru_cache(maxsize=LAST_COLUMN)
def column_name(column: int) -> str:
    above, letter = divmod(column - 1, 26)
    return (column_name(above) if above else "") + chr(ord("A") + letter)


@lru_cache(maxsize=LAST_COLUMN)
def column_number(name: str) -> int:
    return sum(
        (ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(name.upper()))
    )


def address(row: int, column: int) -> str:
    return f"{column_name(column)}{row}"


class Area(Struct, frozen=True, array_like=True):
    top: int
    left: int
    bottom: int
    right: int

    def __contains__(self, place: tuple[int, int]) -> bool:
        return self.top <= place[0] <= self.bottom and self.left <= place[1] <= self.right

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def places(self) -> Iterator[tuple[int, int]]:
        return ((r, c) for r in range(self.top, self.bottom + 1) for c in range(self.left, self.right + 1))

    def __str__(self) -> str:
        return address(self.top, self.left) + f":{address(self.bottom, self.right)}" * (self.size > 1)


def area_of(text: str) -> Area | None:
    """It may be a cell, a block, whole columns or whole rows: `B2`, `B2:C9`, `B:C`, `2:9`, `B2:B`."""
    first, _, last = text.partition(":")
    start, end = _CORNER.fullmatch(first), _CORNER.fullmatch(last or first)
    if not (start and end and start[0] and end[0]):
        return None
    rows = sorted((int(start[2] or 1), int(end[2] or LAST_ROW)))
    columns = sorted((column_number(start[1]) or 1, column_number(end[1]) or LAST_COLUMN))
    is_inside = rows[0] > 0 and rows[1] <= LAST_ROW and columns[1] <= LAST_COLUMN
    return Area(rows[0], columns[0], rows[1], columns[1]) if is_inside else None


class Cell(Struct, gc=False, array_like=True):
    # A formula with no saved result has None.
    value: Value = None
    # It has no `=`.
    formula: str = ""
    format: str = GENERAL
    is_error: bool = False
    note: str = ""
    link: str = ""

    @property
    def is_filled(self) -> bool:
        return bool(self.formula) or (
            self.value is not None and (not isinstance(self.value, str) or bool(self.value.strip()))
        )


class ExcelTable(Struct, frozen=True):
    """This is a table that has a name, by which formulas can refer to its columns."""

    name: str
    area: Area
    columns: tuple[str, ...]
    heading_rows: int
    total_rows: int


class Sheet(Struct):
    name: str
    rows: dict[int, dict[int, Cell]] = {}
    is_hidden: bool = False
    hidden_rows: set[int] = set()
    hidden_columns: set[int] = set()
    merged: list[Area] = []
    # Each is filled by the one formula in its first cell.
    arrays: list[Area] = []
    tables: list[ExcelTable] = []
    widths: dict[int, float] = {}
    # Each is a kind of thing, such as "chart", and its words.
    objects: list[tuple[str, str]] = []
    # This is its part in an XLSX file.
    part: str = ""

    def cell(self, row: int, column: int) -> Cell | None:
        return self.rows.get(row, {}).get(column)

    def cells(self) -> Iterator[tuple[int, int, Cell]]:
        return ((row, column, cell) for row, cells in self.rows.items() for column, cell in cells.items())

    def place(self, row: int, column: int) -> Cell:
        return self.rows.setdefault(row, {}).setdefault(column, Cell())

    @property
    def last_row(self) -> int:
        return max(self.rows, default=0)

    @property
    def last_column(self) -> int:
        return max(map(max, filter(None, self.rows.values())), default=0)


class Book(Struct):
    sheets: list[Sheet]
    # Dates count from 1904, as in old files from a Mac.
    is_1904: bool = False
    # Each is under its sheet's place, or -1, and its name in capitals.
    names: dict[tuple[int, str], str] = {}
    # These are the checksums of the embedded objects.
    unread: list[str] = []
    # Only the values were read: no formats, formulas, notes or hidden rows.
    is_bare: bool = False

    def sheet(self, name: str, path: Path) -> Sheet:
        """With no name, or one that a model has made up, it is the only sheet that has anything."""
        wanted = folded(name).strip(" '\"«»")
        found = [sheet for sheet in self.sheets if sheet.name == name]
        found = found or [sheet for sheet in self.sheets if folded(sheet.name).strip() == wanted]
        if not found and (not wanted or re.fullmatch(r"(?:sheet|лист)? ?[01]?", wanted)):
            visible = [sheet for sheet in self.sheets if not sheet.is_hidden]
            found = [sheet for sheet in visible if sheet.rows] or visible[:1]
        if len(found) != 1:
            raise Problem(UnknownSheet(path=path, detail=", ".join(f'"{one.name}"' for one in self.sheets)))
        return found[0]
