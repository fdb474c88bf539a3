"""The text that a model wants to replace is often not quite the file's. This finds what it meant."""

import os
import re
import unicodedata

from ustav.core.workspace.words import with_plain_letters

LEAST_LIKENESS = 50
MAX_LINES, LINE_LETTERS, COMPARED_LETTERS, MAX_COMPARED_LINES = 8, 200, 300, 50_000


def respelled(content: str, old: str, new: str) -> tuple[str, str]:
    """Return `old` and `new` with the file's own «ё», no-break spaces and decomposed letters.

    They come back as they are unless the file spells `old` in just one way.
    """
    if old in content:
        return old, new
    if (decomposed := unicodedata.normalize("NFD", old)) in content:
        return decomposed, unicodedata.normalize("NFD", new)
    places = re.finditer(re.escape(with_plain_letters(old)), with_plain_letters(content))
    if len(spellings := {content[found.start() : found.end()] for found in places}) != 1:
        return old, new
    exact, start = spellings.pop(), len(os.path.commonprefix([old, new]))  # noqa: RUF071
    end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    return exact, exact[:start] + new[start : len(new) - end] + exact[len(exact) - end :]


def nearest_lines(content: str, wanted: str) -> str:
    """Return the lines that are most like the text, or nothing if none is."""
    from rapidfuzz import fuzz, process

    first = next(filter(str.strip, wanted.split("\n")), "").strip()[:COMPARED_LETTERS]
    lines = content.split("\n", MAX_COMPARED_LINES)[:MAX_COMPARED_LINES]
    clipped = [line[: 10 * COMPARED_LETTERS] for line in lines]
    found = process.extractOne(
        first, clipped, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=LEAST_LIKENESS
    )
    if not found:
        return ""
    count = min(MAX_LINES, wanted.strip("\n").count("\n") + 1)
    return "\n".join(_around(line, first) for line in clipped[found[2] : found[2] + count])


def lines_with(content: str, text: str) -> str:
    """Return the first lines in which the text starts, each after its number."""
    lines: dict[int, str] = {}
    place = content.find(text)
    while place >= 0 and len(lines) < MAX_LINES:
        start, end = content.rfind("\n", 0, place) + 1, content.find("\n", place)
        end = len(content) if end < 0 else end
        left = max(start, place - LINE_LETTERS // 2)
        lines[content.count("\n", 0, start) + 1] = content[left : min(end, left + LINE_LETTERS)]
        place = content.find(text, end + 1)
    return "\n".join(f"Line {number}: {line}" for number, line in lines.items())


def _around(line: str, wanted: str) -> str:
    from rapidfuzz.fuzz import partial_ratio_alignment

    found = partial_ratio_alignment(wanted, line) if len(line) > COMPARED_LETTERS else None
    return line[max(0, found.dest_start - 50) : found.dest_end + 50] if found else line
