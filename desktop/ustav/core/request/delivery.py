"""Rules are put into a request as far as there is room, with a note of why each was or was not sent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from msgspec.structs import replace as amended

from ustav.core.history.entries import (
    CallRecord,
    files_read,
    in_view,
)
from ustav.core.history.requests import Part, RuleLine
from ustav.core.notices.notice import Notice
from ustav.core.notices.rules import (
    ConditionFalse,
    CutForRoom,
    FolderNotVisited,
    NoMatchingRead,
    NoRoomForRule,
    NoToolYet,
    OnlyListed,
    SentForFile,
    SentForFolder,
    SentOnRequest,
    UnusedInMode,
)
from ustav.core.request.inputs import Inputs
from ustav.core.request.lists import listed_rules
from ustav.core.request.rule_room import RuleRoom
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.blocks import (
    rule_block,
)
from ustav.core.rules.rule import Rule, RuleKey, Trigger

_WAITING = {
    Trigger.EACH_TOOL_CALL: NoToolYet,
    Trigger.PATTERN: NoMatchingRead,
    Trigger.FOLDER: FolderNotVisited,
    Trigger.ON_REQUEST: OnlyListed,
}


class RuleDelivery:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._rules = inputs.rules
        self._workspace = inputs.rules.workspace
        self._parts: list[Part] = []
        of_servers = (tool for tool in inputs.toolbox.offered if tool not in TOOLS)
        self._room = RuleRoom(inputs.context_length, inputs.model.is_small, of_servers)
        self._left_out: dict[RuleKey, Rule] = {}
        self._unlisted: set[RuleKey] = set()
        self._sent: dict[RuleKey, tuple[Rule, Notice]] = {}
        self._read = files_read(in_view(inputs.history))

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
            sent, why = self._sent[rule.key]
            if (is_cut := sent.kept_lines != rule.kept_lines) and not sent.kept_lines:
                return RuleLine(rule.ref, False, NoRoomForRule())
            return RuleLine(
                rule.ref, True, why, (*rule.problems, *[CutForRoom(lines=sent.kept_lines or 0)] * is_cut)
            )
        is_on_request = rule.trigger is Trigger.ON_REQUEST or rule.key in self._left_out
        if is_on_request and rule.active and rule.real_path in self._read:
            return RuleLine(rule.ref, True, SentOnRequest(), rule.problems)
        if rule.key in self._left_out or rule.key in self._unlisted:
            return RuleLine(rule.ref, False, NoRoomForRule())
        return RuleLine(rule.ref, False, self._why_barred(rule) or _WAITING.get(rule.trigger, NoToolYet)())

    def _send(self, rule: Rule, why: Notice, part: Part, again: bool = False) -> None:
        """`part` says where the rule goes."""
        if (rule.key in self._sent and not again) or self._why_barred(rule):
            return
        # A folder's instructions have been cut to fit the result that they came with.
        if fitted := rule if rule.trigger is Trigger.FOLDER else self._room.fitted(rule):
            self._parts.append(
                amended(part, text=part.text or rule_block(fitted, self._workspace), rule=rule.ref)
            )
            self._sent[rule.key] = fitted, why
        else:
            self._left_out[rule.key] = rule

    def _send_for_files(self, due: Mapping[RuleKey, tuple[Rule, Notice]], again: bool = False) -> None:
        known = len(self._left_out)
        self._room.share_out(
            rule
            for rule, _ in due.values()
            if rule.trigger is not Trigger.FOLDER and not self._why_barred(rule)
        )
        for rule, why in due.values():
            self._send(rule, why, Part("user", "rule", ""), again)
        self._list(list(self._left_out.values())[known:], "user")

    def _list(self, rules: Sequence[Rule], role: Literal["system", "user"]) -> None:
        """The model can read these when it needs them."""
        if readable := [rule for rule in rules if rule.real_path]:
            text, count = listed_rules(readable, self._workspace, self._room.letters_of_a_list)
            self._parts.append(Part(role, "listed", text))
            self._unlisted.update(rule.key for rule in readable[count:])

    def _send_all(
        self, trigger: Trigger, role: Literal["system", "user"], why: Notice, again: bool = False
    ) -> None:
        part = Part(role, "rule", "")
        for rule in self._rules.all:
            if rule.trigger is trigger:
                self._send(rule, why, part, again)

    def _rules_for(self, paths: Iterable[Path], again: bool = False) -> None:
        due: dict[RuleKey, tuple[Rule, Notice]] = {}
        for path in paths:
            nested = (rule for rule in self._rules.on_the_way(path.parent) if rule.trigger is Trigger.FOLDER)
            due |= {
                rule.key: (rule, SentForFolder(path=rule.directory or rule.path.parent)) for rule in nested
            }
            due |= {rule.key: (rule, SentForFile(path=path)) for rule in self._rules.by_pattern(path)}
        self._send_for_files(due, again)

    def _result(self, record: CallRecord, part: Part) -> None:
        """An instruction that was since edited or switched off drops out, and so counts as not loaded."""
        for given in record.instructions:
            for now in self._rules.on_the_way(given.path.parent):
                if (now.key, now.text) == (given.rule.key, given.text):
                    where = amended(part, origin="rule", text=self._cross_reference(now))
                    self._send(
                        replace(now, kept_lines=given.kept_lines),
                        SentForFolder(path=now.directory or given.path.parent),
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


def is_owed(line: RuleLine) -> bool:
    """Tell whether the rule is in force, and waits only for its trigger."""
    return type(line.why) in _WAITING.values()
