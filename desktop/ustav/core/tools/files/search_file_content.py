"""`search_file_content` finds lines by a regular expression."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import extract_of_file, is_document, read_document
from ustav.core.documents.plain import plain_text
from ustav.core.notices.calls import BadSearch, CallStopped
from ustav.core.notices.documents import (
    DocumentDamaged,
    DocumentLocked,
    DocumentTooLarge,
    MarginsNotRead,
    OnlyPictures,
    OnlyValuesRead,
    PageWithoutText,
    PartNotRead,
)
from ustav.core.notices.files import FileNotText, FileTooLarge
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.files.matches import (
    Glob,
    anchored,
    at_any_depth,
    matching_files,
    starting_points,
)
from ustav.core.tools.files.search_clues import Clues
from ustav.core.tools.files.search_sieve import bytes_if_small, sieved
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import MAX_RESULT_LINES, SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace import attributes
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.patterns import MAX_PATTERN_LENGTH
from ustav.core.workspace.regexes import compiled
from ustav.core.workspace.words import folded, stem_pattern, telling_stems

REGEX_SECONDS = 10
WINDOW_LETTERS = 300
VALUE_LETTERS, MAX_WIDENINGS = 50, 6
_VALUE = re.compile(r"\d\d[ -]?\d\d|@")
MAX_WORDS, MAX_STEM_LETTERS, MAX_RANKED, MAX_NEAR_LINES = 12, 40, 5000, 20
# One Latin word may be a name in code, and then the answer has to be that it is nowhere.
_PLAIN_PHRASE = re.compile(r"(?=.*[ а-яё])(?:[^\W_]|[ ,.!?:«»\"'№-])+", re.IGNORECASE)
MAX_UNREAD_NAMED = 15
_REASONS: dict[type, str] = {
    DocumentDamaged: "damaged",
    DocumentLocked: "has a password",
    DocumentTooLarge: "too large",
    FileTooLarge: "too large",
    PageWithoutText: "scanned pages",
    OnlyPictures: "only pictures",
    PartNotRead: "attached or embedded files",
    MarginsNotRead: "headers and comments",
    OnlyValuesRead: "formulas and notes",
}


class SearchArguments(Struct):
    pattern: Annotated[
        str,
        Meta(min_length=1, max_length=MAX_PATTERN_LENGTH, description="Regular expression; case is ignored"),
    ]
    path: str = ""
    include: Annotated[str, Meta(description="Such as *.ts")] = ""


class LinesFound(CallSummary, tag="lines_found"):
    count: str
    says = marked("Lines found: {count} ·")
    icon = "search"


class _Search:
    def __init__(self, pattern: str, files: FileAccess) -> None:
        self._files = files
        self._seconds_left = float(REGEX_SECONDS)
        self.ran_away = False
        # These could not be read, or not all of them, and each has the reason.
        self.unread: dict[str, str] = {}
        try:
            self._find = compiled(pattern, loosely=True).search
            self._clues = Clues(unicodedata.normalize("NFC", pattern))
        except (ValueError, RecursionError, OverflowError) as error:
            raise Problem(BadSearch(pattern=pattern[:80], detail=str(error))) from error

    def hits(self, paths: Iterable[str]) -> Iterator[str]:
        for path in sieved(paths, self._clues, self._files.stop):
            if self._files.stop.is_set():
                return
            try:
                if is_document(path):
                    yield from self._in_document(path)
                    continue
                for first_line, block in self._likely_blocks(path):
                    if found := self._next(block, 0):
                        name = self._files.workspace.for_model(Path(path))
                        yield from (
                            f"{name}:{n}: {line}\n" for n, line in self._windows(block, found, first_line)
                        )
            except (TimeoutError, MemoryError):
                self.ran_away = True
                return
            except OSError:
                self.unread[path] = "no access"
            except Problem as problem:
                if not isinstance(problem.notice, FileNotText | CallStopped):
                    self.unread[path] = _REASONS.get(type(problem.notice), "cannot be read")

    def _in_document(self, path: str) -> Iterator[str]:
        """A mark may stand inside the words that are sought, so each line is also tried without its marks."""
        extract = extract_of_file(path, self._files.stop)
        for notice in extract.left_out(Path(path)) if extract.notices else ():
            self.unread.setdefault(path, _REASONS.get(type(notice), "read in part"))
        found: dict[int, str] = {}
        for text in (
            (extract.marked, extract.text) if self._clues.are_in(extract.marked + extract.text) else ()
        ):
            for number, window in islice(self._windows(text, self._next(text, 0), 1), MAX_RESULT_LINES):
                found.setdefault(number, window if text is extract.marked else "")
        name, lines = (
            (self._files.workspace.for_model(Path(path)), extract.marked.split("\n")) if found else ("", [])
        )
        for number, window in sorted(found.items()):
            section, line = extract.section_of(number - 1), lines[number - 1]
            shown = window or line[: 3 * WINDOW_LETTERS] + "… [line clipped]" * (
                len(line) > 3 * WINDOW_LETTERS
            )
            yield f"{name}:{number}: {f'[{section}] ' * bool(section)}{shown}\n"

    def unread_files(self) -> str:
        names = (
            f"{self._files.workspace.for_model(Path(path))} ({why})" for path, why in self.unread.items()
        )
        rest = len(self.unread) - MAX_UNREAD_NAMED
        listed = ", ".join(islice(names, MAX_UNREAD_NAMED)) + f" and {rest} more" * (rest > 0)
        return f"Not searched, or not all through: {listed}." * bool(self.unread)

    def _likely_blocks(self, path: str) -> Iterable[tuple[int, str]]:
        """Give the parts of a file's text that may hold a match, each after the number of its first line."""
        if (data := bytes_if_small(path)) is not None:
            text = self._clues.may_be_in(data) and plain_text(data)
            return [(1, text)] if text else ()
        return self._sifted(read_document(Path(path)).for_model())

    def _sifted(self, blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
        first_line = 1
        for block in blocks:
            if self._files.stop.is_set():
                return
            if self._clues.are_in(block):
                yield first_line, block
            first_line += block.count("\n")

    def _next(self, block: str, start: int) -> int:
        """Return the place of the next match plus one, or 0."""
        began = time.monotonic()
        found = self._find(block, start, None, True, False, max(0.001, self._seconds_left))
        self._seconds_left -= time.monotonic() - began
        if self._seconds_left < 0:
            raise TimeoutError
        return found.start() + 1 if found and found.start() < len(block) + (block[-1:] != "\n") else 0

    def _windows(self, block: str, found: int, number: int) -> Iterator[tuple[int, str]]:
        """Give the number of each line with a match, and the part of it around that."""
        counted = 0
        while found:
            place = found - 1
            start, end = block.rfind("\n", 0, place) + 1, block.find("\n", place)
            end = len(block) if end < 0 else end
            number, counted = number + block.count("\n", counted, start), start
            left = start if end - start <= WINDOW_LETTERS else max(start, place - WINDOW_LETTERS // 3)
            left, right = _between_values(block, left, min(end, left + WINDOW_LETTERS), start, end)
            clipped = " [line clipped]" * (right - left < end - start)
            window = "…" * (left > start) + block[left:right] + "…" * (right < end)
            yield number, window + clipped
            found = self._next(block, end + 1) if end < len(block) else 0


def _between_values(text: str, left: int, right: int, start: int, end: int) -> tuple[int, int]:
    """Widen a cut that would part a number from its name or its rest: it could then not be hidden."""
    for _ in range(MAX_WIDENINGS):
        if left > start and _VALUE.search(text, max(start, left - VALUE_LETTERS // 2), left + VALUE_LETTERS):
            left = max(start, left - VALUE_LETTERS)
        if right < end and _VALUE.search(
            text, max(start, right - VALUE_LETTERS // 2), right + VALUE_LETTERS // 2
        ):
            right = min(end, right + VALUE_LETTERS)
    return left, right


def _with_its_words(phrase: str, paths: Iterable[str], files: FileAccess) -> list[str]:
    """Return the lines that hold the most words of a plain phrase, in any form."""
    if not _PLAIN_PHRASE.fullmatch(phrase) or not (stems := telling_stems(phrase)[:MAX_WORDS]):
        return []
    lines = islice(
        _Search("|".join(stem[:MAX_STEM_LETTERS] for stem in stems), files).hits(paths), MAX_RANKED
    )
    words = [re.compile(stem_pattern(stem)) for stem in stems]
    texts = ((folded(re.split(r":\d+: ", line, maxsplit=1)[1]), line) for line in lines)
    counted = [(sum(bool(word.search(text)) for word in words), line) for text, line in texts]
    most = max((count for count, _ in counted), default=0)
    return [line for count, line in counted if count == most > 0][:MAX_NEAR_LINES]


def prepare(arguments: SearchArguments, files: FileAccess) -> Action:
    search = _Search(arguments.pattern, files)
    include, place = anchored(arguments.include.strip(), arguments.path)
    glob = Glob([at_any_depth(include)]) if include else None
    tops = starting_points(place, files)

    def paths() -> Iterator[str]:
        for top in tops:
            if is_directory(top):
                for path in matching_files(top, glob, files, files.ignore):
                    if attributes.HAS_CLOUD_FILES and attributes.is_in_the_cloud(path):
                        search.unread[path] = "only in the cloud; give it as `path` to download and search it"
                    else:
                        yield path
            elif top.is_file():
                yield str(top)

    def run(limit: SizeLimit) -> ToolResult:
        kept, more = limit.fit(search.hits(paths()))
        if search.unread:  # Room is made for their names.
            limit = limit.less(search.unread_files())
            fitting = limit.fit(kept)[0]
            kept, more = fitting, more or len(fitting) < len(kept)
        notes = ["There are more. Narrow `pattern`, `path` or `include`."] * more
        if not (kept or search.ran_away) and (near := _with_its_words(arguments.pattern, paths(), files)):
            kept = limit.fit(near)[0]
            notes.append("No line has that exact text. These have its words.")
        if search.ran_away:
            notes.append(f"The search was stopped after {REGEX_SECONDS} s. Use a simpler pattern.")
        elif not kept:
            notes.append("No match.")
        notes += filter(None, [search.unread_files()])
        text = "".join(kept) + f"[{' '.join(notes)}]" * bool(notes)
        count = str(len(kept)) + "+" * (more or search.ran_away)
        return ToolResult(text, Done(LinesFound(count=count, subject=arguments.pattern)))

    return Action((), run)


SEARCH = Tool(
    "search_file_content",
    marked("Search in files"),
    "Find lines in files and documents.",
    prepare,
    for_small_models=True,
)
