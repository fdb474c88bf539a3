"""One tool call gathers here what the stages of the pipeline find out about it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.calls.policy import Need
from ustav.core.calls.step import Step
from ustav.core.changes.change import ChangeSet
from ustav.core.changes.diff import FileDiff
from ustav.core.history.entries import CallRecord
from ustav.core.history.events import CommandProgress, Warned
from ustav.core.models.messages import ToolCall
from ustav.core.notices.notice import Notice
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.rule import Rule
from ustav.core.tools.effects import Command, Edit, Effect
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.results import Edited
from ustav.core.tools.tool import Tool


@dataclass
class Call:
    step: Step
    call: ToolCall
    # This rule's check made the call, and not the model.
    for_rule: Rule | None
    files: FileAccess
    loop: asyncio.AbstractEventLoop
    effects: tuple[Effect, ...] = ()
    diffs: tuple[FileDiff, ...] = ()
    # These are all the names of all the files that it edits.
    names: Sequence[Path] = ()
    need: Need = Need.NOTHING
    asking_rule: Rule | None = None
    was_asked: bool = False
    corrected: str | None = None
    applied: ChangeSet = ()
    record: CallRecord | None = None

    @cached_property
    def tool(self) -> Tool | None:
        return next((tool for tool in (*self.step.tools, *TOOLS) if tool.name == self.call.name), None)

    @cached_property
    def guarded(self) -> GuardedFiles:
        inputs = self.step.inputs
        return GuardedFiles(inputs.rules, inputs.enforced, inputs.settings)

    @property
    def rule_title(self) -> str:
        return self.for_rule.title if self.for_rule else ""

    @property
    def edit(self) -> Edit:
        return Edit(tuple(change for one in self.effects if isinstance(one, Edit) for change in one.changes))

    @property
    def edited(self) -> Edited:
        remarks = (remark for one in self.effects if isinstance(one, Edit) for remark in one.remarks)
        return Edited(self.diffs, tuple(remarks))

    def show_output(self, text: str) -> None:
        for command in (one for one in self.effects if isinstance(one, Command)):
            self.loop.call_soon_threadsafe(self.step.services.emit, CommandProgress(command, text))

    def warn(self, why: Notice) -> None:
        if not self.was_asked:  # The approval card has said it.
            self.loop.call_soon_threadsafe(self.step.services.emit, Warned(why))
