"""A small model rewrites the rows of a sheet as it reads them, and what differs becomes changes of cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ustav.core.chat.guide.ranking import UserFile
from ustav.core.documents.excel.book import column_number
from ustav.core.workspace.line_diff import align
from ustav.core.workspace.pairing import paired_by_likeness

_SHEET = re.compile(r'\[Sheet "(.*)"(?:, hidden)?\]')
_CELL = re.compile(r"(?:\[hidden row\] )?\s*([A-Z]{1,3})(\d+)(?: \[hidden\])?:(.*)")
_BESIDE = re.compile(r" ?(?:\(=.*|<\w+:.*|\[note: .*)")


def cells_in(line: str) -> dict[str, tuple[str, str]]:
    """Return the row and the text of each cell of a line, by its column."""
    found = (_CELL.fullmatch(part) for part in line.split("|"))
    return {one[1]: (one[2], one[3].strip()) for one in found if one}


def sheet_start(lines: Sequence[str], place: int) -> int:
    return next((n for n in range(min(place, len(lines) - 1), 0, -1) if _SHEET.fullmatch(lines[n])), 0)


def heading_of(lines: Sequence[str], place: int) -> int:
    """Return the place of the first full row of the sheet that this line is in."""
    start = sheet_start(lines, place)
    widths = [len(cells_in(line)) for line in lines[start : max(start + 2, min(place + 1, start + 12))]]
    return start + next(n for n, width in enumerate(widths) if width == max(widths))


def _orders(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, dict[str, object]]]:
    for tag, a, b, c, d in align(old, new):
        for n, m in paired_by_likeness(old[a:b], new[c:d]) if tag != "equal" else ():
            place = max(0, a - 1) if n is None else a + n
            was, now = (
                {} if k is None else cells_in(lines[k + at]) for lines, k, at in ((old, n, a), (new, m, c))
            )
            if not was:
                first = min(map(column_number, cells_in(old[heading_of(old, place)])), default=1)
                given = {
                    column_number(name) - first: _BESIDE.sub("", text) for name, (_, text) in now.items()
                }
                row = [given.get(k, "") for k in range(max(given, default=-1) + 1)]
                if row:
                    yield place, {"range": "new", "value": row}
                continue
            number = next(iter(was.values()))[0]
            for name in was | now:
                before, after = (cells.get(name, ("", ""))[1] for cells in (was, now))
                # The model may work a formula out anew, or drop a cell by mistake.
                if m is None or (
                    name in now and "(=" not in before and _BESIDE.sub("", before) != _BESIDE.sub("", after)
                ):
                    yield place, {"range": name + number, "value": _BESIDE.sub("", after)}


def cell_calls(file: UserFile, lines: Sequence[str]) -> list[dict[str, object]]:
    """Return the arguments of `edit_cells`: a call for each sheet, and new rows in one of their own."""

    def group(order: tuple[int, dict[str, object]]) -> tuple[bool, str]:
        found = _SHEET.fullmatch(file.lines[sheet_start(file.lines, order[0])])
        return order[1]["range"] == "new", found[1] if found else ""

    grouped = groupby(sorted(_orders(file.lines, lines), key=group), group)
    return [
        {"path": file.name, "sheet": sheet, "cells": [one for _, one in own]} for (_, sheet), own in grouped
    ]
