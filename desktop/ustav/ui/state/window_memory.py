"""What the window remembers between runs is saved a moment after it changes."""

import asyncio
import copy

from PySide6.QtCore import QObject, QTimer

from ustav.core.settings.window_state import WindowState, save_state
from ustav.ui.kit.tasks import Tasks


class WindowMemory(QObject):
    def __init__(self, parent: QObject, window: WindowState, tasks: Tasks) -> None:
        super().__init__(parent)
        self.window, self._tasks = window, tasks
        self._pause = QTimer(self, singleShot=True, interval=1000)
        self._pause.timeout.connect(self._start_saving)

    def save_soon(self) -> None:
        self._pause.start()

    async def save(self) -> None:
        self._pause.stop()
        await asyncio.to_thread(save_state, copy.deepcopy(self.window))

    def _start_saving(self) -> None:
        self._tasks.coalesce("save", self.save)
