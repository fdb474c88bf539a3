"""The request is a pure function of the history and the turn's rules, and comes with a line for each rule.

The edit guard, the receipt and the inspector all read this one result, so they cannot disagree with what
was sent.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.history.entries import (
    Answer,
    CallRecord,
    Judged,
    Report,
    Restored,
    Summary,
    UserMessage,
    active_skills,
    current_plan,
    file_list,
    files_read,
    in_view,
    records_after,
    turn_start,
)
from ustav.core.history.requests import Part, RuleLine, RuleLines, messages_of
from ustav.core.models.messages import Request, ToolCall, ToolSpec
from ustav.core.notices.calls import CallStopped, RulesNotSeen
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import (
    ConditionFalse,
    FolderNotVisited,
    NoMatchingRead,
    NoToolYet,
    OnlyListed,
    SentAfterTools,
    SentAlways,
    SentForFile,
    SentForFolder,
    SentOnRequest,
    SentWithMessage,
    UnusedInMode,
)
from ustav.core.request.inputs import Inputs
from ustav.core.request.lists import listed_guides, listed_rules
from ustav.core.request.modes import Mode, prompt
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.blocks import (
    ATTACHMENT_BLOCK,
    PLAN_BLOCK,
    REPORT_BLOCK,
    SUMMARY_BLOCK,
    block,
    defused,
    rule_block,
)
from ustav.core.rules.rule import Rule, RuleKey, Trigger
from ustav.core.skills.library import usable
from ustav.core.tools.arguments import PATH_NAMES, as_object
from ustav.core.tools.common_results import refuse
from ustav.core.tools.results import Refusal, SkillLoaded

MAX_NAMED = 30
_WAITING = {
    Trigger.EACH_TOOL_CALL: NoToolYet,
    Trigger.PATTERN: NoMatchingRead,
    Trigger.FOLDER: FolderNotVisited,
    Trigger.ON_REQUEST: OnlyListed,
}


class BuiltRequest(Struct, frozen=True):
    request: Request
    parts: tuple[Part, ...]
    rule_lines: RuleLines


def build_request(inputs: Inputs) -> BuiltRequest:
    return _Builder(inputs).build()


class _Builder:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._rules = inputs.rules
        self._workspace = inputs.rules.workspace
        self._history = in_view(inputs.history)
        self._turn_start = turn_start(self._history)
        self._read = files_read(self._history)
        self._parts: list[Part] = []
        self._sent: dict[RuleKey, tuple[Rule, Notice]] = {}
        # One that was since switched off or removed drops out, as a rule does.
        offered = usable(inputs.toolbox.library.skills)
        self._skills = [
            record for name, (_, record) in active_skills(inputs.history).items() if name in offered
        ]

    def build(self) -> BuiltRequest:
        history = self._history
        self._system()
        for index, entry in enumerate(history):
            if isinstance(entry, UserMessage):
                self._user_message(entry, index)
            elif isinstance(entry, Answer):
                self._step(entry, index)
            elif isinstance(entry, Restored):
                self._restored(entry)
            elif isinstance(entry, Summary):
                self._summary(entry)
            elif isinstance(entry, Judged) and entry.text:
                self._parts.append(Part("user", "check", defused(entry.text)))
            elif isinstance(entry, Report) and entry.text:
                self._parts.append(Part("user", "report", block(REPORT_BLOCK, entry.text)))
        if any(isinstance(entry, Answer) and entry.calls for entry in history[self._turn_start :]):
            self._send_all(Trigger.EACH_TOOL_CALL, "user", SentAfterTools())
        self._plan()
        self._go_on()
        if self._inputs.was_silent:
            self._parts.append(Part("user", "remark", "[Now answer the user.]"))
        small = self._inputs.model.is_small
        tools = (
            ToolSpec(t.name, t.description, _brief(t.parameters) if small and t in TOOLS else t.parameters)
            for t in self._inputs.toolbox.offered
        )
        lines = {rule.key: self._line(rule) for rule in self._rules.all}
        return BuiltRequest(Request(messages_of(self._parts), tuple(tools)), tuple(self._parts), lines)

    def _why_barred(self, rule: Rule) -> Notice | None:
        if not rule.active:
            return rule.reason
        if not self._inputs.mode.uses(rule):
            return UnusedInMode()
        if not self._inputs.meets_condition(rule):
            return ConditionFalse(detail=rule.condition)
        return None

    def _line(self, rule: Rule) -> RuleLine:
        if rule.key in self._sent:
            return RuleLine(rule.ref, True, self._sent[rule.key][1], rule.problems)
        if rule.trigger is Trigger.ON_REQUEST and rule.active and rule.real_path in self._read:
            return RuleLine(rule.ref, True, SentOnRequest(), rule.problems)
        return RuleLine(rule.ref, False, self._why_barred(rule) or _WAITING.get(rule.trigger, NoToolYet)())

    def _send(self, rule: Rule, why: Notice, part: Part) -> None:
        """`part` says where the rule goes."""
        if rule.key not in self._sent and not self._why_barred(rule):
            text = part.text or rule_block(rule, self._workspace)
            self._parts.append(amended(part, text=text, rule=rule.ref))
            self._sent[rule.key] = rule, why

    def _send_all(self, trigger: Trigger, role: Literal["system", "user"], why: Notice) -> None:
        part = Part(role, "rule", "")
        for rule in self._rules.all:
            if rule.trigger is trigger:
                self._send(rule, why, part)

    def _system(self) -> None:
        folders = "\n".join(str(folder) for folder in self._rules.reach.folders)
        toolbox = self._inputs.toolbox
        small = self._inputs.model.is_small and self._inputs.mode.reads_project
        usual = "small" if small and self._inputs.mode is Mode.AGENT else self._inputs.mode
        base = prompt(usual if toolbox.role is None else "subagent")
        self._parts.append(Part("system", "base", base.replace("{folders}", folders)))
        if small and (files := file_list(self._inputs.history)):
            self._parts.append(Part("system", "files", files))
        self._parts += (Part("system", "offers", text) for text in listed_guides(toolbox))
        if toolbox.role:
            self._parts.append(Part("system", "role", f"Your role:\n{toolbox.role}"))
        if text := self._inputs.model.base_system_message.strip():
            self._parts.append(Part("system", "model", text))
        self._send_all(Trigger.ALWAYS, "system", SentAlways())
        rules = [r for r in self._rules.all if r.trigger is Trigger.ON_REQUEST and not self._why_barred(r)]
        if rules:
            self._parts.append(Part("system", "listed", listed_rules(rules, self._workspace)))

    def _summary(self, summary: Summary) -> None:
        self._parts.append(Part("user", "summary", block(SUMMARY_BLOCK, summary.text)))
        gone = (record for record in self._skills if not any(record is entry for entry in self._history))
        self._parts += (Part("user", "skill", record.result.text) for record in gone)

    def _user_message(self, message: UserMessage, index: int) -> None:
        self._close_turn()
        self._parts.append(Part("user", "history", message.task or message.text))
        if index == self._turn_start:
            self._send_all(Trigger.EACH_MESSAGE, "user", SentWithMessage())
        attachments = records_after(self._history, index)
        for record in attachments:
            text = block(ATTACHMENT_BLOCK, record.result.text, path=record.call.id)
            self._result(record, Part("user", "attachment", text))
        self._pictures(attachments)
        self._patterns(attachments, index)

    def _pictures(self, records: Iterable[CallRecord]) -> None:
        """Most services take only text as a tool's result, so pictures follow in a user message."""
        for record in records:
            if pictures := record.result.pictures:
                name, sees = self._workspace.for_model(record.result.reads[0].path), self._inputs.model.vision
                text = (
                    f"[Image: {name}]" if sees else f"[The image {name} is left out: you cannot see images.]"
                )
                self._parts.append(Part("user", "attachment", text, pictures=pictures if sees else ()))

    def _restored(self, entry: Restored) -> None:
        names = [
            self._workspace.for_model(change.path) for change in entry.changes if not change.is_directory
        ]
        listed = ", ".join(names[:MAX_NAMED]) + " and more" * (len(names) > MAX_NAMED)
        self._close_turn()
        verb = "undid" if entry.undone else "brought back"
        self._parts.append(
            Part("user", "remark", f"[The user {verb} your changes to: {listed or 'folders'}]")
        )

    def _close_turn(self) -> None:
        """Some chat templates refuse a user's message that follows another with only calls between them."""
        last = next((part for part in reversed(self._parts) if part.role == "assistant"), None)
        if last and last.calls:
            self._parts.append(Part("assistant", "remark", "[The turn ended here without an answer.]"))

    def _go_on(self) -> None:
        if self._parts[-1].role == "assistant":  # An answer that was stopped or cut is taken up again.
            self._parts.append(Part("user", "remark", "[Go on from where you stopped.]"))

    def _step(self, answer: Answer, index: int) -> None:
        self._go_on()
        calls = tuple(map(safe_to_echo, answer.calls))
        self._parts.append(Part("assistant", "history", answer.text, calls=calls, native=answer.native))
        records = {record.call.id: record for record in records_after(self._history, index)}
        for call in calls:
            # A call that Stop or a crash left without a result gets one here, so the request is valid.
            record = records.get(call.id) or CallRecord(call, refuse(CallStopped()))
            shown, text = record.result.shown, record.result.text
            if (
                isinstance(shown, SkillLoaded)
                and not shown.again
                and not any(record is r for r in self._skills)
            ):
                text = "[This text of the skill is no longer in force.]"
            self._result(record, Part("tool", "history", text, call_id=call.id))
        self._pictures(records.values())
        self._patterns(records.values(), index)

    def _patterns(self, records: Iterable[CallRecord], index: int) -> None:
        """A pattern rule follows the step that first came to a matching file, until the turn ends."""
        for record in records if index >= self._turn_start else ():
            shown, paths = record.result.shown, [file.path for file in record.result.reads]
            if isinstance(shown, Refusal) and isinstance(shown.why, RulesNotSeen):
                paths += (shown.why.path, *shown.paths)
            for path in paths:
                for rule in self._rules.by_pattern(path):
                    self._send(rule, SentForFile(path=path), Part("user", "rule", ""))

    def _result(self, record: CallRecord, part: Part) -> None:
        """An instruction that was since edited or switched off drops out, and so counts as not loaded."""
        for given in record.instructions:
            for now in self._rules.on_the_way(given.path.parent):
                if (now.key, now.text) == (given.rule.key, given.text):
                    where = amended(part, origin="rule", text=self._cross_reference(now))
                    self._send(
                        replace(now, kept_lines=given.kept_lines),
                        SentForFolder(path=given.path.parent),
                        where,
                    )
        self._parts.append(part)

    def _cross_reference(self, rule: Rule) -> str:
        """Two directories may share one file through a link. Its text is sent once."""
        for sent, _ in self._sent.values():
            if sent.real_path == rule.real_path and sent.trigger is Trigger.FOLDER:
                same = f"The instructions of {self._workspace.for_model(sent.path)} apply here too."
                return rule_block(rule, self._workspace, same)
        return ""

    def _plan(self) -> None:
        steps = [step for step in current_plan(self._inputs.history).steps if step.status != "completed"]
        if steps:
            text = "\n".join(f"- [{step.status}] {step.step}" for step in steps)
            self._parts.append(Part("user", "plan", block(PLAN_BLOCK, text)))


def is_owed(line: RuleLine) -> bool:
    """Tell whether the rule is in force, and waits only for its trigger."""
    return type(line.why) in _WAITING.values()


def _brief(schema: dict[str, Any]) -> dict[str, Any]:
    """A small model is told only what it has to give, and one name for a path."""
    required = {
        "path" if name in PATH_NAMES else name: schema["properties"][name] for name in schema["required"]
    }
    bare = {name: {k: v for k, v in one.items() if k != "description"} for name, one in required.items()}
    return {"type": "object", "properties": bare, "required": list(bare)}


def safe_to_echo(call: ToolCall) -> ToolCall:
    """A server refuses every later request whose history holds arguments that are not JSON."""
    with suppress(Problem):
        if as_object(call.arguments):
            return call
    return amended(call, arguments="{}")
