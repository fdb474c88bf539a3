"""The request is a pure function of the history and the turn's rules, and comes with a line for each rule.

The edit guard, the receipt and the inspector all read this one result, so they cannot disagree with what
was sent.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.history.entries import (
    Answer,
    CallRecord,
    Entry,
    Judged,
    Reminder,
    Report,
    Restored,
    Summary,
    UserMessage,
    active_skills,
    current_plan,
    file_list,
    in_view,
    records_after,
    turn_start,
)
from ustav.core.history.requests import Part, RuleLines, messages_of
from ustav.core.models.messages import Form, Request, ToolCall, ToolSpec
from ustav.core.models.presets import preset_of
from ustav.core.notices.calls import CallStopped, RulesNotSeen
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import (
    SentAfterTools,
    SentAlways,
    SentForFile,
    SentWithMessage,
)
from ustav.core.request.answer_language import language_remark
from ustav.core.request.delivery import RuleDelivery
from ustav.core.request.inputs import Inputs
from ustav.core.request.lists import listed_guides
from ustav.core.request.masking import hidden_form, hidden_parts, hidden_tools, study, widened
from ustav.core.request.modes import Mode, prompt
from ustav.core.request.rule_room import AT_THE_START
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.blocks import (
    ATTACHMENT_BLOCK,
    PLAN_BLOCK,
    REPORT_BLOCK,
    SUMMARY_BLOCK,
    block,
    defused,
)
from ustav.core.rules.rule import Rule, RuleKey, Trigger
from ustav.core.skills.library import usable
from ustav.core.tools.arguments import PATH_NAMES, as_object
from ustav.core.tools.common_results import refuse
from ustav.core.tools.results import Edited, Plan, Refusal, SkillLoaded

MAX_NAMED, REPEATED_TOKENS = 30, 150


class BuiltRequest(Struct, frozen=True):
    request: Request
    parts: tuple[Part, ...]
    rule_lines: RuleLines


def build_request(inputs: Inputs) -> BuiltRequest:
    return Builder(inputs).build()


class Builder(RuleDelivery):
    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._history = in_view(inputs.history)
        self._turn_start = turn_start(self._history)
        # A part that moved would have a processor read all that follows it again, and a service bill for it.
        self._is_slow = inputs.model.is_small or inputs.model.provider == "builtin"
        self._keeps_places = self._is_slow or preset_of(inputs.model).keeps_history
        # The system message has no date, so that a server can keep it read from day to day.
        self._date = ""
        self._steps_in_turn = 0
        # One that was since switched off or removed drops out, as a rule does.
        offered = usable(inputs.toolbox.library.skills)
        self._skills = [
            record for name, (_, record) in active_skills(inputs.history).items() if name in offered
        ]

    def build(self) -> BuiltRequest:
        self._system(self._base_prompt())
        self._talk()
        if self._inputs.was_silent:
            self._parts.append(Part("user", "remark", "[Now answer the user.]"))
        small = self._inputs.model.is_small
        tools = (
            ToolSpec(t.name, t.description, _brief(t.parameters) if small and t in TOOLS else t.parameters)
            for t in self._inputs.toolbox.told(self._inputs.history)
        )
        return self._finished(tuple(tools))

    def _talk(self) -> None:
        history = self._history
        self._surroundings()
        for index, entry in enumerate(history):
            if isinstance(entry, UserMessage):
                self._user_message(entry, index)
            elif isinstance(entry, Answer):
                self._step(entry, index)
            elif isinstance(entry, CallRecord) and not entry.call.id and self._keeps_places:
                self._edited_plan(entry)
            elif isinstance(entry, Restored):
                self._restored(entry)
            elif isinstance(entry, Summary):
                self._summary(entry)
            elif isinstance(entry, Judged) and entry.text:
                self._parts.append(Part("user", "check", defused(entry.text)))
            elif isinstance(entry, Reminder):
                self._parts.append(Part("user", "remark", entry.text))
            elif isinstance(entry, Report) and entry.text:
                self._parts.append(Part("user", "report", block(REPORT_BLOCK, entry.text)))
        if any(isinstance(entry, Answer) and entry.calls for entry in history[self._turn_start :]):
            self._send_all(Trigger.EACH_TOOL_CALL, "user", SentAfterTools())
        if not self._keeps_places:
            self._plan(self._inputs.history)
        self._go_on()

    def _finished(self, tools: tuple[ToolSpec, ...], form: Form | None = None) -> BuiltRequest:
        lines = {rule.key: self._line(rule) for rule in self._rules.all}
        study(mask := widened(self._inputs.mask, self._inputs.enforced), self._inputs.history)
        parts = hidden_parts(mask, self._parts)
        request = Request(messages_of(parts), hidden_tools(mask, tools), hidden_form(mask, form))
        return BuiltRequest(request, parts, lines)

    def _base_prompt(self) -> str:
        small = self._inputs.model.is_small and self._inputs.mode is Mode.AGENT
        name = (
            "subagent" if self._inputs.toolbox.role is not None else "small" if small else self._inputs.mode
        )
        return prompt(name).replace("{folders}", "\n".join(map(str, self._rules.reach.folders)))

    def _system(self, base: str) -> None:
        toolbox = self._inputs.toolbox
        self._parts.append(Part("system", "base", base))
        self._parts += (Part("system", "offers", text) for text in listed_guides(toolbox))
        if toolbox.role:
            self._parts.append(Part("system", "role", f"Your role:\n{toolbox.role}"))
        if text := self._inputs.model.base_system_message.strip():
            self._parts.append(Part("system", "model", text))
        usable_rules = [rule for rule in self._rules.all if not self._why_barred(rule)]
        constant = (Trigger.ALWAYS, Trigger.EACH_MESSAGE, Trigger.EACH_TOOL_CALL)
        self._room.share_out((rule for rule in usable_rules if rule.trigger in constant), AT_THE_START)
        self._send_all(Trigger.ALWAYS, "system", SentAlways())
        repeated = (rule for rule in usable_rules if rule.trigger in constant[1:])
        self._left_out |= {rule.key: rule for rule in repeated if not self._room.fitted(rule)}
        on_request = (rule for rule in usable_rules if rule.trigger is Trigger.ON_REQUEST)
        self._list([*self._left_out.values(), *on_request], "system")

    def _surroundings(self) -> None:
        if files := file_list(self._inputs.history) * self._inputs.mode.reads_project:
            # A chat template puts the tools after the system message, and they are worth keeping read.
            self._parts.append(Part("user" if self._is_slow else "system", "files", files))

    def _summary(self, summary: Summary) -> None:
        self._parts.append(Part("user", "summary", block(SUMMARY_BLOCK, summary.text)))
        gone = (record for record in self._skills if not any(record is entry for entry in self._history))
        self._parts += (Part("user", "skill", record.result.text) for record in gone)
        if self._keeps_places:
            self._plan(self._inputs.history[: summary.start])

    def _user_message(self, message: UserMessage, index: int) -> None:
        self._close_turn()
        self._steps_in_turn = 0
        if message.date and message.date != self._date:
            self._date = message.date
            self._parts.append(Part("user", "remark", f"[Today is {message.date}.]"))
        # A small model heeds what comes last, and can read the files while the message is being typed.
        if self._inputs.model.is_small:
            self._attachments(index)
        self._parts.append(Part("user", "history", message.task or message.text))
        if index == self._turn_start or self._keeps_places:
            self._send_all(Trigger.EACH_MESSAGE, "user", SentWithMessage(), again=True)
        if not self._inputs.model.is_small:
            self._attachments(index)
        elif remark := language_remark(message.text, self._rules.all):
            self._parts.append(Part("user", "remark", remark))
        if self._keeps_places and not self._is_slow:
            self._plan(self._history[: index + 1])

    def _attachments(self, index: int) -> None:
        attachments = records_after(self._history, index)
        for record in attachments:
            text = block(ATTACHMENT_BLOCK, record.result.text, path=record.call.id)
            self._result(record, Part("user", "attachment", text))
        self._pictures(attachments)
        self._patterns(attachments)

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
        self._patterns(records.values())
        if calls and self._keeps_places:
            self._remind_after_calls()

    def _remind_after_calls(self) -> None:
        """Every copy stays, so a long rule is repeated only every few steps, or it would fill the context."""
        for rule in (rule for rule in self._rules.all if rule.trigger is Trigger.EACH_TOOL_CALL):
            if self._steps_in_turn % (1 + rule.tokens // REPEATED_TOKENS) == 0:
                self._send(rule, SentAfterTools(), Part("user", "rule", ""), again=True)
        self._steps_in_turn += 1

    def _patterns(self, records: Iterable[CallRecord]) -> None:
        """A pattern rule follows the step that first came to a matching file, and stays there."""
        for record in records:
            shown, paths = record.result.shown, [file.path for file in record.result.reads]
            if isinstance(shown, Edited):  # A question may have brought the rule, and that is gone.
                paths += (diff.path for diff in shown.diffs)
                self._rules_for(paths * self._is_slow)
            if isinstance(shown, Refusal) and isinstance(shown.why, RulesNotSeen):
                paths += (shown.why.path, *shown.paths)
            due: dict[RuleKey, tuple[Rule, Notice]] = {}
            for path in dict.fromkeys(paths):
                for rule in self._rules.by_pattern(path):
                    due.setdefault(rule.key, (rule, SentForFile(path=path)))
            self._send_for_files(due)

    def _edited_plan(self, record: CallRecord) -> None:
        if isinstance(plan := record.result.shown, Plan):
            self._parts.append(Part("user", "plan", block(PLAN_BLOCK, _open_steps(plan) or "None is left.")))

    def _plan(self, history: Sequence[Entry]) -> None:
        if text := _open_steps(current_plan(history)):
            self._parts.append(Part("user", "plan", block(PLAN_BLOCK, text)))


def _open_steps(plan: Plan) -> str:
    return "\n".join(f"- [{step.status}] {step.step}" for step in plan.steps if step.status != "completed")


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
