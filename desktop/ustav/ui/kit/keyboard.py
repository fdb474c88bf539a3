"""This module helps those who work by keyboard, or with a screen reader."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLayout, QScrollArea, QTabWidget, QWidget

MAX_ANNOUNCED = 1000


def announce(widget: QWidget, text: str) -> None:
    """Tell a screen reader about what appears by itself, away from the focus."""
    if QAccessible.isActive() and text:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text[:MAX_ANNOUNCED]))


def has_focus_within(widget: QWidget) -> bool:
    focused = widget.window().focusWidget()
    return focused is widget or widget.isAncestorOf(focused)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))) if layout else ():
        yield from [widget] if (widget := item.widget()) else _laid_out(item.layout())


def parts_of(widget: QWidget) -> Iterable[QWidget]:
    """Return the parts in the order of the layouts.

    Qt's own order is that of creation, which puts each new card last of all.
    """
    first = [widget.tabBar()] if isinstance(widget, QTabWidget) else _laid_out(widget.layout())
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return dict.fromkeys((*first, *children))


def tab_stops(*parts: QWidget) -> Iterator[QWidget]:
    """What has the focus keeps its place while it is being hidden or disabled, so the focus stays near."""
    for part in parts:
        if not part.isWindow() and ((part.isVisible() and part.isEnabled()) or has_focus_within(part)):
            takes_tab = part.focusPolicy() & Qt.FocusPolicy.TabFocus and not part.focusProxy()
            if takes_tab or part is part.window().focusWidget():
                yield part
            yield from tab_stops(*parts_of(part))


def move_focus(parts: Iterable[QWidget], forward: bool) -> None:
    focused = QApplication.focusWidget()
    if stops := list(tab_stops(*parts)):
        place = stops.index(focused) if focused and focused in stops else -forward
        stop = stops[(place + (1 if forward else -1)) % len(stops)]
        stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        reveal(stop)


def reveal(widget: QWidget) -> None:
    area = widget.parentWidget()
    while area and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if isinstance(area, QScrollArea):
        area.ensureWidgetVisible(widget, 0, 12)


@contextmanager
def keeping_focus(layout: QLayout) -> Iterator[None]:
    """If a button in `layout` has the focus, what is about to be built in its place gets it."""

    def stops() -> list[QWidget]:
        return list(tab_stops(*_laid_out(layout)))

    owner = layout.parentWidget()
    focused = owner.window().focusWidget() if owner else None
    place = None
    if isinstance(focused, QAbstractButton) and any(map(has_focus_within, _laid_out(layout))):
        place = stops().index(focused)
    yield
    if owner and place is not None:
        passed_to = owner.window().focusWidget()

        def give_back() -> None:
            if owner.window().focusWidget() is passed_to and (rebuilt := stops()):
                rebuilt[min(place, len(rebuilt) - 1)].setFocus(Qt.FocusReason.TabFocusReason)

        # A layout shows new widgets by queued calls. Going twice round the queue gets behind them.
        QTimer.singleShot(0, layout, lambda: QTimer.singleShot(0, layout, give_back))
