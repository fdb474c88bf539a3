"""Files and folders are found here by their names, for the window."""

import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ustav.core.workspace.directories import walk
from ustav.core.workspace.ignore import TOOL_DIRECTORIES, IgnoreFilter, Level
from ustav.core.workspace.words import folded, stem_of

MAX_FOLDERS = 2000


def _is_ordinary(_: Level, name: str) -> bool:
    return not name.startswith(".") and name not in TOOL_DIRECTORIES


def folders_below(top: Path, ignore: IgnoreFilter, stop: threading.Event) -> list[Path]:
    """Each comes after its parent."""
    return [level.path for level, _ in islice(walk(top, ignore, stop, _is_ordinary), 1, MAX_FOLDERS)]


def files_named(
    folders: Sequence[Path], query: str, ignore: IgnoreFilter, stop: threading.Event
) -> Iterator[Path]:
    """Give the files whose path has each word of the query, in any form."""
    stems = list(map(stem_of, folded(query).split()))
    for folder in folders:
        for level, names in walk(folder, ignore, stop, _is_ordinary):
            start = folded("/".join(level.path.parts[len(folder.parts) :]))
            for name in sorted(names):
                if not name.startswith(".") and all(stem in f"{start}/{folded(name)}" for stem in stems):
                    yield level.path / name
