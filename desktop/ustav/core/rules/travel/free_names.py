"""Rules that arrive or leave together must not share a name, also on a disk that ignores letter case."""

from itertools import count


def claim_name(stem: str, taken: set[str]) -> str:
    """Return the stem, numbered if need be, and add it to `taken`, which holds names in folded case."""
    names = (stem + f" {n}" * (n > 1) for n in count(1))
    name = next(one for one in names if one.casefold() not in taken)
    taken.add(name.casefold())
    return name
