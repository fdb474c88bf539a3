"""The bar at the top shows which folders are open, the actions, the chats and the settings."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from ustav.core.chat.slash_commands import NEEDS_IDLE_CHAT, Slash, Typed
from ustav.core.workspace.folders import folder_name
from ustav.ui.docks import CHATS, EXPLORER, RULES, Docks
from ustav.ui.kit.controls import Menu, Picker, button
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.theme import font
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_slash
from ustav.wording.language import tr

# On macOS, where Ctrl stands for Command, Command+H hides the program.
CHATS_KEYS = "Ctrl+Y" if sys.platform == "darwin" else "Ctrl+H"
# Each of these only leads to a part of the window that has its own button.
_FOR_TYPING = (Slash.TOOLS, Slash.SKILLS, Slash.SUBAGENTS, Slash.HELP, Slash.RULES)
MAX_TASKS = 40


class Toolbar(QToolBar):
    def __init__(self, state: AppState, docks: Docks) -> None:
        super().__init__(movable=False)
        self.setObjectName("toolbar")
        self._state, self._conversation = state, state.conversation
        self._folders = Picker(tr("Folders"), self._fill_menu)
        self._folders.setFont(font(bold=True))
        self._folders.setMaximumWidth(320)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        new_chat = button(tr("New chat"), state.conversation.restart, "flat", "square-pen")
        self._chats = button(tr("Chats"), state.intents.open_history.emit, "flat", "messages-square")
        settings = button(tr("Settings"), lambda: state.intents.open_settings.emit(""), "flat", "settings")
        self._actions = Picker(tr("Actions"), self._fill_actions)
        self._actions.show_value(tr("Actions"), "wand-sparkles")
        self._help = button(tr("Help"), self._open_help, "icon", "circle-question-mark")
        left = button(
            tr("Show the files"),
            lambda: docks.show(EXPLORER, not docks.is_shown(EXPLORER)),
            "icon",
            "panel-left",
        )
        right = button(
            tr("Rules"), lambda: docks.show(RULES, not docks.is_shown(RULES)), "flat", "panel-right"
        )
        right.setAccessibleName(tr("Show the rules and the plan"))
        self._docks, self._switches = docks, {EXPLORER: left, CHATS: self._chats, RULES: right}
        for switch in self._switches.values():
            switch.setCheckable(True)
        docks.changed.connect(self._show_docks)
        for widget in (
            left,
            self._folders,
            gap,
            self._actions,
            new_chat,
            self._chats,
            right,
            settings,
            self._help,
        ):
            self.addWidget(widget)
        for keys, action in (
            ("Ctrl+O", self._choose),
            ("Ctrl+N", new_chat.click),
            (CHATS_KEYS, self._chats.click),
            ("Ctrl+,", settings.click),
            ("F1", partial(state.intents.open_help.emit, "guide")),
        ):
            QShortcut(QKeySequence(keys), self, action)
        state.intents.choose_folder.connect(self._choose)
        state.folders.changed.connect(self._show_folders)
        self._show_folders()

    def _show_docks(self) -> None:
        for group, switch in self._switches.items():
            switch.setChecked(self._docks.is_shown(group))

    def _show_folders(self) -> None:
        names = self._state.folders.workspace.title
        self._folders.show_value(names or tr("No folder"), "folder-open")

    def _fill_actions(self, menu: Menu) -> None:
        for task in self._state.saved_tasks.all[:MAX_TASKS]:
            menu.add(task.title[:60], partial(self._state.intents.start_task.emit, task, ""), "play")
        menu.addSeparator()
        for command in (one for one in Slash if one not in _FOR_TYPING):
            item = menu.add(
                describe_slash(command), partial(self._state.intents.run_command.emit, Typed(command))
            )
            item.setEnabled(not (command in NEEDS_IDLE_CHAT and self._conversation.busy))
        menu.add(tr("Preview the request"), self._state.intents.preview_request.emit)

    def _open_help(self) -> None:
        menu, show = Menu(self._help), self._state.intents.open_help.emit
        guide = menu.add(tr("User guide"), partial(show, "guide"), "book-open")
        guide.setText(f"{guide.text()}\tF1")
        menu.add(tr("Open the folder of logs"), partial(show, "logs"), "folder-open")
        menu.add(tr("About Ustav"), partial(show, "about"), "info")
        menu.open_at(self._help)

    def _fill_menu(self, menu: Menu) -> None:
        folders = self._state.folders.workspace.folders
        menu.add(tr("Open a folder…"), self._choose, "folder-open")
        if folders:
            menu.add(tr("Add another folder…"), self._add, "folder-plus")
        for folder in folders:
            others = [other for other in folders if other != folder]
            menu.add(
                tr("Close “{name}”", name=folder_name(folder)), partial(self._open, *others), "x", str(folder)
            )
        if recent := [Path(path) for path in self._state.memory.window.recent if Path(path) not in folders]:
            menu.addSeparator()
            for folder in recent:
                menu.add(folder_name(folder), partial(self._open, folder), "history", str(folder))

    def _choose(self) -> None:
        self._pick(self._open)

    def _add(self) -> None:
        self._pick(partial(self._open, *self._state.folders.workspace.folders))

    def _pick(self, picked: Callable[[Path], object]) -> None:
        beside = next((folder.parent for folder in self._state.folders.workspace.folders), None)
        pick_path(self, tr("Open a folder"), picked, start=beside)

    def _open(self, *folders: Path) -> None:
        self._state.tasks.start(self._state.folders.open(folders))
