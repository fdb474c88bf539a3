"""Lucide icons, drawn in the present theme's colours at the screen's own resolution."""

from functools import cache, lru_cache
from importlib.resources import files
from zipfile import ZipFile

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from ustav.ui.kit.theme import token

ICON_SIZE = 16


@cache
def _archive() -> ZipFile:
    return ZipFile(str(files("lucide") / "lucide.zip"))


@lru_cache(maxsize=512)
def _svg(name: str, colour: str) -> bytes:
    return _archive().read(f"{name}.svg").replace(b"currentColor", colour.encode())


def paint_icon(painter: QPainter, rect: QRect | QRectF, name: str, tone: str = "muted") -> None:
    """Centred in `rect`, and no larger than the standard size."""
    side = min(ICON_SIZE, rect.width(), rect.height())
    square = QRectF(0, 0, side, side)
    square.moveCenter(QRectF(rect).center())
    QSvgRenderer(_svg(name, token(tone))).render(painter, square)


class _Engine(QIconEngine):
    def __init__(self, name: str, tone: str) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._tone)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        tone = "faint" if mode == QIcon.Mode.Disabled else self._tone
        QSvgRenderer(_svg(self._name, token(tone))).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


def icon(name: str, tone: str = "text") -> QIcon:
    return QIcon(_Engine(name, tone))


def application_icon() -> QIcon:
    return QIcon(str(files("ustav_resources") / "icon.svg"))
