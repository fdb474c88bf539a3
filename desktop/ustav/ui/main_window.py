"""The main window places the panels and connects what they ask of each other.

A dialog's code is loaded when it is opened.
"""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QMainWindow,
    QMenu,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from ustav.ui.banners import Banners
from ustav.ui.chat.panel import ChatPanel
from ustav.ui.docks import CHATS, EXPLORER, LEFT, RIGHT, RULES, Docks
from ustav.ui.editor.tabs import Tabs
from ustav.ui.explorer.panel import ExplorerPanel
from ustav.ui.help.trouble import open_logs
from ustav.ui.kit.find_bar import FindBar
from ustav.ui.kit.keyboard import has_focus_within, move_focus, tab_stops
from ustav.ui.kit.layout import column, framed
from ustav.ui.kit.panel import Panel
from ustav.ui.kit.rule_sets import dropped_rule_set
from ustav.ui.kit.tasks import Tasks
from ustav.ui.plan.panel import PlanPanel
from ustav.ui.rules.panel import RulesPanel
from ustav.ui.state.application import AppState
from ustav.ui.toolbar import Toolbar

if TYPE_CHECKING:
    from ustav.ui.inspector.dialog import Fetch

PREFERRED_SIZE = QSize(1360, 840)
# In a narrow window the docks give way before the pickers under the message are cut.
CHAT_WIDTH = 500
NARROW_CHAT_WIDTH, FILE_WIDTH = 400, 340


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._tasks = Tasks(self)
        self._may_close = False
        self.setAcceptDrops(True)
        self._chat, self._home = ChatPanel(state), QStackedWidget()
        self._home.addWidget(self._chat)
        self._wants_no_folder = False
        self._tabs, self._docks = Tabs(state), Docks(self)
        self._find_in_file = FindBar(self._tabs.find_text, self._tabs)
        self._files = framed(column(self._find_in_file, self._tabs, spacing=0, grow=self._tabs))
        self._split = QSplitter(childrenCollapsible=False)
        for part in (self._files, self._home):
            self._split.addWidget(part)
        self._banners = Banners(state)
        self._centre = framed(column(self._banners, self._split, spacing=0, grow=self._split), "surface")
        self.setCentralWidget(self._centre)
        self.addToolBar(toolbar := Toolbar(state, self._docks))
        explorer, rules, plan = self._place_docks()
        self._files.hide()
        self._follow_tabs()
        # In the order of Tab. F6 goes from one to the next.
        self._regions: list[tuple[QWidget, ...]] = [
            (toolbar,),
            (explorer, explorer.header),
            (self._files,),
            (self._banners, self._home),
            (rules.header, rules),
            (plan,),
        ]
        self._tabs.count_changed.connect(self._follow_tabs)
        QShortcut(QKeySequence.StandardKey.Find, self, self._find)
        for keys, step in (("Ctrl++", 1), ("Ctrl+=", 1), ("Ctrl+-", -1), ("Ctrl+0", 0)):
            QShortcut(QKeySequence(keys), self, partial(state.intents.step_text_size.emit, step))
        QShortcut(QKeySequence("F6"), self, lambda: self._next_region(1))
        QShortcut(QKeySequence("Shift+F6"), self, lambda: self._next_region(-1))
        QShortcut(QKeySequence("Ctrl+L"), self, self._focus_message)

        state.intents.open_settings.connect(self._open_settings)
        state.intents.open_help.connect(self._open_help)
        state.intents.focus_message.connect(self._focus_message)
        state.intents.inspect.connect(self._inspect)
        state.intents.show_task.connect(self._show_task)
        state.intents.chat_without_folder.connect(self._do_without_folder)
        state.intents.reveal_rule.connect(self._show_rules)
        state.intents.find_rule.connect(self._show_rules)
        state.conversation.restarted.connect(self._follow_state)
        state.intents.open_history.connect(self._toggle_chats)
        state.folders.changed.connect(self._follow_state)
        state.settings.changed.connect(self._follow_state)
        self._follow_state()

    def _place_docks(self) -> tuple[Panel, ...]:
        panels = ExplorerPanel(self._state), RulesPanel(self._state), PlanPanel(self._state)
        explorer, rules, plan = map(self._docks.add, (*EXPLORER, *RULES), panels, (LEFT, RIGHT, RIGHT))
        self.setDockOptions(QMainWindow.DockOption.AnimatedDocks)
        self.resize(self.screen().availableSize().boundedTo(PREFERRED_SIZE))
        narrow = self.width() < PREFERRED_SIZE.width()
        if self.size() != PREFERRED_SIZE:  # With its frame it would not fit the screen.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.resizeDocks([explorer, rules], [230, 290] if narrow else [270, 340], Qt.Orientation.Horizontal)
        self.resizeDocks([rules, plan], [self.height() - 190, 130], Qt.Orientation.Vertical)
        return panels

    def restore_layout(self) -> None:
        """Call this once the theme is on: a maximised window keeps the separators as wide as they are now."""
        self.restoreGeometry(self._state.memory.window.geometry)
        if self._state.memory.window.shows_chats:
            self._add_chats()
        self.restoreState(self._state.memory.window.docks)
        self._docks.changed.emit()

    def remember_layout(self) -> None:
        remembered = self._state.memory.window
        self._docks.bring_back()
        remembered.shows_chats = self._docks.is_shown(CHATS)
        remembered.geometry = bytes(self.saveGeometry().data())
        remembered.docks = bytes(self.saveState().data())

    def take_over_from(self, old: "MainWindow") -> None:
        self.restore_layout()
        self._wants_no_folder = old._wants_no_folder
        self._follow_state()
        self._docks.make_room()
        self.show()
        self._tabs.setCurrentIndex(old._tabs.currentIndex())
        for dialog in old.findChildren(QDialog, "settings"):
            self._open_settings(dialog.property("page"))
            dialog.close()
        old.hide()
        old.deleteLater()

    def focusNextPrevChild(self, forward: bool) -> bool:
        move_focus([part for region in self._regions for part in region], forward)
        return True

    def _next_region(self, step: int) -> None:
        regions = [region for region in self._regions if next(tab_stops(*region), None)]
        place = next((n for n, region in enumerate(regions) if any(map(has_focus_within, region))), 0)
        region = regions[(place + step) % len(regions)]
        if self._home in region and self._chat.isVisible():
            self._chat.setFocus()
        elif (main := region[0].focusProxy()) and main.isVisible():
            main.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            next(tab_stops(*region)).setFocus(Qt.FocusReason.TabFocusReason)

    def _follow_tabs(self) -> None:
        has_files, was_hidden = bool(self._tabs.count()), self._files.isHidden()
        self._home.setMinimumWidth(NARROW_CHAT_WIDTH)
        self._files.setMinimumWidth(FILE_WIDTH)
        self._centre.setMinimumWidth(NARROW_CHAT_WIDTH + FILE_WIDTH if has_files else CHAT_WIDTH)
        self._docks.make_room() if has_files else self._docks.bring_back()
        self._files.setVisible(has_files)
        if has_files and was_hidden:
            self._split.setSizes([self.width() // 2] * 2)

    def _find(self) -> None:
        """A click on a document leaves the focus in the explorer."""
        in_chat = self._files.isHidden() or has_focus_within(self._home)
        self._chat.find_bar.open() if in_chat else self._find_in_file.open()

    def _show_rules(self) -> None:
        self._docks.show(RULES)

    def _do_without_folder(self) -> None:
        self._wants_no_folder = True
        self._follow_state()

    def _focus_message(self) -> None:
        self._chat.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._state.conversation.stop()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_rule_set(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_rule_set(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._state.intents.add_rule_set.emit(path)

    def createPopupMenu(self) -> QMenu:
        # Qt's own menu would offer to hide the toolbar, with no way back.
        return None  # type: ignore[return-value]

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._state.rules.recheck_everything()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and any(document.unsaved for document in self._state.documents.all.values()):
            event.ignore()
            self._tasks.replace("close", self._close_after_asking())
            return
        self.remember_layout()
        self.closed.emit()

    async def _close_after_asking(self) -> None:
        self._may_close = await self._tabs.settle_unsaved()
        if self._may_close:
            self.close()

    def _follow_state(self) -> None:
        state = self._state
        folders = state.folders.workspace.folders
        self.setWindowTitle(f"{state.folders.workspace.title} — Ustav" if folders else "Ustav")
        ready = state.conversation.history or (
            state.settings.current.model and (folders or self._wants_no_folder)
        )
        if not ready:
            self._show_welcome()
        elif self._home.currentWidget() is not self._chat or not self.isVisible():
            self._home.setCurrentWidget(self._chat)
            self._chat.setFocus()

    def _show_welcome(self) -> None:
        from ustav.ui.welcome.page import WelcomePage

        if self._home.count() == 1:
            self._home.addWidget(WelcomePage(self._state))
        self._home.setCurrentIndex(1)
        if page := self._home.currentWidget():
            page.setFocus()

    def _open_settings(self, page: str) -> None:
        from ustav.ui.settings.dialog import SettingsDialog

        SettingsDialog(self, self._state, page).open()

    def _open_help(self, what: str) -> None:
        from ustav.ui.help.about import AboutDialog
        from ustav.ui.help.guide import GuideDialog

        if what == "logs":
            open_logs()
        else:
            (GuideDialog if what == "guide" else AboutDialog)(self).open()

    def _add_chats(self) -> None:
        from ustav.ui.history.panel import ChatsPanel

        self._docks.add(*CHATS, panel := ChatsPanel(self._state), LEFT).hide()
        self._regions.insert(2, (panel,))

    def _toggle_chats(self) -> None:
        if CHATS[0] not in self._docks.all:
            self._add_chats()
        self._docks.show(CHATS, is_wanted := not self._docks.is_shown(CHATS))
        if is_wanted and (panel := (dock := self._docks.all[CHATS[0]]).widget()):
            self.resizeDocks([dock], [self.height() * 3 // 5], Qt.Orientation.Vertical)
            panel.setFocus()

    def _show_task(self, task_id: str) -> None:
        from ustav.ui.chat.subagent import SubagentDialog

        SubagentDialog(self, self._state, task_id).open()

    def _inspect(self, title: str, steps: "list[Fetch]") -> None:
        from ustav.ui.inspector.dialog import Inspector

        Inspector(QApplication.activeModalWidget() or self, title, steps).open()
