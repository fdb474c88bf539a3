"""Cells of a workbook are changed, and the results that depend on them follow. It runs in its own process."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec import UNSET, DecodeError, json
from msgspec.structs import replace as amended

from ustav.core.documents.excel.book import Area, Cell, Sheet, address
from ustav.core.documents.excel.calculator import NOT_UNDERSTOOD, Calculator, Key, fault_in
from ustav.core.documents.excel.cell_edit import CellEdit, CellsDone, CellsOrder
from ustav.core.documents.excel.new_rows import make_room
from ustav.core.documents.excel.orders import (
    BadOrderError,
    area_meant,
    cell_meant,
    formula_meant,
    is_new_row,
    sheet_and_range,
)
from ustav.core.documents.excel.references import areas_read, shifted, spelled_out
from ustav.core.documents.excel.sheet_xml import SheetXml, ask_for_recalculation
from ustav.core.documents.excel.xlsx import S, cell_styles, read_xlsx
from ustav.core.documents.formats import damage_explained
from ustav.core.documents.package import MAX_EXCEL_XML, Package
from ustav.core.documents.tables.layout import calculated_columns, layout_of
from ustav.core.notices.documents import BadCells, DocumentProtected
from ustav.core.notices.notice import Problem

MAX_CELLS, MAX_NAMED, MAX_READ_ACROSS = 200_000, 6, 100

Place = tuple[int, int]
# This is one order: its kind, and what each of its cells gets.
Step = tuple[str, dict[Place, Any]]


def _rows_of(value: object) -> list[list[object]]:
    if not isinstance(value, list):
        return [[value]]
    return value if value and all(isinstance(row, list) for row in value) else [value]


def _with_list_read(edit: CellEdit) -> CellEdit:
    """A service that holds its model to the schema sends a list as its JSON in a string."""
    if isinstance(edit.value, str) and (is_new_row(edit.range) or re.match(r'\s*\[.*[",]', edit.value)):
        with suppress(DecodeError):
            return amended(edit, value=json.decode(edit.value, type=list[Any]))
    return edit


class _Editing:
    def __init__(self, order: CellsOrder) -> None:
        self._path, self._edits = order.path, list(map(_with_list_read, order.edits))
        with damage_explained(order.path):
            self._package = Package(order.data, order.path, MAX_EXCEL_XML)
            self._book = read_xlsx(self._package)
        self._package.require_unsigned()
        sharing = self._package.root(self._package.main).find(S + "fileSharing")
        if sharing is not None and any("Password" in key or "hash" in key for key in sharing.attrib):
            raise Problem(DocumentProtected(path=order.path))
        names = {sheet_and_range(edit.range)[0] for edit in order.edits} - {""} or {order.sheet}
        sheets = [self._book.sheet(name, order.path) for name in names]
        if any(sheet is not sheets[0] for sheet in sheets):
            raise BadOrderError("Change one sheet in a call.")
        self._place = next(n for n, sheet in enumerate(self._book.sheets) if sheet is sheets[0])
        if not self._sheet.part or self._package.root(self._sheet.part).find(S + "sheetData") is None:
            raise BadOrderError(f'"{self._sheet.name}" has no cells.')
        self._passed_over: list[Key] = []

    @property
    def _sheet(self) -> Sheet:
        return self._book.sheets[self._place]

    @cached_property
    def _xml(self) -> SheetXml:
        return SheetXml(self._package, self._sheet)

    def done(self) -> CellsDone:
        steps = [*self._new_rows(), *(self._step(edit) for edit in self._edits if not is_new_row(edit.range))]
        calculator = Calculator(self._book, {(self._place, *place) for _, cells in steps for place in cells})
        has_formulas = any(cell.formula for sheet in self._book.sheets for _, _, cell in sheet.cells())
        written: set[Key] = set()
        for kind, given in steps:
            for (row, column), cell in self._cells(kind, given, calculator).items():
                old = self._sheet.cell(row, column) or Cell(format=cell.format)
                if (old.formula or old.value, old.format) != (
                    cell.formula or cell.value,
                    cell.format,
                ) or bool(old.formula) != bool(cell.formula):
                    self._require_changeable(row, column)
                    self._xml.write(row, column, cell)
                    self._sheet.rows.setdefault(row, {})[column] = cell
                    calculator.put(key := (self._place, row, column), cell)
                    written.add(key)
        if not written:
            return CellsDone(None, passed_over=self._named(self._passed_over))
        results = calculator.results()
        was_sound = [
            key for key in results if not (self._book.sheets[key[0]].cell(*key[1:]) or Cell()).is_error
        ]
        unknown = self._write_results(results, written)
        errors = [key for key in was_sound if (result := results[key]) and result.is_error]
        if has_formulas or any(kind == "formula" for kind, _ in steps):
            ask_for_recalculation(self._package)
        has_pivots = any("pivottables/" in name for name in self._package.names)
        named = (unknown, self._passed_over, self._totals_left_behind(written, results), errors)
        return CellsDone(self._package.packed(), has_pivots, *map(self._named, named))

    def _new_rows(self) -> Iterator[Step]:
        """They go under the table's last row, look like it and get its formulas."""
        edits = [edit for edit in self._edits if is_new_row(edit.range)]
        if not edits:
            return
        if any(not isinstance(edit.value, list) for edit in edits) or len(edits) < len(self._edits):
            raise BadOrderError(
                'With "new", `value` is a list of the row\'s cells. Add rows in a call of their own.'
            )
        rows, layout = [row for edit in edits for row in _rows_of(edit.value)], layout_of(self._sheet)
        last, left = max((*layout.rows, *layout.heading), default=0), min(layout.names, default=1)
        if SheetXml(self._package, self._sheet).is_locked(last + 1, left):
            raise Problem(DocumentProtected(path=self._path))
        make_room(self._package, self._book, self._sheet, last + 1, len(rows))
        self._book = read_xlsx(self._package)
        above = calculated_columns(self._sheet, layout)
        for number, values in enumerate(rows, last + 1):
            if layout.rows:
                self._xml.copy_styles(last, number)
                self._xml.copy_merges(last, number)
            # A column with no name is a gap, or is covered by a merged cell.
            is_by_names = len(values) <= len(layout.names)
            columns = zip(layout.names, values, strict=False) if is_by_names else enumerate(values, left)
            given = {(number, c): value for c, value in columns if value not in (None, "")}
            yield "value", {place: value for place, value in given.items() if place[1] not in above}
            # A figure that a model has worked out for such a column gives way to the formula.
            yield "formula", {(number, c): shifted(formula, number - last, 0) for c, formula in above.items()}

    def _step(self, edit: CellEdit) -> Step:
        kinds = [kind for kind in ("formula", "compute") if getattr(edit, kind)]
        if len(kinds) + (edit.value is not UNSET and not (kinds and edit.value in (None, ""))) != 1:
            raise BadOrderError(f"Give {edit.range} one of `value`, `formula` and `compute`.")
        area, rows = area_meant(edit.range, self._sheet), _rows_of(edit.value)
        if area.size > MAX_CELLS:
            raise BadOrderError(f"A range may have {MAX_CELLS} cells at most.")
        if kinds:
            formula = formula_meant(getattr(edit, kinds[0]))
            if fault := fault_in(formula, self._book, (self._place, area.top, area.left)):
                raise BadOrderError(f"The formula ={formula} {fault}.")
            places = self._own_places(area)
            if (
                not edit.range[-1].isdigit() and area.top < area.bottom
            ):  # A whole column is that of the table.
                data = set(layout_of(self._sheet).rows)
                places = [place for place in places if place[0] in data]
            # A model that names a whole column writes the formula for its first row of data.
            top = (
                area.top
                if any(map(str.isdigit, edit.range.rpartition("!")[2]))
                else self._first_row(formula, area)
            )
            return kinds[0], {(r, c): shifted(formula, r - top, c - area.left) for r, c in places if r >= top}
        if not isinstance(edit.value, list):
            return "value", dict.fromkeys(self._own_places(area), edit.value)
        if len(rows) == 1 and area.left == area.right and area.top < area.bottom:
            rows = [[value] for value in rows[0]]
        given = {
            (r, c): value for r, row in enumerate(rows, area.top) for c, value in enumerate(row, area.left)
        }
        if area.size > 1 and set(given) != set(area.places()):
            raise BadOrderError(
                f"{area} has {area.size} cells, and the list does not have one value for each."
            )
        return "value", given

    def _first_row(self, formula: str, area: Area) -> int:
        own = (one.top for _, one in areas_read(formula, self._book, self._place) if one.size == 1)
        return min(own, default=min(layout_of(self._sheet).rows, default=area.top))

    def _own_places(self, area: Area) -> Iterable[Place]:
        """In a block, the cells that a merged one covers are passed over."""
        merged = [
            one
            for one in self._sheet.merged
            if one.top <= area.bottom and one.bottom >= area.top and area.size > 1
        ]
        return (p for p in area.places() if not any(p in one and p != (one.top, one.left) for one in merged))

    def _cells(self, kind: str, given: dict[Place, Any], calculator: Calculator) -> dict[Place, Cell]:
        codes = {place: self._xml.format_of(self._xml.style_of(*place)) for place in given}
        if kind == "value":
            cells = {
                place: cell_meant(value, codes[place], self._book.is_1904, self._like(*place))
                for place, value in given.items()
            }
            # With no styles in the file, a date would show as a number of days.
            can_format = bool(cell_styles(self._package))
            return {
                p: c if can_format or c.format == codes[p] else Cell(str(given[p])) for p, c in cells.items()
            }
        if kind == "formula":
            return {place: Cell(formula=formula, format=codes[place]) for place, formula in given.items()}
        results = calculator.tried({(self._place, *place): formula for place, formula in given.items()})
        cells = {}
        for (_, row, column), result in results.items():
            formula, old = given[row, column], self._sheet.cell(row, column)
            if len(given) > 1 and self._is_passed_over(formula, row, column, result):
                self._passed_over += [(self._place, row, column)] * bool(old and old.is_filled)
            elif result is None or result.is_error:
                why = f"gives {result.value}" if result else "needs a result that only Excel can calculate"
                raise BadOrderError(
                    f"For {address(row, column)}, {formula} {why}. Check the formula and the range."
                )
            else:
                cells[row, column] = Cell(result.value, format=codes[row, column])
        if not cells:
            raise BadOrderError("No cell of that range has a number to calculate with. Check the range.")
        return cells

    def _like(self, row: int, column: int) -> Cell | None:
        return self._sheet.cell(row, column) or self._sheet.cell(row - 1, column)

    def _totals_left_behind(self, written: set[Key], results: dict[Key, Cell | None]) -> list[Key]:
        """Return those under a changed figure that no formula has brought it into."""
        totals, behind = layout_of(self._sheet).totals, set[Key]()
        for place, row, column in (
            key for key in (*written, *results) if key[0] == self._place and key[1] not in totals
        ):
            own = results.get((place, row, column)) or self._sheet.cell(row, column)
            under = self._sheet.cell(below := next((total for total in totals if total > row), 0), column)
            if (
                own
                and isinstance(own.value, float)
                and under
                and (under.formula or isinstance(under.value, float))
            ):
                behind.add((place, below, column))
        return list(behind - written - results.keys())

    def _is_passed_over(self, formula: str, row: int, column: int, result: Cell | None) -> bool:
        """«Raise the prices» is not about the heading, an empty line or the total."""
        plain = spelled_out(formula, self._book, self._place, row, column)
        areas = (
            a
            for n, a in areas_read(plain, self._book, self._place)
            if n == self._place and a.top == a.bottom == row
        )
        read = {
            c: self._sheet.cell(row, c)
            for a in areas
            for c in range(a.left, min(a.right, a.left + MAX_READ_ACROSS) + 1)
        }
        own, filled = read.get(column), [cell for cell in read.values() if cell and cell.is_filled]
        has_text = any(
            isinstance(cell.value, str) and not any(map(str.isdigit, cell.value)) for cell in filled
        )
        is_empty = not (own and own.is_filled) if column in read else bool(read) and not filled
        return (
            bool(own and own.formula) or is_empty or bool(has_text and result and result.value == "#VALUE!")
        )

    def _require_changeable(self, row: int, column: int) -> None:
        name, sheet = address(row, column), self._sheet
        if self._xml.is_locked(row, column):
            raise Problem(DocumentProtected(path=self._path, detail=f"{name} is locked."))
        if merged := next(
            (a for a in sheet.merged if (row, column) in a and (row, column) != (a.top, a.left)), None
        ):
            raise BadOrderError(
                f"{name} is a part of the merged cell {address(merged.top, merged.left)}. Change that."
            )
        if array := next((a for a in sheet.arrays if (row, column) in a and a.size > 1), None):
            raise BadOrderError(
                f"{name} is a part of the array formula in {array}, which only Excel can change."
            )
        if any(t.heading_rows and row == t.area.top and (row, column) in t.area for t in sheet.tables):
            raise BadOrderError(f"{name} names a column of an Excel table, which only Excel can rename.")

    def _write_results(self, results: dict[Key, Cell | None], written: set[Key]) -> list[Key]:
        """Return the cells whose results are not known. They are left with none, and not with an old one."""
        sheets = {self._place: self._xml}
        for key, result in results.items():
            sheet = self._book.sheets[key[0]]
            old = sheet.cell(*key[1:]) or Cell()
            if result and result.value in NOT_UNDERSTOOD and result.is_error:
                if key in written and result.value == "#CIRC!":
                    raise BadOrderError(
                        f"The formula ={old.formula} for {address(*key[1:])} refers to itself."
                    )
                results[key] = result = None
            if key in written or (result and result.value) != old.value:
                if key[0] not in sheets:
                    sheets[key[0]] = SheetXml(self._package, sheet)
                sheets[key[0]].write_result(*key[1:], result)
        for xml in sheets.values():
            xml.save()
        return [key for key, result in results.items() if result is None]

    def _named(self, keys: list[Key]) -> str:
        names = (
            f"{self._book.sheets[n].name}!" * (n != self._place) + address(row, column)
            for n, row, column in sorted(keys)
        )
        return ", ".join(islice(names, MAX_NAMED)) + f" (+{len(keys) - MAX_NAMED})" * (len(keys) > MAX_NAMED)


def edited_workbook(order: CellsOrder) -> CellsDone:
    try:
        return _Editing(order).done()
    except BadOrderError as error:
        raise Problem(BadCells(path=order.path, detail=str(error))) from error
