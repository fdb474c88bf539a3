"""The one path of every tool call: validate, prepare, guard, approve, run, attach rules, record."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from ustav.core.agent.approvals import Approvals, always_asks
from ustav.core.agent.delivery import guard_edit, instructions_due, without_repeat
from ustav.core.agent.history import CallRecord, Entry, files_seen
from ustav.core.agent.request import Inputs, Receipt
from ustav.core.models.messages import ToolCall
from ustav.core.notice import Code, Problem
from ustav.core.settings.schema import Settings
from ustav.core.tools.arguments import parse_arguments
from ustav.core.tools.refusals import refuse
from ustav.core.tools.tool import Prepared, Read, Room, Tool, ToolContext, Write
from ustav.core.workspace.files import explained


@dataclass(frozen=True)
class Pipeline:
    """Handles the calls of one step. `inputs` and `receipt` are those of the request that produced them."""

    tools: tuple[Tool, ...]
    inputs: Inputs
    receipt: Receipt
    settings: Settings
    approvals: Approvals
    room: Room
    history: list[Entry]
    record: Callable[[CallRecord], None]

    async def handle(self, call: ToolCall) -> None:
        tool = next((tool for tool in self.tools if tool.name == call.name), None)
        edit = tool is not None and tool.changes_files
        prepared = None
        try:
            prepared = await asyncio.to_thread(self._prepare, call, tool)
            always = await asyncio.to_thread(self._guard, prepared)
            if prepared.preview:
                await self.approvals.require(prepared.preview, always)
            await self._run(call, prepared, edit)
        except Problem as problem:
            path = prepared.preview.path if prepared and prepared.preview else None
            self.record(CallRecord(call, refuse(problem.notice, edit, path)))

    def _prepare(self, call: ToolCall, tool: Tool | None) -> Prepared:
        if tool is None:
            available = ", ".join(tool.name for tool in self.tools) or "none"
            raise Problem(Code.UNKNOWN_TOOL, name=call.name[:100], available=available)
        rules, workspace = self.inputs.rules, self.inputs.rules.workspace
        ignore = self.settings.ignore_filter(workspace)
        context = ToolContext(workspace, ignore, files_seen(self.history), rules.holds_file)
        with explained(workspace.folders[0]):
            return tool.prepare(parse_arguments(call.arguments, tool.arguments), context)

    def _guard(self, prepared: Prepared) -> bool:
        """It comes before the approval, so nobody approves an edit that is then refused.

        Returns whether the user has to be asked at any approval level.
        """
        paths = [effect.path for effect in prepared.effects if isinstance(effect, Write)]
        for path in paths:
            guard_edit(self.inputs.rules, self.receipt, path)
        return any(map(always_asks, paths))

    async def _run(self, call: ToolCall, prepared: Prepared, edit: bool) -> None:
        running = asyncio.ensure_future(asyncio.to_thread(self._act, call, prepared))
        try:
            self.record(await (asyncio.shield(running) if edit else running))
        except asyncio.CancelledError:
            # A write cannot be called back, so the history has to say whether it happened.
            if edit:
                await asyncio.wait([running])
                if not running.exception():
                    self.record(running.result())
            raise

    def _act(self, call: ToolCall, prepared: Prepared) -> CallRecord:
        reads = [effect for effect in prepared.effects if isinstance(effect, Read)]
        directories = [d for read in reads for d in read.directories if self.inputs.mode.reads_project]
        loaded = {key for key, line in self.receipt.items() if line.sent}
        for entry in self.history[len(self.inputs.history) :]:  # Earlier calls of this step.
            loaded.update(rule.key for rule in (entry.instructions if isinstance(entry, CallRecord) else ()))
        instructions, room = instructions_due(self.inputs.rules, directories, loaded, self.room)
        return CallRecord(call, without_repeat(prepared.action(room), instructions), instructions)
