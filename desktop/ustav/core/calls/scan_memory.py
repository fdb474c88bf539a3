"""What a check found in a file is kept until the file's size or dates change."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ustav import __version__
from ustav.core.documents.cache import READERS_VERSION, SETTLED_NS, prepared_directory
from ustav.core.documents.mentions import Place
from ustav.core.notices.notice import Notice, Problem, notice_from
from ustav.core.workspace.files import digest, write_bytes


class Noted(msgspec.Struct, frozen=True, array_like=True):
    tag: str
    values: dict[str, str | int]
    found: str
    place: Place
    is_unread: bool
    # Trying again would give the same, which is not so for a file that another program has locked.
    is_lasting: bool

    @classmethod
    def of(
        cls,
        why: Notice,
        found: str = "",
        place: Place | None = None,
        is_unread: bool = False,
        is_lasting: bool = False,
    ) -> "Noted":
        return cls(why.tag, why.values, found, place or Place(), is_unread, is_lasting)

    def notice(self, path: Path) -> Notice:
        return notice_from(
            self.tag, self.values | {"path": str(path)} if "path" in self.values else self.values, ""
        )


ByCheck = dict[str, list[Noted]]
_Stored = dict[bytes, tuple[tuple[int, ...], ByCheck]]


class ScanMemory:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._name = f"{digest(ascii(folders).encode())}-{__version__}-{READERS_VERSION}.findings"
        self._before: _Stored = {}
        self._now: _Stored = {}
        with suppress(OSError, msgspec.DecodeError):
            self._before = msgspec.msgpack.decode(
                (prepared_directory() / self._name).read_bytes(), type=_Stored
            )

    def of(self, path: Path) -> ByCheck:
        """What is added to the result is kept."""
        try:
            status = path.stat()
        except OSError:
            return {}
        stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        known = self._before.get(key := bytes(path))
        notes = known[1] if known and known[0] == stamp else {}
        if time.time_ns() - max(stamp[1:]) > SETTLED_NS:
            self._now[key] = stamp, notes
        return notes

    def save(self, forget_others: bool) -> None:
        with suppress(OSError, UnicodeError, Problem):  # Without it, the next run is only slower.
            data = msgspec.msgpack.encode(self._now if forget_others else self._before | self._now)
            write_bytes(prepared_directory() / self._name, data)
