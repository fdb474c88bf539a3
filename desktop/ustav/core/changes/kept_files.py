"""What takes the place of a guarded file is kept under its own name when that file is put back."""

import secrets
import shutil
import time
from collections.abc import Collection
from pathlib import Path

from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.places import data_directory


def keep_aside(paths: Collection[Path], workspace: Workspace) -> tuple[Path | None, set[Path]]:
    """Copy files into a new directory. Return it, and the files that could not be copied."""
    directory = data_directory() / "kept" / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {secrets.token_hex(2)}"
    failed = set()
    for path in paths:
        folder = workspace.folder_of(path) or path.parent
        try:
            directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (copy := directory / folder.name / path.relative_to(folder)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy2(path, copy)
        except OSError:
            failed.add(path)
    return directory if len(failed) < len(paths) else None, failed
