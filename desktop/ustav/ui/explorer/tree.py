"""The tree of the opened folders is lazy. A directory is read only when expanded, on a worker thread."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.directories import Entry, list_entries
from ustav.core.workspace.folders import folder_name
from ustav.core.workspace.ignore import IGNORE_FILES
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import number, tr

# Rows are made on the interface's thread, so a huge directory is shown a page at a time.
PAGE_ROWS = 500


@dataclass(eq=False)
class Node:
    path: Path
    item: QTreeWidgetItem
    is_directory: bool
    hidden: Notice | None = None
    problem: Notice | None = None
    limit: int = PAGE_ROWS


class ProjectTree(QTreeWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(0)  # The delegate indents, so that a selected row is marked from edge to edge.
        self.setExpandsOnDoubleClick(False)
        self.setAccessibleName(tr("Project files"))
        self.setMouseTracking(True)
        self.setDragDropMode(QTreeWidget.DragDropMode.DragOnly)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._state, self._tasks = state, Tasks(self)
        # By the number in each row's data. Two opened folders may hold the same path.
        self._nodes: dict[int, Node] = {}
        self.itemExpanded.connect(self._on_expanded)
        self.itemCollapsed.connect(self._watch)
        self.itemClicked.connect(self._on_clicked)
        state.folders.changed.connect(self._show_folders)
        state.folders.files_changed.connect(self._follow_disk)
        state.settings.changed.connect(self.reload_all)
        self._show_folders()

    def node_of(self, item: QTreeWidgetItem | None) -> Node | None:
        """Return the item's node, or None for the row that shows more."""
        return self._nodes.get(item.data(0, Qt.ItemDataRole.UserRole)) if item else None

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(node.path)) for node in filter(None, map(self.node_of, items))])
        return data

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.CopyAction

    def _new_node(self, path: Path, is_directory: bool) -> Node:
        node = Node(path, QTreeWidgetItem([folder_name(path)]), is_directory)
        self._nodes[id(node)] = node
        node.item.setData(0, Qt.ItemDataRole.UserRole, id(node))
        if is_directory:
            node.item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return node

    def _children(self, item: QTreeWidgetItem) -> Iterator[Node]:
        return filter(None, (self.node_of(item.child(n)) for n in range(item.childCount())))

    def _open_directories(self, item: QTreeWidgetItem | None = None) -> Iterator[Node]:
        for node in self._children(item or self.invisibleRootItem()):
            if node.item.isExpanded():
                yield node
                yield from self._open_directories(node.item)

    def _show_folders(self) -> None:
        self._nodes.clear()
        self.clear()
        for folder in self._state.folders.workspace.folders:
            self.addTopLevelItem(item := self._new_node(folder, is_directory=True).item)
            item.setExpanded(True)

    def _on_clicked(self, item: QTreeWidgetItem) -> None:
        if node := self.node_of(item):
            item.setExpanded(node.is_directory and not item.isExpanded())
        elif node := self.node_of(item.parent()):
            node.limit += PAGE_ROWS
            self._reload(node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.currentItem()
        is_file = (node := self.node_of(item)) and not node.is_directory
        if item and not is_file and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._on_clicked(item)
        else:
            super().keyPressEvent(event)

    def _on_expanded(self, item: QTreeWidgetItem) -> None:
        if node := self.node_of(item):
            for opened in (node, *self._open_directories(item)):
                self._reload(opened)
        self._watch()

    def _watch(self) -> None:
        self._state.folders.watch("explorer", [node.path for node in self._open_directories()])

    def reload_all(self) -> None:
        self._follow_disk(set())

    def _follow_disk(self, changed: set[Path]) -> None:
        everything = not changed or any(path.name in IGNORE_FILES for path in changed)
        touched = {place for path in changed for place in (path, *path.parents)}
        for node in self._open_directories():
            if everything or node.path in touched:
                self._reload(node)

    def _reload(self, node: Node) -> None:
        self._tasks.coalesce(str(id(node)), partial(self._list, node))

    async def _list(self, node: Node) -> None:
        if id(node) not in self._nodes:
            return
        ignore = self._state.settings.current.ignore_filter(self._state.folders.workspace)
        try:
            entries, node.problem = await asyncio.to_thread(list_entries, node.path, ignore), None
        except Problem as problem:
            entries, node.problem = [], problem.notice
        if not self._state.memory.window.shows_service_files:
            entries = [entry for entry in entries if not entry.name.startswith((".", "~$"))]
        if id(node) in self._nodes:
            self._show_entries(node, entries)

    def _show_entries(self, parent: Node, entries: list[Entry]) -> None:
        """Rows that stay are kept, with their selection and whatever is expanded below them."""
        shown, item = entries[: parent.limit], parent.item
        wanted = {(entry.name, entry.is_directory) for entry in shown}
        kept: dict[str, Node] = {}
        for index in reversed(range(item.childCount())):
            node = self.node_of(item.child(index))
            if node and (node.path.name, node.is_directory) in wanted:
                kept[node.path.name] = node
            else:
                self._forget(node)
                item.takeChild(index)
        for index, entry in enumerate(shown):
            if (node := kept.get(entry.name)) is None:
                node = self._new_node(parent.path / entry.name, entry.is_directory)
                item.insertChild(index, node.item)
            node.hidden = entry.hidden
        if len(entries) > len(shown):
            item.addChild(QTreeWidgetItem([tr("{n} more", n=number(len(entries) - len(shown)))]))
        self.viewport().update()

    def _forget(self, node: Node | None) -> None:
        if node:
            for child in self._children(node.item):
                self._forget(child)
            del self._nodes[id(node)]
