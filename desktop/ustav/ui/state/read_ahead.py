"""A built-in model is loaded, and reads what it can, while the user is still typing."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from ustav.core.history.entries import UserMessage
from ustav.core.models.messages import Delta, Listener, Progress
from ustav.core.notices.notice import Problem
from ustav.ui.kit.tasks import Tasks

PAUSE_SECONDS = 0.6


class ReadAhead(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, read: Callable[[UserMessage, Listener], Awaitable[None]], tasks: Tasks
    ) -> None:
        super().__init__(parent)
        self._read, self._tasks = read, tasks
        self.draft = UserMessage("")
        # It is None while the model has nothing to do.
        self.progress: Progress | None = None

    def start(self) -> None:
        """Begin after a pause. What the model has read by then stays read."""
        self._tasks.replace("read ahead", self._work())

    def stop(self) -> None:
        self._tasks.cancel("read ahead")
        self._show(None)

    async def _work(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(Problem):  # The message will meet the same fault, and the chat explains it there.
            await self._read(self.draft, self._listen)
        self._show(None)

    def _listen(self, delta: Delta) -> None:
        if isinstance(delta, Progress) and delta.total:
            self._show(delta)

    def _show(self, progress: Progress | None) -> None:
        if progress != self.progress:
            self.progress = progress
            self.changed.emit()
