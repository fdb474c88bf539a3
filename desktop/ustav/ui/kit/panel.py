"""Every docked panel has this frame."""

from PySide6.QtWidgets import QWidget

from ustav.ui.kit.labels import Line
from ustav.ui.kit.layout import STRETCH, row


class Panel(QWidget):
    """`header` becomes the dock's title bar, by which it can be dragged."""

    def __init__(self, title: str, *tools: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.header = QWidget()
        heading = Line(title, bold=True)
        heading.setMinimumHeight(28)
        self.header.setLayout(row(heading, STRETCH, *tools, spacing=2, margins=(14, 8, 12, 4)))
