"""Where some lines were rewritten and some added or dropped, this finds which became which."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

LEAST_LIKENESS = 0.4
MAX_PAIRS = 40_000

# These are the places of a line as it was and as it is. None stands for no line.
Pair = tuple[int | None, int | None]


def likeness(one: str, other: str) -> float:
    from rapidfuzz.fuzz import ratio

    return ratio(one, other) / 100


def paired_by_likeness(old: Sequence[str], new: Sequence[str], fills_gaps: bool = False) -> Iterator[Pair]:
    """Pair the two lines that are most alike, and then those before them and those after.

    With `fills_gaps`, lines that are not alike are paired too, in their order.
    """

    def between(was: range, now: range) -> Iterator[Pair]:
        scored = (
            (likeness(old[n].lower(), new[m].lower()), -abs(n - was.start - m + now.start), n, m)
            for n in (was if len(was) * len(now) <= MAX_PAIRS else ())
            for m in now
            if old[n].strip() and new[m].strip()
        )
        best, _, n, m = max(scored, default=(-1, 0, 0, 0))
        if best >= (0 if len(was) == len(now) == 1 else LEAST_LIKENESS):
            yield from between(range(was.start, n), range(now.start, m))
            yield n, m
            yield from between(range(n + 1, was.stop), range(m + 1, now.stop))
        elif fills_gaps:
            yield from zip_longest(was, now)
        else:
            yield from ((n, None) for n in was)
            yield from ((None, m) for m in now)

    return between(range(len(old)), range(len(new)))
