"""While the explorer's search box has a text, this list of the files found stands in the tree's place."""

import asyncio
import threading
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ustav.core.documents.mentions import Place
from ustav.core.workspace.finding_names import files_named
from ustav.ui.explorer.file_icons import icon_of_file
from ustav.ui.kit.icons import icon
from ustav.ui.kit.labels import tip
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

MAX_FOUND, TYPING_PAUSE_SECONDS = 200, 0.12


class FoundFiles(QListWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks = state, Tasks(self)
        self._paths: list[Path] = []
        self.setAccessibleName(tr("Matching files"))
        self.setProperty("look", "bare")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        self.hide()

    def search(self, query: str) -> None:
        self._tasks.replace("search", self._search(query)) if query else self._tasks.cancel("search")

    def path_of(self, item: QListWidgetItem | None) -> Path | None:
        return self._paths[place] if item and (place := self.row(item)) < len(self._paths) else None

    def _open(self, item: QListWidgetItem) -> None:
        if path := self.path_of(item):
            self._state.documents.open_at(path, Place(), is_passing=True)

    async def _search(self, query: str) -> None:
        await asyncio.sleep(TYPING_PAUSE_SECONDS)
        workspace, stop = self._state.folders.workspace, threading.Event()
        found = files_named(
            workspace.folders, query, self._state.settings.current.ignore_filter(workspace), stop
        )
        try:
            paths = await asyncio.to_thread(list, islice(found, MAX_FOUND + 1))
        finally:
            stop.set()
        self.clear()
        self._paths = paths[:MAX_FOUND]
        for path in self._paths:
            QListWidgetItem(icon(*icon_of_file(path)), workspace.short(path), self).setToolTip(
                tip(workspace.short(path))
            )
        if not paths or len(paths) > MAX_FOUND:
            more = tr("There are more. Type more of the name.") if paths else tr("No file has such a name.")
            QListWidgetItem(more, self).setFlags(Qt.ItemFlag.NoItemFlags)
