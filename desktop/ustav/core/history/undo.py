"""What each turn did to files, and the way back and forth, all follow from the history."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.changes.change import Change, are_alike, invert
from ustav.core.changes.copies import Copies
from ustav.core.changes.restore import restore
from ustav.core.history.entries import CallRecord, Entry, Restored, UserMessage
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.undo import NothingToUndo


class TurnChange(Struct, frozen=True):
    """`made` is the turn's net change to a path, and `last` the latest move: that, an undo or a redo."""

    made: Change
    last: Change
    undone: bool = False
    # Undo would also take what the agent did not write: an edit between two of its own, or a file moved in.
    mixed: bool = False

    @property
    def path(self) -> Path:
        return self.made.path


def net_changes(changes: Iterable[Change]) -> list[TurnChange]:
    """Join the changes of each path into one, unless a move of that path comes between them."""
    net: list[TurnChange] = []
    places: dict[Path, int] = {}
    moved_at: dict[Path, int] = {}

    def place_of(path: Path) -> int:
        place = places.get(path, len(net))
        was_moved = moved_at and any(moved_at.get(above, -1) > place for above in (path, *path.parents))
        places[path] = len(net) if was_moved else place
        return places[path]

    for change in changes:
        if source := change.source:
            moved_at[source] = moved_at[change.path] = len(net)
            net.append(TurnChange(change, change))
        elif (place := place_of(change.path)) == len(net):
            net.append(TurnChange(change, change, mixed=change.moved_in))
        else:
            old = net[place]
            both = Change(change.path, old.made.before, change.after)
            mixed = old.mixed or change.moved_in or not are_alike(old.made.after, change.before)
            net[place] = TurnChange(both, both, mixed=mixed)
    return [change for change in net if change.made.is_real]


def turn_changes(history: Sequence[Entry], turn: int) -> list[TurnChange]:
    """Return the turn's changes in the order in which they were made, each with its latest undo or redo."""
    changes: list[TurnChange] = []
    fresh: list[Change] = []
    within = True
    for entry in history[turn + 1 :]:
        within = within and not isinstance(entry, UserMessage)
        if isinstance(entry, CallRecord) and within:
            fresh += entry.changes
        elif isinstance(entry, Restored) and entry.turn == turn:
            changes, fresh = _with_restored(_followed_by(changes, fresh), entry), []
    return _followed_by(changes, fresh)


def _followed_by(earlier: list[TurnChange], fresh: Sequence[Change]) -> list[TurnChange]:
    """A turn can be taken up again after an undo. What it then changes anew takes the place of the undone."""
    paths = {change.path for change in fresh}
    again = [change for change in earlier if change.path in paths and not change.undone]
    mixed = {change.path for change in again if change.mixed}
    net = net_changes((*(change.last for change in again), *fresh))
    return [change for change in earlier if change.path not in paths] + [
        amended(change, mixed=True) if change.path in mixed else change for change in net
    ]


def _with_restored(changes: list[TurnChange], entry: Restored) -> list[TurnChange]:
    places = defaultdict(list)
    for place, change in enumerate(changes):
        if change.undone != entry.undone:
            places[frozenset((change.path, change.made.source))].append(place)
    for step in entry.changes:
        if waiting := places[frozenset((step.path, step.source))]:
            place = waiting.pop(-1 if entry.undone else 0)
            changes[place] = TurnChange(changes[place].made, step, entry.undone)
    return changes


def worth_listing(changes: Sequence[TurnChange]) -> list[TurnChange]:
    """A directory goes without saying when something in it is listed."""
    parents = {change.path.parent for change in changes}
    listed = (c for c in changes if c.made.source or not (c.made.is_directory and c.path in parents))
    return sorted(listed, key=lambda change: change.path)


def last_undoable_turn(history: Sequence[Entry]) -> int:
    touched = False
    for place in range(len(history) - 1, -1, -1):
        entry = history[place]
        if isinstance(entry, UserMessage):
            if touched and any(
                not (one.undone or one.made.lacks_copy) for one in turn_changes(history, place)
            ):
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
        latest = [change.last for change in (changes if self.undo else reversed(changes))]
        done, failure = restore(invert(latest), copies, self.overwrite, doubtful)
        if self.paths:  # A directory that still holds other files stays to be undone with them.
            done = [c for c in done if not (c.is_directory and c.after is None and c.path.exists())]
        return Restored(self.turn, self.undo, tuple(done)), failure
