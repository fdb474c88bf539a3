"""A command's changes are found by comparing the folders, and those to guarded files are taken back."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.calls.guarded_files import IGNORE_FILES, GuardedFiles
from ustav.core.changes.change import Change
from ustav.core.changes.copies import Copies
from ustav.core.changes.restore import restore
from ustav.core.changes.snapshots import Snapshot, Snapshots
from ustav.core.history.entries import CallRecord, Protected
from ustav.core.notices.notice import Problem
from ustav.core.tools.results import CommandRun
from ustav.core.workspace.folders import Workspace, is_directory

CLOCK_SLACK_NANOSECONDS = 20_000_000
# Unpacking and copying also make files with old times, and leave the originals where they were.
_MOVES = re.compile(r"\b(mv|move|ren|rename|mi|rni)\b", re.IGNORECASE)


def run_guarded(
    act: Callable[[], CallRecord], guarded: GuardedFiles, snapshots: Snapshots, stop: threading.Event
) -> tuple[CallRecord, list[Change]]:
    """Also return the changes to files that always ask, which have been taken back."""
    scope = guarded.scope()
    before = snapshots.take(scope, stop)
    repositories = {
        p.parents[1] for p in scope.guarded_paths if p.name == "exclude" and is_directory(p.parents[1])
    }
    record = act()
    changes, whole = snapshots.changes_since(before, scope, stop)

    def is_guarded(change: Change) -> bool:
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

    protecting = {
        c.path: by for c in changes if (by := guarded.guarding(c.path, asks=False, by_command=True))
    }
    asking = {
        c.path
        for c in changes
        if is_guarded(c) or (not c.is_directory and guarded.rule_that_asks(c.path, True))
    }
    sources = _sources(changes)
    moves = isinstance(run := record.result.shown, CommandRun) and _MOVES.search(run.command.line)
    only_copies = {c.path for c in changes if moves and c.path not in sources and _was_moved_in(c, before)}
    by_protect, by_asking = (
        {
            path
            for wanted in named
            if wanted not in only_copies
            for path in (wanted, sources.get(wanted, wanted))
        }
        for named in (protecting, asking)
    )
    undone = _take_back(changes, by_protect | by_asking, snapshots.copies)
    paths = {change.path for change in undone}
    # A file that asks and stayed changed has got past its check too.
    stayed = (path for path in asking - paths if path not in protecting)
    protecting |= {path: by for path in stayed if (by := guarded.guarding(path, asks=True, by_command=True))}
    protected = tuple(
        Protected(by[0].ref, by[1].key, change, change.path in paths)
        for change in changes
        if (by := protecting.get(change.path)) and not change.is_directory
    )
    holding_protected = {parent for path in by_protect for parent in (path, *path.parents)}
    taken_back = [change for change in undone if change.path not in holding_protected]
    if not asking.intersection(change.path for change in taken_back):
        taken_back = []
    kept = tuple(c for c in changes if c.path not in paths and ".git" not in c.path.parts[-3:])
    record = amended(record, changes=kept, unwatched=not whole, protected=protected)
    return with_remark(
        record, _protection_remark(protected, guarded.rules.workspace)
    ) if protected else record, taken_back


def _sources(changes: Sequence[Change]) -> dict[Path, Path]:
    """Where each file that was moved came from. Taking back half of a move would lose the file."""
    left = {
        (c.before.inode, c.before.content): c.path for c in changes if c.before and c.before.kind == "file"
    }
    arrived = ((c.path, (c.after.inode, c.after.content)) for c in changes if c.after)
    return {path: left[file] for path, file in arrived if left.get(file, path) != path}


def _was_moved_in(change: Change, before: Snapshot) -> bool:
    """A new file that is older than the command came from a place that is hidden, or outside."""
    with suppress(OSError):
        is_old = change.path.lstat().st_mtime_ns < before.taken - CLOCK_SLACK_NANOSECONDS
        return is_old and change.before is None and not change.is_directory
    return False


def _take_back(changes: Sequence[Change], paths: set[Path], copies: Copies) -> list[Change]:
    """With the directories above them that the command removed or replaced. Returns those taken back."""
    above = {parent for path in paths for parent in path.parents}
    lost = {c.path for c in changes if c.path in above and c.before and not (c.is_directory and c.after)}
    wanted = [change.inverse() for change in changes if change.path in paths or change.path in lost]
    try:
        done = restore(wanted, copies, overwrite=True)[0]
    except Problem:  # One file that cannot be restored must not keep the others as they are.
        done = []
        for change in wanted:
            with suppress(Problem):
                done += restore([change], copies, overwrite=True)[0]
    return [change.inverse() for change in done]


def with_remark(record: CallRecord, remark: str) -> CallRecord:
    return amended(record, result=amended(record.result, text=f"{record.result.text}\n{remark}"))


def note_taken_back(record: CallRecord, changes: Sequence[Change], workspace: Workspace) -> CallRecord:
    paths = tuple(change.path for change in changes if not change.is_directory)
    names = ", ".join(map(workspace.for_model, paths))[:200]
    return with_remark(
        amended(record, taken_back=paths), f"[Its changes to {names} were taken back: they need approval.]"
    )


def _protection_remark(protected: Sequence[Protected], workspace: Workspace) -> str:
    names = ", ".join(workspace.for_model(one.change.path) for one in protected)[:100]
    outcome = "Its changes there were undone" if all(one.put_back for one in protected) else "Tell the user"
    return (
        f'[The rule "{protected[0].rule.title[:60]}" protects {names}. {outcome}. Do not work around this.]'
    )
