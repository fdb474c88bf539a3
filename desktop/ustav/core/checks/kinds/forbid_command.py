"""`forbidCommand` keeps commands from running."""

from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import CommandLine
from ustav.core.checks.verdict import HELD, Verdict, broken, unchecked
from ustav.core.notices.checks import Breach, CheckBadValue
from ustav.core.notices.notice import Notice, Problem, marked
from ustav.core.shell.command_lists import forbidding, hides_its_program


class CommandRefused(Breach, tag="check_command"):
    prefix: str
    says = marked("The rule “{rule}” forbids “{prefix}”, so the command did not run.")
    advice = 'The user\'s rule "{rule}" forbids `{prefix}`.'


class ProgramUnknown(Notice, tag="program_unknown"):
    command: str
    says = marked("Ustav could not tell which program “{command}” runs.")


def _prefixes(typed: tuple[str, ...]) -> tuple[str, ...]:
    """Other agents' settings write them as `git push:*`, or several with commas."""
    prefixes = tuple(part.strip().rstrip(":* ") for item in typed for part in item.split(", "))
    if not all(prefixes):
        raise Problem(CheckBadValue(name=ForbidCommand.key))
    return prefixes


class ForbidCommand(Check, frozen=True):
    key = "forbidCommand"
    title = marked("Never run these commands")
    is_for_programmers = True
    hint = marked("The first words of each, one to a line. Ustav does not look inside scripts.")
    does = "Refuses a line with [that command in any part](commands.md#allowed-and-forbidden-commands)"
    does_not = "Look inside scripts"
    scoped = False

    prefixes: Annotated[Texts, Input("first words of commands that must never run", "git push", _prefixes)]

    def check_command(self, command: CommandLine) -> Verdict:
        if prefix := forbidding(command.line, self.prefixes, command.dialect):
            return broken(CommandRefused(prefix=prefix))
        if hides_its_program(command.line, command.dialect):
            return unchecked(ProgramUnknown(command=command.line[:80]))
        return HELD
