"""Creating, modifying, moving and deleting are one type, for tools, rule editing and undo alike."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace as amended

from ustav.core.workspace.files import digest
from ustav.core.workspace.folders import is_directory, real


class Version(Struct, frozen=True, omit_defaults=True):
    """This is what a path holds."""

    kind: Literal["file", "link", "directory"] = field(name="kind")
    # This is a file's SHA-256, which is empty if it was not read, or a link's target.
    content: str = field(default="", name="content")
    # A version that is yet to be written has no mode and no date: a file keeps its mode and gets today's.
    mode: int | None = field(default=None, name="mode")
    inode: int = field(default=0, name="inode")
    modified_ns: int = field(default=0, name="modified")
    # The writer of a text knows its encoding, which a reader could only guess.
    codec: str = field(default="", name="encoding")
    # These are the bytes themselves, while they are in memory and not among the copies.
    data: bytes | None = field(default=None, name="data")

    @property
    def is_unread(self) -> bool:
        return self.kind == "file" and not self.content


def are_alike(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    modes = {one.mode, other.mode} - {None}
    same_date = not one.is_unread or one.modified_ns == other.modified_ns
    return (one.kind, one.content) == (other.kind, other.content) and len(modes) < 2 and same_date


class Change(Struct, frozen=True, omit_defaults=True):
    """None stands for a path that does not exist. With a `source`, whatever is there moves to `path`."""

    path: Path = field(name="path")
    before: Version | None = field(name="before")
    after: Version | None = field(name="after")
    source: Path | None = field(default=None, name="from")
    # `after` is older than the command and is no known file: it may be one that was hidden or elsewhere.
    moved_in: bool = field(default=False, name="moved_in")

    @property
    def is_directory(self) -> bool:
        return all(version.kind == "directory" for version in (self.before, self.after) if version)

    @property
    def is_real(self) -> bool:
        return bool(self.source) or not are_alike(self.before, self.after)

    @property
    def lacks_copy(self) -> bool:
        """The file was too large or could not be read, so this change cannot be undone."""
        return not self.source and any(version.is_unread for version in (self.before, self.after) if version)

    @property
    def goes_to_trash(self) -> bool:
        """A file that is deleted without a copy is given to the system's trash."""
        return self.lacks_copy and self.after is None

    @property
    def old_data(self) -> bytes | None:
        return self.before.data if self.before else None

    @property
    def new_data(self) -> bytes | None:
        return self.after.data if self.after else None

    def inverse(self) -> "Change":
        return Change(self.source or self.path, self.after, self.before, self.source and self.path)


ChangeSet = tuple[Change, ...]


def invert(changes: Sequence[Change]) -> ChangeSet:
    return tuple(change.inverse() for change in reversed(changes))


def version_of(data: bytes | None, codec: str = "") -> Version | None:
    return None if data is None else Version("file", digest(data), codec=codec, data=data)


def file_change(path: Path, before: bytes | None, after: bytes | None, codec: str = "") -> Change:
    """Create, modify or delete a file. A link to it is written through, and is deleted by itself."""
    if after is None and (link := real(path.parent) / path.name).is_symlink():
        return Change(link, Version("link", os.readlink(link), data=before), None)  # noqa: PTH115
    # A new file keeps its spelling, also where the disk still knows that name in other letter case.
    place = real(path.parent) / path.name if before is None and not path.is_symlink() else real(path)
    return Change(place, version_of(before, codec), version_of(after, codec))


def move_change(source: Path, target: Path) -> Change:
    """Move a file, a link or a directory. It is never read, so it may be of any size."""
    moved = Version("directory" if is_directory(source) and not source.is_symlink() else "file")
    return Change(target, moved, moved, source)


def without_bytes(change: Change) -> Change:
    """Leave the bytes to the copies, so that the change can be stored."""
    before, after = (version and amended(version, data=None) for version in (change.before, change.after))
    return amended(change, before=before, after=after)
