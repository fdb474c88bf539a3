"""This is what every kind of check is. Each kind is one file in `kinds/` and one line in `registry.py`."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from ustav.core.checks.parameters import parameters_of
from ustav.core.checks.subjects import ChangedFile, CommandLine, Finding, FinishedTurn, StoredFile
from ustav.core.checks.verdict import IDLE, Verdict


class Guard(Struct, frozen=True):
    """What a command does to these files is taken back. With `asks`, the user may then allow it."""

    patterns: tuple[str, ...]
    asks: bool = False


class Check(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A kind declares its words and its parameters, and overrides the methods that it needs.

    The methods run on a worker thread. They catch no errors: the runner turns an error into `unchecked`.
    """

    # A rule file names the check by `key`. The form and the receipt show `title`, and the form `hint`.
    key: ClassVar[str]
    title: ClassVar[str]
    hint: ClassVar[str]
    # These two make its entry in docs/checks.md.
    does: ClassVar[str]
    does_not: ClassVar[str]
    # A scoped check is about the changes to the files that its rule is for.
    scoped: ClassVar[bool] = True
    # The model is told the check's values with its rule.
    is_told: ClassVar[bool] = True
    # The form folds such a kind away.
    is_for_programmers: ClassVar[bool] = False

    def check_file(self, file: ChangedFile) -> Verdict:
        """It is called before each edit, and after the turn for each file that the turn changed."""
        return IDLE

    def check_command(self, command: CommandLine) -> Verdict:
        """It is called before each command, and after the turn for each that ran."""
        return IDLE

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        """It is called when the model wants to end its turn."""
        return IDLE

    def check_stored(self, file: StoredFile) -> Iterable[Finding]:
        """It is called by "Check the folder" for each file in scope, if the kind overrides it."""
        return ()

    def mended(self, text: str, old: str | None) -> str:
        """Put right what can be without a model, for a small one. `old` is None for a new file."""
        return text

    def includes(self, other: "Check") -> bool:
        """Tell whether its lists have all that those of another of its kind have."""
        lists = (one.name for one in parameters_of(type(self)) if one.is_list)
        return all(set(getattr(other, name)) <= set(getattr(self, name)) for name in lists)

    @property
    def is_about_files(self) -> bool:
        return self.scoped

    @property
    def judges_stored_files(self) -> bool:
        return self.is_about_files and type(self).check_stored is not Check.check_stored

    @property
    def guard(self) -> Guard | None:
        return None

    @property
    def command_to_run(self) -> str:
        """Ustav runs this before `check_turn`, if the turn has changed a file in scope."""
        return ""

    @property
    def values(self) -> dict[str, tuple[str, ...]]:
        """Return each parameter's values as texts, for the form and the receipt."""
        given = ((one, getattr(self, one.name)) for one in parameters_of(type(self)))
        return {
            one.key: value if one.is_list else (str(value),) for one, value in given if value != one.default
        }


Checks = tuple[Check, ...]
