"""Every tool call takes this one path. `_run_stages` lists its stages, and each is a function below."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec.structs import replace as amended

from ustav.core.calls.changed_files import ChangedFiles
from ustav.core.calls.check_runner import RefusedByCheck, check_command, check_edit
from ustav.core.calls.command_guard import note_taken_back, run_guarded, with_remark
from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.calls.nested_instructions import guard_edit, without_repeat
from ustav.core.calls.policy import Need, need_of_call, need_of_rule_command
from ustav.core.calls.step import Step
from ustav.core.calls.tool_needs import needs_of
from ustav.core.changes.apply import apply_changes
from ustav.core.changes.change import Change, ChangeSet
from ustav.core.changes.diff import FileDiff, diffs_of
from ustav.core.changes.restore import restore
from ustav.core.changes.snapshots import require_room_for_watched, survey
from ustav.core.history.entries import CallRecord, Instruction
from ustav.core.history.events import (
    CommandProgress,
    CommandQuestion,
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
from ustav.core.request.modes import Mode
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.rule import Rule
from ustav.core.settings.allowed_commands import allow_in
from ustav.core.tools.arguments import parse_arguments
from ustav.core.tools.common_results import edit_result, refuse
from ustav.core.tools.effects import Command, Edit, Effect, ExternalCall, Read, may_change_any_file
from ustav.core.tools.files.access import FileAccess, Location
from ustav.core.tools.results import Edited
from ustav.core.tools.tool import Action, AsyncAction, Tool
from ustav.core.workspace.files import explained


@dataclass
class _Call:
    """This is one call, with what its stages have found so far."""

    step: Step
    call: ToolCall
    # This rule's check made the call, and not the model.
    for_rule: Rule | None
    files: FileAccess
    loop: asyncio.AbstractEventLoop
    effects: tuple[Effect, ...] = ()
    diffs: tuple[FileDiff, ...] = ()
    need: Need = Need.NOTHING
    asking_rule: Rule | None = None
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
    def edit(self) -> Edit:
        return Edit(tuple(change for one in self.effects if isinstance(one, Edit) for change in one.changes))

    def show_output(self, text: str) -> None:
        for command in (one for one in self.effects if isinstance(one, Command)):
            self.loop.call_soon_threadsafe(self.step.services.emit, CommandProgress(command, text))


async def handle_call(step: Step, tool_call: ToolCall, for_rule: Rule | None = None) -> None:
    """Record exactly one result of the call, also when it fails or is cancelled."""
    reach = step.inputs.rules.reach
    files = FileAccess(reach, step.inputs.settings.ignore_filter(reach), threading.Event())
    call = _Call(step, tool_call, for_rule, files, asyncio.get_running_loop())
    try:
        await _run_stages(call)
    except Problem as problem:
        _refuse(call, problem)
    except asyncio.CancelledError:
        _refuse(call, Problem(CallStopped()))
        raise
    except Exception as error:  # The model's input can be anything, and the turn can go on without this call.
        logging.getLogger(__name__).error("A tool call failed", exc_info=error)
        _refuse(call, Problem(InternalError(detail=f"{type(error).__name__}: {error}")))
    finally:
        files.stop.set()
        if record := call.record:
            title = for_rule.title if for_rule else ""
            step.record(amended(record, changes=(*call.applied, *record.changes), for_rule=title))


async def _run_stages(call: _Call) -> None:
    def decide() -> Action | AsyncAction:
        # All that can refuse comes before the approval, so nobody approves a call that is then refused.
        action = _prepare(call, _find_tool(call))
        check_asks = _run_checks(call)
        _guard_edits(call)
        _apply_policy(call, check_asks)
        return action

    action = await asyncio.to_thread(decide)
    for effect in call.effects:
        await _approve(call, effect)
    if isinstance(action, AsyncAction):
        call.record = CallRecord(call.call, await action.run(call.step.limit, partial(_approve, call)))
    elif all(isinstance(effect, Read) for effect in call.effects):
        call.record = await asyncio.to_thread(_run_action, call, action)
    else:
        await _carry_out(call, action)


def _find_tool(call: _Call) -> Tool:
    tool, name, inputs = call.tool, call.call.name[:100], call.step.inputs
    if tool and tool in call.step.tools:
        return tool
    if tool and inputs.toolbox.role is not None:
        raise Problem(NotForSubagent(name=name))
    if tool and inputs.mode is not Mode.CHAT and (why := inputs.mode.why_not(tool, inputs.settings)):
        raise Problem(why)
    if inputs.mode is Mode.PLAN and name.startswith(PREFIX):
        raise Problem(NotWhilePlanning(name=name))
    raise Problem(
        UnknownTool(name=name, available=", ".join(t.name for t in inputs.toolbox.offered) or "none")
    )


def _prepare(call: _Call, tool: Tool) -> Action | AsyncAction:
    arguments, workspace = parse_arguments(call.call.arguments, tool.annotations[0]), call.files.workspace
    with explained(workspace.folders[0]):
        action = tool.prepare(arguments, *needs_of(tool, call.step, call.files, call.show_output))
    if isinstance(action, tuple):
        action = Action((Edit(action),), lambda limit: edit_result(call.diffs, workspace, limit))
    call.effects = action.effects
    return action


def _run_checks(call: _Call) -> bool:
    """Refuse what breaks a check. Return whether the user has to be asked at every approval level."""
    services, asks = call.step.services, False
    for command in (effect for effect in call.effects if isinstance(effect, Command)):
        asks |= check_command(call.guarded.enforced, command, services.runner.dialect)
    if changes := call.edit.changes:
        files = ChangedFiles(changes, call.guarded, False, call.files.entries)
        check_edit(
            call.guarded.enforced, files, writes=any(change.new_data is not None for change in changes)
        )
        call.asking_rule = next(filter(None, map(call.guarded.rule_that_asks, files.names)), None)
        asks |= any(map(call.guarded.always_asks, files.names))
    return asks


def _guard_edits(call: _Call) -> None:
    """No tool can edit outside the folders, a hidden file, or a file whose rules the model has not had."""
    for path in call.edit.paths:
        call.files.require_changeable(Location(path, call.files.entries.get(path, path)))
        guard_edit(call.step.inputs.rules, call.step.rule_lines, path)
    call.diffs = diffs_of(call.edit.changes)


def _apply_policy(call: _Call, always_asks: bool) -> None:
    settings, dialect = call.step.inputs.settings, call.step.services.runner.dialect
    call.need = need_of_call(call.call.name, call.effects, settings, dialect, always_asks)
    if call.for_rule and isinstance(command := call.effects[0], Command):
        call.need, call.asking_rule = need_of_rule_command(call.for_rule, command, call.need), call.for_rule


async def _approve(call: _Call, effect: Effect) -> None:
    approvals, emit = call.step.services.approvals, call.step.services.emit
    if not isinstance(effect, Read) and approvals.must_ask(call.need, effect):
        if call.step.inputs.toolbox.role is not None:
            raise Problem(CallNobodyToAsk())
        subject = await asyncio.to_thread(_question, call, effect)
        await approvals.require(
            subject, call.need is Need.ALWAYS_ASKS, call.asking_rule.title if call.asking_rule else ""
        )
        if call.for_rule and isinstance(effect, Command):
            await asyncio.to_thread(allow_in, effect.directory, effect.line)
    if isinstance(effect, Command | ExternalCall):
        emit(CommandProgress(effect, None) if isinstance(effect, Command) else Waiting(effect))


def _question(call: _Call, effect: Edit | Command | ExternalCall) -> Subject:
    if isinstance(effect, Edit):
        return Edited(call.diffs)
    undoable = True
    if may_change_any_file(effect):
        require_room_for_watched(found := survey(call.guarded.scope(), call.files.stop))
        undoable = found.covered
    return (
        CommandQuestion(effect, undoable)
        if isinstance(effect, Command)
        else ExternalCallQuestion(effect, undoable)
    )


async def _carry_out(call: _Call, action: Action) -> None:
    snapshots, taken_back = call.step.services.snapshots, list[Change]()

    def run() -> CallRecord:
        call.show_output("")
        return _run_action(call, action)

    def work() -> None:
        snapshots.prune_once()
        if changes := call.edit.changes:
            # The approval may have taken hours, in which the folder may have moved.
            call.files.workspace.require_present()
            call.applied = apply_changes(changes, snapshots.copies)
        if any(map(may_change_any_file, call.effects)):
            call.record, taken_back[:] = run_guarded(run, call.guarded, snapshots, call.files.stop)
        else:
            call.record = run()

    try:
        await _to_the_end(call, work)
    finally:
        if (before := call.record) and taken_back:
            call.record = note_taken_back(before, taken_back, call.files.workspace)
    if before and taken_back:
        await _ask_about_taken_back(call, before, taken_back)


def _run_action(call: _Call, action: Action) -> CallRecord:
    looked_into = (
        directory for effect in call.effects if isinstance(effect, Read) for directory in effect.directories
    )
    rules, limit = call.step.instructions_for(looked_into)
    with explained(call.files.workspace.folders[0]):
        result = without_repeat(action.run(limit), rules)
    return CallRecord(
        call.call, result, tuple(Instruction(r.ref, r.path, r.text, r.kept_lines) for r in rules)
    )


async def _ask_about_taken_back(call: _Call, unremarked: CallRecord, changes: list[Change]) -> None:
    copies = call.step.services.snapshots.copies

    def allow() -> None:
        if done := restore(changes, copies, overwrite=False)[0]:
            call.record = amended(unremarked, changes=(*unremarked.changes, *done))

    question = GuardedChanges(await asyncio.to_thread(diffs_of, changes))
    titles = (rule.title for change in changes if (rule := call.guarded.rule_that_asks(change.path)))
    try:
        await call.step.services.approvals.require(question, True, next(titles, ""))
    except Problem as problem:
        if call.record and (comment := problem.notice.detail):
            call.record = with_remark(call.record, f"The user denied them. {comment}")
    else:
        await _to_the_end(call, allow)


async def _to_the_end(call: _Call, work: Callable[[], None]) -> None:
    """A change cannot be called back, so Stop waits for it: the history has to say what happened."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        await asyncio.shield(running)
    except asyncio.CancelledError:
        call.files.stop.set()
        with suppress(Problem):
            await running
        raise


def _refuse(call: _Call, problem: Problem) -> None:
    if call.record is None:
        is_edit = bool(call.tool and call.tool.edits and not call.applied)
        paths = call.edit.paths or tuple(call.files.entries)
        call.record = CallRecord(call.call, refuse(problem.notice, is_edit, paths if is_edit else ()))
        if isinstance(problem, RefusedByCheck):
            stopped_by = problem.rule.ref, problem.check.key
            call.record = CallRecord(call.call, problem.told(call.record.result), stopped_by=stopped_by)
