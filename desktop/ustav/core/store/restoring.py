"""Brings files from one stored version to another: undo and redo alike."""

import errno
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from ustav.core.notice import Code, Notice, Problem
from ustav.core.store.copies import Changed, Copies, Version
from ustav.core.workspace.files import explained, write_whole
from ustav.core.workspace.folders import real


def restore(
    wanted: Iterable[Changed], copies: Copies, overwrite: bool, doubtful: Collection[Path] = ()
) -> tuple[list[Changed], Notice | None]:
    """Make each change. Returns those made, from what was really there, and the first failure.

    Nothing is touched if a copy is missing or, without `overwrite`, if a file is no longer as expected.
    """
    steps, conflicts = [], []
    for change in sorted(wanted, key=lambda change: change.path.parts):
        path = change.path
        present = (
            copies.keep(path, "durable" if overwrite else "spare")
            if real(path.parent) == path.parent
            else None
        )
        if present != change.after:
            if present == Version("file"):  # It cannot be read, so it could never be brought back.
                raise Problem(Code.FILE_NO_ACCESS, path=path)
            harmless = change.is_directory and present in (None, Version("directory"))
            if (present != change.before or path in doubtful) and not harmless:
                conflicts.append(path)
            if change.after and change.after.kind == "file":
                copies.open(change.after, path).close()
        steps.append(Changed(path, present, change.after))
    if conflicts and not overwrite:
        raise Problem(
            Code.UNDO_CONFLICT, "\n".join(map(str, conflicts)), path=conflicts[0], count=len(conflicts)
        )
    failed: dict[Path, Notice] = {}
    # What is in the way goes first, from the deepest up; then the rest is made from the top down.
    for act, order in ((_clear, steps[::-1]), (_make, steps)):
        for step in order:
            try:
                if step.before != step.after and step.path not in failed:
                    with explained(step.path):
                        act(step, copies)
            except Problem as problem:
                failed[step.path] = problem.notice
    return [step for step in steps if step.path not in failed], next(iter(failed.values()), None)


def _clear(step: Changed, _: Copies) -> None:
    if step.before is None:
        return
    if step.before.kind == "directory":
        try:
            step.path.rmdir()
        except OSError as error:
            # It holds something that the agent did not put there, or that is ignored.
            if step.after or error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        return
    if step.before.kind == "file" and not step.before.mode & stat.S_IWUSR:
        step.path.chmod(step.before.mode | stat.S_IWUSR)  # Windows neither deletes nor replaces it otherwise.
    if not (step.after and step.before.kind == step.after.kind == "file"):
        step.path.unlink()


def _make(step: Changed, copies: Copies) -> None:
    if step.after is None:
        return
    if real(step.path.parent) != step.path.parent:
        raise Problem(Code.FILE_CHANGED, path=step.path.parent)
    if step.after.kind == "file":
        with copies.open(step.after, step.path) as copy:
            write_whole(step.path, copy, step.after.mode)
    elif step.after.kind == "link":
        step.path.parent.mkdir(parents=True, exist_ok=True)
        step.path.symlink_to(step.after.content)
    else:
        step.path.mkdir(parents=True, exist_ok=True)
