"""Attachments are files that were dropped, pasted or picked for the next message."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, Signal
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QWidget

from ustav.core.chat.attachments import MAX_ATTACHMENTS
from ustav.core.notices.notice import Problem
from ustav.core.store.pasted import save_pasted
from ustav.core.workspace.pictures import is_picture
from ustav.ui.kit.controls import button
from ustav.ui.kit.labels import SMALL, Glyph, Line
from ustav.ui.kit.layout import Flow, clear, framed, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


def _local_files(source: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in source.urls() if url.isLocalFile()]


def can_attach(source: QMimeData) -> bool:
    # Word and Excel copy a picture of the text along with it; a browser copies a picture's address.
    words = source.text().strip() and not source.text().startswith(("http://", "https://"))
    return bool(_local_files(source) or (source.hasImage() and not words))


def _as_png(image: QImage) -> bytes:
    QImageWriter(buffer := QBuffer(), b"png").write(image)
    return bytes(buffer.data().data())


class Attachments(QWidget):
    changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks, self._chips = state, Tasks(self), Flow(spacing=6)
        self.setLayout(self._chips)
        self._set(list(map(Path, state.memory.window.draft_files)))

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(map(Path, self._state.memory.window.draft_files))

    def take(self, source: QMimeData) -> None:
        if files := _local_files(source):
            self.add(files)
        else:
            self._tasks.start(self._paste(QImage(source.imageData())))

    def add(self, paths: Iterable[Path]) -> None:
        wanted = list(dict.fromkeys((*self.paths, *paths)))
        if len(wanted) > MAX_ATTACHMENTS:
            self._state.intents.announce.emit(
                tr("A message can have {n} attachments at most.", n=MAX_ATTACHMENTS)
            )
        self._set(wanted[:MAX_ATTACHMENTS])

    def clear(self) -> None:
        self._set([])

    async def _paste(self, image: QImage) -> None:
        try:
            self.add([await asyncio.to_thread(lambda: save_pasted(_as_png(image)))])
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)

    def _set(self, paths: list[Path]) -> None:
        self._state.memory.window.draft_files = list(map(str, paths))
        clear(self._chips)
        for path in paths:
            others = [other for other in paths if other != path]
            remove = button(tr("Remove {name}", name=path.name), partial(self._set, others), "quiet", "x")
            parts = Glyph("image" if is_picture(path.name) else "file"), Line(path.name, scale=SMALL), remove
            chip = framed(row(*parts, spacing=5, margins=(7, 2, 2, 2)), "code")
            chip.setMaximumWidth(240)
            self._chips.addWidget(chip)
        if self.parentWidget() or not paths:
            self.setHidden(not paths)
        self.changed.emit()
