"""The rules that all panels show, with the doctor's findings, are kept in step with the disk."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ustav.core.models.builtin.catalogue import stated_context
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.doctor.doctor import Doctor, depends_on_files
from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.rules.sources.reader import instruction_names
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.ignore import IGNORE_FILES
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.core import Core
from ustav.ui.state.folders import Folders
from ustav.ui.state.pacer import paced
from ustav.ui.state.settings import SettingsState

if TYPE_CHECKING:
    from ustav.core.calls.folder_scan import Scanner


def _search_terms(settings: Settings) -> object:
    return settings.project_doc_fallback_filenames, settings.project_root_markers, settings.file_filtering


class Rules(QObject):
    changed = Signal()

    def __init__(self, core: Core, settings: SettingsState, folders: Folders, tasks: Tasks) -> None:
        super().__init__(folders.parent())
        self._core, self._settings, self._folders, self._tasks = core, settings, folders, tasks
        self.all: list[Rule] = []
        self._unexamined: list[Rule] = []
        self._snapshot: RuleSet | None = None
        self._context, self._terms = 0, _search_terms(settings.current)
        self._stop_search = threading.Event()
        settings.changed.connect(self._follow_settings)
        folders.changed.connect(self._forget_old_folders)
        folders.opened.connect(self._follow_folders)
        folders.files_changed.connect(self._follow_files)

    @property
    def lacks_instructions(self) -> bool:
        """Tell whether the first folder has no instruction file, in use or not."""
        first = self._folders.workspace.folders[:1]
        described = (
            rule.folder
            for rule in self.all
            if rule.block is Block.PROJECT and rule.trigger is Trigger.ALWAYS and rule.text.strip()
        )
        return bool(first) and first[0] not in described

    def refresh(self, search: bool = False) -> None:
        self._tasks.coalesce("refresh", self._refresh)
        if search:
            self._tasks.coalesce("search", self._search)

    def recheck_everything(self) -> None:
        """Not every directory is watched, and a watch may have been refused."""
        self.refresh(search=True)
        self._folders.files_changed.emit(set())

    def learn_context(self, length: int) -> None:
        """The doctor weighs the rules against the context that the model's server has told."""
        if length != self._context:
            self._context = length
            self.refresh()

    async def on_disk(self) -> list[Rule]:
        return (await asyncio.to_thread(self._core.catalogue.snapshot, await self._settings.fresh())).all

    async def if_saved(self, path: Path, data: Callable[[], bytes]) -> list[Rule]:
        """Examine a file's rules as they would be if it were saved with these bytes."""

        def examine() -> list[Rule]:
            draft = self._core.catalogue.with_unsaved(self._settings.current, path, data())
            return self._doctor(draft).examined(only=path)

        return await asyncio.to_thread(examine)

    async def scanner(self, stop: threading.Event) -> "Scanner":
        def make(settings: Settings) -> "Scanner":
            from ustav.core.calls.folder_scan import Scanner

            return Scanner(self._core.catalogue.snapshot(settings), settings, stop)

        return await asyncio.to_thread(make, await self._settings.fresh())

    def stop(self) -> None:
        self._stop_search.set()

    def _doctor(self, rules: RuleSet) -> Doctor:
        settings = self._settings.current
        return Doctor(
            rules, settings, self._core.catalogue.inventories, self._context or stated_context(settings.model)
        )

    def _follow_settings(self) -> None:
        before, self._terms = self._terms, _search_terms(self._settings.current)
        self.refresh(search=before != self._terms)

    def _forget_old_folders(self) -> None:
        self.stop()
        self._stop_search, self._snapshot, self._unexamined = threading.Event(), None, []
        self.all = [rule for rule in self.all if rule.folder in (None, *self._folders.workspace.folders)]

    def _follow_folders(self) -> None:
        self.changed.emit()
        self.refresh(search=True)

    def _follow_files(self, changed: set[Path]) -> None:
        self.refresh()
        if inside := [path for path in changed if self._folders.workspace.folder_of(path)]:
            self._tasks.start(self._search_if_reshaped(inside))

    async def _search_if_reshaped(self, changed: list[Path]) -> None:
        names = {*instruction_names(self._settings.current), *IGNORE_FILES}
        reshaped = (path.name in names or is_directory(path) for path in changed)
        if depends_on_files(self.all) or await asyncio.to_thread(any, reshaped):
            self.refresh(search=True)

    async def _refresh(self) -> None:
        settings, catalogue = await self._settings.fresh(), self._core.catalogue
        await self._folders.check_presence()
        snapshot = await paced(partial(catalogue.snapshot, settings))
        if catalogue is not self._core.catalogue:
            return
        self._folders.watch("rules", snapshot.directories)
        # The rules are listed at once. Those that have not changed keep their findings meanwhile.
        before, self._unexamined = self._unexamined, snapshot.all
        if before != snapshot.all:
            same = {rule.key for rule in set(before).intersection(snapshot.all)}
            kept = {rule.key: rule for rule in self.all if rule.key in same}
            self._show([kept.get(rule.key, rule) for rule in snapshot.all])
        self._snapshot = snapshot
        self._tasks.coalesce("doctor", self._examine)

    async def _examine(self) -> None:
        if snapshot := self._snapshot:
            examined = await paced(partial(self._doctor(snapshot).examined, None))
            if snapshot is self._snapshot:
                self._show(examined)

    def _show(self, rules: list[Rule]) -> None:
        if rules != self.all:
            self.all = rules
            self.changed.emit()

    async def _search(self) -> None:
        await paced(partial(self._core.catalogue.search, self._settings.current, self._stop_search))
        self.refresh()
