"""Formulas are calculated by IronCalc, and believed only where it agrees with the results that Excel saved.

It gets only the formulas that a change reaches. Every other cell is given as its saved result.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from ustav.core.documents.excel.book import LAST_COLUMN, LAST_ROW, Area, Book, Cell
from ustav.core.documents.excel.references import TOKEN, areas_read, sheet_named, spelled_out

if TYPE_CHECKING:
    from ironcalc import Model

# These are the place of a sheet, a row and a column.
Key = tuple[int, int, int]
# The engine gives these for a formula that it cannot read or cannot do.
NOT_UNDERSTOOD = ("#ERROR!", "#NAME?", "#N/IMPL!", "#N/IMPL", "#CIRC!", "#SPILL!", "#CALC!")
SMALL_AREA = 16


class Calculator:
    def __init__(self, book: Book, changing: Collection[Key]) -> None:
        """`changing` has every cell that is going to be set."""
        self._book = book
        self._formulas = {
            (place, row, column): spelled_out(cell.formula, book, place, row, column)
            for place, sheet in enumerate(book.sheets)
            for row, column, cell in sheet.cells()
            if cell.formula
        }
        self._arrays = {(n, a.top, a.left): a for n, sheet in enumerate(book.sheets) for a in sheet.arrays}
        self._reached = self._reach(changing, self._formulas)
        self._doubtful: set[Key] = set()
        self._set: set[Key] = set()
        if self._reached:
            _ = self._engine

    def _reach(self, start: Iterable[Key], formulas: Mapping[Key, str]) -> set[Key]:
        """Return the formulas that depend on these cells, directly or not."""
        by_cell, by_area = defaultdict[Key, list[Key]](list), defaultdict[tuple[int, Area], list[Key]](list)
        for key, formula in formulas.items():
            for sheet, area in areas_read(formula, self._book, key[0]):
                if area.size > SMALL_AREA:
                    by_area[sheet, area].append(key)
                for row, column in area.places() if area.size <= SMALL_AREA else ():
                    by_cell[sheet, row, column].append(key)
        reached, waiting = set[Key](), list(start)

        def take(keys: Iterable[Key]) -> None:
            for key in (key for key in keys if key not in reached):
                reached.add(key)
                waiting.extend(self._filled_by(key))

        while waiting:
            rows = defaultdict[tuple[int, int], list[int]](list)
            while waiting:
                take(by_cell.pop(key := waiting.pop(), ()))
                rows[key[0], key[2]].append(key[1])
            for own in rows.values():
                own.sort()
            for sheet, area in list(by_area):
                near = (
                    own
                    for (n, column), own in rows.items()
                    if n == sheet and area.left <= column <= area.right
                )
                if any(bisect_left(own, area.top) < bisect_left(own, area.bottom + 1) for own in near):
                    take(by_area.pop((sheet, area)))
        return reached

    def _filled_by(self, key: Key) -> list[Key]:
        return [(key[0], *place) for place in area.places()] if (area := self._arrays.get(key)) else [key]

    @cached_property
    def _engine(self) -> "Model":
        import ironcalc

        engine = ironcalc.create("book")
        engine.rename_sheet(0, "none of the book's")
        for sheet in self._book.sheets:
            engine.add_sheet(sheet.name)
        engine.delete_sheet(0)
        live: dict[Key, Cell] = {}
        for place, sheet in enumerate(self._book.sheets):
            for row in sheet.hidden_rows:  # SUBTOTAL may leave them out.
                engine.set_row_hidden(place, row, True)
            for row, column, cell in sheet.cells():
                key, area = (place, row, column), self._arrays.get((place, row, column))
                is_live = cell.formula and (
                    key in self._reached or cell.value is None or "SUBTOTAL" in cell.formula
                )
                if is_live and area and area.size > 1:
                    self._doubtful.add(key)
                elif is_live and area:
                    engine.set_user_array_formula(*key, 1, 1, f"={self._formulas[key]}")
                    live[key] = cell
                elif is_live:
                    engine.update_cell_with_formula(*key, f"={self._formulas[key]}")
                    live[key] = cell
                else:
                    _put(engine, key, cell)
        engine.evaluate()
        self._doubtful |= {key for key, cell in live.items() if not _agree(_got(engine, key), cell)}
        return engine

    def put(self, key: Key, cell: Cell) -> None:
        self._set.add(key)
        self._formulas.pop(key, None)
        if cell.formula:
            self._formulas[key] = spelled_out(cell.formula, self._book, *key)
            self._engine.update_cell_with_formula(*key, f"={self._formulas[key]}")
        elif "_engine" in vars(self):
            _put(self._engine, key, cell)
        self._doubtful.discard(key)

    def _not_believed(self, formulas: Mapping[Key, str]) -> set[Key]:
        start = [filled for key in self._doubtful for filled in self._filled_by(key)]
        return self._doubtful | self._reach(start, formulas) if start else set()

    def tried(self, formulas: Mapping[Key, str]) -> dict[Key, Cell | None]:
        """Return what each formula gives for its cell as the sheet now is, or None if that is not known."""
        spare = {key: (key[0], key[1], LAST_COLUMN - key[2] + 1) for key in formulas}
        plain = {spare[key]: spelled_out(formula, self._book, *key) for key, formula in formulas.items()}
        for key, formula in plain.items():
            self._engine.update_cell_with_formula(*key, f"={formula}")
        self._engine.evaluate()
        unknown = self._not_believed(self._formulas | plain)
        results = {
            key: None if aside in unknown else _got(self._engine, aside) for key, aside in spare.items()
        }
        for key in plain:
            self._engine.clear_cell_contents(*key)
        return results

    def results(self, wanted: Iterable[Key] = ()) -> dict[Key, Cell | None]:
        """Return the result of each formula that the changes reach, or None if it is not known."""
        keys = [key for key in {*self._reached, *self._set, *wanted} if key in self._formulas]
        if not keys:
            return {}
        self._engine.evaluate()
        unknown = self._not_believed(self._formulas)
        return {
            filled: None if key in unknown else _got(self._engine, key)
            for key in keys
            for filled in self._filled_by(key)
        }


def fault_in(formula: str, book: Book, key: Key) -> str:
    """Excel calls a whole file damaged over a formula that it cannot read, and some reach outside it."""
    import ironcalc

    engine, plain = ironcalc.create("book"), spelled_out(formula, book, *key)
    sheets = {"", *(sheet.name.casefold() for sheet in book.sheets)}
    for token in TOKEN.finditer(plain):
        if token["function"]:
            engine.update_cell_with_formula(0, 1, 1, f"={token[0]}()")
            engine.evaluate()
        is_unknown = token["function"] and engine.get_cell_value(0, 1, 1) == "#NAME?"
        if (
            is_unknown
            or sheet_named(token) not in sheets
            or (token["name"] or "true").lower() not in ("true", "false")
        ):
            return f"has an unknown name, {token[0].removeprefix('_xlfn.')}"
    engine.update_cell_with_formula(0, LAST_ROW, LAST_COLUMN, f"={plain}")
    engine.evaluate()
    is_mistaken = engine.get_cell_value(0, LAST_ROW, LAST_COLUMN) == "#ERROR!" or not _is_one_value(plain)
    return "has a mistake" * is_mistaken


def _is_one_value(formula: str) -> bool:
    """The engine stops reading where it is lost, and gives a result for what it has read."""
    plain = re.sub(r"\{[^{}]*\}|#[A-Z/0]+[!?]?", "1", formula)
    shape = TOKEN.sub(lambda token: "f" if token["function"] else "x", plain)
    if re.search(r"[^-+*/^&=:<>%(),xf\s]|[x)%]\s*[xf(]", shape):
        return False
    while (inner := re.sub(r"f\([^()]*\)|(?<!f)\([^(),]*\)", "x", shape)) != shape:
        shape = inner
    return not re.search("[(),]", shape)


def _put(engine: "Model", key: Key, cell: Cell) -> None:
    if cell.value is None:
        engine.clear_cell_contents(*key)
    elif cell.is_error:
        engine.set_user_input(*key, str(cell.value))
    elif isinstance(cell.value, bool):
        engine.update_cell_with_bool(*key, cell.value)
    elif isinstance(cell.value, str):
        engine.update_cell_with_text(*key, cell.value)
    else:
        engine.update_cell_with_number(*key, cell.value)


def _got(engine: "Model", key: Key) -> Cell:
    from ironcalc import CellType

    value = engine.get_cell_value(*key)
    is_error = engine.get_cell_type(*key) == CellType.ErrorValue
    return Cell(float(f"{value:.15g}") if isinstance(value, float) else value, is_error=is_error)


def _agree(got: Cell, saved: Cell) -> bool:
    """With no saved result, an error may be the engine's own, as for a Russian format in TEXT."""
    if saved.value is None:
        return not got.is_error or got.value in ("#DIV/0!", "#N/A")
    if isinstance(got.value, float) and isinstance(saved.value, float):
        return math.isclose(got.value, saved.value, rel_tol=1e-9, abs_tol=1e-9)
    return got.value == saved.value and got.value not in NOT_UNDERSTOOD


def with_missing_results(book: Book) -> Book:
    """A workbook that a program wrote has formulas with no saved results."""
    cells = (
        ((n, row, column), cell) for n, sheet in enumerate(book.sheets) for row, column, cell in sheet.cells()
    )
    if missing := {key: cell for key, cell in cells if cell.formula and cell.value is None}:
        for key, result in Calculator(book, ()).results(missing).items():
            if result and key in missing:
                missing[key].value, missing[key].is_error = result.value, result.is_error
    return book
