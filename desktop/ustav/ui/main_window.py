"""The main window places the panels and connects what they ask of each other.

A dialog's code is loaded when it is opened.
"""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QDockWidget, QMainWindow, QMenu, QStackedWidget, QWidget

from ustav.ui.banners import Banners
from ustav.ui.chat.panel import ChatPanel
from ustav.ui.editor.tabs import Tabs
from ustav.ui.explorer.panel import ExplorerPanel
from ustav.ui.help.trouble import open_logs
from ustav.ui.kit.keyboard import has_focus_within, move_focus, tab_stops
from ustav.ui.kit.layout import column, framed
from ustav.ui.kit.panel import Panel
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


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._tasks = Tasks(self)
        self._may_close = False
        self._chat, self._home = ChatPanel(state), QStackedWidget()
        self._home.addWidget(self._chat)
        self._tabs = Tabs(state, self._home)
        self._centre = framed(column(Banners(state), self._tabs, spacing=0, grow=self._tabs), "surface")
        self._centre.setMinimumWidth(CHAT_WIDTH)
        self.setCentralWidget(self._centre)
        self.addToolBar(toolbar := Toolbar(state))
        explorer, rules, plan = self._place_docks()
        # In the order of Tab. F6 goes from one to the next.
        self._regions: list[tuple[QWidget, ...]] = [
            (toolbar,),
            (explorer,),
            (self._centre,),
            (rules.header, rules),
            (plan,),
        ]
        QShortcut(QKeySequence("F6"), self, lambda: self._next_region(1))
        QShortcut(QKeySequence("Shift+F6"), self, lambda: self._next_region(-1))
        QShortcut(QKeySequence("Ctrl+L"), self, self._focus_message)

        state.intents.open_settings.connect(self._open_settings)
        state.intents.open_help.connect(self._open_help)
        state.intents.focus_message.connect(self._focus_message)
        state.intents.inspect.connect(self._inspect)
        state.intents.show_task.connect(self._show_task)
        state.intents.run_command.connect(self._tabs.show_home)
        state.intents.attach.connect(self._tabs.show_home)
        state.conversation.restarted.connect(self._tabs.show_home)
        state.conversation.restarted.connect(self._follow_state)
        state.intents.open_history.connect(self._open_history)
        state.folders.changed.connect(self._follow_state)
        state.settings.changed.connect(self._follow_state)
        self._follow_state()

    def _place_docks(self) -> tuple[Panel, ...]:
        left, right = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
        panels = ExplorerPanel(self._state), RulesPanel(self._state), PlanPanel(self._state)
        explorer, rules, plan = map(self._dock, ("explorer", "rules", "plan"), panels, (left, right, right))
        self.setDockOptions(QMainWindow.DockOption.AnimatedDocks)
        self.resize(self.screen().availableSize().boundedTo(PREFERRED_SIZE))
        narrow = self.width() < PREFERRED_SIZE.width()
        if self.size() != PREFERRED_SIZE:  # With its frame it would not fit the screen.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.resizeDocks([explorer, rules], [230, 290] if narrow else [270, 340], Qt.Orientation.Horizontal)
        self.resizeDocks([rules, plan], [self.height() - 190, 130], Qt.Orientation.Vertical)
        return panels

    def _dock(self, name: str, panel: Panel, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(panel.accessibleName())
        dock.setObjectName(name)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        dock.setTitleBarWidget(panel.header)
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        return dock

    def restore_layout(self) -> None:
        """Call this once the theme is on: a maximised window keeps the separators as wide as they are now."""
        self.restoreGeometry(self._state.memory.window.geometry)
        self.restoreState(self._state.memory.window.docks)

    def remember_layout(self) -> None:
        remembered = self._state.memory.window
        remembered.geometry = bytes(self.saveGeometry().data())
        remembered.docks = bytes(self.saveState().data())

    def take_over_from(self, old: "MainWindow") -> None:
        self.restore_layout()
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
        if self._centre in region and self._chat.isVisible():
            self._chat.setFocus()
        else:
            next(tab_stops(*region)).setFocus(Qt.FocusReason.TabFocusReason)

    def _focus_message(self) -> None:
        self._tabs.show_home()
        self._chat.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._state.conversation.stop()
        else:
            super().keyPressEvent(event)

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
        ready = folders and (state.settings.current.model or self._state.conversation.history)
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

    def _open_history(self) -> None:
        from ustav.ui.history.dialog import HistoryDialog

        HistoryDialog(self, self._state).open()

    def _show_task(self, task_id: str) -> None:
        from ustav.ui.chat.subagent import SubagentDialog

        SubagentDialog(self, self._state, task_id).open()

    def _inspect(self, title: str, steps: "list[Fetch]") -> None:
        from ustav.ui.inspector.dialog import Inspector

        Inspector(QApplication.activeModalWidget() or self, title, steps).open()
