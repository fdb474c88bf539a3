"""For those who work by keyboard, or with a screen reader."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QApplication, QLayout, QWidget

MAX_ANNOUNCED = 1000


def announce(widget: QWidget, text: str) -> None:
    """For what appears by itself, away from the focus."""
    if QAccessible.isActive() and text:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text[:MAX_ANNOUNCED]))


def has_focus_within(widget: QWidget) -> bool:
    focused = widget.window().focusWidget()
    return focused is widget or widget.isAncestorOf(focused)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))) if layout else ():
        yield from [widget] if (widget := item.widget()) else _laid_out(item.layout())


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """In the order of the layouts. Qt's own is that of creation, which puts each new card last of all."""
    if widget.isVisible() and widget.isEnabled() and not widget.isWindow():
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        for child in dict.fromkeys((*_laid_out(widget.layout()), *children)):
            yield from tab_stops(child)


def move_focus(stops: Sequence[QWidget], forward: bool) -> None:
    focused = QApplication.focusWidget()
    if stops:
        place = stops.index(focused) if focused and focused in stops else -forward
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        stops[(place + (1 if forward else -1)) % len(stops)].setFocus(reason)
