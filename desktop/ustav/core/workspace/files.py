"""This module reads and writes whole files, and turns the system's errors into problems."""

import errno
import hashlib
import io
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from ustav.core.notices.files import (
    BadPath,
    DiskFull,
    FileFailed,
    FileMissing,
    FileNoAccess,
    FileReadOnly,
    FileTooLarge,
    NotAFile,
)
from ustav.core.notices.notice import Problem
from ustav.core.workspace.attributes import swap_in, take_attributes
from ustav.core.workspace.text import Text, decode

MIB = 1 << 20
MAX_FILE_BYTES = 10 * MIB
# The mode for a copy of what its owner may have kept from other users.
PRIVATE = 0o600
# A file is written under this name beside the old one, and then swapped in.
SPARE_NAME = ".ustav-{}.tmp"
SHARING_PAUSES = (0.005, 0.02, 0.05, 0.15, 0.4) if sys.platform == "win32" else ()

Done = TypeVar("Done")

_BY_ERRNO = {
    errno.ENOENT: FileMissing,
    errno.EACCES: FileNoAccess,
    errno.EPERM: FileNoAccess,
    errno.EROFS: FileReadOnly,
    errno.ENOSPC: DiskFull,
    errno.EDQUOT: DiskFull,
    errno.EISDIR: NotAFile,
    errno.ENOTDIR: BadPath,
    # Windows' word for a file that stands where a directory is needed.
    errno.EEXIST: BadPath,
    errno.ENAMETOOLONG: BadPath,
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem(_BY_ERRNO.get(error.errno or 0, FileFailed)(path=path, detail=str(error))) from error


def patiently(act: Callable[[], Done]) -> Done:
    """Windows refuses while anyone has the file open: a virus scanner, an indexer, another thread."""
    for pause in SHARING_PAUSES:
        with suppress(PermissionError):
            return act()
        time.sleep(pause)
    return act()


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def size_of(path: Path) -> int:
    with explained(path):
        status = path.stat()
    # Opening a pipe or a device could wait for ever.
    if not stat.S_ISREG(status.st_mode):
        raise Problem(NotAFile(path=path))
    return status.st_size


def require_within(path: Path, limit: int) -> None:
    if size_of(path) > limit:
        raise Problem(FileTooLarge(path=path, mebibytes=limit // MIB))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    require_within(path, limit)
    with explained(path):
        return patiently(path.read_bytes)


def read_if_present(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    try:
        return read_bytes(path, limit)
    except Problem as problem:
        if isinstance(problem.notice, FileMissing):
            return None
        raise


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> tuple[bytes | None, Text]:
    """Return the bytes and their text. A missing file has no bytes and an empty text."""
    data = read_if_present(path, limit)
    return data, decode(data or b"", path)


def require_writable(path: Path) -> None:
    # Swapping a file in needs no right on the old one, so its read-only mark is checked by hand.
    with explained(path):
        if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise Problem(FileReadOnly(path=path))


def write_bytes(path: Path, data: bytes, mode: int | None = None) -> None:
    """Leave the file whole, old or new. A link to it survives and, with no `mode`, so does its own."""
    target = Path(os.path.realpath(path))
    require_writable(target)
    with explained(path):
        write_whole(target, io.BytesIO(data), mode)


def write_whole(target: Path, source: BinaryIO, mode: int | None = None, inode: int | None = None) -> None:
    """With `inode`, the file's other names follow only if it is still that file."""
    spare = target.with_name(SPARE_NAME.format(secrets.token_hex(6)))
    target.parent.mkdir(parents=True, exist_ok=True)
    old = target.stat() if target.exists() else None
    try:
        with spare.open("xb") as file:
            if old:
                take_attributes(target, old, spare)
            if mode is not None:
                spare.chmod(mode)
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        if old and old.st_nlink > 1 and inode in (None, old.st_ino):
            # A swap would part the file from its other names. The spare has proved that there is room.
            spare.unlink()
            source.seek(0)
            with target.open("r+b") as same:
                shutil.copyfileobj(source, same)
                same.truncate()
            if mode is not None:
                target.chmod(mode)
        else:
            patiently(lambda: swap_in(spare, target))
    finally:
        with suppress(OSError):
            if not old or target.exists():  # Windows may fail when it has already removed the old file.
                spare.unlink()
