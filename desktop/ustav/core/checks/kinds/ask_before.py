"""`askBefore` lets files change only with the user's approval."""

from typing import Annotated

from ustav.core.checks.check import Check, Guard
from ustav.core.checks.parameters import Input, Patterns
from ustav.core.checks.subjects import FinishedTurn
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import NotPutBack
from ustav.core.notices.notice import marked


class AskBefore(Check, frozen=True):
    key = "askBefore"
    title = marked("Ask before changing these files")
    hint = marked("Ustav asks you even when edits are allowed.")
    does = "Asks before an edit. After a command, puts the file back and asks"
    does_not = "Stop the file from being read, or put back what a background process changes later"
    scoped = False

    patterns: Annotated[
        Patterns, Input("glob patterns of files that may change only with the user's approval")
    ]

    @property
    def guard(self) -> Guard:
        return Guard(self.patterns, asks=True)

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        if turn.not_put_back:
            return broken(NotPutBack(path=turn.not_put_back[0]))
        return HELD if turn.acted else IDLE
