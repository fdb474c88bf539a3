"""This is the one function that changes the user's files."""

import errno
import io
import os
import shutil
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby, takewhile
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.changes.change import Change, ChangeSet, Version, are_alike, invert
from ustav.core.changes.copies import Care, Copies, version_at
from ustav.core.changes.write_lock import write_lock
from ustav.core.documents.locks import require_closed
from ustav.core.notices.files import FileChanged, FileMissing, FileNoAccess, PathTaken
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import explained, patiently, require_writable, write_whole
from ustav.core.workspace.folders import is_directory, real

MAX_DURABLE = 20
_NEW_DIRECTORY = Version("directory")


class PartlyApplied(Problem):
    """The set failed, and these of its steps could not be taken back, such as a file that is in the trash."""

    def __init__(self, notice: Notice, stayed: ChangeSet) -> None:
        super().__init__(notice)
        self.stayed = stayed


def apply_changes(
    changes: Sequence[Change], copies: Copies | None = None, care: Care = "durable"
) -> ChangeSet:
    """Make all of the changes, or none if one fails or a path no longer holds what its change expects.

    With `copies`, both versions of each file are kept there. The result is what was done, with the
    directories that had to be made, and its inverse undoes it.
    """
    changes = [change for change in changes if change.is_real]
    made: list[Change] = []
    taken: list[Change] = []
    for change in changes:
        require_closed(change.source or change.path)
    with write_lock(change.path.parent for change in changes if not change.source):
        try:
            for batch in batches(changes):
                found = [*_missing_directories(batch), *_as_found(batch, copies, care)]
                for step in _steps(found):
                    _take(step, copies)
                    taken.append(step)
                made += (_as_made(change, copies) for change in found)
        except Problem as problem:
            if stayed := _roll_back(taken, copies):
                raise PartlyApplied(problem.notice, stayed) from problem
            raise
    return tuple(made)


def _roll_back(taken: Sequence[Change], copies: Copies | None) -> ChangeSet:
    stayed = []
    for step in invert(taken):
        try:
            _take(step, copies)
        except Problem:
            stayed.append(step)
    return invert(stayed)


def as_planned(changes: Sequence[Change], copies: Copies) -> ChangeSet:
    """Keep the copies and return what undo would need, before anything is changed."""

    def kept(change: Change) -> Change:
        before, after = change.before, change.after
        if change.source and before:
            with explained(change.source):
                return amended(change, before=amended(before, inode=change.source.lstat().st_ino))
        if before and before.is_unread:
            return change
        # Thousands of copies cannot each be flushed to the disk.
        present = copies.keep(change.path, "durable" if len(changes) <= MAX_DURABLE else "needed")
        if not are_alike(present, before):
            raise Problem(FileChanged(path=change.path))
        if after and after.data is not None:
            copies.keep_bytes(after.data)
        return Change(change.path, present, after and amended(after, data=None))

    return (*_missing_directories(changes), *map(kept, changes))


def batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """Split a set at its moves. Between two moves, the order of changes does not matter."""
    for is_move, group in groupby(changes, lambda change: bool(change.source)):
        if is_move:
            yield from ([move] for move in group)
        else:
            yield sorted(group, key=lambda change: change.path.parts)


def present_versions(
    batch: Sequence[Change], look: Callable[[Path], Version | None]
) -> Iterator[Version | None]:
    """Give what each path holds. Nothing is below a link, or under another spelling of a name that goes."""
    leaving = {spelling(change.path): change.path for change in batch if change.after is None}
    for path in (change.path for change in batch):
        is_there = real(path.parent) == path.parent and not are_twins(path, leaving.get(spelling(path), path))
        yield look(path) if is_there else None


def spelling(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()


def are_twins(path: Path, other: Path) -> bool:
    """Tell whether the disk takes two spellings for one name."""
    with suppress(OSError):
        respelled = str(path) != str(other) and spelling(path) == spelling(other)
        return respelled and os.path.samestat(path.lstat(), other.lstat())
    return False


def _missing_directories(batch: Sequence[Change]) -> list[Change]:
    missing = {
        parent
        for change in batch
        if change.after
        for parent in takewhile(lambda parent: not os.path.lexists(parent), change.path.parents)
    }
    return [
        Change(path, None, _NEW_DIRECTORY) for path in sorted(missing - {change.path for change in batch})
    ]


def _as_found(batch: Sequence[Change], copies: Copies | None, care: Care) -> Iterator[Change]:
    if source := (move := batch[0]).source:
        if real(source.parent) != source.parent or not os.path.lexists(source):
            raise Problem(FileMissing(path=source))
        if os.path.lexists(move.path) and not are_twins(move.path, source):
            raise Problem(PathTaken(path=move.path))
        yield move
        return
    look = partial(copies.keep, care=care) if copies else version_at
    yield from (change for change in batch if change.goes_to_trash)
    batch = [change for change in batch if not change.goes_to_trash]
    for change, present in zip(batch, present_versions(batch, look), strict=True):
        if present and present.is_unread:
            raise Problem(FileNoAccess(path=change.path))
        if not are_alike(present, change.before):
            raise Problem(FileChanged(path=change.path))
        if present and change.before:
            present = amended(present, data=change.before.data, codec=change.before.codec)
        yield amended(change, before=present)


def _steps(changes: Sequence[Change]) -> Iterator[Change]:
    """What is in the way goes first, from the deepest up. Then the rest is made from the top down.

    If nothing is in the way, removals come last, so a kill cannot lose a text that moves to another file.
    """

    def stays(change: Change) -> bool:
        return bool(change.before and change.after and change.before.kind == change.after.kind != "link")

    ordered = sorted(changes, key=lambda change: change.path.parts)
    removals = [Change(c.path, c.before, None) for c in reversed(ordered) if c.before and not stays(c)]
    leaving = {spelling(step.path) for step in removals}
    is_in_the_way = any(spelling(change.path) in leaving for change in ordered if change.after)
    yield from removals * is_in_the_way
    for change in ordered:
        if change.after and (change.source or change.after.kind != "directory"):
            yield change if stays(change) else Change(change.path, None, change.after)
        elif change.after and not stays(change):
            yield Change(change.path, None, _NEW_DIRECTORY)
    yield from removals * (not is_in_the_way)
    # A directory gets its mode last, since that may forbid writing in it.
    for change in reversed(ordered):
        if change.after and change.after.kind == "directory" and not change.source:
            yield change if stays(change) else Change(change.path, _NEW_DIRECTORY, change.after)


def _take(step: Change, copies: Copies | None) -> None:
    path, before, after = step.path, step.before, step.after
    if after and real(path.parent) != path.parent:
        raise Problem(FileChanged(path=path.parent))
    if after and after.kind == "file" and after.mode is None and not step.source:
        require_writable(path)
    with explained(path):
        if sys.platform == "win32" and before and before.mode and not before.mode & stat.S_IWUSR:
            path.chmod(before.mode | stat.S_IWUSR)  # Windows neither deletes nor replaces it otherwise.
        if source := step.source:
            _move(source, path)
        elif step.goes_to_trash:
            from send2trash import send2trash

            send2trash(path)
        elif after is None:
            _remove(path, step.is_directory)
        elif after.kind == "link":
            path.symlink_to(after.content)
        elif after.kind == "file":
            with (
                io.BytesIO(after.data)
                if after.data is not None
                else (copies or Copies()).open(after, path) as content
            ):
                write_whole(path, content, after.mode, after.inode or None)
            with suppress(PermissionError):  # Only its owner can date a file.
                if after.modified_ns:
                    os.utime(path, ns=(time.time_ns(), after.modified_ns))
        elif before is None:
            path.mkdir(exist_ok=True)
        elif after.mode is not None:
            with suppress(PermissionError):  # Some disks have no modes.
                path.chmod(after.mode)


def _move(source: Path, target: Path) -> None:
    try:
        patiently(lambda: source.rename(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_to_another_disk(source, target)


def _move_to_another_disk(source: Path, target: Path) -> None:
    try:
        _copy_missing(source, target)
    except OSError:
        with suppress(OSError):
            _remove_tree(target)
        raise
    try:
        _remove_tree(source)
    except OSError:  # One open file is enough for this on Windows, when the others are already gone.
        _copy_missing(target, source)
        _remove_tree(target)
        raise


def _copy_missing(source: Path, target: Path) -> None:
    if is_directory(source) and not source.is_symlink():
        target.mkdir(exist_ok=True)
        for inner in source.iterdir():
            _copy_missing(inner, target / inner.name)
        shutil.copystat(source, target)
    elif not os.path.lexists(target):
        shutil.copy2(source, target, follow_symlinks=False)


def _remove_tree(path: Path) -> None:
    if is_directory(path) and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _remove(path: Path, directory: bool) -> None:
    try:
        patiently(path.rmdir if directory else path.unlink)
    except OSError as error:
        # A directory stays if it holds something that the change does not know of.
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise


def _as_made(change: Change, copies: Copies | None) -> Change:
    """Give a new version its mode and its date, and leave the bytes to the copies."""
    before, after = change.before, change.after
    if not copies or change.source:
        return change
    if after and after.mode is None and (written := copies.keep(change.path, "spare")):
        after = amended(written, codec=after.codec)
    return Change(change.path, before and amended(before, data=None), after)
