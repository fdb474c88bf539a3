"""A call is recorded before it changes anything. If Ustav was then killed, the disk tells how far it got."""

import os
from contextlib import suppress

from msgspec.structs import replace as amended

from ustav.core.changes.change import Change, ChangeSet, are_alike
from ustav.core.changes.copies import Copies
from ustav.core.history.entries import CallRecord, Entry
from ustav.core.models.messages import ToolCall
from ustav.core.notices.calls import CallInterrupted
from ustav.core.notices.checks import CommandInterrupted
from ustav.core.notices.notice import Problem
from ustav.core.tools.common_results import refuse
from ustav.core.tools.results import Refusal
from ustav.core.workspace.files import read_bytes


def record_ahead(call: ToolCall, planned: ChangeSet, is_command: bool) -> CallRecord:
    return CallRecord(
        call,
        refuse(CallInterrupted()),
        changes=planned,
        unwatched=CommandInterrupted() if is_command else None,
    )


def is_ahead(entry: Entry) -> bool:
    shown = entry.result.shown if isinstance(entry, CallRecord) else None
    return isinstance(shown, Refusal) and isinstance(shown.why, CallInterrupted)


def settled(record: CallRecord, copies: Copies) -> CallRecord:
    """Keep those of the planned changes that were made. Call it on a worker thread."""

    def as_made(change: Change) -> Change | None:
        if source := change.source:
            return change if not os.path.lexists(source) or _has_arrived(change) else None
        if change.goes_to_trash:
            return None if os.path.lexists(change.path) else change
        present = copies.keep(change.path, "spare")
        if are_alike(present, change.before):
            return None
        # Anything else was saved by someone later, and undo asks before it overwrites that.
        is_own = are_alike(present, change.after) or _is_half_written(change, copies)
        return amended(change, after=present) if is_own else change

    return amended(record, changes=tuple(filter(None, map(as_made, record.changes))))


def _has_arrived(move: Change) -> bool:
    """Its old name may be taken by another file, or be its new one in other letter case."""
    with suppress(OSError):
        is_same = bool(move.before and move.before.inode == move.path.lstat().st_ino)
        return is_same and any(entry.name == move.path.name for entry in move.path.parent.iterdir())
    return False


def _is_half_written(change: Change, copies: Copies) -> bool:
    """A file with several hard links is written in place, so it may have the new start and the old end."""
    with suppress(Problem, OSError):
        if change.before and change.after and change.path.stat().st_nlink > 1:
            old, new = (
                read_bytes(copies.place_of(one, change.path)) for one in (change.before, change.after)
            )
            written = len(os.path.commonprefix([present := read_bytes(change.path), new]))  # noqa: RUF071
            return present[written:] == old[written:]
    return False
