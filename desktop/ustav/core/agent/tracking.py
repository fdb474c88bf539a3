"""Runs what changes files so that it can be undone. All of this belongs on a worker thread."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.agent.history import CallRecord
from ustav.core.agent.policy import IGNORE_FILES, command_scope
from ustav.core.agent.undo import difference
from ustav.core.notice import Code, Problem
from ustav.core.store.copies import Changed, Copies
from ustav.core.store.restoring import restore
from ustav.core.store.snapshots import Snapshots
from ustav.core.tools.results import CommandRun, FileChange, ServerRun
from ustav.core.tools.tool import ToolContext
from ustav.core.workspace.folders import is_directory


def tracked_edit(act: Callable[[], CallRecord], path: Path, copies: Copies) -> CallRecord:
    missing = list(takewhile(lambda parent: not os.path.lexists(parent), path.parents))
    before = copies.keep(path)
    record = act()
    after = copies.keep(path, "spare")
    made = (Changed(directory, None, copies.keep(directory)) for directory in missing)
    return amended(record, changes=(*made, Changed(path, before, after)))


def tracked_command(
    act: Callable[[], CallRecord], context: ToolContext, snapshots: Snapshots
) -> tuple[CallRecord, list[Changed]]:
    """Also returns the changes to settings and ignore files, which have been taken back."""
    scope = command_scope(context)
    before = snapshots.take(scope, context.stop)
    repositories = {
        p.parents[1] for p in scope.guarded_paths if p.name == "exclude" and is_directory(p.parents[1])
    }
    context.show_output("")
    record = act()
    changes, whole = snapshots.changes_since(before, scope, context.stop)

    def is_guarded(change: Changed) -> bool:
        if str(change.path) not in before.survey.guarded and not scope.is_guarded(change.path):
            return False
        # An ignore file that comes or goes with its directory, as in a clone, alters nothing else.
        parent = change.path.parent
        if change.path.name == "exclude":
            return parent.parent in repositories and is_directory(parent.parent)
        if change.path.name in IGNORE_FILES:
            existed = str(parent) in before.survey.directories or str(change.path) in before.survey.guarded
            return existed and is_directory(parent)
        return True

    guarded = (change.inverse() for change in changes if is_guarded(change))
    taken_back = [change.inverse() for change in restore(guarded, snapshots.copies, overwrite=True)[0]]
    paths = {change.path for change in taken_back}
    kept = tuple(c for c in changes if c.path not in paths and ".git" not in c.path.parts[-3:])
    result = record.result
    if isinstance(result.shown, CommandRun | ServerRun):
        result = replace(result, shown=amended(result.shown, covered=whole))
    return amended(record, result=result, changes=kept), taken_back


def previews(changes: Sequence[Changed], copies: Copies) -> tuple[FileChange, ...]:
    def preview(change: Changed) -> FileChange:
        try:
            return difference(change, copies)
        except Problem as problem:
            if problem.code is Code.UNDO_COPY_GONE:
                raise
            return FileChange(change.path, "", change.before is None, (), change.after is None)

    return tuple(map(preview, changes))
