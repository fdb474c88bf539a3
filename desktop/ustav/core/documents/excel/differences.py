"""Two versions of a workbook are compared cell by cell, also where rows have moved."""

from collections.abc import Iterator

from ustav.core.documents.cell_change import CellChange
from ustav.core.documents.excel.book import Book, Cell, Sheet, address
from ustav.core.documents.excel.number_formats import is_date_format, plain_number, shown
from ustav.core.documents.model import one_line
from ustav.core.documents.tables.layout import Layout, layout_of
from ustav.core.workspace.line_diff import align
from ustav.core.workspace.pairing import paired_by_likeness

HEADING_LETTERS = 60
_EMPTY = Cell()


def _row_pairs(old: Sheet, new: Sheet) -> Iterator[tuple[int | None, int | None]]:
    """A row keeps its number, unless the sheet has gained or lost some above its last."""
    was, now = sorted(old.rows), sorted(new.rows)
    if len(was) == len(now) or old.last_row == new.last_row:
        yield from ((number, number) for number in sorted({*was, *now}))
        return
    texts = [
        [
            " ".join(str(cell.value) for _, cell in sorted(sheet.rows[n].items()) if not cell.formula)
            for n in rows
        ]
        for sheet, rows in ((old, was), (new, now))
    ]
    for tag, a, b, c, d in align(texts[0], texts[1]):
        if tag == "equal" or b - a == d - c:
            yield from zip(was[a:b], now[c:d], strict=True)
            continue
        for n, m in paired_by_likeness(texts[0][a:b], texts[1][c:d], fills_gaps=True):
            yield None if n is None else was[a + n], None if m is None else now[c + m]


def _heading_of_row(sheet: Sheet, row: int, column: int) -> str:
    cells = sorted(sheet.rows.get(row, {}).items())
    texts = (
        c.value
        for n, c in cells
        if n != column and isinstance(c.value, str) and any(map(str.isalpha, c.value))
    )
    return one_line(next(texts, ""))[:HEADING_LETTERS]


def _is_number(cell: Cell) -> bool:
    return isinstance(cell.value, float) and not is_date_format(cell.format)


def _changes(old: Sheet, new: Sheet, is_1904: bool) -> Iterator[CellChange]:
    layout: Layout | None = None
    for was, now in _row_pairs(old, new):
        before, after = old.rows.get(was or 0, {}), new.rows.get(now or 0, {})
        for column in sorted({*before, *after}) if before != after else ():
            one, other = before.get(column, _EMPTY), after.get(column, _EMPTY)
            texts = [shown(cell, is_1904) for cell in (one, other)]
            # A formula that has only moved with its row is the same.
            is_rewritten = one.formula != other.formula and (
                was == now or not (one.formula and other.formula)
            )
            if one.value == other.value and texts[0] == texts[1] and not is_rewritten:
                continue
            if texts[0] == texts[1] and isinstance(one.value, float) and isinstance(other.value, float):
                texts = [plain_number(one.value), plain_number(other.value)]  # The format hides the change.
            layout, row = layout or layout_of(new), now or was or 0
            is_under_heading = bool(layout.heading) and row > layout.heading[-1]
            name = (
                layout.names.get(column, "")
                if (is_under_heading and new.cell(layout.heading[-1], column)) or len(layout.heading) > 1
                else ""
            )
            yield CellChange(
                new.name,
                address(row, column),
                _heading_of_row(new if after else old, row if after else was or 0, column),
                name[:HEADING_LETTERS],
                texts[0],
                texts[1],
                one.formula if is_rewritten or other.value is None else "",
                other.formula if is_rewritten or other.value is None else "",
                bool(one.formula and other.formula and not is_rewritten),
                all(_is_number(cell) or cell.value is None for cell in (one, other)),
            )


def cell_changes(old: Book, new: Book) -> Iterator[CellChange]:
    was, now = ({sheet.name: sheet for sheet in book.sheets} for book in (old, new))
    for name in now | was:
        yield from _changes(was.get(name, Sheet(name)), now.get(name, Sheet(name)), new.is_1904)
