"""`protect` keeps files from ever being changed."""

from pathlib import Path
from typing import Annotated

from ustav.core.checks.check import Check, Guard
from ustav.core.checks.parameters import Input, Patterns
from ustav.core.checks.subjects import ChangedFile, FinishedTurn
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import Breach, NotPutBack
from ustav.core.notices.notice import marked


class FileProtected(Breach, tag="check_protected"):
    path: Path
    says = marked("The rule “{rule}” protects {path}.")
    advice = 'The user\'s rule "{rule}" protects {path}.'


class Protect(Check, frozen=True):
    key = "protect"
    title = marked("Never change these files")
    hint = marked("Edits are refused. What a command changes is put back.")
    does = (
        "Refuses an edit. After a command or an MCP call, puts back what was changed, created or deleted; "
        "the changed version is one click away"
    )
    does_not = "Stop the file from being read, or put back what a background process changes later"
    scoped = False

    patterns: Annotated[Patterns, Input("glob patterns of files that must never change")]

    @property
    def guard(self) -> Guard:
        return Guard(self.patterns)

    def check_file(self, file: ChangedFile) -> Verdict:
        # What has landed came from a command, and the guard has dealt with it.
        return (
            broken(FileProtected(path=file.path)) if not file.landed and file.matches(self.patterns) else IDLE
        )

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        if turn.not_put_back:
            return broken(NotPutBack(path=turn.not_put_back[0]))
        return HELD if turn.acted else IDLE
