"""Every check gives its verdict on a turn when the model wants to end it."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from itertools import chain
from pathlib import Path

from ustav.core.calls.changed_files import ChangedFiles
from ustav.core.calls.check_runner import command_verdict, verdict_of
from ustav.core.calls.guarded_files import Enforced, GuardedFiles
from ustav.core.checks.check import Check
from ustav.core.checks.subjects import CommandOutcome, FinishedTurn
from ustav.core.checks.verdict import HELD, Outcome, joined, unchecked
from ustav.core.history.entries import Answer, CallRecord, CheckResult, Entry, Judged, turn_start
from ustav.core.history.undo import net_changes
from ustav.core.models.messages import ToolCall
from ustav.core.notices.checks import ChangesNotWatched, TurnNotJudged
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.shell.command_lists import SHELL_TOOL
from ustav.core.shell.parser import Dialect
from ustav.core.tools.results import CommandRun
from ustav.core.workspace.folders import Workspace

MAX_RETURNS = 2


class TurnJudge:
    """It serves one turn. `run` takes a rule's command through the pipeline, which records its result."""

    def __init__(
        self,
        history: list[Entry],
        guarded: Callable[[], GuardedFiles],
        dialect: Dialect,
        run: Callable[[ToolCall, Rule], Awaitable[None]],
    ) -> None:
        self._history, self._guarded_now, self._dialect, self._run = history, guarded, dialect, run
        self._returns = 0
        # The model can do nothing about these, and the user is not asked twice.
        self._not_run: set[RuleKey] = set()

    async def judge(self) -> Judged:
        guarded = await asyncio.to_thread(self._guarded_now)
        files = await asyncio.to_thread(self._changed_files, guarded)
        outcomes = [
            await self._run_command(rule, check, files, guarded.rules) for rule, check in guarded.enforced
        ]
        results = await asyncio.to_thread(self._results, guarded.enforced, files, outcomes)
        advice = list(filter(None, (_advice(result, guarded.rules.workspace) for result in results)))
        self._returns += bool(advice)
        return Judged(results, "\n\n".join(advice) if self._returns <= MAX_RETURNS else "")

    def cut_short(self, enforced: Enforced) -> Judged | None:
        """A turn that was stopped or failed has had nothing of what it did examined."""
        if not enforced or not any(record.acted for record in self._records()):
            return None
        verdict = unchecked(TurnNotJudged())
        return Judged(
            tuple(CheckResult(rule.ref, check.key, check.values, verdict) for rule, check in enforced)
        )

    def _entries(self) -> list[Entry]:
        return self._history[turn_start(self._history) :]

    def _records(self) -> list[CallRecord]:
        return [entry for entry in self._entries() if isinstance(entry, CallRecord)]

    def _changed_files(self, guarded: GuardedFiles) -> ChangedFiles:
        """These are the model's changes. What running its tests leaves behind is no change to them."""
        changes = (change for record in self._records() if not record.for_rule for change in record.changes)
        net = tuple(one.made for one in net_changes(changes) if "__pycache__" not in one.path.parts)
        return ChangedFiles(net, guarded, landed=True)

    @property
    def _is_unwatched(self) -> bool:
        return any(record.unwatched and not record.for_rule for record in self._records())

    async def _run_command(
        self, rule: Rule, check: Check, files: ChangedFiles, rules: RuleSet
    ) -> list[CommandOutcome]:
        if not check.command_to_run:
            return []
        if rule.key in self._not_run:
            return [CommandOutcome(ran=False)]
        changed = await asyncio.to_thread(files.of_rule, rule, check.scoped)
        folders = [rule.folder or rules.reach.folder_of(file.path) for file in changed]
        # In a folder too large to compare, any command may have edited.
        folders += [rule.folder or rules.workspace.folders[0]] * self._is_unwatched
        outcomes = []
        for folder in filter(None, dict.fromkeys(folders)):
            arguments = json.dumps(
                {"command": check.command_to_run, "description": "", "directory": str(folder)}
            )
            await self._run(ToolCall(secrets.token_hex(6), SHELL_TOOL, arguments), rule)
            result = self._records()[-1].result
            if not isinstance(result.shown, CommandRun):
                self._not_run.add(rule.key)
                return [CommandOutcome(ran=False)]
            outcomes.append(CommandOutcome(True, result.shown.succeeded, result.text))
            if not result.shown.succeeded:
                break
        return outcomes

    def _results(
        self, enforced: Enforced, files: ChangedFiles, outcomes: Sequence[list[CommandOutcome]]
    ) -> tuple[CheckResult, ...]:
        records, results = self._records(), []
        commands = [
            shown.command for record in records if isinstance(shown := record.result.shown, CommandRun)
        ]
        answers = (
            e.text.strip() for e in reversed(self._entries()) if isinstance(e, Answer) and e.text.strip()
        )
        answer, acted, unwatched = (
            next(answers, ""),
            any(record.acted for record in records),
            self._is_unwatched,
        )
        for (rule, check), ran in zip(enforced, outcomes, strict=True):
            own = [
                [one for one in r.protected if (one.rule.key, one.check) == (rule.key, check.key)]
                for r in records
            ]
            stopped = sum(map(bool, own)) + sum(
                (by[0].key, by[1]) == (rule.key, check.key) for record in records if (by := record.stopped_by)
            )
            lost = [one.change.path for one in chain(*own) if not one.put_back]
            in_scope, everywhere = files.of_rule(rule, check.scoped), files.of_rule(rule, scoped=False)
            verdicts = [
                *(verdict_of(rule, check.check_file, file) for file in in_scope),
                *(command_verdict(rule, check, command, self._dialect) for command in commands),
                verdict_of(
                    rule, check.check_turn, FinishedTurn(answer, in_scope, everywhere, acted, lost, ran)
                ),
                *[unchecked(ChangesNotWatched())] * (unwatched and check.scoped and not ran),
                *[HELD] * bool(stopped),
            ]
            results.append(CheckResult(rule.ref, check.key, check.values, joined(verdicts), stopped))
        return tuple(results)


def _advice(result: CheckResult, workspace: Workspace) -> str:
    """A broken check sends the model back only if its notice says what to do."""
    if result.verdict.outcome is not Outcome.BROKEN or not (why := result.verdict.why) or not why.advice:
        return ""
    values = why.values | {"path": workspace.for_model(Path(str(why.values.get("path"))))}
    sentence = why.advice.format(detail="", **values)
    return f'[Ustav: the user\'s rule "{result.rule.title}" is not met. {sentence}]\n{why.detail}'.strip()
