"""What each turn did to files, and the way back and forth. All of it follows from the history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from ustav.core.changes.copies import Changed, Copies
from ustav.core.changes.restore import restore
from ustav.core.history.entries import CallRecord, Entry, Restored, UserMessage
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.undo import NothingToUndo
from ustav.core.tools.results import FileChange
from ustav.core.workspace.text import diff_bytes


class TurnChange(Struct, frozen=True):
    """`made` is the turn's net change to a path, and `last` the latest move: that, an undo or a redo."""

    made: Changed
    last: Changed
    undone: bool = False
    # Undo would also take what the agent did not write: an edit between two of its own, or a file moved in.
    mixed: bool = False

    @property
    def path(self) -> Path:
        return self.made.path


def turn_changes(history: Sequence[Entry], turn: int) -> list[TurnChange]:
    changes: dict[Path, TurnChange] = {}
    within = True
    for entry in history[turn + 1 :]:
        within = within and not isinstance(entry, UserMessage)
        if isinstance(entry, CallRecord) and within:
            for change in entry.changes:
                old = changes.get(change.path)
                if old is None or old.undone:
                    changes[change.path] = TurnChange(change, change, False, change.moved_in)
                else:
                    net = Changed(change.path, old.made.before, change.after)
                    changes[change.path] = TurnChange(
                        net, net, False, old.mixed or change.moved_in or old.last.after != change.before
                    )
        elif isinstance(entry, Restored) and entry.turn == turn:
            changes |= {c.path: TurnChange(changes[c.path].made, c, entry.undone) for c in entry.changes}
    return [change for _, change in sorted(changes.items()) if change.made.before != change.made.after]


def worth_listing(changes: Sequence[TurnChange]) -> list[TurnChange]:
    """A directory goes without saying when something in it is listed."""
    parents = {change.path.parent for change in changes}
    return [change for change in changes if not (change.made.is_directory and change.path in parents)]


def last_undoable_turn(history: Sequence[Entry]) -> int:
    touched = False
    for place in range(len(history) - 1, -1, -1):
        entry = history[place]
        if isinstance(entry, UserMessage):
            if touched and any(not change.undone for change in turn_changes(history, place)):
                return place
            touched = False
        elif isinstance(entry, CallRecord) and entry.changes:
            touched = True
    raise Problem(NothingToUndo())


@dataclass(frozen=True)
class Restoration:
    """Undo or redo a turn's changes: those of `paths`, or with none, all."""

    turn: int
    undo: bool = True
    paths: Collection[Path] = ()
    overwrite: bool = False

    def carry_out(self, history: Sequence[Entry], copies: Copies) -> tuple[Restored, Notice | None]:
        def chosen(change: TurnChange) -> bool:
            # A file takes along the directory that was made for it, if that is then empty.
            above = change.made.is_directory and any(change.path in path.parents for path in self.paths)
            return change.undone != self.undo and (not self.paths or change.path in self.paths or above)

        changes = list(filter(chosen, turn_changes(history, self.turn)))
        doubtful = {change.path for change in changes if change.mixed}
        done, failure = restore(
            (change.last.inverse() for change in changes), copies, self.overwrite, doubtful
        )
        if self.paths:  # A directory that still holds other files stays to be undone with them.
            done = [c for c in done if not (c.is_directory and c.after is None and c.path.exists())]
        return Restored(self.turn, self.undo, tuple(done)), failure


def difference(change: Changed, copies: Copies) -> FileChange:
    lines = diff_bytes(
        copies.read(change.before, change.path), copies.read(change.after, change.path), change.path
    )
    return FileChange(change.path, "", change.before is None, lines, change.after is None)
