"""The workspace holds the opened folders and knows which paths lie inside them."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.files import BadPath, FolderGone
from ustav.core.notices.notice import Problem

MAX_DEPTH = 200
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def real(path: Path) -> Path:
    """Resolve the links in the path. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def is_directory(path: Path) -> bool:
    # Unlike `Path.is_dir`, this is false rather than an error where access is denied.
    return os.path.isdir(path)  # noqa: PTH112


def folder_name(folder: Path) -> str:
    """The root of a disk has no name of its own."""
    return folder.name or str(folder)


def find_root(folder: Path, markers: Sequence[str]) -> Path:
    """Return the nearest ancestor that holds a marker or, if there is none, the folder itself."""
    for directory in (folder, *folder.parents):
        if any(marker and os.path.lexists(directory / marker) for marker in markers):
            return directory
    return folder


def way_down(top: Path, bottom: Path) -> list[Path]:
    """Return the directories from `top` to `bottom`, both included."""
    way = [top]
    for part in bottom.relative_to(top).parts:
        way.append(way[-1] / part)
    return way


NO_FOLDER = Path(os.devnull)


class Workspace(Struct, frozen=True):
    folders: tuple[Path, ...] = ()
    # Those of the folders that are in reach without having been opened.
    included: tuple[Path, ...] = ()

    @classmethod
    def open(cls, paths: Iterable[Path]) -> "Workspace":
        workspace = cls(tuple(dict.fromkeys(real(path.expanduser()) for path in paths)))
        workspace.require_present()
        return workspace

    @property
    def title(self) -> str:
        return ", ".join(map(folder_name, self.folders))

    @property
    def start(self) -> Path:
        """Relative paths start here. A chat with no folder can read only what is attached to it."""
        return self.folders[0] if self.folders else NO_FOLDER

    def require_present(self) -> None:
        for folder in self.folders:
            if not is_directory(folder):
                raise Problem(FolderGone(path=folder))

    def including(self, typed: Iterable[str]) -> "Workspace":
        """Return a workspace with more directories in reach.

        One that is missing, such as an unplugged disk, is left out.
        """
        named = (os.path.expanduser(name) for name in typed if self.folders and "\0" not in name)  # noqa: PTH111
        paths = (real(self.folders[0] / name) for name in named if name.strip())
        more = [path for path in paths if is_directory(path) and not self.folder_of(path)]
        return Workspace(tuple(dict.fromkeys((*self.folders, *more))), tuple(more))

    def folder_of(self, path: Path) -> Path | None:
        holders = [folder for folder in self.folders if path.is_relative_to(folder)]
        return max(holders, key=lambda folder: len(folder.parts), default=None)

    def absolute(self, typed: str) -> Path:
        """Take a path as a model typed it, starting from the first folder. Links are not resolved yet."""
        path = self.start / typed
        if re.match(r"~(?:[/\\]|$)", typed) and not os.path.lexists(self.start / "~"):
            path = Path.home() / typed[2:].lstrip("/\\")
        # On Windows `name:stream` reaches a file under a name that no ignore pattern matches.
        stream = sys.platform == "win32" and any(":" in part for part in path.parts[1:])
        if "\0" in typed or stream or len(path.parts) > MAX_DEPTH:
            raise Problem(BadPath(path=Path(typed)))
        return as_on_disk(path)

    def short(self, path: Path) -> str:
        """Return the name that a person knows the path by."""
        folder = self.folder_of(path)
        if folder is None:
            return str(path)
        named = len(self.folders) > 1 or path == folder
        return path.relative_to(folder.parent if named else folder).as_posix()

    def for_model(self, path: Path) -> str:
        """Return a name that leads a tool back to the path."""
        # A request names hundreds of rule files, and `relative_to` took a third of its time.
        if self.folders and (text := str(path)).startswith(top := f"{self.folders[0]}{os.sep}"):
            return text[len(top) :].replace(os.sep, "/")
        if self.folders and path.is_relative_to(self.folders[0]):
            return path.relative_to(self.folders[0]).as_posix()
        return str(path)


def as_typed(name: str) -> str:
    """Spell a name as a person types it. macOS stores «й» as two characters, and uses no-break spaces."""
    return name if name.isascii() else re.sub("[\u00a0\u202f]", " ", unicodedata.normalize("NFC", name))


def as_on_disk(path: Path) -> Path:
    """Respell each name that does not exist as typed, if just one entry is typed like that."""
    if os.path.lexists(path) or path == path.parent:
        return path
    parent, wanted = as_on_disk(path.parent), as_typed(path.name)
    if (" " in wanted or not wanted.isascii()) and not os.path.lexists(parent / path.name):
        with suppress(OSError):
            if len(same := [entry for entry in parent.iterdir() if as_typed(entry.name) == wanted]) == 1:
                return same[0]
    return parent / path.name
