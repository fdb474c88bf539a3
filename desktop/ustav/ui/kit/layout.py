"""These are short ways to lay widgets out."""

from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ustav.ui.kit.keyboard import keeping_focus, reveal

# Among a layout's items, takes up the spare room. A number among them is a fixed gap.
STRETCH = None
_RESHAPING = (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show)

Item = QWidget | QLayout | int | None
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)


def _filled(box: Box, items: tuple[Item, ...], spacing: int, margins: Margins, grow: Item) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QWidget):
            box.addWidget(item, int(item is grow))
        elif item is not None:
            box.addLayout(item, int(item is grow))
    return box


def row(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins, grow)


def column(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins, grow)


def framed(layout: QLayout, look: str = "") -> QFrame:
    """`look` names a rule of the style sheet."""
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    content = QWidget()
    content.setObjectName("content")
    content.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def scroll_into_view(widget: QWidget) -> None:
    """It may lie below the edge of a small window, once it is laid out."""
    for delay in (50, 250):  # Each enclosing layout grows one turn of the event loop after the one inside it.
        QTimer.singleShot(delay, widget, partial(reveal, widget))


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    with keeping_focus(layout):
        _empty(layout)


def _empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
        elif inner := item.layout():
            _empty(inner)


class Insulated(QWidget):
    """It gives its parent's layout a plain height, so a change next to it costs nothing in what it holds."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        content.setParent(self)

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESHAPING:
            content, width = self._content, self.width()
            height = (
                content.heightForWidth(width) if content.hasHeightForWidth() else content.sizeHint().height()
            )
            content.resize(width, height := max(0, height))
            self.setFixedHeight(height)
        return super().event(event)


class Flow(QLayout):
    """A flow is a row that wraps. Russian labels are long, and the window may be narrow."""

    def __init__(self, *widgets: QWidget, spacing: int = 8) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._sizes: list[tuple[QLayoutItem, int, int]] | None = None
        self.setSpacing(spacing)
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self._sizes = None

    def invalidate(self) -> None:
        self._sizes = None
        super().invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self._sizes = None
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        places = [place for _, place in self._places(1 << 20)]
        return QSize(places[-1].right() + 1, self.heightForWidth(1 << 20)) if places else QSize(0, 0)

    def minimumSize(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        if self._sizes is None:
            hints = ((item, item.sizeHint()) for item in self._items if not item.isEmpty())
            self._sizes = [(item, hint.width(), hint.height()) for item, hint in hints]
        height, spacing = max((size[2] for size in self._sizes), default=0), self.spacing()
        places, x, y = [], 0, 0
        for item, own_width, _ in self._sizes:
            wanted = min(own_width, width)
            if x and x + wanted > width:
                x, y = 0, y + height + min(6, spacing)
            places.append((item, QRect(x, y, wanted, height)))
            x += wanted + spacing
        return places
