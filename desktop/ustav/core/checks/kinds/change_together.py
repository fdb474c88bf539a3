"""`changeTogether` wants a change to some files to come with a change to others."""

from pathlib import Path
from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, Patterns
from ustav.core.checks.subjects import FinishedTurn
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import Breach
from ustav.core.notices.notice import marked


class ChangedAlone(Breach, tag="broke_together"):
    path: Path
    patterns: str
    says = marked("{path} was changed, and no file matching {patterns} was.")
    advice = "You changed {path}, so a file matching {patterns} must change too. Do that now."


class ChangeTogether(Check, frozen=True):
    key = "changeTogether"
    title = marked("Also change one of these files")
    hint = marked("Otherwise the agent is sent back, twice at most.")
    is_for_programmers = True
    does = "Requires a turn that changed the scope to change a matching file too"
    does_not = "Judge what that change says"

    patterns: Annotated[
        Patterns, Input("glob patterns; whenever the agent changes files, it must change one of these too")
    ]

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        if not turn.files:
            return IDLE
        # Deleting a test goes with deleting its code, and with nothing else.
        deletes = any(file.deleted for file in turn.files)
        if any((deletes or not file.deleted) and file.matches(self.patterns) for file in turn.all_files):
            return HELD
        return broken(ChangedAlone(path=turn.files[0].path, patterns=", ".join(self.patterns)))
