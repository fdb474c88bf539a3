"""This module suggests the paths that a half-typed or a mistaken name may mean."""

import os
import re
import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.ignore import IgnoreFilter
from ustav.core.workspace.words import folded

MAX_SUGGESTIONS = 7
ENOUGH_TO_RANK = 2000
# Systems of transliteration differ in these.
_SETTLED = {"shch": "sch", "ts": "c", "kh": "h", "y": "i", "j": "i", "'": "", "_": " "}
_UNSETTLED = re.compile("|".join(_SETTLED))
MAX_COMPARED, MAX_NEAR, LEAST_LIKENESS = 20_000, 3, 70


def _folded(text: str) -> str:
    return folded(text).replace("\\", "/")


def suggest_paths(typed: str, workspace: Workspace, ignore: IgnoreFilter, stop: threading.Event) -> list[str]:
    """Suggest visible paths, best first. A directory ends with a slash."""
    wanted = _folded(typed)
    found: list[tuple[bool, int, str, Path, bool]] = []
    for folder in workspace.folders:
        for level, files in walk(folder, ignore, stop):
            above = _folded(os.path.relpath(level.path, folder) + "/").removeprefix("./")
            names = [name for name in files if wanted in above + _folded(name)]
            paths = [level.path / name for name in set(names) - ignore.hidden_files(level, names)]
            for path in paths + [level.path] * (bool(above) and wanted in above):
                name = _folded(path.name)
                later = not name.startswith(wanted.rpartition("/")[2])
                found.append((later, len(path.parts), name, path, path == level.path))
            if len(found) > ENOUGH_TO_RANK:
                break
    return [
        workspace.for_model(path) + "/" * directory for *_, path, directory in sorted(found)[:MAX_SUGGESTIONS]
    ]


def visible_paths(workspace: Workspace, ignore: IgnoreFilter, stop: threading.Event) -> Iterator[Path]:
    """Give the visible files and directories below the folders."""
    for folder in workspace.folders:
        for level, files in walk(folder, ignore, stop):
            if level.path != folder and not ignore.why_hidden(level.path, True):
                yield level.path
            yield from (level.path / name for name in sorted(set(files) - ignore.hidden_files(level, files)))


def near_paths(wrong: Path, workspace: Workspace, ignore: IgnoreFilter, stop: threading.Event) -> list[Path]:
    """Return the visible paths that are most like one that does not exist.

    Models transliterate a Russian name, change its letter case or its ending, and make directories up.
    """
    from anyascii import anyascii
    from rapidfuzz.fuzz import ratio

    def spellings(path: Path) -> list[str]:
        latin = (anyascii(folded(part)) for part in (path.stem, workspace.for_model(path)))
        return [_UNSETTLED.sub(lambda found: _SETTLED[found[0]], text) for text in latin]

    stem, whole = spellings(wrong)
    ranked = []
    for path in islice(visible_paths(workspace, ignore, stop), MAX_COMPARED):
        its_stem, its_whole = spellings(path)
        if (likeness := ratio(stem, its_stem)) >= LEAST_LIKENESS:
            ranked.append((likeness, ratio(whole, its_whole), path))
    ranked.sort(reverse=True)
    return [path for likeness, _, path in ranked[:MAX_NEAR] if likeness > ranked[0][0] - 10]
