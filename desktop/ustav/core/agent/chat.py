"""A chat: methods in, events out."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from ustav.core.agent.approvals import Approvals, Level
from ustav.core.agent.calls import Means
from ustav.core.agent.events import Emit, FilesRestored, StepStarted, TurnEnded, TurnStarted
from ustav.core.agent.history import Entry, UserMessage, turn_start
from ustav.core.agent.modes import Mode
from ustav.core.agent.request import build_request
from ustav.core.agent.turn import Turn
from ustav.core.agent.undo import Restoration
from ustav.core.models.providers import Providers
from ustav.core.notice import Code, Problem, notice
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.schema import Settings
from ustav.core.shell.running import Runner
from ustav.core.store.snapshots import Snapshots

SettingsSource = Callable[[], Awaitable[Settings]]


class Chat:
    """`settings` is asked at the start of each turn. With nobody `attended`, what would ask is denied."""

    def __init__(
        self,
        catalogue: Catalogue,
        providers: Providers,
        snapshots: Snapshots,
        settings: SettingsSource,
        emit: Emit,
        level: Level = Level.NONE,
        attended: bool = True,
    ) -> None:
        self.catalogue = catalogue
        self.history: list[Entry] = []
        self.approvals = Approvals(emit, level, attended)
        self._means = Means(self.approvals, Runner(), snapshots, emit)
        self._providers = providers
        self._settings = settings
        self._emit = emit
        self._task: asyncio.Task[None] | None = None
        self._restoring: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None or self._restoring is not None

    def send(self, text: str | None, mode: Mode, files: tuple[Path, ...] = ()) -> "asyncio.Future[TurnEnded]":
        """Start a turn; with no text, take the last one up again. It ends exactly once, however it ends."""
        if self.busy:
            raise RuntimeError("a turn is running")
        if text is not None:
            self.history.append(UserMessage(text, files))
        ended: asyncio.Future[TurnEnded] = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run(mode))
        self._task.add_done_callback(lambda task: self._end(task, ended))
        self._emit(TurnStarted(text, turn_start(self.history), files))
        return ended

    def stop(self) -> None:
        if self._task and not self._task.cancelling():
            self._task.cancel()

    async def close(self) -> None:
        if task := self._task:
            self.stop()
            await asyncio.wait([task])
        if self._restoring:
            await asyncio.wait([self._restoring])
        await asyncio.to_thread(self._means.runner.close)

    async def restore(self, wanted: Restoration) -> None:
        """Once begun, it is carried through and recorded even if the caller is cancelled."""
        if self.busy:
            raise RuntimeError("a turn is running")
        self._restoring = asyncio.create_task(self._restore(wanted))
        await asyncio.shield(self._restoring)

    async def _restore(self, wanted: Restoration) -> None:
        try:
            entry, failure = await asyncio.to_thread(
                wanted.carry_out, self.history, self._means.snapshots.copies
            )
        finally:
            self._restoring = None
        if entry.changes:
            self.history.append(entry)
            self._emit(FilesRestored(entry))
        if failure:
            raise Problem.of(failure)

    async def preview(self, message: UserMessage, mode: Mode) -> StepStarted:
        """The step that would start if the message were sent now. Nothing is sent or recorded."""
        turn = await self._turn([*self.history, message], mode, lambda _: None)
        built = await asyncio.to_thread(build_request, turn.inputs())
        return StepStarted(turn.inputs(), built.receipt, turn.client)

    async def _run(self, mode: Mode) -> None:
        await (await self._turn(self.history, mode, self._emit)).run()

    async def _turn(self, history: list[Entry], mode: Mode, emit: Emit) -> Turn:
        settings, catalogue = await self._settings(), self.catalogue
        await asyncio.to_thread(catalogue.workspace.require_present)
        client = await self._providers.client(settings.require_model())
        rules = await asyncio.to_thread(catalogue.snapshot, settings)
        turn = Turn(history, settings, rules, mode, client, replace(self._means, emit=emit))
        if isinstance(message := history[-1], UserMessage):
            await turn.attach(message)
        return turn

    def _end(self, task: "asyncio.Task[None]", ended: "asyncio.Future[TurnEnded]") -> None:
        self._task = None
        error = None if task.cancelled() else task.exception()
        event = TurnEnded(stopped=task.cancelled())
        if isinstance(error, Problem):
            event = TurnEnded(error.notice)
        elif error:
            logging.getLogger(__name__).error("A turn failed", exc_info=error)
            event = TurnEnded(notice(Code.INTERNAL, f"{type(error).__name__}: {error}"))
        if not ended.done():
            ended.set_result(event)
        self._emit(event)
