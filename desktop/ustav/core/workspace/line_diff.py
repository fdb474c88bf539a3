"""This module finds the lines that differ between two texts."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Literal

from msgspec import Struct, field

CONTEXT_LINES = 2
# Past this many pairs of lines, difflib's worst case takes too long to wait for.
MAX_COMPARISONS = 25_000_000

Span = tuple[str, int, int, int, int]


class DiffLine(Struct, frozen=True):
    kind: Literal["same", "removed", "added", "gap"] = field(name="kind")
    number: int = field(default=0, name="number")
    text: str = field(default="", name="text")


def align(old: Sequence[str], new: Sequence[str]) -> list[Span]:
    """Return difflib's opcodes, keeping the common head and tail out of its search."""
    head = len(commonprefix([list(old), list(new)]))  # noqa: RUF071
    tail = len(commonprefix([list(old[head:])[::-1], list(new[head:])[::-1]]))  # noqa: RUF071
    old_end, new_end = len(old) - tail, len(new) - tail
    middle: list[Span] = [("replace", head, old_end, head, new_end)]
    if (old_end - head) * (new_end - head) <= MAX_COMPARISONS:
        opcodes = SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
        middle = [(tag, a + head, b + head, c + head, d + head) for tag, a, b, c, d in opcodes]
    spans = [("equal", 0, head, 0, head), *middle, ("equal", old_end, len(old), new_end, len(new))]
    return [span for span in spans if span[1] < span[2] or span[3] < span[4]]


def diff_lines(old: Sequence[str], new: Sequence[str]) -> tuple[DiffLine, ...]:
    """Return the changed lines with a little context. A gap stands for lines left out between two changes."""
    spans = align(old, new)
    lines: list[DiffLine] = []

    def add(kind: Literal["same", "removed", "added"], source: Sequence[str], start: int, end: int) -> None:
        lines.extend(DiffLine(kind, n + 1, source[n].rstrip("\r\n")) for n in range(start, end))

    for index, (tag, old_start, old_end, start, end) in enumerate(spans):
        if tag != "equal":
            add("removed", old, old_start, old_end)
            add("added", new, start, end)
            continue
        after_change = start if index == 0 else min(end, start + CONTEXT_LINES)
        before_change = end if index == len(spans) - 1 else max(after_change, end - CONTEXT_LINES)
        add("same", new, start, after_change)
        if 0 < index < len(spans) - 1 and after_change < before_change:
            lines.append(DiffLine("gap"))
        add("same", new, before_change, end)
    return tuple(lines)
