"""Undo and redo bring files to stored versions, from whatever the disk holds by now."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from ustav.core.changes.apply import apply_changes, batches, present_versions, spelling
from ustav.core.changes.change import Change, are_alike, invert
from ustav.core.changes.copies import Copies, version_at
from ustav.core.notices.files import FileNoAccess
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.undo import NoCopyMade, UndoConflict, UndoWouldLose
from ustav.core.workspace.ignore import IGNORE_FILES


def restore(
    wanted: Sequence[Change], copies: Copies, overwrite: bool, doubtful: Collection[Path] = ()
) -> tuple[list[Change], Notice | None]:
    """Return the changes that were made, from what was really there, and the first failure.

    Nothing is touched if a copy is missing or, without `overwrite`, if a file is no longer as expected.
    Past that point, a file that cannot be restored does not keep the others as they are.
    """
    done: list[Change] = []
    failures: list[Notice] = []
    for batch in batches(wanted):
        try:
            changes = (
                batch if batch[0].source else _from_present(batch, copies, overwrite, doubtful, failures)
            )
        except Problem:
            restore(invert(done), copies, overwrite=True)
            raise
        try:
            apply_changes(changes, copies, "spare")
            done += changes
        except Problem:
            # What goes is taken from the deepest up, and what comes from the top down.
            for change in (*(c for c in reversed(changes) if not c.after), *(c for c in changes if c.after)):
                try:
                    # A hard link has been restored along with its twin.
                    if not (
                        change.after
                        and not change.source
                        and are_alike(version_at(change.path), change.after)
                    ):
                        apply_changes([change], copies, "spare")
                    done.append(change)
                except Problem as problem:
                    failures.append(problem.notice)
    return done, next(iter(failures), None)


def _from_present(
    batch: Sequence[Change],
    copies: Copies,
    overwrite: bool,
    doubtful: Collection[Path],
    failures: list[Notice],
) -> list[Change]:
    leaving = {spelling(change.path) for change in batch if change.after is None}
    failures += (NoCopyMade(path=change.path) for change in batch if change.lacks_copy)
    batch = [change for change in batch if not change.lacks_copy]
    look = partial(copies.keep, care="durable" if overwrite else "spare")
    changes, conflicts = [], []
    for change, present in zip(batch, present_versions(batch, look), strict=True):
        path = change.path
        if _still_hides(change, leaving):
            continue
        if not are_alike(present, change.after):
            if present and present.is_unread:  # It could never be brought back.
                failures.append(FileNoAccess(path=path))
                continue
            if change.after and change.after.kind == "file":
                copies.open(change.after, path).close()
            harmless = change.is_directory and (present is None or present.kind == "directory")
            if (not are_alike(present, change.before) or path in doubtful) and not harmless:
                conflicts.append(path)
                if present and not copies.has(present):
                    failures.append(UndoWouldLose(path=path))
                    continue
        changes.append(Change(path, present, change.after))
    if conflicts and not overwrite:
        raise Problem(
            UndoConflict(path=conflicts[0], count=len(conflicts), detail="\n".join(map(str, conflicts)))
        )
    return changes


def _still_hides(change: Change, leaving: Collection[str]) -> bool:
    """An ignore file goes with its directory only if all that it hides there goes too."""
    directory = change.path.parent
    if change.after or change.path.name not in IGNORE_FILES or spelling(directory) not in leaving:
        return False
    return any(spelling(path) not in leaving for path in directory.rglob("*"))
