"""Undo keeps copies of the user's files, each stored once under its SHA-256."""

import hashlib
import io
import os
import secrets
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from ustav.core.changes.change import Version
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import NoCopyMade, UndoCopyGone, UndoNotSaved
from ustav.core.workspace.files import MIB, patiently
from ustav.core.workspace.places import data_directory

FORMAT_VERSION = 1
MAX_STORED_BYTES = 2000 * 10**6
MAX_COPY_BYTES = 500 * 10**6
# A copy used this lately is never pruned, since a running Ustav may count on it.
SAFE_SECONDS = 24 * 3600
# A durable copy is flushed to the disk; thousands cannot be. A spare one is done without on a full disk.
Care = Literal["durable", "needed", "spare"]


def _digest_of(file: io.BufferedReader, size: int = 0) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def version_at(path: Path, read: Callable[[io.BufferedReader, int], str] = _digest_of) -> Version | None:
    """Return what the path holds now. A link is not followed."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return Version("link", os.readlink(path))  # noqa: PTH115
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Version("file")
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        return Version("directory", mode=mode)
    with suppress(OSError):
        if stat.S_ISREG(status.st_mode):
            with patiently(lambda: path.open("rb")) as file:
                return Version("file", read(file, status.st_size), mode, status.st_ino, status.st_mtime_ns)
    return Version("file")


class Copies:
    """Its methods use the disk: call them on a worker thread."""

    def __init__(self) -> None:
        self._root = data_directory() / "undo" / str(FORMAT_VERSION)

    def keep(self, path: Path, care: Care = "durable") -> Version | None:
        """Return what the path holds now, and keep a copy if it is a file."""
        return version_at(path, partial(self._store, care))

    def keep_bytes(self, data: bytes) -> None:
        self._store("spare", io.BufferedReader(io.BytesIO(data)), len(data))

    def has(self, version: Version) -> bool:
        return version.kind != "file" or self._place(version.content).is_file()

    def open(self, version: Version, path: Path) -> BinaryIO:
        """Open the copy once it has been proved whole."""
        with suppress(OSError):
            with self._place(version.content).open("rb") as file:
                whole = _digest_of(file) == version.content
            if whole:
                return self._place(version.content).open("rb")
        raise Problem(UndoCopyGone(path=path))

    def place_of(self, version: Version, path: Path) -> Path:
        if version.is_unread:
            raise Problem(NoCopyMade(path=path))
        if not self.has(version):
            raise Problem(UndoCopyGone(path=path))
        return self._place(version.content)

    def prune(self, limit: int = MAX_STORED_BYTES) -> None:
        """The copies that were used longest ago go first."""
        with suppress(OSError):
            copies = [(path.stat(), path) for path in self._root.glob("*/*")]
            total = sum(status.st_size for status, _ in copies)
            for status, path in sorted(copies, key=lambda copy: copy[0].st_mtime):
                if total <= limit or status.st_mtime > time.time() - SAFE_SECONDS:
                    break
                path.unlink()
                total -= status.st_size

    def _place(self, digest: str) -> Path:
        return self._root / digest[:2] / digest[2:]

    def _store(self, care: Care, file: io.BufferedReader, size: int) -> str:
        digest = _digest_of(file)
        with suppress(OSError):
            if self._place(digest).stat().st_size == size:
                os.utime(self._place(digest))
                return digest
        if size > MAX_COPY_BYTES:
            return digest
        file.seek(0)
        spare, hasher = self._root / "new" / secrets.token_hex(8), hashlib.sha256()
        try:
            if not spare.parent.is_dir():
                self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
                spare.parent.mkdir(exist_ok=True)
            with spare.open("xb") as copy:
                while block := file.read(MIB):  # Hashed again, as the file may be changing.
                    hasher.update(block)
                    copy.write(block)
                if care == "durable":
                    copy.flush()
                    os.fsync(copy.fileno())
            place = self._place(hasher.hexdigest())
            place.parent.mkdir(exist_ok=True)
            spare.replace(place)
        except OSError as error:
            with suppress(OSError):
                spare.unlink()
            if care == "spare":
                return digest
            raise Problem(UndoNotSaved(path=self._root, detail=str(error))) from error
        return hasher.hexdigest()
