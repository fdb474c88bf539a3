"""Every change that the user makes to a file in the window goes through here, one at a time."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from ustav.core.changes.apply import apply_changes
from ustav.core.changes.change import Change, ChangeSet
from ustav.core.changes.restore import restore
from ustav.core.changes.write_lock import write_lock
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.writer import set_values
from ustav.core.workspace.places import config_path
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.core import Core
from ustav.ui.state.folders import Folders
from ustav.ui.state.intents import Intents
from ustav.ui.state.settings import SettingsState


class Writer:
    def __init__(
        self, core: Core, settings: SettingsState, folders: Folders, intents: Intents, tasks: Tasks
    ) -> None:
        self._snapshots, self._settings, self._folders = core.services.snapshots, settings, folders
        self._intents, self._tasks = intents, tasks

    async def apply(self, prepare: Callable[[], ChangeSet]) -> ChangeSet:
        """Work out the changes and make them, both on a worker thread."""

        def make() -> ChangeSet:
            with write_lock():
                self._snapshots.note_own(changes := prepare())
                apply_changes(changes)
            return changes

        async with self._settings.lock:
            changes = await asyncio.to_thread(make)
        await self._settings.fresh()
        self._report(changes)
        return changes

    async def try_to_apply(self, prepare: Callable[[], ChangeSet]) -> bool:
        """This serves a caller that has no place of its own to show a failure."""
        try:
            await self.apply(prepare)
        except Problem as problem:
            self._intents.complain.emit(problem.notice)
            return False
        return True

    def set_settings(self, **values: object) -> None:
        self._tasks.start(self.try_to_apply(lambda: set_values(config_path(), values)))

    async def restore(self, wanted: Sequence[Change], overwrite: bool) -> tuple[list[Change], Notice | None]:
        """Bring files to versions that are kept among the copies."""
        done, failure = await asyncio.to_thread(restore, wanted, self._snapshots.copies, overwrite)
        self._report(done)
        return done, failure

    def _report(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self._folders.note_change(change.path)
        self._folders.report_changes()
