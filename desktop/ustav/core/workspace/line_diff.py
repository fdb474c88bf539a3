"""This module finds the lines, or the words, that differ between two texts."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from os.path import commonprefix
from typing import Literal

from msgspec import Struct, field

CONTEXT_LINES = 2
# Past this many pairs of lines, difflib's worst case takes too long to wait for.
MAX_COMPARISONS, MAX_WORDS_COMPARED = 25_000_000, 1000

WORD = re.compile(r"\d[\d.,]*\d|\w+|.", re.DOTALL)

Span = tuple[str, int, int, int, int]


class DiffLine(Struct, frozen=True, omit_defaults=True):
    kind: Literal["same", "removed", "added", "gap"] = field(name="kind")
    number: int = field(default=0, name="number")
    text: str = field(default="", name="text")
    # A paragraph of a document may have a clause number, and stand in a part such as "header".
    label: str = field(default="", name="label")
    part: str = field(default="", name="part")


def align(old: Sequence[str], new: Sequence[str], skips_common: bool = True) -> list[Span]:
    """Return difflib's opcodes, keeping the common head and tail out of its search."""
    head = len(commonprefix([list(old), list(new)]))  # noqa: RUF071
    tail = len(commonprefix([list(old[head:])[::-1], list(new[head:])[::-1]]))  # noqa: RUF071
    old_end, new_end = len(old) - tail, len(new) - tail
    middle: list[Span] = [("replace", head, old_end, head, new_end)]
    if (old_end - head) * (new_end - head) <= MAX_COMPARISONS:
        opcodes = SequenceMatcher(
            None, old[head:old_end], new[head:new_end], autojunk=skips_common
        ).get_opcodes()
        middle = [(tag, a + head, b + head, c + head, d + head) for tag, a, b, c, d in opcodes]
    spans = [("equal", 0, head, 0, head), *middle, ("equal", old_end, len(old), new_end, len(new))]
    return [span for span in spans if span[1] < span[2] or span[3] < span[4]]


def diff_lines(old: Sequence[str], new: Sequence[str], context: int = CONTEXT_LINES) -> tuple[DiffLine, ...]:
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
        after_change = start if index == 0 else min(end, start + context)
        before_change = end if index == len(spans) - 1 else max(after_change, end - context)
        add("same", new, start, after_change)
        if 0 < index < len(spans) - 1 and after_change < before_change:
            lines.append(DiffLine("gap"))
        add("same", new, before_change, end)
    return tuple(lines)


def word_changes(old: str, new: str, borders: Sequence[int] = ()) -> list[tuple[int, int, str]]:
    """Return the start and the end of each stretch of `old` that differs, with what stands there in `new`.

    A word of `old` also ends at each of the `borders`.
    """
    was = [word for a, b in pairwise((0, *borders, len(old))) for word in WORD.findall(old, a, b)]
    now, places = WORD.findall(new), list(accumulate(map(len, was), initial=0))
    changes: list[tuple[int, int, str]] = []
    replaced_last = False
    for tag, a, b, c, d in align(was, now, skips_common=len(was) > MAX_WORDS_COMPARED):
        if tag == "equal":
            continue
        start, text = places[a], "".join(now[c:d])
        # Where a phrase is reworded, the spaces in it are not worth keeping.
        if replaced_last and tag == "replace" and b - a != d - c and old[changes[-1][1] : start] == " ":
            start, _, before = changes.pop()
            text = f"{before} {text}"
        changes.append((start, places[b], text))
        replaced_last = tag == "replace"
    return changes
