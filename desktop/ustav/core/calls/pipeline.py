"""Every tool call takes this one path. `_run_stages` lists its stages, each of which is a function."""

import asyncio
import logging
import threading
from functools import partial

from msgspec.structs import replace as amended

from ustav.core.calls.call import Call
from ustav.core.calls.changed_files import ChangedFiles
from ustav.core.calls.check_runner import RefusedByCheck, check_command, check_edit
from ustav.core.calls.command_guard import not_undoable, with_remark
from ustav.core.calls.correction import new_text_of, require_same_files, with_new_text
from ustav.core.calls.execution import carry_out, run_action
from ustav.core.calls.nested_instructions import guard_edit
from ustav.core.calls.policy import Need, need_of_call, need_of_files, need_of_rule_command
from ustav.core.calls.step import Step
from ustav.core.calls.tool_needs import needs_of
from ustav.core.changes.diff import diffs_of
from ustav.core.changes.snapshots import require_room_for_watched, survey
from ustav.core.documents.locks import require_closed
from ustav.core.history.entries import CallRecord
from ustav.core.history.events import (
    CommandProgress,
    CommandQuestion,
    ExternalCallQuestion,
    Subject,
    Waiting,
)
from ustav.core.mcp.tools import PREFIX
from ustav.core.models.messages import ToolCall
from ustav.core.notices.calls import (
    CallNobodyToAsk,
    CallStopped,
    CorrectedByUser,
    NotWhilePlanning,
    UnknownTool,
)
from ustav.core.notices.chat import InternalError
from ustav.core.notices.checks import StandInLeft
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import NotForSubagent
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule
from ustav.core.settings.allowed_commands import allow_in
from ustav.core.tools.arguments import parse_arguments
from ustav.core.tools.common_results import edit_result, refuse
from ustav.core.tools.effects import Command, Edit, Effect, ExternalCall, Read, may_change_any_file
from ustav.core.tools.files.access import FileAccess, Location
from ustav.core.tools.results import Edited
from ustav.core.tools.save_memory import SAVE_MEMORY
from ustav.core.tools.tool import Action, AsyncAction, Tool


async def handle_call(step: Step, tool_call: ToolCall, for_rule: Rule | None = None) -> None:
    """Record exactly one result of the call, also when it fails or is cancelled."""
    reach = step.inputs.rules.reach
    files = FileAccess(reach, step.inputs.settings.ignore_filter(reach), threading.Event())
    call = Call(step, tool_call, for_rule, files, asyncio.get_running_loop())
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
            step.record(amended(record, changes=(*call.applied, *record.changes), for_rule=call.rule_title))


async def _run_stages(call: Call) -> None:
    def decide() -> Action | AsyncAction:
        # All that can refuse comes before the approval, so nobody approves a call that is then refused.
        action = _prepare(call, _find_tool(call))
        _run_checks(call)
        _guard_edits(call)
        _apply_policy(call)
        return action

    action = await asyncio.to_thread(decide)
    for effect in call.effects:
        await _approve(call, effect)
    if call.corrected is not None:  # The user's words meet the checks too, and need no second approval.
        call.call, approved = with_new_text(call.call, call.corrected), call.edit.changes
        action = await asyncio.to_thread(decide)
        require_same_files(approved, call.edit.changes)
    if isinstance(action, AsyncAction):
        call.record = CallRecord(call.call, await action.run(call.step.limit, partial(_approve, call)))
    elif all(isinstance(effect, Read) for effect in call.effects):
        call.record = await asyncio.to_thread(run_action, call, action)
    else:
        await carry_out(call, action)
    if call.record and call.corrected is not None:
        call.record = with_remark(
            call.record, f"The user corrected your text, and this was written:\n{call.corrected}"
        )
        if isinstance(shown := call.record.result.shown, Edited):
            shown = amended(shown, remarks=(*shown.remarks, CorrectedByUser()))
            call.record = amended(call.record, result=amended(call.record.result, shown=shown))


def _find_tool(call: Call) -> Tool:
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
        UnknownTool(
            name=name, available=", ".join(t.name for t in inputs.toolbox.told(inputs.history)) or "none"
        )
    )


def _prepare(call: Call, tool: Tool) -> Action | AsyncAction:
    # It would be written or run as it stands, in the place of the value that was meant.
    is_lasting = not tool.is_read_only or tool is SAVE_MEMORY
    if is_lasting and call.step.inputs.mask.holds_stand_in(call.call.arguments):
        raise Problem(StandInLeft())
    arguments, workspace = parse_arguments(call.call.arguments, tool.annotations[0]), call.files.workspace
    with call.files.errors_explained():
        action = tool.prepare(arguments, *needs_of(tool, call.step, call.files, call.show_output))
    if isinstance(action, tuple | Edit):
        edit = action if isinstance(action, Edit) else Edit(action)
        action = Action((edit,), lambda limit: edit_result(call.edited, workspace, limit))
    call.effects = action.effects
    return action


def _run_checks(call: Call) -> None:
    for command in (effect for effect in call.effects if isinstance(effect, Command)):
        if check_command(call.guarded.enforced, command, call.step.services.runner.dialect):
            call.need = Need.ALWAYS_ASKS
    if changes := call.edit.changes:
        files = ChangedFiles(changes, call.guarded, False, call.files.entries)
        check_edit(
            call.guarded.enforced, files, writes=any(change.new_data is not None for change in changes)
        )
        call.names = files.names


def _guard_edits(call: Call) -> None:
    """No tool can edit outside the folders, a hidden file, or a file whose rules the model has not had."""
    for path in call.edit.paths:
        call.files.require_changeable(Location(path, call.files.entries.get(path, path)))
        require_closed(path)
    guard_edit(call.step.inputs.rules, call.step.rule_lines, call.names)
    call.diffs = diffs_of(call.edit.changes)
    for diff in call.diffs if call.corrected is None else ():
        old, new = (
            "\n".join(line.text for line in diff.lines if line.kind == kind) for kind in ("removed", "added")
        )
        if call.step.inputs.mask.gains_address(old, new):
            raise Problem(StandInLeft())


def _apply_policy(call: Call) -> None:
    if call.names:
        call.need = max(call.need, need_of_files(call.names, call.diffs, call.guarded))
        call.asking_rule = next(filter(None, map(call.guarded.rule_that_asks, call.names)), None)
    settings, dialect = call.step.inputs.settings, call.step.services.runner.dialect
    call.need = need_of_call(call.call.name, call.effects, settings, dialect, call.need)
    if call.for_rule and isinstance(command := call.effects[0], Command):
        call.need, call.asking_rule = need_of_rule_command(call.for_rule, command, call.need), call.for_rule


async def _approve(call: Call, effect: Effect) -> None:
    approvals, emit = call.step.services.approvals, call.step.services.emit
    if not isinstance(effect, Read) and approvals.must_ask(call.need, effect):
        if call.step.inputs.toolbox.role is not None:
            raise Problem(CallNobodyToAsk())
        subject = await asyncio.to_thread(_question, call, effect)
        decision = await approvals.require(
            subject,
            call.need is Need.ALWAYS_ASKS or (call.need is Need.ALL and isinstance(effect, Edit)),
            call.asking_rule.title if call.asking_rule else "",
            isinstance(effect, Edit) and effect.is_blind,
            new_text_of(call.call) if isinstance(effect, Edit) else "",
        )
        call.corrected = decision.corrected
        call.was_asked = True
        if call.for_rule and isinstance(effect, Command):
            await asyncio.to_thread(allow_in, effect.directory, effect.line)
    if isinstance(effect, Command | ExternalCall):
        emit(CommandProgress(effect, None) if isinstance(effect, Command) else Waiting(effect))


def _question(call: Call, effect: Edit | Command | ExternalCall) -> Subject:
    if isinstance(effect, Edit):
        return call.edited
    no_undo = None
    if may_change_any_file(effect):
        require_room_for_watched(found := survey(call.guarded.scope(), call.files.stop))
        no_undo = not_undoable(found, call.files.workspace)
    return (
        CommandQuestion(effect, no_undo)
        if isinstance(effect, Command)
        else ExternalCallQuestion(effect, no_undo)
    )


def _refuse(call: Call, problem: Problem) -> None:
    if call.record is None:
        is_edit = bool(call.tool and call.tool.edits and not call.applied)
        paths = call.edit.paths or tuple(call.files.entries)
        call.record = CallRecord(call.call, refuse(problem.notice, is_edit, paths if is_edit else ()))
        if isinstance(problem, RefusedByCheck):
            stopped_by = problem.rule.ref, problem.check.key
            call.record = CallRecord(call.call, problem.told(call.record.result), stopped_by=stopped_by)
