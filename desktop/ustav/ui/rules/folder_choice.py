"""The folder that a rule is for is picked from a tree."""

import asyncio
import threading
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from ustav.core.workspace.finding_names import folders_below
from ustav.ui.kit.icons import icon
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class FolderChoice(QTreeWidget):
    def __init__(self, state: AppState, chosen: str) -> None:
        super().__init__()
        # It is a path from the project's folder, with slashes.
        self.chosen = chosen
        self._state, self._tasks, self._top = state, Tasks(self), Path()
        self._items: dict[str, QTreeWidgetItem] = {}
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(16)
        self.setAccessibleName(tr("Folder"))
        self.setProperty("look", "boxed")
        self.setFixedHeight(150)
        self.currentItemChanged.connect(self._note_choice)

    def look_in(self, top: Path) -> None:
        if top != self._top:
            self._top = top
            self._tasks.replace("list", self._list())

    def choose(self, name: str) -> None:
        self.chosen = name
        if name and name not in self._items:  # It may be gone, or belong to another project.
            self._add(name, name)
        if name:
            self.setCurrentItem(self._items[name])

    def _note_choice(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.chosen = item.data(0, Qt.ItemDataRole.UserRole)

    def _add(self, name: str, shown: str) -> None:
        parent = self._items.get(name.rpartition("/")[0]) if shown != name else None
        self._items[name] = item = QTreeWidgetItem(parent or self.invisibleRootItem(), [shown])
        item.setIcon(0, icon("folder", "muted"))
        item.setData(0, Qt.ItemDataRole.UserRole, name)

    async def _list(self) -> None:
        ignore, stop = (
            self._state.settings.current.ignore_filter(self._state.folders.workspace),
            threading.Event(),
        )
        try:
            found = await asyncio.to_thread(folders_below, self._top, ignore, stop)
        finally:
            stop.set()
        self._items.clear()
        self.clear()
        for path in found:
            self._add(path.relative_to(self._top).as_posix(), path.name)
        if not (found or self.chosen):
            QTreeWidgetItem(self, [tr("This project has no folders inside it.")]).setFlags(
                Qt.ItemFlag.NoItemFlags
            )
        self.expandAll()
        self.choose(self.chosen)
