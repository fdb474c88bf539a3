"""glob and search_file_content."""

import os
import time
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import document_blocks, is_document
from ustav.core.documents.plain import text_blocks
from ustav.core.notices.calls import BadSearch
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.tools.files.matches import (
    Glob,
    anchored,
    at_any_depth,
    matching_files,
    starting_points,
)
from ustav.core.tools.files.search_clues import Clues
from ustav.core.tools.results import Found, ToolResult
from ustav.core.tools.tool import Prepared, SizeLimit, Tool, ToolContext
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.regexes import compiled
from ustav.core.workspace.text import BOM, decode, with_lf

REGEX_SECONDS = 10
WINDOW_LETTERS = 300
SMALL_BYTES = 100_000
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class GlobArguments(Struct):
    pattern: Annotated[str, Meta(min_length=1, description="Such as **/*.py")]
    path: str = ""
    case_sensitive: bool = False
    respect_git_ignore: bool = True


def _prepare_glob(arguments: GlobArguments, context: ToolContext) -> Prepared:
    pattern, place = anchored(arguments.pattern, arguments.path)
    glob = Glob([pattern], arguments.case_sensitive)
    tops = starting_points(place, context, even_ignored=not arguments.respect_git_ignore)
    ignore = context.settings.ignore_filter(context.workspace, arguments.respect_git_ignore)

    def action(room: SizeLimit) -> ToolResult:
        paths = (path for top in tops for path in matching_files(top, glob, context, ignore))
        kept, more = room.fit(context.workspace.for_model(Path(path)) + "\n" for path in paths)
        text = "".join(kept) + "[There are more. Narrow `pattern` or `path`.]" * more
        advice = "" if "**" in pattern else " Start the pattern with **/ to look in subdirectories."
        return ToolResult(text or f"[No file matches.{advice}]", Found("files", pattern, len(kept), more))

    return Prepared((), action)


class SearchArguments(Struct):
    pattern: Annotated[str, Meta(min_length=1, description="Regular expression; case is ignored")]
    path: str = ""
    include: Annotated[str, Meta(description="Such as *.ts")] = ""


class _Search:
    def __init__(self, pattern: str, context: ToolContext) -> None:
        self._context = context
        self._seconds_left = float(REGEX_SECONDS)
        self.ran_away = False
        self.unreadable = 0
        try:
            self._find = compiled(pattern, ignore_case=True).search
            self._clues = Clues(unicodedata.normalize("NFC", pattern))
        except (ValueError, RecursionError, OverflowError) as error:
            raise Problem(BadSearch(pattern=pattern[:80], detail=str(error))) from error

    def hits(self, paths: Iterable[str]) -> Iterator[str]:
        for path in paths:
            if self._context.stop.is_set():
                return
            try:
                for first_line, block in self._likely_blocks(path):
                    if found := self._next(block, 0):
                        yield from self._lines(path, block, found, first_line)
            except (TimeoutError, MemoryError):
                self.ran_away = True
                return
            except OSError:
                self.unreadable += 1
            except Problem as problem:
                self.unreadable += not isinstance(problem.notice, FileNotText)

    def _likely_blocks(self, path: str) -> Iterable[tuple[int, str]]:
        """The parts of a file's text that may hold a match, each after the number of its first line."""
        if is_document(path):
            return self._sifted(document_blocks(Path(path)))
        # Opened by the bare system calls: `open` alone would take longer than the search of a small file.
        file = os.open(path, _READ_FLAGS)
        try:
            data = os.read(file, SMALL_BYTES)
        finally:
            os.close(file)
        if len(data) == SMALL_BYTES:
            return self._sifted(text_blocks(Path(path)))
        if 0 not in data:
            try:  # The decoder would say UTF-8 too, a hundred times slower.
                text = data.decode()
                likely = data and self._clues.are_in(text, data)
                return [(1, with_lf(text.removeprefix(BOM)))] if likely else ()
            except UnicodeDecodeError:
                pass
        return self._sifted([decode(data, Path(path)).content])

    def _sifted(self, blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
        first_line = 1
        for block in blocks:
            if self._context.stop.is_set():
                return
            if self._clues.are_in(block, block.encode(errors="replace")):
                yield first_line, block
            first_line += block.count("\n")

    def _next(self, block: str, start: int) -> int:
        """The place of the next match plus one, or 0."""
        began = time.monotonic()
        found = self._find(block, start, None, True, False, max(0.001, self._seconds_left))
        self._seconds_left -= time.monotonic() - began
        if self._seconds_left < 0:
            raise TimeoutError
        return found.start() + 1 if found and found.start() < len(block) + (block[-1:] != "\n") else 0

    def _lines(self, path: str, block: str, found: int, number: int) -> Iterator[str]:
        name, counted = self._context.workspace.for_model(Path(path)), 0
        while found:
            place = found - 1
            start, end = block.rfind("\n", 0, place) + 1, block.find("\n", place)
            end = len(block) if end < 0 else end
            number, counted = number + block.count("\n", counted, start), start
            left = start if end - start <= WINDOW_LETTERS else max(start, place - WINDOW_LETTERS // 3)
            right = min(end, left + WINDOW_LETTERS)
            clipped = " [line clipped]" * (right - left < end - start)
            window = "…" * (left > start) + block[left:right] + "…" * (right < end)
            yield f"{name}:{number}: {window}{clipped}\n"
            found = self._next(block, end + 1) if end < len(block) else 0


def _prepare_search(arguments: SearchArguments, context: ToolContext) -> Prepared:
    search = _Search(arguments.pattern, context)
    include, place = anchored(arguments.include.strip(), arguments.path)
    glob = Glob([at_any_depth(include)]) if include else None
    tops = starting_points(place, context)

    def files() -> Iterator[str]:
        for top in tops:
            if is_directory(top):
                yield from matching_files(top, glob, context, context.ignore)
            elif top.is_file():
                yield str(top)

    def action(room: SizeLimit) -> ToolResult:
        kept, more = room.fit(search.hits(files()))
        notes = ["There are more. Narrow `pattern`, `path` or `include`."] * more
        if search.ran_away:
            notes.append(f"The search was stopped after {REGEX_SECONDS} s. Use a simpler pattern.")
        elif not kept:
            notes.append("No match.")
        if search.unreadable:
            notes.append(f"{search.unreadable} file(s) could not be read.")
        text = "".join(kept) + f"[{' '.join(notes)}]" * bool(notes)
        return ToolResult(text, Found("lines", arguments.pattern, len(kept), more or search.ran_away))

    return Prepared((), action)


GLOB = Tool("glob", "Find files by name.", GlobArguments, _prepare_glob)
SEARCH = Tool("search_file_content", "Find lines in files and documents.", SearchArguments, _prepare_search)
