"""The runner calls the checks. It, and not a check, turns an error or a limit into `unchecked`."""

import logging
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace as amended

from ustav.core.calls.changed_files import ChangedFiles
from ustav.core.calls.guarded_files import Enforced
from ustav.core.checks.check import Check
from ustav.core.checks.subjects import ChangedFile, CommandLine
from ustav.core.checks.verdict import IDLE, Outcome, Verdict, unchecked
from ustav.core.notices.chat import InternalError
from ustav.core.notices.checks import Breach
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.rule import Rule
from ustav.core.shell.command_lists import hides_its_program
from ustav.core.shell.parser import Dialect
from ustav.core.tools.effects import Command
from ustav.core.tools.results import ToolResult

Examined = TypeVar("Examined")


class RefusedByCheck(Problem):
    def __init__(self, rule: Rule, check: Check, why: Notice) -> None:
        super().__init__(why)
        self.rule, self.check = rule, check

    def told(self, result: ToolResult) -> ToolResult:
        """Add what the model has to know of the rule to its refusal."""
        name = "" if "{rule}" in self.notice.advice else f' This is the user\'s rule "{self.rule.title}".'
        says = " ".join(self.rule.text.split())[:300]
        return amended(result, text=f"{result.text}{name} Do not work around this. The rule says: {says}")


def verdict_of(rule: Rule, method: Callable[[Examined], Verdict], subject: Examined) -> Verdict:
    try:
        verdict = method(subject)
    except Problem as problem:
        verdict = unchecked(problem.notice)
    except Exception as error:  # A fault in one check must neither pass for success nor end the turn.
        logging.getLogger(__name__).error("A check failed", exc_info=error)
        verdict = unchecked(InternalError(detail=f"{type(error).__name__}: {error}"))
    if isinstance(subject, ChangedFile):
        # An edit writes only text that can be read back, so what a letterhead holds does not refuse it.
        if subject.left_out and subject.landed and verdict.outcome is Outcome.HELD:
            verdict = unchecked(subject.left_out[0])
        if verdict.outcome is Outcome.UNCHECKED:
            verdict = amended(verdict, files=(subject.path,))
    return (
        amended(verdict, why=verdict.why.but(rule=rule.title)) if isinstance(verdict.why, Breach) else verdict
    )


def command_verdict(rule: Rule, check: Check, command: Command, dialect: Dialect) -> Verdict:
    # A command that starts in another folder may still go into the rule's, and an unclear one may hide that.
    there = not rule.folder or rule.governs(command.directory) or rule.folder.name in command.line
    if there or hides_its_program(command.line, dialect):
        return verdict_of(rule, check.check_command, CommandLine(command.line, dialect))
    return IDLE


def check_edit(enforced: Enforced, files: ChangedFiles, writes: bool) -> None:
    """Refuse an edit that breaks a check or, if it `writes` new bytes, that cannot be checked."""
    refusing = (Outcome.BROKEN, Outcome.UNCHECKED) if writes else (Outcome.BROKEN,)
    for rule, check in enforced:
        for file in files.of_rule(rule, check.scoped):
            verdict = verdict_of(rule, check.check_file, file)
            if verdict.why and verdict.outcome in refusing:
                raise RefusedByCheck(rule, check, verdict.why)


def check_command(enforced: Enforced, command: Command, dialect: Dialect) -> bool:
    """Refuse a command that breaks a check. Return whether one could not tell, so that the user is asked."""
    verdicts = [(rule, check, command_verdict(rule, check, command, dialect)) for rule, check in enforced]
    for rule, check, verdict in verdicts:
        if verdict.why and verdict.outcome is Outcome.BROKEN:
            raise RefusedByCheck(rule, check, verdict.why)
    return any(verdict.outcome is Outcome.UNCHECKED for _, _, verdict in verdicts)
