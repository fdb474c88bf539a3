"""A call that has been allowed is carried out here, so that all that it changes can be undone."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace as amended

from ustav.core.calls.call import Call
from ustav.core.calls.command_guard import note_taken_back, run_guarded, with_remark
from ustav.core.calls.nested_instructions import without_repeat
from ustav.core.changes.apply import PartlyApplied, apply_changes, as_planned
from ustav.core.changes.change import Change, ChangeSet, without_bytes
from ustav.core.changes.diff import diffs_of
from ustav.core.changes.restore import restore
from ustav.core.history.entries import CallRecord, Instruction
from ustav.core.history.events import GuardedChanges
from ustav.core.history.interrupted import record_ahead
from ustav.core.notices.checks import WentToBackground
from ustav.core.notices.notice import Problem
from ustav.core.tools.effects import Read, may_change_any_file
from ustav.core.tools.tool import Action


async def carry_out(call: Call, action: Action) -> None:
    services, changes, taken_back = call.step.services, call.edit.changes, list[Change]()
    is_command = any(map(may_change_any_file, call.effects))

    def plan() -> ChangeSet:
        services.snapshots.prune_once()
        call.files.workspace.require_present()  # The approval may have taken hours.
        return as_planned(changes, services.snapshots.copies)

    def run() -> CallRecord:
        call.show_output("")
        return run_action(call, action)

    def work() -> None:
        try:
            call.applied = apply_changes(changes, services.snapshots.copies) if changes else ()
        except PartlyApplied as failure:
            call.applied = tuple(without_bytes(change) for change in failure.stayed)
            raise
        if not is_command:
            call.record = run()
            return
        call.record, taken_back[:] = run_guarded(
            run, call.guarded, services.snapshots, call.files.stop, call.warn
        )
        if services.runner.had_background():
            call.record = amended(call.record, unwatched=WentToBackground())

    # This stands in the stored chat while the work goes on, so that undo survives a kill.
    ahead = amended(
        record_ahead(call.call, await asyncio.to_thread(plan), is_command), for_rule=call.rule_title
    )
    call.step.history.append(ahead)
    try:
        await call.step.save()
        await _to_the_end(call, work)
    finally:
        call.step.history.pop()
        if (before := call.record) and taken_back:
            call.record = note_taken_back(before, taken_back, call.files.workspace)
    if before and taken_back:
        await _ask_about_taken_back(call, before, taken_back)


def run_action(call: Call, action: Action) -> CallRecord:
    looked_into = (
        directory for effect in call.effects if isinstance(effect, Read) for directory in effect.directories
    )
    rules, limit = call.step.instructions_for(looked_into)
    with call.files.errors_explained():
        result = without_repeat(action.run(limit), rules)
    return CallRecord(
        call.call, result, tuple(Instruction(r.ref, r.path, r.text, r.kept_lines) for r in rules)
    )


async def _ask_about_taken_back(call: Call, unremarked: CallRecord, changes: list[Change]) -> None:
    copies = call.step.services.snapshots.copies

    def allow() -> None:
        if done := restore(changes, copies, overwrite=False)[0]:
            kept_in = unremarked.kept_in if unremarked.protected else None
            call.record = amended(unremarked, changes=(*unremarked.changes, *done), kept_in=kept_in)

    question = GuardedChanges(
        await asyncio.to_thread(diffs_of, [one for one in changes if not one.is_directory])
    )
    titles = (rule.title for change in changes if (rule := call.guarded.rule_that_asks(change.path)))
    try:
        await call.step.services.approvals.require(question, True, next(titles, ""))
    except Problem as problem:
        if call.record and (comment := problem.notice.detail):
            call.record = with_remark(call.record, f"The user denied them. {comment}")
    else:
        await _to_the_end(call, allow)


async def _to_the_end(call: Call, work: Callable[[], None]) -> None:
    """A change cannot be called back, so Stop waits for it: the history has to say what happened."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        await asyncio.shield(running)
    except asyncio.CancelledError:
        call.files.stop.set()
        with suppress(Problem):
            await running
        raise
