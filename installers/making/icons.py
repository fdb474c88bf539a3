"""Each system's icon, drawn from the one SVG."""

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from making.places import MADE, PROJECT

SIDE = 1024


def make_icons():
    drawn = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(PROJECT / "resources/icon.svg")).render(painter)
    image = Image.frombytes("RGBA", (SIDE, SIDE), bytes(drawn.constBits()))
    image.save(MADE / "ustav.ico")
    image.save(MADE / "ustav.icns")
    image.resize((256, 256), Image.Resampling.LANCZOS).save(MADE / "ustav.png")
