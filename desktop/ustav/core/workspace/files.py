"""Reading and writing whole files, with the system's errors turned into problems."""

import errno
import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ustav.core.notice import Code, Problem
from ustav.core.workspace.text import Text, decode

MIB = 1 << 20
MAX_FILE_BYTES = 10 * MIB

_CODES = {
    errno.ENOENT: Code.FILE_MISSING,
    errno.EACCES: Code.FILE_NO_ACCESS,
    errno.EPERM: Code.FILE_NO_ACCESS,
    errno.EROFS: Code.FILE_READ_ONLY,
    errno.ENOSPC: Code.DISK_FULL,
    errno.EDQUOT: Code.DISK_FULL,
    errno.EISDIR: Code.NOT_A_FILE,
    errno.ENOTDIR: Code.BAD_PATH,
    errno.ENAMETOOLONG: Code.BAD_PATH,
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem(_CODES.get(error.errno or 0, Code.FILE_FAILED), str(error), path=path) from error


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with explained(path):
        status = path.stat()
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(status.st_mode):
            raise Problem(Code.NOT_A_FILE, path=path)
        if status.st_size > limit:
            raise Problem(Code.FILE_TOO_LARGE, path=path, mebibytes=limit // MIB)
        return path.read_bytes()


def read_if_present(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    try:
        return read_bytes(path, limit)
    except Problem as problem:
        if problem.code is Code.FILE_MISSING:
            return None
        raise


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> tuple[bytes | None, Text]:
    """The bytes and their text. A missing file has no bytes and an empty text."""
    data = read_if_present(path, limit)
    return data, decode(data, path) if data else Text(path)


def require_writable(path: Path) -> None:
    # Swapping a file in needs no right on the old one, so its read-only mark is checked by hand.
    with explained(path):
        if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise Problem(Code.FILE_READ_ONLY, path=path)


def write_bytes(path: Path, data: bytes) -> None:
    """Leave the file whole, old or new. Its mode survives, and so does a link to it."""
    target = Path(os.path.realpath(path))
    require_writable(target)
    spare = target.with_name(f".ustav-{secrets.token_hex(6)}.tmp")
    with explained(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        try:
            with spare.open("xb") as file:
                if old:
                    spare.chmod(stat.S_IMODE(old.st_mode))
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if old and old.st_nlink > 1:
                # A swap would part the file from its other names. The spare has proved that there is room.
                spare.unlink()
                target.write_bytes(data)
            else:
                spare.replace(target)
        finally:
            with suppress(OSError):
                spare.unlink()


def swap(path: Path, expected: bytes | None, data: bytes | None) -> None:
    """Write or delete the file, unless someone has changed it since `expected` was read."""
    if read_if_present(path) != expected:
        raise Problem(Code.FILE_CHANGED, path=path)
    if data is not None:
        write_bytes(path, data)
    else:
        with explained(path):
            path.unlink(missing_ok=True)
