"""The sample is a small project to try Ustav on."""

import os
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from ustav.core.workspace.files import explained, write_bytes


def unpack_sample(language: str, target: Path) -> None:
    """A copy made earlier may hold the user's work, and is left as it is."""
    with explained(target):
        if not target.exists():
            _copy(files("ustav_resources") / "sample" / language, target)


def _copy(source: Traversable, target: Path) -> None:
    for item in source.iterdir():
        if item.is_dir():
            _copy(item, target / item.name)
        else:
            write_bytes(target / item.name, item.read_bytes())


def first_tasks(folder: Path) -> dict[str, str]:
    """Return the message of each task by its title, if this folder is a copy of it."""
    listed = tomllib.loads((files("ustav_resources") / "sample" / "tasks.toml").read_text(encoding="utf-8"))
    suiting = (tasks for tasks in listed.values() if all(os.path.lexists(folder / name) for name in tasks))
    return dict(next(suiting, {}).values())
