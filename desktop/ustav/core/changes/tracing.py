"""A file is followed through a list of changes, whatever moves take it along."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ustav.core.changes.change import Change


class Trace:
    """A `place` is an index into the changes."""

    def __init__(self, changes: Sequence[Change]) -> None:
        self._moves = {place: (one.source, one.path) for place, one in enumerate(changes) if one.source}
        self._leaving, self._arriving = defaultdict[Path, list[int]](list), defaultdict[Path, list[int]](list)
        for place, (source, target) in self._moves.items():
            self._leaving[source].append(place)
            self._arriving[target].append(place)

    def first_path(self, path: Path, place: int) -> Path:
        """Return where the file that is at `path` at this place was before all the changes."""
        while earlier := [
            places[count - 1]
            for places in self._above(self._arriving, path)
            if (count := bisect_left(places, place))
        ]:
            source, target = self._moves[place := max(earlier)]
            path = source / path.relative_to(target)
        return path

    def last_path(self, path: Path, place: int) -> Path:
        """Return where the file that is at `path` at this place is after all the changes."""
        while later := [
            places[count]
            for places in self._above(self._leaving, path)
            if (count := bisect_right(places, place)) < len(places)
        ]:
            source, target = self._moves[place := min(later)]
            path = target / path.relative_to(source)
        return path

    def _above(self, moves: dict[Path, list[int]], path: Path) -> list[list[int]]:
        return [moves[above] for above in (path, *path.parents) if above in moves] if moves else []
