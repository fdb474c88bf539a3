"""Lucide icons are drawn in the present theme's colours at the screen's own resolution."""

from functools import cache
from importlib.resources import files
from zipfile import ZipFile

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer

from ustav.ui.kit.theme import token

ICON_SIZE = 16


@cache
def _archive() -> ZipFile:
    return ZipFile(str(files("lucide") / "lucide.zip"))


def _pixmap(name: str, tone: str, side: int) -> QPixmap:
    """`side` is in the screen's own pixels. Reading an SVG at each repaint would make scrolling stutter."""
    key, pixmap = f"{name} {(colour := token(tone))} {side}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(_archive().read(f"{name}.svg").replace(b"currentColor", colour.encode())).render(
                painter
            )
        QPixmapCache.insert(key, pixmap)
    return pixmap


def _paint(painter: QPainter, square: QRect, name: str, tone: str) -> None:
    painter.drawPixmap(
        square, _pixmap(name, tone, max(1, round(square.width() * painter.device().devicePixelRatioF())))
    )


def paint_icon(painter: QPainter, rect: QRect | QRectF, name: str, tone: str = "muted") -> None:
    """Paint the icon centred in `rect`, and no larger than the standard size."""
    side = min(ICON_SIZE, rect.width(), rect.height())
    square = QRectF(0, 0, side, side)
    square.moveCenter(QRectF(rect).center())
    _paint(painter, square.toRect(), name, tone)


class _Engine(QIconEngine):
    def __init__(self, name: str, tone: str) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._tone)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        _paint(painter, rect, self._name, self._tone_in(mode))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return _pixmap(self._name, self._tone_in(mode), max(1, min(size.width(), size.height())))

    def _tone_in(self, mode: QIcon.Mode) -> str:
        return "faint" if mode == QIcon.Mode.Disabled else self._tone


def icon(name: str, tone: str = "text") -> QIcon:
    return QIcon(_Engine(name, tone))


def application_icon() -> QIcon:
    return QIcon(str(files("ustav_resources") / "icon.svg"))
