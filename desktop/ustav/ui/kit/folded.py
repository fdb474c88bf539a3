"""Content that is folded away is not even built until it is first opened."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from ustav.ui.kit.layout import column


class Folded(QWidget):
    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._layout = column()
        self.setLayout(self._layout)
        self.hide()

    @property
    def is_open(self) -> bool:
        return not self.isHidden()

    def toggle(self) -> None:
        if not self._layout.count():
            self._layout.addWidget(self._build())
        self.setHidden(self.is_open)
