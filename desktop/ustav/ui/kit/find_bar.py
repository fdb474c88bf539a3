"""Ctrl+F opens this bar, which finds a text in a chat or a file."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QTextEdit, QWidget
from shiboken6 import isValid

from ustav.core.workspace.words import with_plain_letters
from ustav.ui.kit.controls import button, line_edit
from ustav.ui.kit.labels import SMALL, label
from ustav.ui.kit.layout import row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import colour
from ustav.wording.language import tr

MAX_FOUND = 1000
# Each of these shows one place that was found. It may return the way to unmark it.
Show = Callable[[], Callable[[], None] | None]
Finder = Callable[[str], Awaitable[list[Show]]]
TextView = QTextEdit | QPlainTextEdit


def plain(text: str) -> str:
    """Letter case and «ё» do not count."""
    return with_plain_letters(text).lower()


def _marked(view: TextView, start: int, length: int) -> Callable[[], None] | None:
    if not isValid(view):
        return None
    cursor, marked = QTextCursor(view.document()), QTextEdit.ExtraSelection()
    cursor.setPosition(min(start, view.document().characterCount() - 1))
    view.setTextCursor(cursor)
    cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor, length)
    marked.cursor = cursor
    marked.format.setBackground(colour("accent_fill"))
    marked.format.setForeground(colour("on_accent"))
    view.setExtraSelections([marked])
    area = view.parentWidget()
    while area and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if isinstance(area, QScrollArea) and (content := area.widget()):
        point = view.viewport().mapTo(content, QPoint(0, view.cursorRect().center().y()))
        area.ensureVisible(0, point.y(), 0, area.height() // 3)
    return lambda: view.setExtraSelections([]) if isValid(view) else None


def found_in_texts(root: QWidget, wanted: str) -> list[Show]:
    """Find it in each text that is shown inside a widget, from the top down."""
    views: list[TextView] = [*root.findChildren(QTextEdit), *root.findChildren(QPlainTextEdit)]
    found: list[Show] = []
    for view in sorted(filter(QWidget.isVisible, views), key=lambda one: one.mapTo(root, QPoint()).y()):
        first, *rest = plain(view.document().toRawText()).split(plain(wanted), MAX_FOUND)
        start = 0
        for before in (first, *rest)[:-1]:
            start += (
                len(before.encode("utf-16-le", "replace")) // 2
            )  # Qt counts a letter outside the first plane twice.
            found.append(lambda view=view, start=start: _marked(view, start, len(wanted)))  # type: ignore[misc]
            start += len(wanted.encode("utf-16-le", "replace")) // 2
    return found[:MAX_FOUND]


class FindBar(QWidget):
    def __init__(self, finder: Finder, home: QWidget) -> None:
        """The focus goes back to `home` when the bar is closed."""
        super().__init__()
        self._finder, self._home, self._tasks = finder, home, Tasks(self)
        self._found: list[Show] = []
        self._place = 0
        self._unmark: Callable[[], None] | None = None
        self._text, self._count = line_edit(tr("Find"), example=tr("Find")), label(tone="muted", scale=SMALL)
        tools = (
            button(tr("Previous"), lambda: self._step(-1), "icon", "chevron-up"),
            button(tr("Next"), lambda: self._step(1), "icon", "chevron-down"),
            button(tr("Close the search"), self._close, "icon", "x"),
        )
        self.setLayout(
            row(self._text, self._count, *tools, spacing=4, margins=(12, 6, 8, 4), grow=self._text)
        )
        self._text.textChanged.connect(self._search)
        self.hide()

    def open(self) -> None:
        self.show()
        self._text.selectAll()
        self._text.setFocus()
        self._search()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self._tasks.cancel("find")
        self._show([])
        self.hide()
        self._home.setFocus()

    def _search(self) -> None:
        async def search(text: str) -> None:
            self._show(await self._finder(text) if text.strip() else [])

        self._tasks.replace("find", search(self._text.text()))

    def _show(self, found: list[Show]) -> None:
        self._found, self._place = found, 0
        self._step(0)

    def _step(self, by: int) -> None:
        if self._unmark:
            self._unmark()
        self._place, self._unmark = (self._place + by) % max(1, len(self._found)), None
        if self._found:
            self._unmark = self._found[self._place]()
        counted = tr("{done} of {total}", done=self._place + 1, total=len(self._found))
        self._count.setText(counted if self._found else tr("Not found") * bool(self._text.text().strip()))
