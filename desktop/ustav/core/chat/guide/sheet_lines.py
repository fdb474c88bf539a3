"""A small model rewrites the rows of a sheet as it reads them, and what differs becomes changes of cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ustav.core.chat.guide.ranking import UserFile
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


def _orders(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Give each after the name of its sheet. A row that the model drops is emptied."""
    for tag, a, b, c, d in align(old, new):
        for n, m in paired_by_likeness(old[a:b], new[c:d]) if tag != "equal" else ():
            if n is None or not (was := cells_in(old[a + n])):
                continue
            now, sheet = (
                {} if m is None else cells_in(new[c + m]),
                _SHEET.fullmatch(old[sheet_start(old, a + n)]),
            )
            number = next(iter(was.values()))[0]
            for name in was | now:
                before, after = (cells.get(name, ("", ""))[1] for cells in (was, now))
                is_other = _BESIDE.sub("", before) != _BESIDE.sub("", after)
                # The model may work a formula out anew, or drop a cell by mistake.
                if m is None or (is_other and name in now and "(=" not in before):
                    yield sheet[1] if sheet else "", {"range": name + number, "value": _BESIDE.sub("", after)}


def cell_calls(file: UserFile, lines: Sequence[str]) -> list[dict[str, object]]:
    """Return the arguments of `edit_cells`, with a call for each sheet."""
    grouped = groupby(_orders(file.lines, lines), lambda order: order[0])
    return [{"path": file.name, "sheet": sheet, "cells": [one for _, one in own]} for sheet, own in grouped]


def without_copies(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """A model may leave a row as it was, and write the changed one below it under the next number."""

    def name(line: str) -> str:
        return next((text for _, text in cells_in(line).values() if any(map(str.isalpha, text))), "")

    lines = list(new)
    for copy in (line for line in new if line not in old and name(line)):
        if len(same := [line for line in old if name(line) == name(copy)]) == 1 and same[0] in lines:
            lines.remove(copy)
            row, wrong = (next(iter(cells_in(line).values()))[0] for line in (same[0], copy))
            lines[lines.index(same[0])] = re.sub(rf"\b([A-Z]{{1,3}}){wrong}\b", rf"\g<1>{row}", copy)
    return lines
