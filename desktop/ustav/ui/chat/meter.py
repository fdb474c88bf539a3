"""The meter shows how full the model's context is, and offers ways to make room."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from ustav.core.history.entries import tokens_in_use
from ustav.core.request.compaction import FULL
from ustav.ui.kit.controls import Menu, RowButton
from ustav.ui.kit.labels import SMALL, label, tip
from ustav.ui.kit.layout import row
from ustav.ui.kit.theme import colour
from ustav.ui.state.conversation import Conversation
from ustav.wording.language import share, tr


class _Ring(QWidget):
    percent = 0

    def paintEvent(self, event: QPaintEvent) -> None:
        ring = QRectF(2, self.height() / 2 - 6, 12, 12)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("outline"), 2.2))
            painter.drawEllipse(ring)
            tone = "warning" if self.percent >= 100 * FULL else "accent"
            painter.setPen(QPen(colour(tone), 2.2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
            painter.drawArc(ring, 90 * 16, -360 * 16 * min(100, self.percent) // 100)


class Meter(RowButton):
    def __init__(self, conversation: Conversation) -> None:
        self._ring, self._amount = _Ring(), label(tone="muted", scale=SMALL)
        self._ring.setFixedSize(16, 18)
        super().__init__(tr("The model's memory"), row(self._ring, self._amount, spacing=3, margins=4))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._conversation = conversation
        self.clicked.connect(self._open_menu)
        conversation.controls_changed.connect(self.refresh)

    def refresh(self) -> None:
        used, length = tokens_in_use(self._conversation.history), self._conversation.context_length
        self._ring.percent = percent = share(used, length)
        self._ring.update()
        # Without its figure, the ring is taken for a sign of waiting.
        self._amount.setText(tr("{percent}%", percent=percent))
        self.setAccessibleDescription(tr("This chat fills {percent}% of the model's memory", percent=percent))
        self.setToolTip(tip(self.accessibleDescription()))
        self.setHidden(not (used and length))
        self.updateGeometry()

    def _open_menu(self) -> None:
        menu = Menu(self)
        menu.addAction(self.accessibleDescription()).setEnabled(False)
        compress = menu.add(
            tr("Compress the chat into a summary"), self._conversation.compress, "fold-vertical"
        )
        compress.setEnabled(not self._conversation.busy)
        menu.open_at(self)
