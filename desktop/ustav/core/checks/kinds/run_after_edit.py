"""`runAfterEdit` wants a command to succeed after the turn's changes."""

from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, OneText
from ustav.core.checks.subjects import FinishedTurn
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import Breach
from ustav.core.notices.notice import marked


class CommandFailed(Breach, tag="broke_command"):
    command: str
    says = marked("“{command}” failed.")
    advice = "`{command}` must succeed after your changes. Mend the cause:"


class CommandNotRun(Breach, tag="broke_not_run"):
    command: str
    says = marked("“{command}” was not allowed to run, or could not.")


class RunAfterEdit(Check, frozen=True):
    key = "runAfterEdit"
    title = marked("Check changes with this command")
    is_for_programmers = True
    hint = marked("Otherwise the agent is sent back, twice at most.")
    does = (
        "Runs the command in the folder at the end of a turn that changed the scope, and requires exit code 0"
    )
    does_not = "Run it after Stop"

    command: Annotated[OneText, Input("one command that must succeed after changes", "pytest -q", str.strip)]

    @property
    def command_to_run(self) -> str:
        return self.command

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        for outcome in turn.outcomes:
            if not outcome.ran:
                return broken(CommandNotRun(command=self.command))
            if not outcome.succeeded:
                return broken(CommandFailed(command=self.command, detail=outcome.output))
        return HELD if turn.outcomes else IDLE
