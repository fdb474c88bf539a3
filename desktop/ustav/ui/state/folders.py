"""The open folders are watched for changes on the disk."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.catalogue import Catalogue
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.places import config_path
from ustav.core.workspace.watcher import DirectoryWatcher
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.core import Core
from ustav.ui.state.intents import Intents
from ustav.ui.state.pacer import paced
from ustav.ui.state.window_memory import WindowMemory

MAX_RECENT = 8
# Editors save in several steps, and builds write thousands of files.
SETTLE_MILLISECONDS = 120


class Folders(QObject):
    # Other folders are open now. `opened` follows, and also comes when the same ones are opened again.
    changed = Signal()
    opened = Signal()
    problem_changed = Signal()
    # It has the paths that changed, or an empty set when anything may have.
    files_changed = Signal(object)

    def __init__(self, core: Core, memory: WindowMemory, intents: Intents, tasks: Tasks) -> None:
        super().__init__(intents.parent())
        self._core, self._memory, self._intents, self._tasks = core, memory, intents, tasks
        self.problem: Notice | None = None
        self._watched: dict[str, list[Path]] = {}
        self._changed: set[Path] = set()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self.report_changes)
        loop = asyncio.get_running_loop()
        self._watcher = DirectoryWatcher(lambda path: loop.call_soon_threadsafe(self.note_change, path))

    @property
    def workspace(self) -> Workspace:
        return self._core.catalogue.workspace

    async def open(self, paths: Iterable[Path]) -> None:
        try:
            workspace = await asyncio.to_thread(Workspace.open, list(paths))
        except Problem as problem:
            self._intents.complain.emit(problem.notice)
            return
        if workspace != self.workspace:
            self._core.catalogue, window = Catalogue(workspace), self._memory.window
            window.folders = [str(folder) for folder in workspace.folders]
            window.recent = list(dict.fromkeys([*window.folders, *window.recent]))[:MAX_RECENT]
            self._memory.save_soon()
            self.changed.emit()
        self.opened.emit()

    async def check_presence(self) -> None:
        workspace, problem = self.workspace, None
        try:
            await asyncio.to_thread(workspace.require_present)
        except Problem as failure:
            problem = failure.notice
        if workspace == self.workspace and problem != self.problem:
            self.problem = problem
            self.problem_changed.emit()

    def watch(self, purpose: str, directories: Iterable[Path]) -> None:
        self._watched[purpose] = list(directories)
        self._tasks.coalesce("watch", self._renew_watches)

    def note_change(self, path: Path) -> None:
        self._changed.add(path)
        if not self._settle.isActive():
            self._settle.start()

    def report_changes(self) -> None:
        changed, self._changed = self._changed, set()
        if changed:
            self.files_changed.emit(changed)

    async def close(self) -> None:
        await asyncio.to_thread(self._watcher.close)

    async def _renew_watches(self) -> None:
        wanted = [config_path().parent, *self.workspace.folders]
        # When there are too many, those that the user has in view come first.
        for purpose in sorted(self._watched, key=lambda purpose: purpose == "rules"):
            wanted += self._watched[purpose]
        if await paced(partial(self._watcher.watch, wanted)):
            self.files_changed.emit(set())  # A file may have changed just before its watch began.
