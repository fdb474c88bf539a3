"""Completion offers suggestions for a `@path` or a `/command` that is being typed."""

import asyncio
import re
import threading

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ustav.core.chat.attachments import mention
from ustav.core.chat.slash_commands import SPELLINGS, Slash
from ustav.core.workspace.path_suggestions import suggest_paths
from ustav.core.workspace.words import folded
from ustav.ui.chat.message_box import MessageBox
from ustav.ui.kit.icons import icon
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_slash
from ustav.wording.language import tr

_TYPED_PATH = re.compile(r'(?<![^\s(«])@(?:"([^"]*)|([^\s"]*))$')
MAX_OFFERED = 12
_INSERTED = Qt.ItemDataRole.UserRole
_ICONS = {
    Slash.DESCRIBE: "file-pen-line",
    Slash.RULES: "scroll-text",
    Slash.TOOLS: "wrench",
    Slash.SKILLS: "graduation-cap",
    Slash.SUBAGENTS: "users",
    Slash.MEMORY: "brain",
    Slash.COMPRESS: "fold-vertical",
    Slash.UNDO: "undo-2",
    Slash.NEW: "square-pen",
    Slash.HELP: "circle-question-mark",
}


class Completion(QListWidget):
    """The focus stays in the box, whose arrows, Tab, Enter and Esc work this list while it is shown."""

    def __init__(self, box: MessageBox, state: AppState) -> None:
        super().__init__()
        self._box, self._state, self._tasks = box, state, Tasks(self)
        self._typed = ""
        self.setAccessibleName(tr("Suggestions"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.hide()
        self.itemClicked.connect(self._insert)
        box.cursorPositionChanged.connect(self._follow)
        box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or self.isHidden() or self._box.composing:
            return False
        assert isinstance(event, QKeyEvent)
        key, item = event.key(), self.currentItem()
        # Enter after a name that is typed in full sends the message.
        enter = (
            key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        whole = self._typed.rstrip("/") in (
            self.item(n).data(_INSERTED).rstrip("/") for n in range(self.count())
        )
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.setCurrentRow((self.currentRow() + (1 if key == Qt.Key.Key_Down else -1)) % self.count())
        elif key == Qt.Key.Key_Escape:
            self.hide()
        elif key == Qt.Key.Key_Tab or (enter and not (whole and self.currentRow() == 0)):
            self._insert(item)
        else:
            return False
        return True

    def _follow(self) -> None:
        cursor = self._box.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()[-300:]
        self._tasks.cancel("paths")
        if typed := _TYPED_PATH.search(before):
            self._typed = typed[0]
            self._tasks.replace("paths", self._offer_paths(typed[1] or typed[2] or ""))
        else:
            self._typed = before
            # An alias is offered only once it is being typed.
            known = (s for s, command in SPELLINGS.items() if s == command or len(before) > 1)
            typing = (s for s in known if before and not cursor.position() and s.startswith(before.lower()))
            offers = [(_ICONS[SPELLINGS[s]], f"{s} — {describe_slash(SPELLINGS[s])}", s) for s in typing]
            tasks = self._state.saved_tasks.all if before and not cursor.position() else ()
            offers += (
                ("play", task.command, task.command)
                for task in tasks
                if task.command.startswith(folded(before))
            )
            self._offer(offers[:MAX_OFFERED])

    async def _offer_paths(self, typed: str) -> None:
        workspace, stop = self._state.folders.workspace, threading.Event()
        ignore = self._state.settings.current.ignore_filter(workspace)
        try:
            paths = await asyncio.to_thread(suggest_paths, typed, workspace, ignore, stop)
        finally:
            stop.set()
        self._offer([("folder" if path.endswith("/") else "file", path, mention(path)) for path in paths])

    def _offer(self, offers: list[tuple[str, str, str]]) -> None:
        self.clear()
        for icon_name, text, inserted in offers:
            self.addItem(item := QListWidgetItem(icon(icon_name, "muted"), text))
            item.setData(_INSERTED, str(inserted))
        self.setCurrentRow(0)
        self.setHidden(not offers)
        if offers:
            self.setFixedHeight(len(offers) * self.sizeHintForRow(0) + 14)

    def _insert(self, item: QListWidgetItem) -> None:
        cursor = self._box.textCursor()
        # Qt counts in UTF-16 units.
        start = cursor.position() - len(self._typed.encode("utf-16-le", "replace")) // 2
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{item.data(_INSERTED)} ")
        self.hide()
