"""The settings that all panels show are kept in step with config.yaml."""

import asyncio

from PySide6.QtCore import QObject, Signal

from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.last_good import last_good, load_and_keep
from ustav.core.settings.schema import Settings


class SettingsState(QObject):
    changed = Signal()
    problem_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current = Settings()
        self.problem: Notice | None = None
        # The file is not read while a change is being made.
        self.lock = asyncio.Lock()

    async def fresh(self) -> Settings:
        """Return the file as it is now or, while it is broken, the last good settings."""
        async with self.lock:
            try:
                settings, problem = await asyncio.to_thread(load_and_keep), None
            except Problem as failure:
                kept = self.current if self.current != Settings() else await asyncio.to_thread(last_good)
                settings, problem = kept, failure.notice
        if problem != self.problem:
            self.problem = problem
            self.problem_changed.emit()
        if settings != self.current:
            self.current = settings
            self.changed.emit()
        return settings
