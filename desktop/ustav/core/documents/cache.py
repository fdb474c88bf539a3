"""The text of a document is extracted once, and then kept in memory and on disk under the file's digest."""

import os
import secrets
import threading
import time
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import msgspec

from ustav import __version__
from ustav.core.documents.model import NO_END, Parts
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.documents import RestNotRead
from ustav.core.notices.notice import Notice, Problem, notice_from
from ustav.core.workspace.files import MIB, digest
from ustav.core.workspace.places import extracts_directory

# Raise it when a reader starts to give another text.
READERS_VERSION = 1
MAX_LETTERS = 50 * MIB
MEMORY_LETTERS, MAX_KNOWN_FILES = 16 * MIB, 50_000
DISK_BYTES, DISK_DAYS = 500 * MIB, 30
# Some disks keep dates to two seconds, so a file that is newer may change again under the same date.
SETTLED_NS = 2 * 10**9


class Extract(msgspec.Struct, frozen=True, array_like=True):
    """`text` and `marked` have the same lines. See `Block`."""

    text: str
    marked: str
    original: str | None
    # These are by the place of a line, from 0.
    labels: dict[int, tuple[str, str]]
    sections: list[tuple[int, str]]
    notices: list[tuple[str, dict[str, str | int], str]]

    def left_out(self, path: Path) -> list[Notice]:
        return [
            notice_from(tag, values | {"path": str(path)}, detail) for tag, values, detail in self.notices
        ]

    def section_of(self, line: int) -> str:
        place = bisect_right(self.sections, line, key=lambda section: section[0])
        return self.sections[place - 1][1] if place else ""

    def is_tracked_edit_of(self, old: "Extract") -> bool:
        """Tell whether both have the same words once all tracked changes are rejected."""
        return self.untracked == old.untracked

    @property
    def untracked(self) -> str:
        return self.text if self.original is None else self.original

    @property
    def size(self) -> int:
        return len(self.text) + len(self.marked) + len(self.original or "")


def extracted(parts: Parts, stop: threading.Event | None) -> Extract:
    texts: list[tuple[str, str]] = []
    # The main text comes apart from its notes, which a tracked change may have moved.
    originals: tuple[list[str], list[str]] = [], []
    labels, sections, notices, size = {}, [], list[Notice](), 0
    with closing(parts):
        for part in parts:
            if stop and stop.is_set():
                raise Problem(CallStopped())
            if isinstance(part, Notice):
                notices.append(part)
                continue
            if (size := size + len(part.for_model)) > MAX_LETTERS:
                texts.append(("", "[The rest is too long to be read.]"))
                notices.append(RestNotRead(path=Path()))
                break
            if part.label or part.part:
                labels[len(texts)] = part.label, part.part
            if part.section:
                sections.append((len(texts), part.section))
            texts.append((part.text, part.for_model))
            originals[bool(part.part)].append(f"{part.text if part.original is None else part.original}\n")
    text, marked = ("".join(f"{lines[n]}\n" for lines in texts) for n in range(2))
    original = "".join((*originals[0], *originals[1])).replace(f"{NO_END}\n", "")
    stored = [(notice.tag, notice.values | {"path": ""}, notice.detail) for notice in notices]
    return Extract(text, marked, None if original == text else original, labels, sections, stored)


class _Memory:
    def __init__(self) -> None:
        self._lock, self._size = threading.Lock(), 0
        self._extracts: OrderedDict[str, Extract] = OrderedDict()
        # This spares reading a file whose size and dates are as they were.
        self.keys: dict[tuple[object, ...], str] = {}

    def get(self, key: str) -> Extract | None:
        with self._lock:
            if extract := self._extracts.get(key):
                self._extracts.move_to_end(key)
            return extract

    def put(self, key: str, extract: Extract) -> None:
        with self._lock:
            self._size += extract.size * (key not in self._extracts)
            self._extracts[key] = extract
            # The last two stay whatever their size: they are often one file before and after an edit.
            while self._size > MEMORY_LETTERS and len(self._extracts) > 2:
                self._size -= self._extracts.popitem(last=False)[1].size


_memory = _Memory()


def of_bytes(data: bytes, ending: str, extract: Callable[[bytes], Extract]) -> Extract:
    return _of_key(_key_of(data, ending), lambda: extract(data))


def of_file(
    path: str, ending: str, read: Callable[[], bytes], extract: Callable[[bytes], Extract]
) -> Extract:
    status = os.stat(path)  # noqa: PTH116
    stamp = path, ending, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    if (key := _memory.keys.get(stamp)) and (known := _memory.get(key)):
        return known
    key = _key_of(data := read(), ending)
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > SETTLED_NS:
        if len(_memory.keys) > MAX_KNOWN_FILES:
            _memory.keys.clear()
        _memory.keys[stamp] = key
    return _of_key(key, lambda: extract(data))


def _key_of(data: bytes, ending: str) -> str:
    return f"{digest(data)}-{__version__}-{READERS_VERSION}{ending}.text"


def _of_key(key: str, extract: Callable[[], Extract]) -> Extract:
    if found := _memory.get(key):
        return found
    place = extracts_directory() / key
    try:
        found = msgspec.msgpack.decode(place.read_bytes(), type=Extract)
    except (OSError, msgspec.DecodeError):
        found = extract()
        with suppress(OSError, UnicodeError):  # Without the copy, it is only slower.
            _prepare(place.parent)
            (spare := place.with_name(secrets.token_hex(8))).write_bytes(msgspec.msgpack.encode(found))
            spare.replace(place)
    _memory.put(key, found)
    return found


def prepared_directory() -> Path:
    _prepare(directory := extracts_directory())
    return directory


@cache
def _prepare(directory: Path) -> None:
    """The text of a file that the user has deleted must not stay here for ever."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    total, oldest = 0, time.time() - DISK_DAYS * 24 * 3600
    with suppress(OSError):
        for status, path in sorted(
            ((p.stat(), p) for p in directory.iterdir()), key=lambda p: -p[0].st_mtime
        ):
            if (total := total + status.st_size) > DISK_BYTES or status.st_mtime < oldest:
                path.unlink()
