"""An answer names files, and often a place in one. They are found here, so that the window can link them."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ustav.core.documents.cache import Extract
from ustav.core.late_patterns import late_pattern
from ustav.core.notices.notice import Problem
from ustav.core.workspace.folders import Workspace, real
from ustav.core.workspace.words import folded

MAX_MENTIONS, MAX_NAME_LETTERS, MAX_NAME_WORDS = 200, 240, 12
_ENDING = late_pattern(r"(?<=[\w)\]])\.[A-Za-z][A-Za-z\d]{0,4}(?![\w/\\]|\.\w)")
_NAME_START = late_pattern(r"(?:^|(?<=[\s`*_\"'«“(\[]))(?=[^\s`*\"«“])")
_JOINT = r"[`*_»”\"']*(?:[,:]? ?\(|[,:#]| [—–-]| (?:на|в|во|on|in|at)\b)? ?[`*]*"
_PLACE = late_pattern(
    _JOINT + r"(?:(?:стр\w*\.?(?<!строк.)(?<!строк)|с\.|pages?|pp?\.)[ =]?(?P<page>\d+)"
    r"|(?:п\.?п?\.|пункт\w*|раздел\w*|стать\w+|clause|section|§) ?(?P<clause>\d+(?:\.\d+)*)"
    r"|(?:строк\w*|абзац\w*|line|row|paragraph) (?P<line>\d+)|(?<=:)(?P<number>\d+)"
    r"|(?:(?:лист\w*|sheet) [«\"“']?(?P<sheet>[^,»\"”'\n]{1,31}?)[»\"”']?,? "
    r"|'?(?P<bang>[^!\n'`,()]{1,31})'?!)?"
    r"(?:(?:в |in )?(?:ячейк\w+|cells?) )?`?(?P<cell>(?-i:[A-Z]{1,3})\d{1,7})\b)",
    re.IGNORECASE,
)


class Place(Struct, frozen=True):
    page: int = 0
    clause: str = ""
    # In a sheet it is a row.
    line: int = 0
    sheet: str = ""
    cell: str = ""


class Mention(Struct, frozen=True):
    # The answer has these letters, from this place on.
    name: str
    start: int
    path: Path
    place: Place


def place_of_line(extract: Extract, index: int, marked: str, found: str, earlier: int = 0) -> Place:
    """Tell where the window shows a line of a document's text. `marked` is that line as a model reads it.

    The line has the same text so many times `earlier`.
    """
    kind, _, name = extract.section_of(index).partition(" ")
    if kind == "sheet":
        cells = re.findall(r"(?:^|\| |\] )([A-Z]{1,3})(\d+)(?: \[hidden\])?:([^|]*)", marked)
        if not cells:
            return Place(sheet=name)
        whole = rf"(?<!\w){re.escape(found)}(?!\w)"
        having = (
            [cell for cell in cells for _ in re.finditer(whole, cell[2])]
            or [c for c in cells if found in c[2]]
            or cells
        )
        column, row, _ = having[min(earlier, len(having) - 1)]
        return Place(line=int(row), sheet=name, cell=column + row)
    return Place(page=int(name) if kind == "page" else 0, line=index + 1)


def place_in(text: str, start: int = 0) -> Place:
    if not (found := _PLACE.match(text, start)):
        return Place()
    line, sheet = int(found["line"] or found["number"] or 0), found["sheet"] or found["bang"] or ""
    return Place(int(found["page"] or 0), found["clause"] or "", line, sheet, found["cell"] or "")


def file_named(name: str, workspace: Workspace, known: Collection[Path]) -> Path | None:
    """A bare name may be that of a file that the chat has met in some folder below."""
    with suppress(Problem, OSError, ValueError):
        # Merely looking at a network path would have Windows sign in to its server.
        if workspace.folder_of(Path(os.path.normpath(path := workspace.absolute(name)))) and path.is_file():
            return path if workspace.folder_of(real(path)) else None
        same = [one for one in known if folded(one.name) == folded(name)]
        if len(same) == 1 and same[0].is_file():
            return same[0]
    return None


def mentions_in(text: str, workspace: Workspace, known: Collection[Path]) -> Iterator[Mention]:
    """Call it on a worker thread. A name may have spaces, so the longest that exists is taken."""
    for _, ending in zip(range(MAX_MENTIONS), _ENDING.finditer(text), strict=False):
        left = max(text.rfind("\n", 0, ending.start()) + 1, ending.start() - MAX_NAME_LETTERS)
        starts = [left + found.start() for found in _NAME_START.finditer(text[left : ending.start()])]
        for start in starts[-MAX_NAME_WORDS:]:
            if path := file_named(name := text[start : ending.end()], workspace, known):
                yield Mention(name, start, path, place_in(text, ending.end()))
                break
