"""The request as a pure function of the history and the turn's rules, with the receipt for it.

The guard, the receipt under an answer, the badges and the inspector all read this one result, so they
cannot disagree with what was sent.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ustav.core.history.entries import (
    Answer,
    CallRecord,
    Entry,
    Judged,
    Report,
    Restored,
    Summary,
    UserMessage,
    active_skills,
    current_plan,
    files_read,
    in_view,
    records_after,
    turn_start,
)
from ustav.core.models.messages import Message, Native, Request, ToolCall, ToolSpec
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
from ustav.core.request.lists import listed_guides, listed_rules
from ustav.core.request.modes import Mode, Toolbox, prompt
from ustav.core.rules.blocks import (
    ATTACHMENT_BLOCK,
    PLAN_BLOCK,
    REPORT_BLOCK,
    SUMMARY_BLOCK,
    block,
    defused,
    rule_block,
)
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.condition import Facts, holds, parse_condition
from ustav.core.rules.rule import Rule, RuleKey, Trigger
from ustav.core.settings.schema import ModelSettings, Settings
from ustav.core.skills.library import usable
from ustav.core.tools.arguments import as_object
from ustav.core.tools.refusals import refuse
from ustav.core.tools.results import Refusal, SkillLoaded
from ustav.core.workspace.pictures import Picture

MAX_NAMED = 30
_WAITING = {
    Trigger.EACH_TOOL_CALL: NoToolYet,
    Trigger.PATTERN: NoMatchingRead,
    Trigger.FOLDER: FolderNotVisited,
    Trigger.ON_REQUEST: OnlyListed,
}


@dataclass(frozen=True)
class Inputs:
    """All that a request is made from. Keeping this is enough to show the request again."""

    history: tuple[Entry, ...]
    rules: RuleSet
    mode: Mode
    settings: Settings
    toolbox: Toolbox

    @property
    def model(self) -> ModelSettings:
        return self.settings.require_model()


@dataclass(frozen=True)
class Part:
    """A piece of one message, labelled with where it came from."""

    role: Literal["system", "user", "assistant", "tool"]
    origin: Literal[
        "base",
        "model",
        "rule",
        "plan",
        "history",
        "attachment",
        "remark",
        "summary",
        "offers",
        "skill",
        "role",
        "report",
        "listed",
        "check",
    ]
    text: str
    rule: Rule | None = None
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    pictures: tuple[Picture, ...] = ()
    native: Native | None = None


@dataclass(frozen=True)
class ReceiptLine:
    rule: Rule
    sent: bool
    why: Notice

    @property
    def owed(self) -> bool:
        """It is in force, and waits only for its trigger."""
        return type(self.why) in _WAITING.values()


Receipt = Mapping[RuleKey, ReceiptLine]


class BuiltRequest(Struct, frozen=True):
    request: Request
    parts: tuple[Part, ...]
    receipt: Receipt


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
        self._sent: dict[RuleKey, ReceiptLine] = {}
        # One that was since switched off or removed drops out, as a rule does.
        offered = usable(inputs.toolbox.library.skills)
        self._skills = [
            record for name, (_, record) in active_skills(inputs.history).items() if name in offered
        ]
        start = turn_start(inputs.history)
        before = (*inputs.history[:start], *records_after(inputs.history, start))
        self._facts = Facts(inputs.model.model, self._relative(files_read(before)))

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
        tools = (ToolSpec(t.name, t.description, t.parameters) for t in self._inputs.toolbox.tools)
        receipt = {rule.key: self._sent.get(rule.key) or self._unsent(rule) for rule in self._rules.all}
        return BuiltRequest(Request(messages_of(self._parts), tuple(tools)), tuple(self._parts), receipt)

    def _relative(self, paths: Iterable[Path]) -> list[str]:
        placed = ((path, self._workspace.folder_of(path)) for path in paths)
        return [path.relative_to(folder).as_posix() for path, folder in placed if folder]

    def _why_barred(self, rule: Rule) -> Notice | None:
        if not rule.active:
            return rule.reason
        if not self._inputs.mode.uses(rule):
            return UnusedInMode()
        if rule.condition and not holds(parse_condition(rule.condition), self._facts):
            return ConditionFalse(detail=rule.condition)
        return None

    def _unsent(self, rule: Rule) -> ReceiptLine:
        if rule.trigger is Trigger.ON_REQUEST and rule.active and rule.real_path in self._read:
            return ReceiptLine(rule, True, SentOnRequest())
        why = self._why_barred(rule) or _WAITING.get(rule.trigger, NoToolYet)()
        return ReceiptLine(rule, False, why)

    def _send(self, rule: Rule, why: Notice, part: Part) -> None:
        """`part` says where the rule goes."""
        if rule.key not in self._sent and not self._why_barred(rule):
            text = part.text or rule_block(rule, self._workspace)
            self._parts.append(replace(part, text=text, rule=rule))
            self._sent[rule.key] = ReceiptLine(rule, True, why)

    def _send_all(self, trigger: Trigger, role: Literal["system", "user"], why: Notice) -> None:
        part = Part(role, "rule", "")
        for rule in self._rules.all:
            if rule.trigger is trigger:
                self._send(rule, why, part)

    def _system(self) -> None:
        folders = "\n".join(str(folder) for folder in self._rules.reach.folders)
        toolbox = self._inputs.toolbox
        base = prompt(self._inputs.mode if toolbox.role is None else "subagent")
        self._parts.append(Part("system", "base", base.replace("{folders}", folders)))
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
        verb = "undid" if entry.undone else "brought back"
        self._parts.append(
            Part("user", "remark", f"[The user {verb} your changes to: {listed or 'folders'}]")
        )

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
            if isinstance(shown, Refusal) and isinstance(shown.why, RulesNotSeen) and shown.path:
                paths.append(shown.path)
            for path in paths:
                for rule in self._rules.by_pattern(path):
                    self._send(rule, SentForFile(path=path), Part("user", "rule", ""))

    def _result(self, record: CallRecord, part: Part) -> None:
        """An instruction that was since edited or switched off drops out, and so counts as not loaded."""
        for rule in record.instructions:
            directory = rule.path.parent
            if any((now.key, now.text) == (rule.key, rule.text) for now in self._rules.on_the_way(directory)):
                why = SentForFolder(path=directory)
                self._send(rule, why, replace(part, origin="rule", text=self._cross_reference(rule)))
        self._parts.append(part)

    def _cross_reference(self, rule: Rule) -> str:
        """Two directories may share one file through a link. Its text is sent once."""
        for line in self._sent.values():
            if line.rule.real_path == rule.real_path and line.rule.trigger is Trigger.FOLDER:
                same = f"The instructions of {self._workspace.for_model(line.rule.path)} apply here too."
                return rule_block(rule, self._workspace, same)
        return ""

    def _plan(self) -> None:
        steps = [step for step in current_plan(self._inputs.history).steps if step.status != "completed"]
        if steps:
            text = "\n".join(f"- [{step.status}] {step.step}" for step in steps)
            self._parts.append(Part("user", "plan", block(PLAN_BLOCK, text)))


def safe_to_echo(call: ToolCall) -> ToolCall:
    """A server refuses every later request whose history holds arguments that are not JSON."""
    with suppress(Problem):
        if as_object(call.arguments):
            return call
    return replace(call, arguments="{}")


def messages_of(parts: Iterable[Part]) -> tuple[Message, ...]:
    """Neighbours of one role become one message: many chat templates refuse two user messages in a row."""
    messages = []
    for (role, call_id), grouped in groupby(parts, lambda part: (part.role, part.call_id)):
        group = list(grouped)
        text = "\n\n".join(part.text for part in group if part.text)
        pictures = tuple(picture for part in group for picture in part.pictures)
        messages.append(Message(role, text, group[-1].calls, call_id, pictures, group[-1].native))
    return tuple(messages)
