"""A chat: methods in, events out."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from ustav.core.agent.approvals import Approvals, Level
from ustav.core.agent.events import Emit, StepStarted, TurnEnded, TurnStarted
from ustav.core.agent.history import Entry, UserMessage
from ustav.core.agent.modes import Mode
from ustav.core.agent.request import build_request
from ustav.core.agent.turn import Turn
from ustav.core.models.providers import Providers
from ustav.core.notice import Code, Problem, notice
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.schema import Settings

SettingsSource = Callable[[], Awaitable[Settings]]


class Chat:
    """`settings` is asked at the start of each turn. With nobody `attended`, what would ask is denied."""

    def __init__(
        self,
        catalogue: Catalogue,
        providers: Providers,
        settings: SettingsSource,
        emit: Emit,
        level: Level = Level.NONE,
        attended: bool = True,
    ) -> None:
        self.catalogue = catalogue
        self.history: list[Entry] = []
        self.approvals = Approvals(emit, level, attended)
        self._providers = providers
        self._settings = settings
        self._emit = emit
        self._task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None

    def send(self, text: str | None, mode: Mode) -> "asyncio.Future[TurnEnded]":
        """Start a turn; with no text, take the last one up again. It ends exactly once, however it ends."""
        if self.busy:
            raise RuntimeError("a turn is running")
        if text is not None:
            self.history.append(UserMessage(text))
        ended: asyncio.Future[TurnEnded] = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run(mode))
        self._task.add_done_callback(lambda task: self._end(task, ended))
        self._emit(TurnStarted(text))
        return ended

    def stop(self) -> None:
        if self._task and not self._task.cancelling():
            self._task.cancel()

    async def close(self) -> None:
        if task := self._task:
            self.stop()
            await asyncio.wait([task])

    async def preview(self, text: str, mode: Mode) -> StepStarted:
        """The step that would start if `text` were sent now. Nothing is sent or recorded."""
        turn = await self._turn([*self.history, UserMessage(text)], mode, lambda _: None)
        built = await asyncio.to_thread(build_request, turn.inputs())
        return StepStarted(turn.inputs(), built.receipt, turn.client)

    async def _run(self, mode: Mode) -> None:
        await (await self._turn(self.history, mode, self._emit)).run()

    async def _turn(self, history: list[Entry], mode: Mode, emit: Emit) -> Turn:
        settings, catalogue = await self._settings(), self.catalogue
        await asyncio.to_thread(catalogue.workspace.require_present)
        client = await self._providers.client(settings.require_model())
        rules = await asyncio.to_thread(catalogue.snapshot, settings)
        turn = Turn(history, settings, rules, mode, client, self.approvals, emit)
        if isinstance(message := history[-1], UserMessage):
            await turn.attach(message.text)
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
