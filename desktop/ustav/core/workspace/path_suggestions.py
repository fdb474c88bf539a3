"""This module suggests the paths that a half-typed name may mean."""

import os
import threading
import unicodedata
from pathlib import Path

from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.ignore import IgnoreFilter

MAX_SUGGESTIONS = 7
ENOUGH_TO_RANK = 2000


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().replace("ё", "е").replace("\\", "/")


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
