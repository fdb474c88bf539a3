"""What a command changed is found by looking at the folders before and after it."""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from ustav.core.changes.change import Change, ChangeSet, Version, are_alike
from ustav.core.changes.copies import SAFE_SECONDS, Care, Copies
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.checks import CheckTooMuch
from ustav.core.notices.notice import Problem
from ustav.core.workspace.attributes import is_in_the_cloud
from ustav.core.workspace.directories import walk
from ustav.core.workspace.files import digest
from ustav.core.workspace.folders import real
from ustav.core.workspace.ignore import IgnoreFilter, Level
from ustav.core.workspace.places import data_directory

MAX_FILES, MAX_BYTES = 20_000, 500 * 10**6
MAX_DIRECTORIES, MAX_HIDDEN_FILES = 50_000, 100_000
# After Stop, the user is not kept waiting for copies of more new data than this.
MAX_BYTES_AFTER_STOP = 30 * 10**6
# Some disks keep times to two seconds, so a younger file can change without a trace in its status.
SETTLED_NANOSECONDS = 2 * 10**9

Signature = tuple[int, int, int, int, int]


class Scope(Struct, frozen=True):
    """The filter remembers each ignore file as first read, so a command cannot change what is looked at."""

    folders: tuple[Path, ...]
    ignore: IgnoreFilter
    # The files that are watched in a folder of any size, even if ignored: by place, and by name.
    guarded_paths: tuple[Path, ...]
    guarded_names: frozenset[str]
    is_guarded: Callable[[Path], bool]
    # Lists the files that rules watch, ignored or not.
    watched_files: Callable[[], Iterable[str]] = tuple
    # It lists the files that checks are about. Of the hidden ones, only the fact of a change is noted.
    checked_files: Callable[[], Iterable[str]] = tuple


@dataclass
class Survey:
    """Paths are strings here, since a Path costs more than the `stat` that goes with it."""

    files: dict[str, Signature] = field(default_factory=dict)
    # Each with its mode.
    directories: dict[str, int] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)
    guarded: set[str] = field(default_factory=set)
    watched: dict[str, Signature] = field(default_factory=dict)
    covered: bool = True
    # These are only in the cloud, or so large that there is no room for their copies.
    uncopied: set[str] = field(default_factory=set)

    def signature(self, path: str) -> Signature | None:
        return self.files.get(path) or self.watched.get(path)


class Snapshot(Struct, frozen=True):
    survey: Survey
    versions: dict[str, Version | None]
    taken: int
    hidden: dict[str, Signature] | None


class Findings(Struct, frozen=True):
    """`unseen` are hidden files that changed, and directories that can no longer be listed."""

    changes: list[Change]
    unseen: tuple[Path, ...]
    # The folders were too large to compare if this is False.
    complete: bool


def _signature(status: os.stat_result) -> Signature:
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode


def _note_watched(scope: Scope, found: Survey) -> None:
    for path in scope.watched_files():
        with suppress(OSError):
            found.watched[path] = _signature(os.lstat(path))
    for directory in {os.path.dirname(path) for path in found.watched}:  # noqa: PTH120
        for above in (Path(directory), *Path(directory).parents):
            if any(folder in above.parents for folder in scope.folders):
                with suppress(OSError):
                    found.directories[str(above)] = stat.S_IMODE(above.stat().st_mode)


def require_room_for_watched(found: Survey) -> None:
    if (
        len(found.watched) >= MAX_FILES
        or sum(signature[2] for signature in found.watched.values()) >= MAX_BYTES
    ):
        raise Problem(CheckTooMuch(limit=MAX_FILES, limit_bytes=MAX_BYTES))


def survey(scope: Scope, stop: threading.Event, scale: int = 1) -> Survey:
    found, own = Survey(guarded=set(map(str, scope.guarded_paths))), real(data_directory())
    _note_watched(scope, found)

    def enters(parent: Level, name: str) -> bool:
        return name != own.name or parent.path != own.parent

    for folder in scope.folders:
        for level, entries in walk(folder, scope.ignore, stop, enters, found.unlisted):
            with suppress(OSError):
                found.directories[str(level.path)] = stat.S_IMODE(level.path.stat().st_mode)
            named = (entries[name].path for name in scope.guarded_names.intersection(entries))
            found.guarded.update(path for path in named if scope.is_guarded(Path(path)))
            hidden = scope.ignore.hidden_files(level, entries) if found.covered else entries.keys()
            for name in entries.keys() - hidden:
                with suppress(OSError):
                    found.files[entries[name].path] = _signature(entries[name].stat(follow_symlinks=False))
            found.covered = len(found.files) < scale * MAX_FILES
            if len(found.directories) >= scale * MAX_DIRECTORIES:
                found.covered = False
                return found
    if stop.is_set():
        raise Problem(CallStopped())
    if not found.covered:
        return found
    ordinary = found.files.keys() - found.watched.keys() - found.guarded
    found.uncopied.update(filter(is_in_the_cloud, ordinary))
    size = sum(signature[2] for path, signature in found.files.items() if path not in found.uncopied)
    if size > scale * MAX_BYTES:
        for path in sorted(ordinary - found.uncopied, key=lambda path: -found.files[path][2]):
            found.uncopied.add(path)
            if (size := size - found.files[path][2]) <= scale * MAX_BYTES:
                break
    return found


def _hidden_files(scope: Scope, found: Survey) -> dict[str, Signature] | None:
    """Return None if there are too many to compare."""
    hidden, own = {}, str(real(data_directory())) + os.sep
    for path in scope.checked_files() if found.covered else ():
        if not (found.signature(path) or path in found.guarded or path.startswith(own)):
            with suppress(OSError):
                hidden[path] = _signature(os.lstat(path))
            if len(hidden) > MAX_HIDDEN_FILES:
                return None
    return hidden


def _unread(signature: Signature) -> Version:
    return Version("file", "", stat.S_IMODE(signature[4]), signature[3], signature[1])


def _large_moves(was: Survey, now: Survey) -> dict[str, str]:
    """Map each uncopied file that was only moved to its new path. Moving it back needs no copy."""
    gone = {was.files[path][1:4]: path for path in was.uncopied if path not in now.files}
    return {gone[new[1:4]]: path for path, new in now.files.items() if new[1:4] in gone} if gone else {}


class Snapshots:
    """The program has only one, so that a file is copied and hashed once and not for each command."""

    def __init__(self) -> None:
        self.copies = Copies()
        self._known: dict[str, tuple[Signature, Version | None]] = {}
        self._known_since = time.time()
        self._own_writes: dict[Path, str] = {}
        self._pruned = False

    def note_own(self, changes: ChangeSet) -> None:
        """What the user saves in the window while a command runs is not that command's doing."""
        self._own_writes |= {change.path: digest(change.new_data) for change in changes}

    def prune_once(self) -> None:
        if not self._pruned:
            self._pruned = True
            self.copies.prune()

    def take(self, scope: Scope, stop: threading.Event) -> Snapshot:
        if time.time() - self._known_since > SAFE_SECONDS / 2:
            self._known, self._known_since, self._pruned = {}, time.time(), False
        self._own_writes = {}
        require_room_for_watched(found := survey(scope, stop))
        versions: dict[str, Version | None] = {}
        for path in (*found.guarded, *found.watched, *(found.files if found.covered else ())):
            if stop.is_set():
                raise Problem(CallStopped())
            versions[path] = self._version(path, found, "needed")
        hidden = _hidden_files(scope, found)
        return Snapshot(found, versions, time.time_ns(), hidden)

    def changes_since(self, before: Snapshot, scope: Scope, stop: threading.Event) -> Findings:
        was, now = before.survey, survey(scope, threading.Event(), scale=2 if before.survey.covered else 1)
        new = (signature[2] for path, signature in now.files.items() if path not in was.files)
        whole = was.covered and now.covered and not (stop.is_set() and sum(new) > MAX_BYTES_AFTER_STOP)
        paths = {*before.versions, *(path for path in now.guarded if whole or _was_within_sight(path, was))}
        paths.update(now.watched)
        if whole:
            paths.update(now.files, (path for path, _ in was.directories.items() ^ now.directories.items()))
        unseen = tuple(path + os.sep for path in was.unlisted | now.unlisted)
        contents = {version.content for version in before.versions.values() if version}
        changes, moves = [], _large_moves(was, now) if whole else {}
        arrived = set(moves.values())
        for path in sorted(paths - moves.keys()):
            old = (
                Version("directory", "", was.directories[path])
                if path in was.directories
                else before.versions.get(path)
            )
            signature = now.signature(path)
            if old and old.is_unread and signature == was.signature(path):
                continue
            # Where the disk ignores case, a name that is no longer listed may still open a renamed file.
            gone = now.covered and not (signature or path in now.directories or path in now.guarded)
            present = None if gone or path in arrived else self._version(path, now)
            if not are_alike(old, present) and not (path + os.sep).startswith(unseen):
                is_old = signature and signature[1] < before.taken - SETTLED_NANOSECONDS
                moved_in = bool(is_old and present and present.content not in contents)
                changes.append(Change(Path(path), old, present, moved_in=moved_in))
        changes = list(filter(self._is_by_the_command, changes))
        changes += (
            Change(Path(new), Version("file"), Version("file"), Path(old)) for old, new in moves.items()
        )
        hidden = _hidden_files(scope, now)
        differing = {path for path, _ in (before.hidden or {}).items() ^ (hidden or {}).items()}
        unseen_paths = (differing - {str(change.path) for change in changes}) | (was.unlisted ^ now.unlisted)
        complete = whole and before.hidden is not None and hidden is not None
        return Findings(changes, tuple(map(Path, sorted(unseen_paths))) if complete else (), complete)

    def _is_by_the_command(self, change: Change) -> bool:
        """What is no file, such as a socket, can be neither examined nor brought back."""
        own = not change.lacks_copy and self._own_writes.get(change.path) == (
            change.after.content if change.after else ""
        )
        return not own and (change.before or change.after) != Version("file")

    def _version(self, path: str, found: Survey, care: Care = "spare") -> Version | None:
        if (signature := found.signature(path)) and path in found.uncopied:
            return _unread(signature)
        if (known := self._known.get(path)) and known[0] == signature:
            return known[1]
        looked_at = time.time_ns()
        # Below a directory that became a link, the path leads to some other file.
        parent = os.path.dirname(path)  # noqa: PTH120
        moved = signature is None and os.path.realpath(parent) != parent
        version = None if moved else self.copies.keep(Path(path), care)
        if version and version.is_unread and signature and stat.S_ISREG(signature[4]):
            return _unread(signature)
        if signature and care == "needed" and looked_at - max(signature[:2]) > SETTLED_NANOSECONDS:
            self._known[path] = signature, version
        return version


def _was_within_sight(path: str, survey: Survey) -> bool:
    return any(str(parent) in survey.directories for parent in Path(path).parents[:2])
