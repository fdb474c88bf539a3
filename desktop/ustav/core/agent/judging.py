"""The checks that are judged when the model wants to end its turn."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path

from ustav.core.agent.enforcing import Enforcer, times_stopped
from ustav.core.agent.history import Answer, CallRecord, Checked, Entry, Judged, turn_entries, turn_start
from ustav.core.agent.undo import turn_changes
from ustav.core.models.messages import ToolCall
from ustav.core.notice import Code, Notice, notice
from ustav.core.rules.catalogue import RuleSet, covers
from ustav.core.rules.language import LANGUAGE_NAMES, is_written_in
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.shell.lists import SHELL_TOOL
from ustav.core.tools.results import CommandRun, Refusal

MAX_RETURNS = 2
_ADVICE = {
    Code.BROKE_LANGUAGE: "Your answer must be in {language}. Write all of it again in that language.",
    Code.BROKE_TOGETHER: "You changed {path}, so a file matching {patterns} must change too. Do that now.",
    Code.BROKE_COMMAND: "`{command}` must succeed after your changes. Mend the cause:",
}


class Judge:
    """Of one turn. `run` takes a rule's command through the pipeline, which records its result."""

    def __init__(
        self, history: list[Entry], rules: RuleSet, run: Callable[[ToolCall, Rule], Awaitable[None]]
    ) -> None:
        self._history, self._rules, self._run = history, rules, run
        self._returns = 0
        # The model can do nothing about these, and the user is not asked twice.
        self._not_run: dict[RuleKey, Notice] = {}

    async def judge(self) -> Judged:
        enforcer, checked, advice = await asyncio.to_thread(Enforcer, self._rules), [], []
        changed = await asyncio.to_thread(self._changed)
        for rule, checks in self._rules.enforced:
            scope = await asyncio.to_thread(self._within, rule, changed)
            for name, values in checks.named.items():
                broken, idle = await self._check(rule, name, values, scope, changed, enforcer)
                checked.append((rule.title, name, broken, idle))
                if broken and broken.code in _ADVICE:
                    advice.append(self._advice(rule, broken))
        records = [entry for entry in self._entries() if isinstance(entry, CallRecord)]
        stopped, lost = (
            times_stopped(records),
            {p.rule: p for r in records for p in r.protected if not p.put_back},
        )
        verdicts = []
        for title, name, broken, idle in checked:
            if name == "protect" and title in lost:
                broken = notice(Code.BROKE_PROTECTION, path=lost[title].change.path)
            verdicts.append(Checked(title, name, broken, idle, stopped[title, name]))
        self._returns += bool(advice)
        return Judged(tuple(verdicts), "\n\n".join(advice) if self._returns <= MAX_RETURNS else "")

    def _entries(self) -> list[Entry]:
        return turn_entries(self._history, turn_start(self._history))

    def _changed(self) -> list[Path]:
        """By the model. What running its tests leaves behind is no change to them."""
        turn = self._history[turn_start(self._history) :]
        changes = turn_changes([e for e in turn if not (isinstance(e, CallRecord) and e.for_rule)], 0)
        return [c.path for c in changes if not c.made.is_directory and "__pycache__" not in c.path.parts]

    def _within(self, rule: Rule, paths: list[Path]) -> list[Path]:
        return [path for path in paths if covers(rule, path, self._rules.reach)]

    async def _check(
        self,
        rule: Rule,
        name: str,
        values: tuple[str, ...],
        scope: list[Path],
        changed: list[Path],
        enforcer: Enforcer,
    ) -> tuple[Notice | None, bool]:
        """Why it is broken, and whether it had nothing to judge."""
        if name == "answerLanguage":
            texts = (e.text for e in reversed(self._entries()) if isinstance(e, Answer) and e.text.strip())
            held = await asyncio.to_thread(is_written_in, values[0], next(texts, ""))
            return None if held else notice(Code.BROKE_LANGUAGE, language=values[0]), False
        if name == "changeTogether" and scope:
            held = await asyncio.to_thread(any, (enforcer.names(rule, values, path) for path in changed))
            return None if held else notice(
                Code.BROKE_TOGETHER, path=scope[0], patterns=", ".join(values)
            ), False
        if name == "runAfterEdit" and scope:
            return self._not_run.get(rule.key) or await self._command(rule, values[0], scope), False
        return None, name in ("changeTogether", "runAfterEdit", "forbidText", "forbidRegex") and not scope

    async def _command(self, rule: Rule, line: str, scope: list[Path]) -> Notice | None:
        for folder in dict.fromkeys(rule.folder or self._rules.reach.folder_of(path) for path in scope):
            arguments = json.dumps({"command": line, "description": "", "directory": str(folder)})
            await self._run(ToolCall(secrets.token_hex(6), SHELL_TOOL, arguments), rule)
            record = self._history[-1]
            assert isinstance(record, CallRecord)
            if isinstance(shown := record.result.shown, Refusal):
                self._not_run[rule.key] = notice(Code.BROKE_NOT_RUN, command=line)
                return self._not_run[rule.key]
            if isinstance(shown, CommandRun) and (shown.exit_code or shown.ending != "exit"):
                return notice(Code.BROKE_COMMAND, record.result.text, command=line)
        return None

    def _advice(self, rule: Rule, broken: Notice) -> str:
        values = dict(broken.values)
        values["language"] = LANGUAGE_NAMES.get(str(values.get("language")), "")
        values["path"] = self._rules.workspace.for_model(Path(str(values.get("path"))))
        sentence = _ADVICE[broken.code].format(**values)
        return f'[Ustav: the user\'s rule "{rule.title}" is not met. {sentence}]\n{broken.detail}'.strip()
