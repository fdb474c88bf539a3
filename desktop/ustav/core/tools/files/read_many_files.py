"""`read_many_files` reads the files that paths and patterns name."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, field

from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem, marked, marked_plural
from ustav.core.tools.common_results import refuse
from ustav.core.tools.effects import Read
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.files.matches import (
    MAGIC,
    Glob,
    anchored,
    at_any_depth,
    matching_files,
    starting_points,
)
from ustav.core.tools.files.read_file import read_page
from ustav.core.tools.needs import RuleFiles
from ustav.core.tools.results import CallSummary, Done, FileRead, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.folders import is_directory, real
from ustav.core.workspace.ignore import DEFAULT_EXCLUDES

MAX_FILES = 50
# With less room than this, a file is named instead of begun.
_LEAST = SizeLimit(lines=10, size=600)


class ManyArguments(Struct):
    paths: Annotated[
        tuple[str, ...], Meta(min_length=1, max_length=200, description="Paths or glob patterns")
    ]
    include: Annotated[tuple[str, ...], Meta(max_length=200)] = ()
    exclude: tuple[str, ...] = ()
    default_excludes: bool = field(default=True, name="useDefaultExcludes")


class FilesWereRead(CallSummary, tag="read_many"):
    n: int
    says = marked_plural("Read {n} file", "Read {n} files")
    icon = "files"


def _named_by(typed: str, arguments: ManyArguments, files: FileAccess) -> Iterator[Path]:
    literal = not MAGIC.search(typed) or os.path.lexists(files.workspace.absolute(typed))
    pattern, place = ("**", typed or ".") if literal else anchored(typed, "")
    # A directory that the pattern names is wanted, whatever it is called.
    skipped = DEFAULT_EXCLUDES.difference(pattern.split("/")) if arguments.default_excludes else frozenset()
    for top in starting_points(place, files):
        if is_directory(top):
            yield from map(Path, matching_files(top, Glob([pattern]), files, files.ignore, skipped))
        elif literal:
            yield top


def _chosen(arguments: ManyArguments, files: FileAccess, refused: list[Problem]) -> Iterator[Path]:
    patterns = [at_any_depth(pattern.rstrip("/")) for pattern in arguments.exclude if pattern.strip("/")]
    excluded, seen = Glob([*patterns, *(f"{pattern}/**" for pattern in patterns)]), set()
    for typed in (*arguments.paths, *arguments.include):
        try:
            for path in _named_by(typed, arguments, files):
                relative = path.relative_to(files.workspace.folder_of(path) or path.parent).as_posix()
                if real(path) not in seen and not any(map(excluded.matches, (relative, path.as_posix()))):
                    seen.add(real(path))
                    yield path
        except Problem as problem:
            refused.append(problem)


def _directories(paths: list[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(place.parent for path in paths for place in (path, real(path))))


def prepare(arguments: ManyArguments, files: FileAccess, rules: RuleFiles) -> Action:
    refused: list[Problem] = []
    paths = list(islice(_chosen(arguments, files, refused), MAX_FILES + 1))
    if refused and not paths:
        raise refused[0]
    count = min(len(paths), MAX_FILES)
    while count > 1 and not rules.fit(_directories(paths[:count])):
        count -= 1

    def run(limit: SizeLimit) -> ToolResult:
        texts: list[str] = []
        read: list[FileRead] = []
        notes = [f"{refuse(problem.notice).text}\n" for problem in refused]
        notes += ["There are more files. Narrow `paths`.\n"] * (len(paths) > count)
        for_notes = SizeLimit(limit.lines // 8, limit.size // 8)
        limit = SizeLimit(limit.lines - for_notes.lines, limit.size - for_notes.size)
        for path in paths[:count]:
            name = files.workspace.for_model(path)
            left = limit.less(head := f"--- {name} ---\n")
            if rules.holds(real(path)):  # It is sent as a rule, and should not stand twice.
                notes.append(f"{name}: a rule file; read_file shows it\n")
            elif left.lines < _LEAST.lines or left.size < _LEAST.size:
                notes.append(f"{name}: no room; use read_file\n")
            else:
                try:
                    page = read_page(real(path), 0, 0, left, files.stop)
                except Problem as problem:
                    reason = (
                        "not text"
                        if isinstance(problem.notice, FileNotText)
                        else "cannot be read; read_file says why"
                    )
                    notes.append(f"{name}: {reason}\n")
                    continue
                texts.append(head + page.text.rstrip("\n"))
                read += page.reads
                limit = limit.less(texts[-1])
        if notes:
            kept, more = for_notes.fit(notes)
            texts.append("--- Not read ---\n" + "".join(kept) + "And more. Narrow `paths`." * more)
        return ToolResult(
            "\n".join(texts) or "[No file matches.]", Done(FilesWereRead(n=len(read))), tuple(read)
        )

    return Action((Read(_directories(paths[:count])),), run)


READ_MANY = Tool("read_many_files", marked("Read several files"), "Read several files.", prepare)
