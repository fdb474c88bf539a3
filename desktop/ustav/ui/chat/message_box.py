"""This is the box that a message is typed in."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from ustav.ui.chat.attachments import can_attach
from ustav.ui.kit.markdown import PROSE_SCALE
from ustav.ui.kit.theme import font
from ustav.wording.language import tr

MIN_LINES, MAX_LINES = 2, 8


class MessageBox(QPlainTextEdit):
    submitted = Signal()
    escaped = Signal()
    paged = Signal(bool)  # whether up
    attached = Signal(object)  # QMimeData

    def __init__(self) -> None:
        super().__init__(placeholderText=tr("Describe a task. Type @ to attach a file"), tabChangesFocus=True)
        self.setProperty("look", "bare")
        self.setAccessibleName(tr("Message"))
        self.setFont(font(PROSE_SCALE))
        self.setAcceptDrops(False)  # The whole chat takes them.
        self.composing = False
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.composing:
            self.escaped.emit()
        elif (
            event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown) and not self.verticalScrollBar().maximum()
        ):
            self.paged.emit(event.key() == Qt.Key.Key_PageUp)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        elif not self.composing:  # Then Enter only confirms the input method's text.
            self.submitted.emit()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return can_attach(source) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if can_attach(source):
            self.attached.emit(source)
        else:
            super().insertFromMimeData(source)

    def _fit(self) -> None:
        lines = min(MAX_LINES, max(MIN_LINES, int(self.document().size().height())))
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 10)
