"""Every check gives its verdict on a turn when the model wants to end it."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path

from ustav.core.calls.changed_files import ChangedFiles
from ustav.core.calls.check_runner import command_verdict, verdict_of
from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.checks.check import Check
from ustav.core.checks.subjects import ChangedFile, CommandOutcome, FinishedTurn
from ustav.core.checks.verdict import HELD, Outcome, Verdict, joined, unchecked
from ustav.core.history.entries import (
    Answer,
    CallRecord,
    CheckResult,
    Entry,
    Judged,
    Restored,
    first_unjudged_turn,
    turn_start,
)
from ustav.core.models.messages import ToolCall
from ustav.core.notices.checks import (
    FolderNotListed,
    GuardsNotWatched,
    HiddenFilesChanged,
    ToolFolderChanged,
    TurnNotJudged,
    WentToBackground,
)
from ustav.core.notices.notice import Notice
from ustav.core.request.inputs import Inputs
from ustav.core.request.modes import Mode
from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Rule, RuleKey, State
from ustav.core.shell.command_lists import SHELL_TOOL
from ustav.core.shell.runner import Runner
from ustav.core.tools.results import CommandRun
from ustav.core.workspace.folders import Workspace, is_directory

MAX_RETURNS = 2


class TurnJudge:
    """It serves one turn. `run` takes a rule's command through the pipeline, which records its result."""

    def __init__(
        self,
        history: list[Entry],
        inputs: Inputs,
        runner: Runner,
        run: Callable[[ToolCall, Rule], Awaitable[None]],
    ) -> None:
        self._history, self._inputs, self._runner, self._run = history, inputs, runner, run
        # Only in Agent mode can the model mend what earlier turns did.
        self._settles = inputs.mode is Mode.AGENT and inputs.toolbox.role is None
        self._start = first_unjudged_turn(history) if self._settles else turn_start(history)
        self._in_background = False
        self._returns = 0
        # The model can do nothing about these, and the user is not asked twice.
        self._not_run: set[RuleKey] = set()

    async def judge(self) -> Judged | None:
        """Return None if no rule has checks."""
        rules, inputs = self._inputs.rules, self._inputs
        if not rules.enforced and all(rule.state is not State.INVALID for rule in rules.all):
            return None
        guarded = await asyncio.to_thread(lambda: GuardedFiles(rules, inputs.enforced, inputs.settings))
        files = await asyncio.to_thread(self._changed_files, guarded)
        outcomes = [await self._run_command(rule, check, files) for rule, check in guarded.enforced]
        results = await asyncio.to_thread(self._results, guarded, files, outcomes)
        advice = list(filter(None, (_advice(result, rules.workspace) for result in results)))
        self._returns += bool(advice)
        text = "\n\n".join(advice) if self._returns <= MAX_RETURNS else ""
        return Judged(results, text, settles=self._settles and not text) if results else None

    def cut_short(self) -> Judged | None:
        """A turn that was stopped or failed has had nothing of what it did examined."""
        if not (enforced := self._inputs.enforced) or not any(record.acted for record in self._records()):
            return None
        verdict = unchecked(TurnNotJudged())
        return Judged(
            tuple(CheckResult(rule.ref, check.key, check.values, verdict) for rule, check in enforced)
        )

    def _entries(self) -> list[Entry]:
        return self._history[self._start :]

    def _records(self) -> list[CallRecord]:
        return [entry for entry in self._entries() if isinstance(entry, CallRecord)]

    def _changed_files(self, guarded: GuardedFiles) -> ChangedFiles:
        """These are the model's changes. What running its tests leaves behind is no change to them."""
        entries = (
            entry
            for entry in self._entries()
            if (isinstance(entry, CallRecord) and not entry.for_rule)
            or (isinstance(entry, Restored) and entry.turn >= self._start)
        )
        changes = [one for entry in entries for one in entry.changes if "__pycache__" not in one.path.parts]
        return ChangedFiles(changes, guarded, landed=True)

    @property
    def _unwatched(self) -> list[Notice]:
        return [record.unwatched for record in self._records() if record.unwatched and not record.for_rule]

    def _unseen(self, rule: Rule) -> list[Path]:
        """A directory that cannot be listed may hold any file."""
        paths = (path for record in self._records() if not record.for_rule for path in record.unseen)
        return [path for path in paths if covers(rule, path, self._inputs.rules.reach) or is_directory(path)]

    async def _run_command(self, rule: Rule, check: Check, files: ChangedFiles) -> list[CommandOutcome]:
        if not check.command_to_run:
            return []
        if rule.key in self._not_run:
            return [CommandOutcome(ran=False)]
        changed = await asyncio.to_thread(files.of_rule, rule, check.scoped)
        rules, paths = (
            self._inputs.rules,
            [*(file.path for file in changed), *await asyncio.to_thread(self._unseen, rule)],
        )
        folders = [rule.folder or rules.reach.folder_of(path) for path in paths]
        # In a folder too large to compare, any command may have edited.
        folders += [rule.folder or rules.workspace.folders[0]] * bool(self._unwatched)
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
        self,
        guarded: GuardedFiles,
        files: ChangedFiles,
        outcomes: Sequence[list[CommandOutcome]],
    ) -> tuple[CheckResult, ...]:
        records, results = self._records(), []
        commands = [
            shown.command for record in records if isinstance(shown := record.result.shown, CommandRun)
        ]
        latest = reversed(self._history[turn_start(self._history) :])
        answer = next((e.text.strip() for e in latest if isinstance(e, Answer) and e.text.strip()), "")
        acted, is_for_user = any(record.acted for record in records), self._inputs.toolbox.role is None
        self._in_background |= self._settles and self._runner.had_background()
        unwatched = [*self._unwatched, *[WentToBackground()] * self._in_background]
        if self._inputs.toolbox.role is None and first_unjudged_turn(self._history) < self._start:
            unwatched.append(TurnNotJudged())
        for (rule, check), ran in zip(guarded.enforced, outcomes, strict=True):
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
                *_file_verdicts(
                    rule, check, in_scope, partial(files.of_rule, rule, check.scoped, stepwise=True)
                ),
                *(command_verdict(rule, check, command, self._runner.dialect) for command in commands),
                verdict_of(
                    rule,
                    check.check_turn,
                    FinishedTurn(
                        answer, in_scope, everywhere, acted, lost, ran, is_for_user, self._inputs.mask.sent
                    ),
                ),
                *self._not_seen(rule, check, unwatched, bool(ran)),
                *_not_guarded(check, everywhere, guarded, rule),
                *[HELD] * bool(stopped),
            ]
            results.append(CheckResult(rule.ref, check.key, check.values, joined(verdicts), stopped))
        unread = self._inputs.rules.unreadable if self._inputs.toolbox.role is None else ()
        return (
            *results,
            *(CheckResult(rule.ref, "", {}, Verdict(Outcome.UNCHECKED, rule.reason)) for rule in unread),
        )

    def _not_seen(
        self, rule: Rule, check: Check, unwatched: Sequence[Notice], ran: bool
    ) -> Iterator[Verdict]:
        """A check that has run its own command has seen the folder as it is."""
        compares = check.is_about_files and not ran
        for why in unwatched:
            if compares or (check.guard and isinstance(why, GuardsNotWatched)):
                yield unchecked(why)
        if compares and (paths := self._unseen(rule)):
            yield unchecked(HiddenFilesChanged(), *paths)
        if check.guard and (paths := list(filter(is_directory, self._unseen(rule)))):
            yield unchecked(FolderNotListed(), *paths)


def _file_verdicts(
    rule: Rule, check: Check, files: Sequence[ChangedFile], find_steps: Callable[[], Sequence[ChangedFile]]
) -> Iterator[Verdict]:
    """What the user wrote between two of the model's changes is not the model's fault, nor its to remove."""
    steps = cache(find_steps)
    for file in files:
        verdict = verdict_of(rule, check.check_file, file)
        if verdict.outcome is Outcome.BROKEN and (own := [one for one in steps() if one.path == file.path]):
            verdict = joined([verdict_of(rule, check.check_file, one) for one in own])
        yield verdict


def _not_guarded(
    check: Check, files: Sequence[ChangedFile], guarded: GuardedFiles, rule: Rule
) -> Iterator[Verdict]:
    """A guard passes over directories that tools make, so it cannot vouch for a file that changed there."""
    if guard := check.guard:
        matching = (file.path for file in files if file.matches(guard.patterns))
        if paths := [
            path for path in matching if not guarded.matches(rule, guard.patterns, path, by_command=True)
        ]:
            yield unchecked(ToolFolderChanged(), *paths)


def _advice(result: CheckResult, workspace: Workspace) -> str:
    """A broken check sends the model back only if its notice says what to do."""
    if result.verdict.outcome is not Outcome.BROKEN or not (why := result.verdict.why) or not why.advice:
        return ""
    values = why.values | {"path": workspace.for_model(Path(str(why.values.get("path"))))}
    sentence = why.advice.format(detail="", **values)
    return f'[Ustav: the user\'s rule "{result.rule.title}" is not met. {sentence}]\n{why.detail}'.strip()
