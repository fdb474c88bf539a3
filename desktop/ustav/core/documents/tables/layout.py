"""A sheet has more than its table: a title above, totals below, a signature. This finds what is what."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import groupby, islice, pairwise

from msgspec import Struct

from ustav.core.documents.excel.book import Cell, Sheet, column_name
from ustav.core.documents.excel.number_formats import is_date_format, shown
from ustav.core.documents.excel.typed_values import typed_dates, typed_number
from ustav.core.workspace.words import folded

ROWS_LOOKED_AT, MAX_TITLE_ROWS = 300, 40
_TOTAL = re.compile(
    r"(?:итого|всего|итог|общий итог|подытог|обороты?|остаток на|сальдо|в (?:том числе|т\. ?ч\.) ндс)\b"
    r"|(?:grand |sub-?)totals?\b|totals?(?:\W*$| (?:for|due"
    r"|with|incl|excl|amount))|(?:opening|closing) balance"
)
# Such a row is a total only if it has the sum of those above it.
_MAYBE_TOTAL = re.compile(r"\b(?:сумма|итого?|totals?|sum)\b")
_SURCHARGE = re.compile(r"ндс|налог|скидк|наценк|накладн|к оплате|аванс|vat\b|tax|discount|shipping|due\b")
# A row may have only the units of its columns, a rule, or the fence around a table that was pasted.
_UNIT = re.compile(r"(?i)[-–—=_`]+|[(\[]?(?:(?:тыс\. ?)?руб|шт|кг|ед|[₽$€%]|pcs|kg|usd|eur|rub)\.?[)\]]?")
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


def _is_date(cell: Cell) -> bool:
    return bool(typed_dates(cell.value)) if isinstance(cell.value, str) else is_date_format(cell.format)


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


def _label(cells: dict[int, Cell]) -> str:
    words = (c.value for _, c in sorted(cells.items()) if isinstance(c.value, str) and not _is_figure(c))
    return folded(next(words, "")[:100]).strip()


def _amount(cell: Cell | None) -> float:
    if cell and isinstance(cell.value, str):
        return min(number.readings.values()) if (number := typed_number(cell.value)) else 0
    return cell.value if cell and isinstance(cell.value, float) else 0


def _is_total(number: int, rows: dict[int, dict[int, Cell]], layout: Layout) -> bool:
    label = _label(cells := rows[number])
    if _TOTAL.match(label) and sum(not _is_figure(cell) for cell in cells.values()) <= 2:
        return True
    for column, cell in ((column, cell) for column, cell in cells.items() if cell.formula):
        found = _SUM_ABOVE.fullmatch(cell.formula)
        if found and found[1].upper() == column_name(column) and int(found[2]) < number:
            return True
        read = re.findall(r"(?<![\w!$])\$?[A-Z]{1,3}(\d+)", cell.formula) if layout.totals else ()
        if read and all(int(row) in layout.totals for row in read) and len(cells) < len(layout.names):
            return True
    if not _MAYBE_TOTAL.search(label):
        return False
    since = layout.rows[bisect_left(layout.rows, max(layout.totals, default=0)) :]
    sums = (
        (sum(_amount(rows[row].get(column)) for row in own), _amount(cell))
        for own in ((since, layout.rows) if sum(not _is_figure(cell) for cell in cells.values()) == 1 else ())
        for column, cell in cells.items()
    )
    return any(stated and abs(found - stated) < 0.011 for found, stated in sums)


def _cut_closing_lines(layout: Layout, rows: dict[int, dict[int, Cell]]) -> None:
    """After a total may come the tax, a discount or a signature, which have less in them than a row."""
    usual = Counter(len(rows[number]) for number in layout.rows[:ROWS_LOOKED_AT]).most_common(1)
    runs = [list(run) for _, run in groupby(layout.rows, lambda number: bisect_left(layout.totals, number))]
    for own in runs[1:]:
        if all(len(rows[n]) < usual[0][0] or _SURCHARGE.match(_label(rows[n])) for n in own):
            layout.others += own
            start = layout.rows.index(own[0])
            del layout.rows[start : start + len(own)]


def calculated_columns(sheet: Sheet, layout: Layout) -> dict[int, str]:
    """Return the formulas of the last row that are about that row, as those above it are."""
    if not layout.rows:
        return {}
    *before, last = layout.rows[-2:]
    about_it = re.compile(rf"[A-Z]({last}|{last - 1})\b|@|#This Row|ROW\(")
    own = {column: cell.formula for column, cell in sheet.rows[last].items() if about_it.search(cell.formula)}
    return {
        c: formula
        for c, formula in own.items()
        if len(layout.rows) < 3 or (sheet.cell(before[0], c) or Cell()).formula
    }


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
        is_no_data = all(_UNIT.fullmatch(str(cell.value).strip()) for cell in cells.values())
        if is_counting or is_no_data or (has_heading and [cell.value for cell in cells.values()] == own):
            layout.others.append(number)
        else:
            (layout.totals if _is_total(number, rows, layout) else layout.rows).append(number)
    _cut_closing_lines(layout, rows)
    _cut_footer(layout, rows)
    for column in sorted({column for number in layout.rows for column in rows[number]} - names.keys()):
        names[column] = column_name(column)
    layout.names = dict(sorted(names.items()))
    return layout


def _cut_footer(layout: Layout, rows: dict[int, dict[int, Cell]]) -> None:
    """Lines of words alone that are set apart at the end of a table of figures are no rows of it."""
    data = layout.rows
    end = len(data)
    while end and len(last := rows[data[end - 1]]) <= max(1, (len(layout.names) + 1) // 2):
        if any(_is_figure(cell) and not _is_date(cell) for cell in last.values()):
            break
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
