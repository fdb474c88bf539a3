"""This module finds the visible files that glob patterns name."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath

from ustav.core.notices.calls import BadSearch
from ustav.core.notices.files import FileMissing, IgnoredFile
from ustav.core.notices.notice import Problem
from ustav.core.tools.files.access import FileAccess
from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.ignore import IgnoreFilter, Level
from ustav.core.workspace.patterns import glob_regex, spelled_out

MAGIC = re.compile(r"[*?\[{]")


class Glob:
    def __init__(self, patterns: Sequence[str], case_sensitive: bool = False) -> None:
        typed = (unicodedata.normalize("NFC", pattern).replace("\\", "/") for pattern in patterns)
        try:
            expanded = (one for pattern in typed for one in spelled_out(pattern))
            plain = [re.sub(r"^(\./)+", "", one) + "**" * one.endswith("/") for one in expanded]
            self._whole = glob_regex(plain, any_case=not case_sensitive)
        except ValueError as error:
            raise Problem(BadSearch(pattern=", ".join(patterns)[:80], detail=str(error))) from error
        # A name is far quicker to try than a path, and most files fail on theirs.
        names = (re.sub(r"\\?\[.*\]|\\.", "*", one.rpartition("/")[2]) for one in plain)
        self._name = re.compile(
            "|".join(map(fnmatch.translate, names)), re.NOFLAG if case_sensitive else re.IGNORECASE
        )
        self._depth = max((1 << 20 if "**" in one else one.count("/") for one in plain), default=0)

    def matches(self, relative: str) -> bool:
        return bool(self._whole.match(unicodedata.normalize("NFC", relative)))

    def among(self, directory: str, names: Collection[str]) -> list[str]:
        composed = unicodedata.is_normalized("NFC", "/".join(names))
        likely = filter(self._name.match, names) if composed else names
        return [name for name in likely if self.matches(directory + name)]

    def reaches(self, depth: int) -> bool:
        return depth <= self._depth


def at_any_depth(pattern: str) -> str:
    return pattern if "/" in pattern.replace("\\", "/").rstrip("/") else f"**/{pattern}"


def anchored(pattern: str, place: str) -> tuple[str, str]:
    """Return the pattern and where it starts, since models also put the directory into the pattern."""
    parts = PurePath(pattern).parts
    if not (PurePath(pattern).anchor or ".." in parts):
        return pattern, place
    fixed = next((n for n, part in enumerate(parts) if MAGIC.search(part)), len(parts) - 1)
    return "/".join(parts[fixed:]), str(PurePath(place, *parts[:fixed]))


def starting_points(place: str, files: FileAccess, even_ignored: bool = False) -> list[Path]:
    """With no place named, return every folder in reach."""
    if not place.strip():
        files.workspace.require_present()
        folders = files.workspace.folders
        return [one for one in folders if not any(other in one.parents for other in folders)]
    location = files.locate(place)
    try:
        files.require_visible(location, is_directory(location.path))
    except Problem as problem:
        if not (even_ignored and isinstance(problem.notice, IgnoredFile)):
            raise
    if not os.path.lexists(location.path):
        raise Problem(FileMissing(path=location.entry))
    return [location.path]


def matching_files(
    top: Path, glob: Glob | None, files: FileAccess, ignore: IgnoreFilter, skipped: Collection[str] = ()
) -> Iterator[str]:
    """Give full paths, as strings for speed. A link counts if it leads to a visible file."""
    depth = len(ignore.level(top).parts)

    def enters(parent: Level, name: str) -> bool:
        return name not in skipped and (glob is None or glob.reaches(len(parent.parts) + 1 - depth))

    for level, entries in walk(top, ignore, files.stop, enters):
        directory = "/".join((*level.parts[depth:], ""))
        names = glob.among(directory, entries) if glob else list(entries)
        hidden = ignore.hidden_files(level, names) if names else ()
        for name in sorted(names):
            entry = entries[name]
            if name not in hidden and (entry.is_file(follow_symlinks=False) or _leads_to_file(entry, files)):
                yield entry.path


def _leads_to_file(link: os.DirEntry[str], files: FileAccess) -> bool:
    return os.path.isfile(link.path) and files.is_visible(Path(link.path))  # noqa: PTH113
