"""The pages of a PDF file are drawn as they come into view. A picture is one such page."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from ustav.core.documents.formats import damage_explained
from ustav.core.documents.mentions import Place
from ustav.core.notices.notice import Problem
from ustav.core.workspace.pictures import is_picture, read_picture
from ustav.ui.kit.controls import button
from ustav.ui.kit.labels import SMALL, label
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import colour
from ustav.wording.language import tr

GAP, MAX_PIXELS, ZOOM_STEP, MIN_ZOOM, MAX_ZOOM = 8, 4000, 1.25, 0.4, 4.0
# A page is drawn anew only when it is shown this much larger.
SLACK = 1.05


class Pages(Struct, frozen=True):
    sizes: list[tuple[float, float]]
    # It takes a page's place and its longest side in pixels, and is called on a worker thread.
    draw: Callable[[int, int], QImage]


def read_pages(path: Path, data: bytes) -> Pages:
    if is_picture(path.name):
        image = QImage.fromData(read_picture(path).data)
        return Pages([(image.width(), image.height())], lambda *_: image)
    from ustav.core.documents.pdf.library import Pdf

    def draw(place: int, side: int) -> QImage:
        with damage_explained(path), closing(Pdf(data, path)) as pdf:
            page = pdf.picture(place + 1, side)
        return QImage(
            page.tobytes(), page.width, page.height, 3 * page.width, QImage.Format.Format_RGB888
        ).copy()

    with damage_explained(path), closing(Pdf(data, path)) as pdf:
        return Pages(pdf.sizes(), draw)


class _Sheets(QAbstractScrollArea):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages, self._tasks, self._zoom = pages, Tasks(self), 1.0
        # Each has the side for which it was drawn.
        self._drawn: dict[int, tuple[int, QImage]] = {}
        self._tops = [0]
        self._scale = 1.0
        self.setAccessibleName(tr("Pages"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._lay_out()

    @property
    def page(self) -> int:
        """This is the place of the page that is most in view."""
        line = self.verticalScrollBar().value() + min(self.viewport().height() // 3, self._tops[1] - 1)
        return min(len(self._pages.sizes), bisect_right(self._tops, line)) - 1

    def show_page(self, place: int) -> None:
        self.verticalScrollBar().setValue(self._tops[min(place, len(self._tops) - 2)])

    def zoom(self, factor: float) -> None:
        self._zoom = min(MAX_ZOOM, max(MIN_ZOOM, self._zoom * factor))
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        across, down, room = self.horizontalScrollBar(), self.verticalScrollBar(), self.viewport().size()
        share, widest = down.value() / max(1, self._tops[-1]), max(width for width, _ in self._pages.sizes)
        self._scale = self._zoom * max(100, room.width() - 2 * GAP) / max(1, widest)
        self._tops = list(accumulate((round(h * self._scale) + GAP for _, h in self._pages.sizes), initial=0))
        down.setRange(0, max(0, self._tops[-1] + GAP - room.height()))
        across.setRange(0, max(0, round(widest * self._scale) + 2 * GAP - room.width()))
        for bar, step in ((down, room.height()), (across, room.width())):
            bar.setPageStep(step)
            bar.setSingleStep(30)
        down.setValue(round(share * self._tops[-1]))
        self.viewport().update()

    def _in_view(self) -> range:
        top = self.verticalScrollBar().value()
        last = bisect_right(self._tops, top + self.viewport().height())
        return range(bisect_right(self._tops, top) - 1, min(len(self._pages.sizes), last))

    def _side(self, place: int) -> int:
        return min(MAX_PIXELS, round(max(self._pages.sizes[place]) * self._scale * self.devicePixelRatioF()))

    def _undrawn(self) -> int | None:
        return next((n for n in self._in_view() if self._side(n) > SLACK * self._drawn.get(n, (0,))[0]), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(event.rect(), colour("hover"))
            for place in self._in_view():
                width, height = (round(side * self._scale) for side in self._pages.sizes[place])
                left = max(GAP, (self.viewport().width() - width) // 2) - self.horizontalScrollBar().value()
                paper = QRect(left, self._tops[place] + GAP - self.verticalScrollBar().value(), width, height)
                painter.fillRect(paper, Qt.GlobalColor.white)
                if place in self._drawn:
                    painter.drawImage(paper, self._drawn[place][1])
        if self._undrawn() is not None:
            self._tasks.coalesce("draw", self._draw)

    async def _draw(self) -> None:
        while (place := self._undrawn()) is not None:
            side = self._side(place)
            try:
                image = await asyncio.to_thread(self._pages.draw, place, side)
            except Problem:
                image = QImage(1, 1, QImage.Format.Format_RGB888)
                image.fill(Qt.GlobalColor.gray)
            near = {
                n: drawn for n, drawn in self._drawn.items() if abs(n - place) <= len(self._in_view()) + 1
            }
            self._drawn = near | {place: (side, image)}
            self.viewport().update()


class PagesView(QWidget):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._count, self._sheets, self._where = (
            len(pages.sizes),
            _Sheets(pages),
            label(tone="muted", scale=SMALL),
        )
        smaller = button(tr("Zoom out"), lambda: self._sheets.zoom(1 / ZOOM_STEP), "icon", "zoom-out")
        larger = button(tr("Zoom in"), lambda: self._sheets.zoom(ZOOM_STEP), "icon", "zoom-in")
        self.setLayout(column(self._sheets, row(self._where, STRETCH, smaller, larger, spacing=2), spacing=2))
        self._sheets.verticalScrollBar().valueChanged.connect(self._show_number)
        self._show_number()

    @property
    def position(self) -> Place:
        return Place(page=self._sheets.page + 1)

    def go_to(self, place: Place, is_marked: bool) -> None:
        if place.page:
            self._sheets.show_page(place.page - 1)

    def _show_number(self) -> None:
        self._where.setText(tr("Page {page} of {count}", page=self._sheets.page + 1, count=self._count))
