"""Both ends of a command's output are kept in memory, and the whole of it in a file."""

import re
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ustav.core.workspace.files import MIB
from ustav.core.workspace.places import outputs_directory
from ustav.core.workspace.text import decode_mixed

END_BYTES = 64 * 1024
MAX_SAVED_BYTES = 50 * MIB
KEPT_SECONDS, KEPT_FILES = 7 * 24 * 3600, 20
_ESCAPES = re.compile(
    r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?)|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)


def legible(data: bytes) -> str:
    """Return the text as a terminal would leave it, with no colour codes and a progress bar's last state."""
    text = _ESCAPES.sub("", decode_mixed(data))
    lines = text.split("\n" if "\n" in text else "\r")  # Some spreadsheets end their lines with CR alone.
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def keep_output(data: bytes, suffix: str) -> Path | None:
    """Save what a result has no room for, where `read_file` may read it."""
    path = outputs_directory() / f"{secrets.token_hex(8)}{suffix}"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(data[:MAX_SAVED_BYTES])
    except OSError:
        return None
    _prune()
    return path


def _prune() -> None:
    with suppress(OSError):
        dated = sorted(((p.stat().st_mtime, p) for p in outputs_directory().iterdir()), reverse=True)
        for place, (saved, path) in enumerate(dated):
            if place >= KEPT_FILES or saved < time.time() - KEPT_SECONDS:
                path.unlink()


class Output:
    """`add` is called on the reading thread."""

    def __init__(self) -> None:
        self.head, self.tail, self.size = b"", b"", 0
        self._path = outputs_directory() / f"{secrets.token_hex(8)}.txt"
        self._file: BinaryIO | None = None
        self._closed = self._failed = False
        self._lock = threading.Lock()

    def add(self, data: bytes) -> None:
        with self._lock:
            if self._closed:
                return
            if self.size < MAX_SAVED_BYTES and not self._failed:
                self._save(data[: MAX_SAVED_BYTES - self.size])
            self.head += data[: END_BYTES - len(self.head)]
            self.tail = (self.tail + data)[-END_BYTES:]
            self.size += len(data)

    def close(self) -> None:
        """A child left in the background may go on printing, and that is dropped."""
        with self._lock, suppress(OSError):
            self._closed = True
            if self._file:
                self._file.close()

    def keep_file(self, wanted: bool) -> Path | None:
        kept = wanted and not self._failed
        with suppress(OSError):
            if not kept:
                self._path.unlink()
        _prune()
        return self._path if kept else None

    def _save(self, data: bytes) -> None:
        try:
            if self._file is None:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file = self._path.open("xb")
            self._file.write(data)
        except OSError:  # A full disk costs the middle of the output, and not the command.
            self._failed = True
