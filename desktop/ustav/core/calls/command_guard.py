"""A command's changes are found by comparing the folders, and those to guarded files are taken back."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.calls.guarded_files import GuardedFiles, is_settings_file
from ustav.core.changes.change import Change, invert
from ustav.core.changes.copies import Copies
from ustav.core.changes.kept_files import keep_aside
from ustav.core.changes.restore import restore
from ustav.core.changes.snapshots import Snapshot, Snapshots, Survey
from ustav.core.history.entries import CallRecord, Protected
from ustav.core.notices.checks import ChangesNotWatched
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.undo import FilesNotCopied, FolderNotCopied
from ustav.core.tools.results import CommandRun
from ustav.core.workspace.folders import Workspace, is_directory
from ustav.core.workspace.ignore import IGNORE_FILES

CLOCK_SLACK_NANOSECONDS = 20_000_000
# Unpacking and copying also make files with old times, and leave the originals where they were.
_MOVES = re.compile(r"\b(mv|move|ren|rename|mi|rni)\b", re.IGNORECASE)


def run_guarded(
    act: Callable[[], CallRecord],
    guarded: GuardedFiles,
    snapshots: Snapshots,
    stop: threading.Event,
    warn: Callable[[Notice], None],
) -> tuple[CallRecord, list[Change]]:
    """Also return the changes to files that always ask, which have been taken back."""
    scope = guarded.scope()
    before = snapshots.take(scope, stop)
    repositories = {
        p.parents[1] for p in scope.guarded_paths if p.name == "exclude" and is_directory(p.parents[1])
    }
    if why := not_undoable(before.survey, guarded.rules.workspace):
        warn(why)
    record = act()
    changes = (found := snapshots.changes_since(before, scope, stop)).changes

    def is_guarded(change: Change) -> bool:
        if str(change.path) not in before.survey.guarded and not scope.is_guarded(change.path):
            return False
        # An ignore or instruction file that comes or goes with its directory, as in a clone, alters no other.
        parent = change.path.parent
        if change.path.name == "exclude":
            return parent.parent in repositories and is_directory(parent.parent)
        is_instructions = not is_settings_file(change.path) and change.path not in scope.guarded_paths
        if is_instructions or change.path.name in IGNORE_FILES:
            existed = str(parent) in before.survey.directories or str(change.path) in before.survey.guarded
            return existed and is_directory(parent) and not (is_instructions and change.before is None)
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
    # A file that goes back to where it came from needs no other copy.
    returning = by_protect | by_asking
    going = (c for c in changes if c.path in returning and c.path not in sources and not c.source)
    kept_in, unkept = keep_aside(
        [c.path for c in going if c.after and c.after.kind == "file"], guarded.rules.workspace
    )
    undone = _take_back(changes, returning - unkept, snapshots.copies)
    paths = {change.path for change in undone}
    # A file that stayed changed has got past the checks that ask too.
    stayed = {path: guarded.guarding(path, asks=True, by_command=True) for path in asking - paths}
    protected = tuple(
        Protected(rule.ref, check.key, change, change.path in paths)
        for change in changes
        if not change.is_directory
        for rule, check in (*protecting.get(change.path, ()), *stayed.get(change.path, ()))
    )
    holding_protected = {parent for path in by_protect for parent in (path, *path.parents)}
    taken_back = [change for change in undone if change.path not in holding_protected]
    if not asking.intersection(change.path for change in taken_back):
        taken_back = []
    kept = tuple(c for c in changes if c.path not in paths and ".git" not in c.path.parts[-3:])
    record = amended(
        record,
        changes=kept,
        protected=protected,
        kept_in=kept_in,
        unseen=found.unseen,
        unwatched=None if found.complete else ChangesNotWatched(),
    )
    return with_remark(
        record, _protection_remark(protected, guarded.rules.workspace)
    ) if protected else record, taken_back


def not_undoable(found: Survey, workspace: Workspace) -> Notice | None:
    """Say what undo will not cover of a command's changes."""
    if not found.covered:
        return FolderNotCopied()
    names = [workspace.short(Path(path)) for path in sorted(found.uncopied)]
    return (
        FilesNotCopied(n=len(names), names=", ".join(names[:3]) + "…" * (len(names) > 3)) if names else None
    )


def _sources(changes: Sequence[Change]) -> dict[Path, Path]:
    """Find where each moved file came from. Taking back half of a move would lose the file."""
    left = {
        (c.before.inode, c.before.content): c.path
        for c in changes
        if c.before and c.before.kind == "file" and not c.source
    }
    arrived = ((c.path, (c.after.inode, c.after.content)) for c in changes if c.after and not c.source)
    return {path: left[file] for path, file in arrived if left.get(file, path) != path}


def _was_moved_in(change: Change, before: Snapshot) -> bool:
    """A new file that is older than the command came from a place that is hidden, or outside."""
    with suppress(OSError):
        is_old = change.path.lstat().st_mtime_ns < before.taken - CLOCK_SLACK_NANOSECONDS
        return is_old and change.before is None and not change.is_directory
    return False


def _take_back(changes: Sequence[Change], paths: set[Path], copies: Copies) -> list[Change]:
    """Take back the paths, with the directories above them that the command removed or replaced.

    Return the changes that were taken back.
    """
    above = {parent for path in paths for parent in path.parents}
    lost = {c.path for c in changes if c.path in above and c.before and not (c.is_directory and c.after)}
    wanted = invert([change for change in changes if change.path in paths or change.path in lost])
    try:
        done = restore(wanted, copies, overwrite=True)[0]
    except Problem:  # One file that cannot be restored must not keep the others as they are.
        done = []
        for change in wanted:
            with suppress(Problem):
                done += restore([change], copies, overwrite=True)[0]
    return list(invert(done))


def with_remark(record: CallRecord, remark: str) -> CallRecord:
    return amended(record, result=amended(record.result, text=f"{record.result.text}\n{remark}"))


def note_taken_back(record: CallRecord, changes: Sequence[Change], workspace: Workspace) -> CallRecord:
    paths = tuple(change.path for change in changes if not change.is_directory)
    names = ", ".join(map(workspace.for_model, paths))[:200]
    return with_remark(
        amended(record, taken_back=paths), f"[Its changes to {names} were taken back: they need approval.]"
    )


def _protection_remark(protected: Sequence[Protected], workspace: Workspace) -> str:
    names = ", ".join(dict.fromkeys(workspace.for_model(one.change.path) for one in protected))[:100]
    outcome = "Its changes there were undone" if all(one.put_back for one in protected) else "Tell the user"
    return (
        f'[The rule "{protected[0].rule.title[:60]}" protects {names}. {outcome}. Do not work around this.]'
    )
