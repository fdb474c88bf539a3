"""What directories hold, with the ignore filter's verdict on each entry."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ustav.core.notice import Code, Notice, Problem
from ustav.core.workspace.files import explained
from ustav.core.workspace.ignore import IgnoreFilter, Level


@dataclass(frozen=True)
class Entry:
    name: str
    is_directory: bool
    hidden: Notice | None


def _is_directory(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A loop of links.
        return False


def list_entries(directory: Path, ignore: IgnoreFilter) -> list[Entry]:
    """Directories first, then by name. `.git` is never listed."""
    with explained(directory):
        if directory.is_file():
            raise Problem(Code.NOT_A_FOLDER, path=directory)
        with os.scandir(directory) as found:
            kinds = [(entry.name, _is_directory(entry)) for entry in found if entry.name != ".git"]
    level = ignore.level(directory)
    entries = [Entry(name, kind, ignore.judge(level, name, kind)[0]) for name, kind in kinds]
    return sorted(entries, key=lambda entry: (not entry.is_directory, entry.name.casefold(), entry.name))


def walk(folder: Path, ignore: IgnoreFilter, stop: threading.Event) -> Iterator[tuple[Level, list[str]]]:
    """Each visible directory with the names of its files, which are not judged. Links are not followed."""
    waiting: list[tuple[Level | None, Path]] = [(None, folder)]
    while waiting and not stop.is_set():
        parent, directory = waiting.pop()
        files: list[str] = []
        directories: list[str] = []
        try:
            with os.scandir(directory) as found:
                for entry in found:
                    (directories if entry.is_dir(follow_symlinks=False) else files).append(entry.name)
        except OSError:
            continue
        level = ignore.enter(parent, directory.name, files) if parent else ignore.level(directory)
        yield level, files
        for name in sorted(directories, reverse=True):
            if ignore.judge(level, name, is_directory=True)[0] is None:
                waiting.append((level, directory / name))
