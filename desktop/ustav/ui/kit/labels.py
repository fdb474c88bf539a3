"""These widgets show text. None of them ever takes it for HTML."""

import html
import math
from typing import Any

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPaintEvent, QResizeEvent, QTextOption
from PySide6.QtWidgets import QLabel, QSizePolicy, QTextBrowser, QWidget

from ustav.ui.kit.icons import ICON_SIZE, paint_icon
from ustav.ui.kit.theme import colour, font

SMALL = 0.92
PILL_HEIGHT = 18


def tip(text: str) -> str:
    """Prepare text for a tooltip, which Qt always reads as rich text."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def set_style(widget: QWidget, name: str, value: str) -> None:
    """Change a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", tone: str = "", scale: float = 1, bold: bool = False, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("tone", tone)
    widget.setFont(font(scale, bold))
    if wrap:
        widget.setMinimumWidth(1)
    return widget


def hint(text: str = "") -> QLabel:
    return label(text, "muted", SMALL, wrap=True)


def heading(text: str) -> QLabel:
    """Make a heading to go over a group of rows."""
    return label(text.upper(), "muted", 0.85, bold=True)


class Line(QLabel):
    """This single line gives way with an ellipsis, and then shows all of itself in a tooltip."""

    def __init__(
        self, text: str = "", tone: str = "", scale: float = 1, bold: bool = False, mono: bool = False
    ) -> None:
        super().__init__(" ".join(text.splitlines()), textFormat=Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        self.setFont(font(scale, bold, mono))

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 2, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tip(self.text()) if self.sizeHint().width() > self.width() else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            # In a path, the end matters most.
            is_path = "/" in self.text().partition(" ")[0]
            side = Qt.TextElideMode.ElideLeft if is_path else Qt.TextElideMode.ElideRight
            shown = self.fontMetrics().elidedText(self.text(), side, self.width())
            painter.setPen(colour(self.property("tone") or "text"))
            painter.drawText(self.rect(), self.alignment(), shown)


class TwoLines(Line):
    """This title takes a second line where one is too short, and only then gives way."""

    def _lines(self) -> list[str]:
        text, metrics, width = self.text(), self.fontMetrics(), self.width()
        if metrics.horizontalAdvance(text) <= width:
            return [text]
        fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)[:-1]
        first = text[: len(fitting) + 1].rpartition(" ")[0] or fitting
        return [first, metrics.elidedText(text[len(first) :].lstrip(), Qt.TextElideMode.ElideRight, width)]

    def _fit(self) -> None:
        self.setFixedHeight(len(self._lines()) * self.fontMetrics().height())

    def setText(self, text: str) -> None:
        super().setText(text)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(colour(self.property("tone") or "text"))
            for place, line in enumerate(self._lines()):
                painter.drawText(0, self.fontMetrics().ascent() + place * self.fontMetrics().height(), line)


class TextBlock(QTextBrowser):
    """This selectable text is as tall as it needs to be and wraps even a long path."""

    def __init__(self, text: str = "", tone: str = "", scale: float = 1, mono: bool = False) -> None:
        super().__init__(openLinks=False)
        self._height_limit = 1 << 20
        self.setProperty("tone", tone)
        self.setFont(font(scale, mono=mono))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(False)
        self.setMinimumWidth(1)
        self.document().setDocumentMargin(0)
        self.document().setUndoRedoEnabled(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.setPlainText(text)
        self._fit()

    def limit_height(self, pixels: int) -> None:
        """Past this it scrolls."""
        self._height_limit = pixels
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._fit()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        # Returning nothing would let Qt load the file itself.
        return QImage(1, 1, QImage.Format.Format_Alpha8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        needed = max(math.ceil(self.document().size().height()), self.fontMetrics().height())
        if self.document().size().width() > self.viewport().width() + 1:
            needed += self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(min(needed, self._height_limit))


class Glyph(QWidget):
    """A glyph is an icon by itself."""

    def __init__(self, name: str, tone: str = "muted") -> None:
        super().__init__()
        self.setFixedSize(ICON_SIZE, max(ICON_SIZE, self.fontMetrics().height()))
        self.set(name, tone)

    def set(self, name: str, tone: str = "muted") -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self.rect(), self._name, self._tone)


class Spinner(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(ICON_SIZE, ICON_SIZE)
        self._angle = 0
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self.update)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._timer.start()
        elif event.type() == QEvent.Type.Hide:
            self._timer.stop()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._angle += 30
        with QPainter(self) as painter:
            painter.translate(QRectF(self.rect()).center())
            painter.rotate(self._angle)
            paint_icon(painter, QRectF(-8, -8, 16, 16), "loader-circle", "accent")


def pill_width(text: str) -> int:
    return 26 + QFontMetrics(font(0.85)).horizontalAdvance(text) + (3 if text else -3)


def paint_pill(painter: QPainter, rect: QRect, icon_name: str, text: str, tone: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(f"{tone}_soft"))
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    paint_icon(painter, QRect(rect.left() + 6, rect.top(), 11, rect.height()), icon_name, tone)
    painter.setPen(colour(tone))
    painter.setFont(font(0.85))
    room = rect.adjusted(21, 0, -5, 0)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)
    painter.restore()


class Pill(Line):
    def __init__(self, icon_name: str, text: str, tone: str) -> None:
        super().__init__(text, tone)
        self._icon_name = icon_name
        self.setFixedHeight(PILL_HEIGHT)

    def sizeHint(self) -> QSize:
        return QSize(pill_width(self.text()), PILL_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_pill(painter, self.rect(), self._icon_name, self.text(), self.property("tone"))
