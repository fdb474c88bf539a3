"""The docks stand on both sides of the chat. Each can be hidden, and gives way when a file needs room."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow

from ustav.ui.kit.panel import Panel

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
EXPLORER, CHATS, RULES = ("explorer",), ("chats",), ("rules", "plan")
Group = tuple[str, ...]


class Docks(QObject):
    changed = Signal()

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.all: dict[str, QDockWidget] = {}
        # These were hidden for a file's sake, and come back when it is closed.
        self._gave_way: list[Group] = []

    def add(self, name: str, panel: Panel, area: Qt.DockWidgetArea) -> QDockWidget:
        self.all[name] = dock = QDockWidget(panel.accessibleName())
        dock.setObjectName(name)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        dock.setTitleBarWidget(panel.header)
        dock.setWidget(panel)
        self._window.addDockWidget(area, dock)
        return dock

    def is_shown(self, group: Group) -> bool:
        return any(name in self.all and not self.all[name].isHidden() for name in group)

    def show(self, group: Group, is_wanted: bool = True) -> None:
        self._gave_way = [one for one in self._gave_way if one != group]
        self._set(group, is_wanted)
        if is_wanted:
            self.make_room(keep=group)

    def make_room(self, keep: Group = ()) -> None:
        for groups in ([RULES], [EXPLORER, CHATS]):
            if keep not in groups and self._lacks_room():
                for group in filter(self.is_shown, groups):
                    self._set(group, False)
                    self._gave_way.append(group)

    def bring_back(self) -> None:
        while self._gave_way:
            self._set(self._gave_way.pop(), True)

    def _lacks_room(self) -> bool:
        widths: dict[Qt.DockWidgetArea, int] = {}
        for dock in (dock for dock in self.all.values() if not dock.isHidden()):
            area = self._window.dockWidgetArea(dock)
            widths[area] = max(widths.get(area, 0), dock.minimumSizeHint().width())
        centre = self._window.centralWidget()
        return (centre.minimumWidth() if centre else 0) + sum(widths.values()) > self._window.width()

    def _set(self, group: Group, is_shown: bool) -> None:
        for name in (name for name in group if name in self.all):
            self.all[name].setVisible(is_shown)
        self.changed.emit()
