"""A chat is driven through its methods, and reports back through events."""

import asyncio
import logging
from collections.abc import Coroutine
from datetime import date
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace as amended

from ustav.core.calls.approvals import Approvals, Level
from ustav.core.calls.step import CallServices
from ustav.core.changes.write_lock import sweep_after_kill
from ustav.core.chat.setup import Services, new_turn
from ustav.core.chat.slash_commands import Slash, describing_task, slash_command
from ustav.core.chat.stop import stop_once
from ustav.core.chat.subagents import Subagents, Task, recorded_tasks
from ustav.core.chat.turn import Turn
from ustav.core.history.entries import (
    CallRecord,
    Ended,
    Entry,
    Restored,
    Summary,
    UserMessage,
    file_list,
    is_answered,
    turn_start,
)
from ustav.core.history.events import Compacting, Emit, Event, FilesRestored, TurnEnded, TurnStarted, Warned
from ustav.core.history.interrupted import is_ahead, settled
from ustav.core.history.recorder import Recorder
from ustav.core.history.requests import Part, SentRequest
from ustav.core.history.undo import Restoration
from ustav.core.models.messages import Listener, ModelClient, ToolCall
from ustav.core.notices.chat import InternalError, NeedsAgentMode
from ustav.core.notices.notice import Notice, Problem
from ustav.core.request.lists import listed_files
from ustav.core.request.modes import Mode
from ustav.core.request.send import estimate
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.travel.saved_tasks import saved_tasks, task_called
from ustav.core.shell.runner import Runner
from ustav.core.tools.results import Plan, ToolResult
from ustav.core.tools.update_plan import UPDATE_PLAN

if TYPE_CHECKING:
    from ustav.core.chat.guide.guide import Guide

IDLE_READING_TOKENS = 3000


def _last_message(sent: SentRequest) -> Part:
    return next(part for part in reversed(sent.parts) if (part.role, part.origin) == ("user", "history"))


class Chat:
    """With nobody `attended`, what would ask is denied."""

    def __init__(
        self,
        catalogue: Catalogue,
        services: Services,
        emit: Emit,
        level: Level = Level.NONE,
        attended: bool = True,
    ) -> None:
        self.catalogue = catalogue
        self.history: list[Entry] = []
        self.approvals = Approvals(emit, level, attended)
        self.recorder = Recorder(services.database)
        self.client: ModelClient | None = None
        self._for_calls = CallServices(
            self.approvals, Runner(), services.snapshots, services.providers.keychain, emit
        )
        self._services = services
        self._emit = emit
        # Stop cancels `_work`; `_task` goes on to record the ending.
        self._work: asyncio.Task[None] | None = None
        self._task: asyncio.Task[Any] | None = None
        # The history before a rewind, until the turn in its place has an answer.
        self._replaced: list[Entry] = []
        self._subagents: Subagents | None = None
        self._warnings: set[Notice] = set()

    @property
    def busy(self) -> bool:
        return self._task is not None

    @property
    def tasks(self) -> dict[str, Task]:
        return self._subagents.tasks if self._subagents else recorded_tasks(self.history)

    def stop_task(self, task_id: str) -> None:
        if self._subagents:
            self._subagents.stop(task_id)

    async def load(self, chat: str) -> None:
        history = await self.recorder.load(chat)
        if history and isinstance(last := history[-1], CallRecord) and is_ahead(last):
            await asyncio.to_thread(sweep_after_kill)
            history[-1] = await asyncio.to_thread(settled, last, self._for_calls.snapshots.copies)
        self.history = history

    def send(self, message: UserMessage | None, mode: Mode) -> "asyncio.Future[TurnEnded]":
        """Start a turn or, with no message, take the last one up again. It ends exactly once."""
        self._require_idle()
        if message:
            self.history.append(message)
        else:
            self._reopen_turn()
        ended = self._begin(self._run(mode), aside=False)
        self._emit(TurnStarted(message, turn_start(self.history)))
        return ended

    def compress(self, mode: Mode) -> "asyncio.Future[TurnEnded]":
        async def work() -> None:
            await (await self._turn(self.history, mode, self._tell)).asker.compress()

        self._require_idle()
        ended = self._begin(work(), aside=True)
        self._emit(Compacting())
        return ended

    def rewind(self, turn: int) -> bool:
        """Drop that turn and all after it, for another to be sent in its place.

        If that is more than one answer, or holds changes to undo, it stays in the store as a chat of its
        own. Returns whether it does. A single answer is kept too if no new one comes.
        """
        self._require_idle()
        dropped = self.history[turn + 1 :]
        branches = any(
            isinstance(e, UserMessage) or (isinstance(e, CallRecord) and e.changes) for e in dropped
        )
        self._replaced = list(self.history) if is_answered(self.history, turn) and not branches else []
        if branches:
            self.recorder.branch()
        self.history[turn:] = [
            entry for entry in dropped if isinstance(entry, Restored) and entry.turn < turn
        ]
        return branches

    async def change_plan(self, plan: Plan) -> None:
        """The user's version is recorded in the last turn, as if the model had given it."""
        self._require_idle()
        place = len(self.history) - isinstance(self.history[-1], Ended)
        self.history.insert(place, CallRecord(ToolCall("", UPDATE_PLAN.name, "{}"), ToolResult("", plan)))
        await self._save()

    def stop(self) -> None:
        if self._work:
            stop_once(self._work)

    async def close(self) -> None:
        if task := self._task:
            self.stop()
            await asyncio.wait([task])
        await asyncio.to_thread(self._for_calls.runner.close)

    async def restore(self, wanted: Restoration) -> None:
        """Once begun, it is carried through and recorded even if the caller is cancelled."""
        self._require_idle()
        self._task = asyncio.create_task(self._restore(wanted))
        await asyncio.shield(self._task)

    async def preview(self, message: UserMessage, mode: Mode) -> SentRequest:
        """Return the request that would go if the message were sent now. Nothing is sent or recorded."""
        turn = await self._turn([*self.history, message], mode, lambda _: None)
        return await turn.next_request(await self._take_message(turn))

    async def read_ahead(self, draft: UserMessage, mode: Mode, listen: Listener) -> None:
        """Load a built-in model, and have it read all that would come before this message."""
        if (model := (await self._services.settings()).require_model()).provider == "builtin":
            # This comes first, so that the window has listed the rules before a turn reads them too.
            await self._services.providers.load_builtin(model, listen)
            start = await self._turn([UserMessage(".")], mode, lambda _: None)
            fixed, likely = await start.next_request(), await self.preview(draft, mode)
            message = _last_message(likely)
            parts = takewhile(lambda part: part is not message, likely.parts)
            likely = amended(likely, parts=(*parts, Part("user", "history", ".")), form=None)
            # A long chat that is only being looked at is not worth minutes of the processor.
            is_wanted = draft.text or estimate(likely.request) < IDLE_READING_TOKENS
            await start.client.read_ahead(fixed.request, (likely if is_wanted else fixed).request, listen)

    def _require_idle(self) -> None:
        if self.busy:
            raise RuntimeError("a turn is running")

    def _reopen_turn(self) -> None:
        """With no answer yet, the turn starts afresh and its attachments are read again."""
        turn = turn_start(self.history)
        message, *rest = (entry for entry in self.history[turn:] if not isinstance(entry, Ended))
        if is_answered(self.history, turn):
            self.history[turn:] = [message, *rest]
        else:
            self.history[turn:] = [
                *(entry for entry in rest if isinstance(entry, Restored | Summary)),
                message,
            ]

    def _begin(self, work: Coroutine[Any, Any, None], aside: bool) -> "asyncio.Future[TurnEnded]":
        self._work = asyncio.create_task(work)
        self._task = asyncio.create_task(self._see_through(self._work, aside))
        return asyncio.shield(self._task)

    async def _see_through(self, work: "asyncio.Task[None]", aside: bool) -> TurnEnded:
        await asyncio.wait([work])
        error = None if work.cancelled() else work.exception()
        problem = error.notice if isinstance(error, Problem) else None
        if error and not problem:
            logging.getLogger(__name__).error("A turn failed", exc_info=error)
            problem = InternalError(detail=f"{type(error).__name__}: {error}")
        if not aside:
            self.history.append(Ended(problem, work.cancelled()))
        try:
            replaced, self._replaced = self._replaced, []
            if replaced and not is_answered(self.history, turn_start(self.history)):
                await self.recorder.save(replaced, self.catalogue.workspace.start)
                self.recorder.branch()
            await self._save()
        finally:
            self._work = self._task = None
            self._emit(event := TurnEnded(problem, work.cancelled(), aside))
        return event

    async def _restore(self, wanted: Restoration) -> None:
        try:
            entry, failure = await asyncio.to_thread(
                wanted.carry_out, self.history, self._for_calls.snapshots.copies
            )
            if entry.changes:
                self.history.append(entry)
                await self._save()
        finally:
            self._task = None
        if entry.changes:
            self._emit(FilesRestored(entry))
        if failure:
            raise Problem(failure)

    async def _save(self, task: str = "", request: tuple[str, SentRequest] | None = None) -> None:
        if self.history:
            await self.recorder.save(self.history, self.catalogue.workspace.start, request, task)

    async def _run(self, mode: Mode) -> None:
        await self._save()
        turn = await self._turn(self.history, mode, self._tell)
        guide = await self._take_message(turn)
        self._subagents = turn.subagents
        try:
            await turn.run(guide)
        finally:
            self._subagents = None

    async def _take_message(self, turn: Turn) -> "Guide | None":
        if not isinstance(message := turn.history[-1], UserMessage):
            return None
        if (typed := slash_command(message.text)) and typed.command is Slash.DESCRIBE:
            if turn.mode is not Mode.AGENT:
                raise Problem(NeedsAgentMode())
            folder, language = turn.rules.workspace.start, self._services.language()
            task = describing_task(typed, turn.rules.all, folder, language)
            turn.history[-1] = message = amended(message, task=task)
        elif message.text.startswith("/") and (
            called := await asyncio.to_thread(
                task_called, message.text, lambda: saved_tasks(turn.rules.workspace, turn.settings)
            )
        ):
            message = amended(message, text=called[0].request(called[1]))
        names = ""
        if turn.mode.reads_project and not file_list(turn.history[:-1]):
            ignore = turn.settings.ignore_filter(turn.rules.workspace)
            names = await asyncio.to_thread(listed_files, turn.rules.workspace, ignore)
        turn.history[-1] = amended(message, file_list=names, date=date.today().isoformat())
        return await turn.take(message)

    def _tell(self, event: Event) -> None:
        if isinstance(event, Warned):  # Once is enough for a server that stays down.
            if (warning := event.problem.but(detail="")) in self._warnings:
                return
            self._warnings.add(warning)
        self._emit(event)

    async def _turn(self, history: list[Entry], mode: Mode, emit: Emit) -> Turn:
        for_calls = amended(self._for_calls, emit=emit)
        turn = await new_turn(self._services, self.catalogue, history, mode, for_calls, self._save)
        self.client = turn.client
        return turn
