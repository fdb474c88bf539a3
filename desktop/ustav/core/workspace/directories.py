"""This module lists what directories hold, with the ignore filter's verdict on each entry."""

import os
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.files import NotAFolder
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import explained
from ustav.core.workspace.ignore import IgnoreFilter, Level


class Entry(Struct, frozen=True):
    name: str
    is_directory: bool
    hidden: Notice | None


def _is_directory(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A loop of links.
        return False


def list_entries(directory: Path, ignore: IgnoreFilter) -> list[Entry]:
    """List the entries with directories first, then by name. `.git` is never listed."""
    with explained(directory):
        if directory.is_file():
            raise Problem(NotAFolder(path=directory))
        with os.scandir(directory) as found:
            kinds = [(entry.name, _is_directory(entry)) for entry in found if entry.name != ".git"]
    level = ignore.level(directory)
    entries = [Entry(name, kind, ignore.judge(level, name, kind)[0]) for name, kind in kinds]
    return sorted(entries, key=lambda entry: (not entry.is_directory, entry.name.casefold(), entry.name))


def _is_junction(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # A junction is a link that passes for a directory.
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def walk(
    folder: Path,
    ignore: IgnoreFilter,
    stop: threading.Event,
    enters: Callable[[Level, str], bool] = lambda parent, name: True,
    unlisted: set[str] | None = None,
) -> Iterator[tuple[Level, dict[str, os.DirEntry[str]]]]:
    """Yield each visible directory with its files by name, which are not judged. Links are not followed."""
    waiting: list[tuple[Level, os.DirEntry[str]] | None] = [None]
    while waiting and not stop.is_set():
        way_in = waiting.pop()
        path = way_in[1].path if way_in else str(folder)
        files: dict[str, os.DirEntry[str]] = {}
        directories: dict[str, os.DirEntry[str]] = {}
        try:
            with os.scandir(path) as found:
                for entry in found:
                    if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                        directories[entry.name] = entry
                    else:
                        files[entry.name] = entry
        except OSError:
            if unlisted is not None:
                unlisted.add(path)
            continue
        level = ignore.enter(*way_in, files) if way_in else ignore.level(folder)
        yield level, files
        for name in sorted(directories, reverse=True):
            if ignore.may_show_below(level, name) and enters(level, name):
                waiting.append((level, directories[name]))
