"""Brings files from one stored version to another: undo and redo alike."""

import errno
import os
import stat
import sys
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ustav.core.changes.copies import Changed, Copies, Version
from ustav.core.notices.files import FileChanged, FileNoAccess
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.undo import UndoConflict, UndoWouldLose
from ustav.core.workspace.files import explained, write_whole
from ustav.core.workspace.folders import real
from ustav.core.workspace.ignore import GIT_IGNORE, KODA_IGNORE


def restore(
    wanted: Iterable[Changed], copies: Copies, overwrite: bool, doubtful: Collection[Path] = ()
) -> tuple[list[Changed], Notice | None]:
    """Make each change. Returns those made, from what was really there, and the first failure.

    Nothing is touched if a copy is missing or, without `overwrite`, if a file is no longer as expected.
    """
    changes = sorted(wanted, key=lambda change: change.path.parts)
    leaving = {_spelling(change.path): change.path for change in changes if change.after is None}
    steps, conflicts = [], []
    failed: dict[Path, Notice] = {}
    for change in changes:
        path = change.path
        there = real(path.parent) == path.parent and not _is_twin(path, leaving.get(_spelling(path), path))
        present = copies.keep(path, "durable" if overwrite else "spare") if there else None
        if _still_hides(change, leaving):
            continue
        if present != change.after:
            if present == Version("file"):  # It cannot be read, so it could never be brought back.
                raise Problem(FileNoAccess(path=path))
            harmless = change.is_directory and (present is None or present.kind == "directory")
            if (present != change.before or path in doubtful) and not harmless:
                conflicts.append(path)
                if present and not copies.has(present):
                    failed[path] = UndoWouldLose(path=path)
            if change.after and change.after.kind == "file":
                copies.open(change.after, path).close()
        steps.append(Changed(path, present, change.after))
    if conflicts and not overwrite:
        raise Problem(
            UndoConflict(path=conflicts[0], count=len(conflicts), detail="\n".join(map(str, conflicts)))
        )
    # What is in the way goes first, from the deepest up; then the rest is made from the top down.
    for act, order in ((_clear, steps[::-1]), (_make, steps), (_set_mode, steps[::-1])):
        for step in order:
            try:
                if step.before != step.after and step.path not in failed:
                    with explained(step.path):
                        act(step, copies)
            except Problem as problem:
                failed[step.path] = problem.notice
    return [step for step in steps if step.path not in failed], next(iter(failed.values()), None)


def _spelling(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()


def _is_twin(path: Path, other: Path) -> bool:
    """Whether the disk takes this name for the other one, which is about to go."""
    with suppress(OSError):
        return str(path) != str(other) and os.path.samestat(path.lstat(), other.lstat())
    return False


def _still_hides(change: Changed, leaving: dict[str, Path]) -> bool:
    """An ignore file goes with its directory only if all that it hides there goes too."""
    directory = change.path.parent
    if (
        change.after
        or change.path.name not in (GIT_IGNORE, KODA_IGNORE)
        or _spelling(directory) not in leaving
    ):
        return False
    return any(_spelling(path) not in leaving for path in directory.rglob("*"))


def _set_mode(step: Changed, _: Copies) -> None:
    if step.after and step.after.kind == "directory":
        with suppress(PermissionError):  # Some disks have no modes.
            step.path.chmod(step.after.mode)


def _clear(step: Changed, _: Copies) -> None:
    if step.before is None:
        return
    if step.before.kind == "directory":
        if step.after and step.after.kind == "directory":
            return
        try:
            step.path.rmdir()
        except OSError as error:
            # It holds something that the agent did not put there, or that is ignored.
            if step.after or error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        return
    if sys.platform == "win32" and step.before.kind == "file" and not step.before.mode & stat.S_IWUSR:
        step.path.chmod(step.before.mode | stat.S_IWUSR)  # Windows neither deletes nor replaces it otherwise.
    if not (step.after and step.before.kind == step.after.kind == "file"):
        step.path.unlink()


def _make(step: Changed, copies: Copies) -> None:
    if step.after is None:
        return
    if real(step.path.parent) != step.path.parent:
        raise Problem(FileChanged(path=step.path.parent))
    if step.after.kind == "file":
        with copies.open(step.after, step.path) as copy:
            write_whole(step.path, copy, step.after.mode, step.after.inode)
    elif step.after.kind == "link":
        step.path.parent.mkdir(parents=True, exist_ok=True)
        step.path.symlink_to(step.after.content)
    else:
        step.path.mkdir(parents=True, exist_ok=True)
