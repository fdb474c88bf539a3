"""The one path of every tool call: validate, prepare, guard, judge, approve, run, attach rules, record."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.calls.approvals import Approvals
from ustav.core.calls.command_guard import previews, protection_remark, tracked_command, tracked_edit
from ustav.core.calls.guarded_files import Enforcer
from ustav.core.calls.nested_instructions import guard_edit, instructions_due, without_repeat
from ustav.core.calls.policy import Need, command_scope, judge, rule_that_asks
from ustav.core.changes.copies import Changed
from ustav.core.changes.restore import restore
from ustav.core.changes.snapshots import Snapshots, require_room_for_watched, survey
from ustav.core.history.entries import CallRecord, Entry, active_skills, files_handed_over, files_seen
from ustav.core.history.events import (
    CommandProgress,
    CommandQuestion,
    Emit,
    ExternalCallQuestion,
    GuardedChanges,
    Subject,
    Waiting,
)
from ustav.core.mcp.tools import PREFIX
from ustav.core.models.messages import ToolCall
from ustav.core.notices.calls import CallNobodyToAsk, CallStopped, NotWhilePlanning, UnknownTool
from ustav.core.notices.chat import InternalError
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import NotForSubagent
from ustav.core.request.build import Inputs, Receipt
from ustav.core.request.modes import TOOLS, Mode
from ustav.core.rules.rule import Rule
from ustav.core.settings.allowed_commands import allow_in, is_allowed_in
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.shell.runner import Runner
from ustav.core.skills.library import usable
from ustav.core.tools.arguments import parse_arguments
from ustav.core.tools.refusals import refuse
from ustav.core.tools.results import Command, ExternalCall, FileChange, ToolResult
from ustav.core.tools.run_subagent import Delegation
from ustav.core.tools.tool import Awaited, Prepared, Preview, Read, SizeLimit, Tool, ToolContext, Write
from ustav.core.workspace.files import explained


@dataclass(frozen=True)
class CallServices:
    """What a chat's calls work with."""

    approvals: Approvals
    runner: Runner
    snapshots: Snapshots
    keychain: Keychain
    emit: Emit


class Pipeline(Struct, frozen=True):
    """Handles the calls of one step. `inputs` and `receipt` are those of the request that produced them."""

    tools: tuple[Tool, ...]
    inputs: Inputs
    receipt: Receipt
    settings: Settings
    means: CallServices
    room: SizeLimit
    history: list[Entry]
    record: Callable[[CallRecord], None]
    delegate: Callable[[Delegation, SizeLimit], Awaitable[ToolResult]] | None

    async def handle(self, call: ToolCall, for_rule: Rule | None = None) -> None:
        """It records exactly one result, also when cancelled. `for_rule` has this command as a check."""
        handling = _Handling(self, call, for_rule)
        try:
            await handling.run()
        except Problem as problem:
            handling.refuse(problem)
        except asyncio.CancelledError:
            handling.refuse(Problem(CallStopped()))
            raise
        except (
            Exception
        ) as error:  # The model's input can be anything, and the turn can go on without this call.
            logging.getLogger(__name__).error("A tool call failed", exc_info=error)
            handling.refuse(Problem(InternalError(detail=f"{type(error).__name__}: {error}")))
        finally:
            handling.stop.set()
            if handling.outcome:
                self.record(amended(handling.outcome, for_rule=for_rule.title if for_rule else ""))


class _Handling:
    def __init__(self, pipeline: Pipeline, call: ToolCall, for_rule: Rule | None) -> None:
        self._for_rule = self._asking = for_rule
        self.stop = threading.Event()
        self.outcome: CallRecord | None = None
        self._pipeline, self._means, self._call = pipeline, pipeline.means, call
        self._rules = pipeline.inputs.rules
        self._known = next((tool for tool in (*pipeline.tools, *TOOLS) if tool.name == call.name), None)
        self._preview: Preview | None = None
        self._taken_back: list[Changed] = []
        self._loop = asyncio.get_running_loop()

    def refuse(self, problem: Problem) -> None:
        if self.outcome is None:
            path = self._preview.path if isinstance(self._preview, FileChange) else None
            edit = bool(self._known and self._known.edits)
            self.outcome = CallRecord(self._call, refuse(problem.notice, edit, path))

    async def run(self) -> None:
        context, prepared, need = await asyncio.to_thread(self._prepare)
        approve = partial(self._approve, need, context)
        if prepared.preview:
            await approve(prepared.preview)
        if isinstance(prepared, Awaited):
            self.outcome = CallRecord(self._call, await prepared.action(self._pipeline.room, approve))
        elif prepared.preview is None:
            self.outcome = await asyncio.to_thread(self._act, prepared)
        else:
            await self._to_the_end(partial(self._change, prepared, context))
        if self._taken_back:
            await self._ask_about_guarded()

    async def _approve(self, need: Need, context: ToolContext, preview: Preview) -> None:
        if self._means.approvals.must_ask(need, preview):
            if self._pipeline.inputs.toolbox.role is not None:
                raise Problem(CallNobodyToAsk())
            subject = await asyncio.to_thread(self._subject, preview, context)
            rule = self._asking.title if self._asking else ""
            await self._means.approvals.require(subject, need is Need.ALWAYS_ASKS, rule)
            if self._for_rule and isinstance(preview, Command):
                await asyncio.to_thread(allow_in, preview.directory, preview.line)
        if isinstance(preview, Command):
            self._means.emit(CommandProgress(preview, None))
        elif isinstance(preview, ExternalCall):
            self._means.emit(Waiting(preview))

    def _tool(self) -> Tool:
        tools, mode = self._pipeline.tools, self._pipeline.inputs.mode
        if self._known and self._known in tools:
            return self._known
        if self._known and self._pipeline.inputs.toolbox.role is not None:
            raise Problem(NotForSubagent(name=self._call.name))
        if (
            self._known
            and mode is not Mode.CHAT
            and (why := mode.why_not(self._known, self._pipeline.settings))
        ):
            raise Problem(why)
        if mode is Mode.PLAN and self._call.name.startswith(PREFIX):
            raise Problem(NotWhilePlanning(name=self._call.name[:100]))
        available = ", ".join(tool.name for tool in tools) or "none"
        raise Problem(UnknownTool(name=self._call.name[:100], available=available))

    def _prepare(self) -> tuple[ToolContext, Prepared | Awaited, Need]:
        """The guard comes before the approval, so nobody approves an edit that is then refused."""
        pipeline, rules, tool = self._pipeline, self._rules, self._tool()
        offered = usable(pipeline.inputs.toolbox.library.skills)
        context = ToolContext(
            workspace=rules.reach,
            opened=rules.workspace.folders,
            settings=pipeline.settings,
            ignore=pipeline.settings.ignore_filter(rules.reach),
            seen=files_seen(pipeline.history),
            is_rule_file=rules.holds_file,
            rules_fit=self._rules_fit,
            handed_over=files_handed_over(pipeline.history),
            skills={
                name: skill for name, (skill, _) in active_skills(pipeline.history).items() if name in offered
            },
            keychain=self._means.keychain,
            planning=pipeline.inputs.mode is Mode.PLAN,
            runner=self._means.runner,
            stop=self.stop,
            show_output=self._show_output,
            delegate=pipeline.delegate,
        )
        with explained(rules.workspace.folders[0]):
            prepared = tool.prepare(parse_arguments(self._call.arguments, tool.arguments), context)
        self._preview = prepared.preview
        self._enforcer = Enforcer(rules)
        for effect in prepared.effects:
            self._enforcer.require_allowed(effect, context.runner.dialect)
            if isinstance(effect, Write):
                guard_edit(rules, pipeline.receipt, effect.path)
        need = judge(tool.name, prepared.effects, context, self._enforcer)
        if self._for_rule and isinstance(command := prepared.preview, Command):
            # A project may have come from anyone, so no approval level lets its command through.
            trusted = not self._for_rule.folder or is_allowed_in(command.directory, command.line)
            need = Need.NOTHING if trusted or need is Need.NOTHING else Need.ALWAYS_ASKS
        elif need is Need.ALWAYS_ASKS:
            self._asking = rule_that_asks(prepared.effects, self._enforcer)
        return context, prepared, need

    def _subject(self, preview: Preview, context: ToolContext) -> Subject:
        if isinstance(preview, FileChange):
            return preview
        if isinstance(preview, ExternalCall) and preview.kind != "mcp":
            return ExternalCallQuestion(preview)
        require_room_for_watched(found := survey(command_scope(context, self._enforcer), self.stop))
        undoable = found.covered
        return (
            ExternalCallQuestion(preview, undoable)
            if isinstance(preview, ExternalCall)
            else CommandQuestion(preview, undoable)
        )

    def _show_output(self, text: str) -> None:
        if isinstance(self._preview, Command):
            self._loop.call_soon_threadsafe(self._means.emit, CommandProgress(self._preview, text))

    async def _to_the_end(self, work: Callable[[], None]) -> None:
        """A change cannot be called back, so Stop waits for it: the history has to say what happened."""
        running = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            await asyncio.shield(running)
        except asyncio.CancelledError:
            self.stop.set()
            with suppress(Problem):
                await running
            raise

    def _change(self, prepared: Prepared, context: ToolContext) -> None:
        act, snapshots = partial(self._act, prepared), self._means.snapshots
        # A server's tool may change any file, as a command may.
        if isinstance(prepared.preview, ExternalCall) and prepared.preview.kind != "mcp":
            self.outcome = act()
            return
        snapshots.prune_once()
        if isinstance(prepared.preview, FileChange):
            self.outcome = tracked_edit(act, prepared.preview.path, snapshots.copies)
            return
        record, self._taken_back = tracked_command(act, context, snapshots, self._enforcer)
        if record.protected:
            text = f"{record.result.text}\n{protection_remark(record.protected, self._rules.workspace)}"
            record = amended(record, result=replace(record.result, text=text))
        self._unremarked = self.outcome = record
        if self._taken_back:
            paths = tuple(change.path for change in self._taken_back if not change.is_directory)
            names = ", ".join(map(self._rules.workspace.for_model, paths))[:200]
            text = f"{record.result.text}\n[Its changes to {names} were taken back: they need approval.]"
            self.outcome = amended(record, result=replace(record.result, text=text), taken_back=paths)

    async def _ask_about_guarded(self) -> None:
        copies = self._means.snapshots.copies

        def apply() -> None:
            if done := restore(self._taken_back, copies, overwrite=False)[0]:
                self.outcome = amended(self._unremarked, changes=(*self._unremarked.changes, *done))

        changes = await asyncio.to_thread(previews, self._taken_back, copies)
        rules = (rule.title for change in self._taken_back if (rule := self._enforcer.asking(change.path)))
        try:
            await self._means.approvals.require(GuardedChanges(changes), True, next(rules, ""))
        except Problem as problem:
            if self.outcome and (comment := problem.notice.detail):
                text = f"{self.outcome.result.text}\nThe user denied them. {comment}"
                self.outcome = amended(self.outcome, result=replace(self.outcome.result, text=text))
            return
        await self._to_the_end(apply)

    def _due(self, directories: Iterable[Path]) -> tuple[tuple[Rule, ...], SizeLimit]:
        pipeline = self._pipeline
        loaded = {key for key, line in pipeline.receipt.items() if line.sent}
        for entry in pipeline.history[len(pipeline.inputs.history) :]:  # Earlier calls of this step.
            loaded.update(rule.key for rule in (entry.instructions if isinstance(entry, CallRecord) else ()))
        looked_into = directories if pipeline.inputs.mode.reads_project else ()
        return instructions_due(self._rules, looked_into, loaded, pipeline.room)

    def _rules_fit(self, directories: Iterable[Path]) -> bool:
        instructions, room = self._due(directories)
        return room.size >= self._pipeline.room.size // 3 and all(
            rule.kept_lines is None for rule in instructions
        )

    def _act(self, prepared: Prepared) -> CallRecord:
        reads = (effect for effect in prepared.effects if isinstance(effect, Read))
        instructions, room = self._due(directory for read in reads for directory in read.directories)
        with explained(self._rules.workspace.folders[0]):
            return CallRecord(self._call, without_repeat(prepared.action(room), instructions), instructions)
