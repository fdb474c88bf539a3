"""The project explorer shows the tree, and under it the rules for the selected file."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QTreeWidgetItem

from ustav.core.documents.mentions import Place
from ustav.core.history.events import Compacted, Event, StepStarted
from ustav.core.rules.rule import Rule
from ustav.ui.explorer.applicable_rules import ApplyingRules
from ustav.ui.explorer.badges import badges
from ustav.ui.explorer.delegate import RowPainter
from ustav.ui.explorer.menu import context_menu
from ustav.ui.explorer.search import FoundFiles
from ustav.ui.explorer.tree import ProjectTree
from ustav.ui.kit.controls import button, line_edit
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.panel import Panel
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.documents import is_viewed
from ustav.ui.state.pacer import paced
from ustav.wording.language import tr


class ExplorerPanel(Panel):
    def __init__(self, state: AppState) -> None:
        self._service = button(tr("Show service files"), self._toggle_service_files, "icon", "file-cog")
        self._service.setCheckable(True)
        self._service.setChecked(state.memory.window.shows_service_files)
        super().__init__(tr("Files"), self._service)
        self._state = state
        self._tasks = Tasks(self)
        self._tree = ProjectTree(state)
        self._painter = RowPainter(self._tree, state)
        self._tree.setItemDelegate(self._painter)
        self._tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        about = hint(tr("The files of your folder will be here, with badges on those that hold rules."))
        choose = button(tr("Open a folder…"), state.intents.choose_folder.emit, "link")
        self._empty = framed(column(about, choose, STRETCH, margins=(14, 0, 12, 0)))
        self._applying = ApplyingRules(state)
        self._query, self._found = line_edit(tr("Find a file"), example=tr("Find a file")), FoundFiles(state)
        self._query.setClearButtonEnabled(True)
        self._query.textChanged.connect(self._search)
        state.folders.changed.connect(self._query.clear)
        lists = column(self._tree, self._found)
        self.setLayout(
            column(
                self._empty,
                row(self._query, margins=(10, 0, 10, 6)),
                lists,
                self._applying,
                spacing=0,
                grow=lists,
            )
        )
        self.setMinimumWidth(180)
        self.setFocusProxy(self._tree)

        self._tree.currentItemChanged.connect(self._show_selection)
        self._tree.itemActivated.connect(self._open)
        self._tree.itemClicked.connect(self._glance)
        self._tree.customContextMenuRequested.connect(self._open_menu)
        state.rules.changed.connect(self._show_rules)
        state.conversation.controls_changed.connect(self._show_badges)
        state.conversation.happened.connect(self._on_event)
        state.intents.mark_covered.connect(self._mark)
        self._show_rules()

    def _show_rules(self) -> None:
        self._empty.setHidden(bool(self._state.folders.workspace.folders))
        self._query.setHidden(not self._state.folders.workspace.folders)
        self._tree.setHidden(self._query.isHidden() or not self._found.isHidden())
        if marked := self._painter.marked_rule:
            self._painter.marked_rule = next((r for r in self._state.rules.all if r.key == marked.key), None)
        self._show_badges()
        self._show_selection()

    def _search(self, query: str) -> None:
        self._found.setVisible(bool(query.strip()))
        self._found.search(query.strip())
        self._show_rules()

    def _toggle_service_files(self) -> None:
        self._state.memory.window.shows_service_files = self._service.isChecked()
        self._state.memory.save_soon()
        self._tree.reload_all()
        self._state.intents.service_files_toggled.emit()

    def _show_badges(self) -> None:
        self._tasks.coalesce("badges", self._work_out_badges)

    async def _work_out_badges(self) -> None:
        state = self._state
        found = await paced(partial(badges, state.rules.all, state.conversation, state.folders.workspace))
        self._painter.badges = found
        self._painter.enforced = [
            r for r in state.rules.all if r.enforced and any(check.guard for check in r.checks)
        ]
        self._tree.viewport().update()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, StepStarted | Compacted):
            self._show_badges()

    def _mark(self, rule: Rule, marked: bool) -> None:
        present = self._painter.marked_rule
        if marked or (present and present.key == rule.key):
            self._painter.marked_rule = rule if marked else None
            self._tree.viewport().update()

    def _show_selection(self) -> None:
        node = self._tree.node_of(self._tree.currentItem())
        if node:  # The badge is only painted, so a screen reader has to be told.
            node.item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, self._painter.explanation(node))
        self._applying.show_for(node.path if node else None)

    def _open(self, item: QTreeWidgetItem) -> None:
        if (node := self._tree.node_of(item)) and not node.is_directory:
            self._state.documents.open(node.path)

    def _glance(self, item: QTreeWidgetItem) -> None:
        if (node := self._tree.node_of(item)) and not node.is_directory and is_viewed(node.path):
            self._state.documents.open_at(node.path, Place(), is_passing=True)

    def _open_menu(self, point: QPoint) -> None:
        if node := self._tree.node_of(self._tree.itemAt(point)):
            context_menu(self, node, self._state).popup(self._tree.viewport().mapToGlobal(point))
