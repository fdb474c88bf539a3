"""This module works out which files a pattern finds."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import as_on_disk, real
from ustav.core.workspace.ignore import TOOL_DIRECTORIES, IgnoreFilter
from ustav.core.workspace.patterns import from_the_folder, holds, including, matches


def files_under_rule(
    folders: Sequence[Path], patterns: Sequence[str], ignore: IgnoreFilter, stop: threading.Event
) -> list[Path]:
    """Return only the matching files that the agent may see, since only they can bring the rule."""
    found = []
    for folder in folders:
        for level, names in walk(folder, ignore, stop):
            prefix = "".join(f"{part}/" for part in level.path.parts[len(folder.parts) :])
            for name in sorted(names):
                if matches(patterns, prefix + name) and not ignore.judge(level, name, is_directory=False)[0]:
                    found.append(level.path / name)
    return found


def plain_start(pattern: str) -> list[str]:
    """Return the names that the pattern spells out before its first wildcard."""
    return list(
        takewhile(lambda name: not re.search(r"[*?\[{\\]|^\.\.$", name), from_the_folder(pattern).split("/"))
    )


def passed_over(pattern: str) -> frozenset[str]:
    """Return the directories in which a pattern does not watch what commands do.

    `package.json` means the project's own and not the thousands in node_modules, and merely importing a
    protected Python file writes a cache beside it.
    """
    skipped = frozenset({"__pycache__"}) if plain_start(pattern) else TOOL_DIRECTORIES
    return (skipped | {".git"}).difference(re.split(r"[/{},]", from_the_folder(pattern)))


def held_files(folder: Path, patterns: Sequence[str]) -> Iterator[str]:
    """Yield the files that the patterns hold, whether they are ignored or not."""
    alike: defaultdict[tuple[tuple[str, ...], frozenset[str]], list[str]] = defaultdict(list)
    for pattern in including(patterns):
        alike[tuple(plain_start(pattern)), passed_over(pattern)].append(pattern)
    for (start, skipped), group in alike.items():
        if os.path.lexists(place := as_on_disk(folder.joinpath(*start))) and (
            place.is_symlink() or not place.is_dir()
        ):
            yield from {str(real(place.parent) / place.name), *[str(real(place))] * place.is_file()}
        for directory, below, names in os.walk(top := str(real(place))):
            below[:] = [name for name in below if name not in skipped]
            prefix = "".join(f"{part}/" for part in (*start, *directory[len(top) :].split(os.sep)) if part)  # noqa: PTH206
            yield from (
                directory + os.sep + name for name in names if "**" in group or holds(group, prefix + name)
            )


def files_under_check(
    folders: Sequence[Path], patterns: Sequence[str], ignore: IgnoreFilter, stop: threading.Event
) -> list[Path]:
    found = (
        path
        for folder in folders
        for path in held_files(folder, patterns)
        if including(patterns) == list(patterns)
        or holds(patterns, Path(os.path.relpath(path, folder)).as_posix())
    )
    return sorted(map(Path, set(takewhile(lambda _: not stop.is_set(), found))))
