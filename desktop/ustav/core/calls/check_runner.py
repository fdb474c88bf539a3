"""The checks that are judged when the model wants to end its turn."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ustav.core.calls.guarded_files import Enforcer, require_nothing_added, times_stopped
from ustav.core.changes.copies import Changed, Copies
from ustav.core.history.entries import Answer, CallRecord, Checked, Entry, Judged, turn_entries, turn_start
from ustav.core.history.undo import turn_changes
from ustav.core.models.messages import ToolCall
from ustav.core.notices.checks import (
    BrokeCommand,
    BrokeLanguage,
    BrokeNotRun,
    BrokeProtection,
    BrokeText,
    BrokeTogether,
    CheckRanAway,
)
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.catalogue import RuleSet, covers
from ustav.core.rules.checks import NAMES, Checks, Values
from ustav.core.rules.language import LANGUAGE_NAMES, is_written_in
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.shell.command_lists import SHELL_TOOL
from ustav.core.tools.results import CommandRun, FileChange, Refusal, ServerRun
from ustav.core.tools.tool import Write
from ustav.core.workspace.text import decode

MAX_RETURNS = 2
MAX_FILES_READ = 500
_OF_TEXT = ("forbidText", "forbidRegex")
_ADVICE = {
    BrokeLanguage: "Your answer must be in {language}. Write all of it again in that language.",
    BrokeTogether: "You changed {path}, so a file matching {patterns} must change too. Do that now.",
    BrokeCommand: "`{command}` must succeed after your changes. Mend the cause:",
    BrokeText: "Your command added {text!r} to {path}. Remove it.",
}


class Judge:
    """Of one turn. `run` takes a rule's command through the pipeline, which records its result."""

    def __init__(
        self,
        history: list[Entry],
        rules: RuleSet,
        copies: Copies,
        run: Callable[[ToolCall, Rule], Awaitable[None]],
    ) -> None:
        self._history, self._rules, self._copies, self._run = history, rules, copies, run
        self._returns = 0
        # The model can do nothing about these, and the user is not asked twice.
        self._not_run: dict[RuleKey, Notice] = {}

    async def judge(self) -> Judged:
        changes, checked, advice = await asyncio.to_thread(self._changes), [], []
        for rule, checks in self._rules.enforced:
            scope = await asyncio.to_thread(self._within, rule, changes)
            for name, values in checks.named.items():
                if name == "runAfterEdit":
                    broken = self._not_run.get(rule.key) or await self._command(rule, values[0], scope)
                    idle = not self._folders(rule, scope)
                else:
                    broken = await asyncio.to_thread(self._check, rule, name, values, scope, changes)
                    idle = name in ("changeTogether", *_OF_TEXT) and not scope
                checked.append((rule.title, name, broken, idle))
                if broken and type(broken) in _ADVICE:
                    advice.append(self._advice(rule, broken))
        stopped = times_stopped(self._records())
        verdicts = tuple(Checked(*one, stopped[one[:2]]) for one in checked)
        self._returns += bool(advice)
        return Judged(verdicts, "\n\n".join(advice) if self._returns <= MAX_RETURNS else "")

    def _entries(self) -> list[Entry]:
        return turn_entries(self._history, turn_start(self._history))

    def _records(self) -> list[CallRecord]:
        return [entry for entry in self._entries() if isinstance(entry, CallRecord)]

    def _changes(self) -> list[Changed]:
        """The model's. What running its tests leaves behind is no change to them."""
        turn = self._history[turn_start(self._history) :]
        changes = turn_changes([e for e in turn if not (isinstance(e, CallRecord) and e.for_rule)], 0)
        return [c.made for c in changes if not c.made.is_directory and "__pycache__" not in c.path.parts]

    def _within(self, rule: Rule, changes: Sequence[Changed]) -> list[Changed]:
        return [change for change in changes if covers(rule, change.path, self._rules.reach)]

    def _check(
        self, rule: Rule, name: str, values: Values, scope: Sequence[Changed], changes: Sequence[Changed]
    ) -> Notice | None:
        """Why it is broken."""
        if name == "answerLanguage":
            texts = (e.text for e in reversed(self._entries()) if isinstance(e, Answer) and e.text.strip())
            if not is_written_in(values[0], next(texts, "")):
                return BrokeLanguage(language=values[0])
        elif name == "changeTogether" and scope:
            # Deleting a test goes with deleting its code, and with nothing else.
            deletes, enforcer = any(not change.after for change in scope), Enforcer(self._rules)
            if not any((c.after or deletes) and enforcer.names(rule, values, c.path) for c in changes):
                return BrokeTogether(path=scope[0].path, patterns=", ".join(values))
        elif name == "protect":
            for one in (one for record in self._records() for one in record.protected):
                if one.rule == rule.title and not one.put_back:
                    return BrokeProtection(path=one.change.path)
        elif name in _OF_TEXT:
            return self._added_by_commands(rule, Checks(**{NAMES[name]: values}), scope)
        return None

    def _added_by_commands(self, rule: Rule, checks: Checks, scope: Sequence[Changed]) -> Notice | None:
        commands = (record for record in self._records() if not isinstance(record.result.shown, FileChange))
        written = {change.path for record in commands for change in record.changes}
        moved = {change.before.content for change in scope if change.before}
        new = [c for c in scope if c.path in written and c.after and c.after.content not in moved]
        for change in new[:MAX_FILES_READ]:
            with suppress(Problem):  # It is no text.
                data = (self._copies.read(version, change.path) for version in (change.before, change.after))
                old, now = (decode(one, change.path).content if one else "" for one in data)
                try:
                    require_nothing_added(rule, checks, Write(change.path, change.path, old, now))
                except Problem as found:
                    ran_away = isinstance(found.notice, CheckRanAway)
                    return (
                        found.notice
                        if ran_away
                        else BrokeText(path=change.path, text=str(found.notice.values["text"]))
                    )
        return None

    def _folders(self, rule: Rule, scope: Sequence[Changed]) -> list[Path]:
        """Where the rule's command is due. In a folder too large to compare, any command may have edited."""
        folders = [rule.folder or self._rules.reach.folder_of(change.path) for change in scope]
        runs = (record.result.shown for record in self._records() if not record.for_rule)
        if any(isinstance(run, CommandRun | ServerRun) and not run.covered for run in runs):
            folders.append(rule.folder or self._rules.workspace.folders[0])
        return list(filter(None, dict.fromkeys(folders)))

    async def _command(self, rule: Rule, line: str, scope: Sequence[Changed]) -> Notice | None:
        for folder in self._folders(rule, scope):
            arguments = json.dumps({"command": line, "description": "", "directory": str(folder)})
            await self._run(ToolCall(secrets.token_hex(6), SHELL_TOOL, arguments), rule)
            result = self._records()[-1].result
            if isinstance(shown := result.shown, Refusal):
                self._not_run[rule.key] = BrokeNotRun(command=line)
                return self._not_run[rule.key]
            if isinstance(shown, CommandRun) and (shown.exit_code or shown.ending != "exit"):
                return BrokeCommand(command=line, detail=result.text)
        return None

    def _advice(self, rule: Rule, broken: Notice) -> str:
        values = dict(broken.values)
        values["language"] = LANGUAGE_NAMES.get(str(values.get("language")), "")
        values["path"] = self._rules.workspace.for_model(Path(str(values.get("path"))))
        sentence = _ADVICE[type(broken)].format(**values)
        return f'[Ustav: the user\'s rule "{rule.title}" is not met. {sentence}]\n{broken.detail}'.strip()
