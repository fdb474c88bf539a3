"""This module provides a block of code, and text that follows the theme."""

from PySide6.QtCore import QEvent, QMimeData, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QFrame

from ustav.core.documents.markdown import as_html
from ustav.ui.kit.controls import button
from ustav.ui.kit.highlight import Highlighter
from ustav.ui.kit.labels import SMALL, Line, TextBlock
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.theme import theme_name
from ustav.wording.language import tr


class ThemedBlock(TextBlock):
    """This is for text with colours written into it, which has to be drawn again in another theme."""

    theme_changed = Signal()

    def __init__(self, scale: float = 1, mono: bool = False) -> None:
        self._theme = theme_name()
        super().__init__(scale=scale, mono=mono)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._theme != theme_name():
            self._theme = theme_name()
            self.theme_changed.emit()


def copy_text(text: str) -> None:
    QApplication.clipboard().setText(text)


def copy_formatted(markdown: str) -> None:
    """Word and mail programs take the HTML, and others the text."""
    data = QMimeData()
    data.setText(markdown)
    data.setHtml(f'<meta charset="utf-8">{as_html(markdown)}')
    QApplication.clipboard().setMimeData(data)


class CodeBlock(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "code")
        self._code = ""
        self._language, self._view = Line(tone="muted", scale=SMALL), ThemedBlock(mono=True)
        self._highlighter = Highlighter(self._view.document(), "")
        self._view.theme_changed.connect(self._highlighter.refresh)
        copy = button(tr("Copy code"), lambda: copy_text(self._code), "icon", "copy")
        self.setLayout(
            column(row(self._language, STRETCH, copy), self._view, spacing=0, margins=(12, 2, 4, 10))
        )

    def show_code(self, code: str, language: str) -> None:
        self._language.setText(language)
        self._highlighter.language = language.lower()
        if code.startswith(self._code):
            # Appending keeps the colours and the selection while the code streams in.
            cursor = QTextCursor(self._view.document())
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.insertText(code[len(self._code) :])
        else:
            self._view.setPlainText(code)
        self._code = code
