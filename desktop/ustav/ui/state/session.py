"""The settings, folders and rules that all panels show, kept in step with the disk."""

import asyncio
import copy
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ustav.core.changes.change import Change
from ustav.core.changes.snapshots import Snapshots
from ustav.core.chat.setup import Services
from ustav.core.mcp.servers import Servers
from ustav.core.models.builtin.catalogue import stated_context
from ustav.core.models.providers import Providers
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.catalogue import Catalogue, RuleSet
from ustav.core.rules.doctor.doctor import Doctor, depends_on_files
from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.rules.sources.reader import instruction_names
from ustav.core.settings.keychain import Keychain, require_sendable
from ustav.core.settings.last_good import last_good, load_and_keep
from ustav.core.settings.schema import Settings
from ustav.core.settings.window_state import WindowState, save_state
from ustav.core.settings.writer import set_values
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace, is_directory
from ustav.core.workspace.ignore import GIT_IGNORE, KODA_IGNORE
from ustav.core.workspace.places import config_path
from ustav.core.workspace.watcher import DirectoryWatcher
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.intents import Intents
from ustav.ui.state.pacer import Pacer
from ustav.wording.language import language, tr

MAX_RECENT = 8
# Editors save in several steps, and builds write thousands of files.
SETTLE_MILLISECONDS = 120


class Session(QObject):
    settings_changed = Signal()
    workspace_changed = Signal()
    rules_changed = Signal()
    problems_changed = Signal()
    servers_changed = Signal()
    # The paths that changed; an empty set when anything may have.
    files_changed = Signal(object)

    def __init__(self, parent: QObject, state: WindowState) -> None:
        super().__init__(parent)
        self.state = state
        self.settings = Settings()
        self.settings_problem: Notice | None = None
        self.folder_problem: Notice | None = None
        self.catalogue = Catalogue(Workspace())
        self.rules: list[Rule] = []
        self._unexamined: list[Rule] = []
        self._snapshot: RuleSet | None = None
        self._context = 0
        self.intents = Intents(self)
        self.keychain = Keychain()
        self.providers = Providers(self.keychain)
        self.snapshots = Snapshots()
        self.database = Database(self.intents.complain.emit)
        loop = asyncio.get_running_loop()
        self.servers = Servers(self.keychain, lambda: loop.call_soon_threadsafe(self.servers_changed.emit))
        self.services = Services(
            self.fresh_settings, self.providers, self.snapshots, self.database, self.servers, language
        )
        self.tasks = Tasks(self)
        self._config_lock = asyncio.Lock()
        self._stop_search = threading.Event()
        self._watched: dict[str, list[Path]] = {}
        self._changed: set[Path] = set()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._report_changes)
        self._saving = QTimer(self, singleShot=True, interval=1000)
        self._saving.timeout.connect(self._start_saving_state)
        self._watcher = DirectoryWatcher(lambda path: loop.call_soon_threadsafe(self.note_change, path))

    @property
    def workspace(self) -> Workspace:
        return self.catalogue.workspace

    @property
    def lacks_instructions(self) -> bool:
        """Whether the first folder has no instruction file, in use or not."""
        first = self.workspace.folders[:1]
        described = (
            rule.folder
            for rule in self.rules
            if rule.block is Block.PROJECT and rule.trigger is Trigger.ALWAYS and rule.text.strip()
        )
        return bool(first) and first[0] not in described

    async def open_folders(self, paths: Iterable[Path]) -> None:
        try:
            workspace = await asyncio.to_thread(Workspace.open, list(paths))
        except Problem as problem:
            self.intents.complain.emit(problem.notice)
            return
        if workspace != self.workspace:
            self._stop_search.set()
            self.catalogue, self._stop_search = Catalogue(workspace), threading.Event()
            self._snapshot, self._unexamined = None, []
            self.rules = [rule for rule in self.rules if rule.folder in (None, *workspace.folders)]
            self.state.folders = [str(folder) for folder in workspace.folders]
            self.state.recent = list(dict.fromkeys([*self.state.folders, *self.state.recent]))[:MAX_RECENT]
            self.remember()
            self.workspace_changed.emit()
            self.rules_changed.emit()
        self.refresh(search=True)

    async def fresh_settings(self) -> Settings:
        """The file as it is now or, while it is broken, the last good settings."""
        async with self._config_lock:
            try:
                settings, problem = await asyncio.to_thread(load_and_keep), None
            except Problem as failure:
                kept = self.settings if self.settings != Settings() else await asyncio.to_thread(last_good)
                settings, problem = kept, failure.notice
        if problem != self.settings_problem:
            self.settings_problem = problem
            self.problems_changed.emit()
        if settings != self.settings:
            before, self.settings = self.settings, settings
            self.settings_changed.emit()
            self.refresh(search=_search_terms(before) != _search_terms(settings))
            if self.servers.in_use and before.mcp_servers != settings.mcp_servers:
                self.start_servers()
        return settings

    async def apply(self, prepare: Callable[[], Change]) -> Change:
        """Work out a change and make it, both on a worker thread. One change is made at a time."""

        def make() -> Change:
            change = prepare()
            self.snapshots.note_own(change)
            change.apply()
            return change

        async with self._config_lock:
            change = await asyncio.to_thread(make)
        await self.fresh_settings()
        self._changed.update(edit.path for edit in change.edits)
        self._report_changes()
        return change

    async def try_to_apply(self, prepare: Callable[[], Change]) -> bool:
        """For a caller with no place of its own to show a failure."""
        try:
            await self.apply(prepare)
        except Problem as problem:
            self.intents.complain.emit(problem.notice)
            return False
        return True

    def set_settings(self, **values: object) -> None:
        self.tasks.start(self.try_to_apply(lambda: set_values(config_path(), values)))

    def start_servers(self, restart: str = "") -> None:
        self.tasks.start(self.servers.follow(self.settings, restart))

    async def store_key(self, address: str, key: str) -> None:
        require_sendable(key)
        if not await asyncio.to_thread(self.keychain.store, address, key):
            self.warn_of_lost_key()

    def warn_of_lost_key(self) -> None:
        self.intents.announce.emit(
            tr("This computer has no keychain, so the key is kept only until you close Ustav.")
        )

    def refresh(self, search: bool = False) -> None:
        self.tasks.coalesce("refresh", self._refresh)
        if search:
            self.tasks.coalesce("search", self._search)

    def recheck_everything(self) -> None:
        """Not every directory is watched, and a watch may have been refused."""
        self.refresh(search=True)
        self.files_changed.emit(set())

    def watch(self, purpose: str, directories: Iterable[Path]) -> None:
        self._watched[purpose] = list(directories)
        self.tasks.coalesce("watch", self._renew_watches)

    def note_change(self, path: Path) -> None:
        self._changed.add(path)
        if not self._settle.isActive():
            self._settle.start()

    def remember(self) -> None:
        self._saving.start()

    async def close(self) -> None:
        self._stop_search.set()
        await self.tasks.close()
        await asyncio.to_thread(self._watcher.close)
        await self.servers.close()
        await self.providers.close()
        await self.database.close()
        self._saving.stop()
        await self._save_state()

    def _start_saving_state(self) -> None:
        self.tasks.coalesce("save", self._save_state)

    async def _save_state(self) -> None:
        await asyncio.to_thread(save_state, copy.deepcopy(self.state))

    def _report_changes(self) -> None:
        changed, self._changed = self._changed, set()
        if changed:
            self.tasks.start(self._react_to(changed))
            self.files_changed.emit(changed)

    async def _react_to(self, changed: set[Path]) -> None:
        self.refresh()
        names = {*instruction_names(self.settings), GIT_IGNORE, KODA_IGNORE}
        inside = [path for path in changed if self.workspace.folder_of(path)]
        reshaped = (path.name in names or is_directory(path) for path in inside)
        if (inside and depends_on_files(self.rules)) or await asyncio.to_thread(any, reshaped):
            self.refresh(search=True)

    async def _refresh(self) -> None:
        settings, catalogue, problem = await self.fresh_settings(), self.catalogue, None
        try:
            await asyncio.to_thread(catalogue.workspace.require_present)
        except Problem as failure:
            problem = failure.notice
        snapshot = await asyncio.to_thread(catalogue.snapshot, settings)
        if catalogue is not self.catalogue:
            return
        if problem != self.folder_problem:
            self.folder_problem = problem
            self.problems_changed.emit()
        self.watch("rules", snapshot.directories)
        # The rules are listed at once. Those that have not changed keep their findings meanwhile.
        before, self._unexamined = self._unexamined, snapshot.all
        if before != snapshot.all:
            same = {rule.key for rule in set(before).intersection(snapshot.all)}
            kept = {rule.key: rule for rule in self.rules if rule.key in same}
            self._show_rules([kept.get(rule.key, rule) for rule in snapshot.all])
        self._snapshot = snapshot
        self.tasks.coalesce("doctor", self._examine)

    def doctor(self, rules: RuleSet) -> Doctor:
        context = self._context or stated_context(self.settings.model)
        return Doctor(rules, self.settings, self.catalogue.inventories, context)

    def learn_context(self, length: int) -> None:
        """As the model's server has told it."""
        if length != self._context:
            self._context = length
            self.refresh()

    async def _examine(self) -> None:
        if snapshot := self._snapshot:
            pacer = Pacer(hurry=self._stop_search)
            examined = await asyncio.to_thread(self.doctor(snapshot).examined, rest=pacer.rest)
            if snapshot is self._snapshot:
                self._show_rules(examined)

    def _show_rules(self, rules: list[Rule]) -> None:
        if rules != self.rules:
            self.rules = rules
            self.rules_changed.emit()

    async def _search(self) -> None:
        await asyncio.to_thread(self.catalogue.search, self.settings, self._stop_search)
        self.refresh()

    async def _renew_watches(self) -> None:
        wanted = [config_path().parent, *self.workspace.folders]
        # When there are too many, those that the user has in view come first.
        for purpose in sorted(self._watched, key=lambda purpose: purpose == "rules"):
            wanted += self._watched[purpose]
        if await asyncio.to_thread(self._watcher.watch, wanted):
            self.refresh()  # A file may have changed just before its watch began.
            self.files_changed.emit(set())


def _search_terms(settings: Settings) -> object:
    return settings.project_doc_fallback_filenames, settings.project_root_markers, settings.file_filtering
