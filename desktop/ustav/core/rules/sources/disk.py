"""The disk is remembered as rule loading saw it, so "has anything changed?" costs one `stat` per look."""

import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import MIB, read_bytes
from ustav.core.workspace.folders import find_root, is_directory, real

MAX_RULE_BYTES = MIB
# A file this fresh can change again within one tick of the disk's clock (2 s on FAT).
_SETTLING_NS = 2_000_000_000

Seen = TypeVar("Seen")
Signature = tuple[int, ...] | None


@dataclass
class _Look:
    path: str | None
    signature: Signature
    repeat: Callable[[], Any]
    result: Any


def _signature(path: str | None) -> Signature:
    """Return the path's signature, or None if it proves nothing."""
    if path is None:
        return None
    try:
        status = os.stat(path)  # noqa: PTH116 - twice as fast, in the one loop that each turn waits for
    except OSError:
        return ()
    if abs(time.time_ns() - status.st_mtime_ns) < _SETTLING_NS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _names(directory: Path) -> list[str]:
    try:
        return sorted(os.listdir(directory))  # noqa: PTH208
    except OSError:
        return []


class Disk:
    """`unsaved` is a file with the bytes that an editor holds for it. `rest` is called before each look."""

    def __init__(
        self, unsaved: tuple[Path, bytes] | None = None, rest: Callable[[], None] = lambda: None
    ) -> None:
        self._rest = rest
        self._unsaved = dict([unsaved] if unsaved else [])
        self.contents: dict[Path, bytes | Notice] = {}
        self._looks: list[_Look] = []
        self.directories: dict[Path, None] = {}

    def _look(self, path: Path | None, repeat: Callable[[], Seen]) -> Seen:
        self._rest()
        name = None if path is None else str(path)
        signature, result = _signature(name), repeat()
        self._looks.append(_Look(name, signature, repeat, result))
        return result

    def unchanged(self, rest: Callable[[], None]) -> bool:
        for look in self._looks:
            rest()
            signature = _signature(look.path)
            if signature is None or signature != look.signature:
                if look.repeat() != look.result:
                    return False
                look.signature = signature
        return True

    def root(self, folder: Path, markers: tuple[str, ...]) -> Path:
        return self._look(None, lambda: find_root(folder, markers))

    def files_named(self, directory: Path, names: Collection[str]) -> list[Path]:
        """Return the files that exist, in the order asked for.

        Real entries are compared, so case counts on any disk.
        """
        self.directories[directory] = None

        def present() -> list[Path]:
            entries = {*_names(directory), *(path.name for path in self._unsaved if path.parent == directory)}
            return [directory / n for n in names if n in entries and not is_directory(directory / n)]

        return self._look(directory, present)

    def directories_named(self, directory: Path, names: Collection[str]) -> list[str]:
        return self._look(directory, lambda: [name for name in names if is_directory(directory / name)])

    def children(self, directory: Path) -> list[tuple[Path, bool]]:
        """Return each entry, and whether it is a directory."""
        self.directories[directory] = None
        return self._look(
            directory, lambda: [(directory / n, is_directory(directory / n)) for n in _names(directory)]
        )

    def content(self, path: Path) -> tuple[Path, bytes | Notice]:
        """Return where the path leads, and its bytes or the reason why there are none."""

        def read() -> tuple[Path, bytes | Notice]:
            try:
                return real(path), read_bytes(path, MAX_RULE_BYTES)
            except Problem as problem:
                return real(path), problem.notice

        target, data = self._look(path, read)
        data = self.contents[path] = self._unsaved.get(path, data)
        self.directories[target.parent] = None
        return target, data
