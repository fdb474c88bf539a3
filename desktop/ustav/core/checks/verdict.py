"""A verdict is what a check found. Only a check that looked can say that it held."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace as amended

from ustav.core.notices.notice import Notice


class Outcome(StrEnum):
    """These are in order from the worst, which is the one that counts when verdicts are joined."""

    BROKEN = "broken"
    # There was something to examine, and it could not be examined.
    UNCHECKED = "unchecked"
    HELD = "held"
    # There was nothing to examine.
    IDLE = "idle"


class Verdict(Struct, frozen=True, omit_defaults=True):
    """A broken or unchecked one says `why`. An unchecked one names the `files` that were not examined."""

    outcome: Outcome = field(name="outcome")
    why: Notice | None = field(default=None, name="why")
    files: tuple[Path, ...] = field(default=(), name="files")


HELD, IDLE = Verdict(Outcome.HELD), Verdict(Outcome.IDLE)


def broken(why: Notice) -> Verdict:
    return Verdict(Outcome.BROKEN, why)


def unchecked(why: Notice, *files: Path) -> Verdict:
    return Verdict(Outcome.UNCHECKED, why, files)


def joined(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the first of the worst, with all the files that were not examined."""
    worst = min(verdicts, key=lambda verdict: list(Outcome).index(verdict.outcome), default=IDLE)
    # That one file held must not hide what there is to say of another.
    why = worst.why or next((verdict.why for verdict in verdicts if verdict.why), None)
    return amended(worst, why=why, files=tuple(dict.fromkeys(path for one in verdicts for path in one.files)))
