"""The saved tasks of the open folders are kept in step with the disk."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ustav.core.rules.travel.saved_tasks import (
    SavedTask,
    delete_task,
    may_hold_tasks,
    save_task,
    saved_tasks,
    task_called,
)
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.folders import Folders
from ustav.ui.state.rule_changes import RuleChanges
from ustav.ui.state.settings import SettingsState
from ustav.wording.language import tr


class SavedTasks(QObject):
    changed = Signal()

    def __init__(self, folders: Folders, settings: SettingsState, changes: RuleChanges, tasks: Tasks) -> None:
        super().__init__(folders.parent())
        self._folders, self._settings, self._changes, self._tasks = folders, settings, changes, tasks
        self.all: list[SavedTask] = []
        folders.opened.connect(self._refresh)
        changes.changed.connect(self._refresh)
        folders.files_changed.connect(self._on_files_changed)

    def called(self, message: str) -> tuple[SavedTask, str] | None:
        return task_called(message, lambda: self.all)

    async def save(self, title: str, text: str) -> None:
        folder = next(iter(self._folders.workspace.folders), None)
        await self._changes.make(
            lambda: save_task(title, text, folder), tr("The task “{name}” was saved.", name=title)
        )

    def delete(self, task: SavedTask) -> None:
        self._changes.attempt(
            self._changes.make(lambda: delete_task(task), tr("“{name}” was deleted.", name=task.title))
        )

    def _on_files_changed(self, paths: set[Path]) -> None:
        if not paths or any(map(may_hold_tasks, paths)):
            self._refresh()

    def _refresh(self) -> None:
        self._tasks.coalesce("saved tasks", self._read)

    async def _read(self) -> None:
        found = await asyncio.to_thread(saved_tasks, self._folders.workspace, self._settings.current)
        if found != self.all:
            self.all = found
            self.changed.emit()
