"""A sheet has more than its table: a title above, totals below, a signature. This finds what is what."""

import re
from collections import Counter
from itertools import islice, pairwise

from msgspec import Struct

from ustav.core.documents.excel.book import Cell, Sheet, column_name
from ustav.core.documents.excel.number_formats import is_date_format, shown
from ustav.core.documents.excel.typed_values import typed_dates, typed_number
from ustav.core.workspace.words import folded

ROWS_LOOKED_AT, MAX_TITLE_ROWS = 300, 40
_TOTAL = re.compile(
    r"(?:(?:итого|всего|итог|общий итог|общая сумма|сумма|подытог|(?:grand |sub-?)?totals?|sum)"
    r"(?:[,:]? (?:по|за|к|с|со|без|в|на|руб|ндс|for|due|with|without|incl|excl|amount|of|\(|\d)\b.*)?"
    r"|.{1,60} (?:итог|итого|total)|в (?:том числе|т\. ?ч\.) ндс.*)[\s:.]*"
)
_SUM_ABOVE = re.compile(r"(?i)(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?(\d+)\)")


class Layout(Struct):
    # These are the heading's rows, which are none if the table starts with its data.
    heading: list[int]
    names: dict[int, str]
    rows: list[int]
    totals: list[int]
    # These come after the heading and are no data: the heading again, a signature.
    others: list[int]


def _is_figure(cell: Cell) -> bool:
    if isinstance(cell.value, str):
        return bool(typed_number(cell.value) or typed_dates(cell.value))
    return True


def _is_heading(cells: dict[int, Cell]) -> bool:
    """Columns may be named by years or dates, after a first one that has a word."""

    def is_period(cell: Cell) -> bool:
        text = shown(cell, False)
        return bool(re.fullmatch(r"(?:19|20)\d\d", text) or typed_dates(text) or is_date_format(cell.format))

    figures = [cell for cell in cells.values() if _is_figure(cell) and not isinstance(cell.value, bool)]
    is_by_periods = len(figures) > 1 and all(map(is_period, figures)) and not _is_figure(cells[min(cells)])
    return not figures or is_by_periods


def _start(sheet: Sheet, rows: dict[int, dict[int, Cell]]) -> tuple[int, bool]:
    """Return the table's first row, and whether it is a heading."""
    top = dict(islice(rows.items(), ROWS_LOOKED_AT))
    widths = Counter(map(len, top.values()))
    usual = max(widths, key=lambda width: widths[width] * width**2)
    wide = [n for n, cells in top.items() if len(cells) >= min(usual, max(2, 0.6 * usual))]
    # «Период: май» stands above the table.
    wide = [n for n in wide if not str(top[n][min(top[n])].value).rstrip().endswith(":")] or wide
    best = wide[0]
    has_figures = not all(_is_heading(top[n]) for n in wide)
    for above, number in pairwise(wide[:MAX_TITLE_ROWS]):
        if len(top[above]) >= usual and not _is_heading(top[above]):
            break
        is_apart = (
            number - 1 not in top and has_figures and len(top[number]) == len(top[best]) and best == above
        )
        if _is_heading(top[number]) and (is_apart or len(top[best]) < min(usual, len(top[number]))):
            following = next((n for n in wide if n > number), None)
            best = number if following and (not has_figures or not _is_heading(top[following])) else best
    if not _is_heading(top[best]):  # A heading may name only some of the columns.
        best -= best - 1 in top and len(top[best - 1]) > 1 and _is_heading(top[best - 1])
    return best, _is_heading(top[best]) or any(table.area.top == best for table in sheet.tables)


def _is_total(number: int, cells: dict[int, Cell]) -> bool:
    texts = [
        cell.value for cell in cells.values() if isinstance(cell.value, str) and not cell.value[-1:].isdigit()
    ]
    first = cells[min(cells)].value
    label = first if isinstance(first, str) else next(iter(texts), "")
    if len(label) < 100 and _TOTAL.fullmatch(folded(label).strip()):
        return sum(not _is_figure(cell) for cell in cells.values()) <= 2
    sums = ((column, _SUM_ABOVE.fullmatch(cell.formula)) for column, cell in cells.items() if cell.formula)
    return any(found and found[1].upper() == column_name(c) and int(found[2]) < number for c, found in sums)


def layout_of(sheet: Sheet) -> Layout:
    filled = (
        (n, {c: cell for c, cell in sheet.rows[n].items() if cell.is_filled}) for n in sorted(sheet.rows)
    )
    if not (rows := {number: cells for number, cells in filled if cells}):
        return Layout([], {}, [], [], [])
    start, has_heading = _start(sheet, rows)
    tall = next((a for a in sheet.merged if a.top <= start <= a.bottom and 0 < a.bottom - a.top < 3), None)
    heading = (list(range(tall.top, tall.bottom + 1)) if tall else [start]) if has_heading else []
    names = _names(sheet, heading)
    layout, own = Layout(heading, names, [], [], []), [cell.value for cell in rows[start].values()]
    counting = [str(n) for n in range(1, len(names) + 1)]
    for number, cells in ((n, cells) for n, cells in rows.items() if n >= start and n not in heading):
        # A printed form numbers its columns under the heading.
        is_counting = (
            not layout.rows and len(names) > 3 and [shown(c, False) for c in cells.values()] == counting
        )
        if is_counting or (has_heading and [cell.value for cell in cells.values()] == own):
            layout.others.append(number)
        else:
            (layout.totals if _is_total(number, cells) else layout.rows).append(number)
    _cut_footer(layout, rows)
    for column in sorted({column for number in layout.rows for column in rows[number]} - names.keys()):
        names[column] = column_name(column)
    layout.names = dict(sorted(names.items()))
    return layout


def _cut_footer(layout: Layout, rows: dict[int, dict[int, Cell]]) -> None:
    """Lines of words alone that are set apart at the end of a table of figures are no rows of it."""
    data = layout.rows
    end = len(data)
    while (
        end
        and len(rows[data[end - 1]]) <= max(1, len(layout.names) // 2)
        and not any(map(_is_figure, rows[data[end - 1]].values()))
    ):
        end -= 1
    apart = next((n for n in range(max(1, end), len(data)) if data[n] - data[n - 1] > 1), None)
    if end and apart is not None:
        layout.others += data[apart:]
        del data[apart:]


def _names(sheet: Sheet, heading: list[int]) -> dict[int, str]:
    names: dict[int, list[str]] = {}
    for number in heading:
        for column, cell in sheet.rows.get(number, {}).items():
            names.setdefault(column, [])
            if text := " ".join(shown(cell, False).split()):
                names[column].append(text)
    # A heading that is merged over several columns is a part of each one's name.
    for area in (
        area for area in sheet.merged if heading and heading[0] <= area.top <= area.bottom < heading[-1]
    ):
        for column in names.keys() & range(area.left + 1, area.right + 1):
            names[column][:0] = names.get(area.left, [])[:1]
    return {column: " ".join(parts) for column, parts in names.items() if parts}
