"""A document's tab shows it, follows the file on the disk, and hands it to its own program."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.documents.formats import (
    DELIMITED,
    MAX_DOCUMENT_BYTES,
    PDF,
    WORKBOOKS,
    document_parts,
    extract_of,
    has_ending,
    is_document,
)
from ustav.core.documents.mentions import Place, place_of_line
from ustav.core.documents.model import Document
from ustav.core.notices.documents import MarginsNotRead, OnlyPictures, OnlyValuesRead
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import digest, read_bytes
from ustav.core.workspace.pictures import is_picture
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import name_of_opening, open_in_own_program
from ustav.ui.kit.find_bar import Show, found_in_texts, plain
from ustav.ui.kit.labels import Spinner
from ustav.ui.kit.layout import STRETCH, clear, column, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.documents import Viewed
from ustav.ui.viewer.grid import GridView, read_grids
from ustav.ui.viewer.pages import PagesView, read_pages
from ustav.ui.viewer.prose import ProseView
from ustav.wording.language import tr
from ustav.wording.notices import word

View = GridView | PagesView | ProseView


async def _view_of(path: Path, data: bytes) -> tuple[View, Sequence[Notice]]:
    if has_ending(path.name, PDF) or is_picture(path.name):
        return PagesView(await asyncio.to_thread(read_pages, path, data)), ()
    if has_ending(path.name, (*WORKBOOKS, *DELIMITED)):
        book, grids = await asyncio.to_thread(read_grids, path, data)
        return GridView(grids), [OnlyValuesRead(path=path)] * (book.is_bare and is_document(path.name))
    document = Document(path, document_parts(path, data))
    view = ProseView(await asyncio.to_thread(list, document.blocks()))
    return view, [one for one in document.left_out if isinstance(one, MarginsNotRead | OnlyPictures)]


def _pages_with(path: Path, wanted: str) -> list[Place]:
    with suppress(Problem):
        if extract := is_document(path.name) and extract_of(path):
            lines = (n for n, line in enumerate(extract.text.split("\n")) if plain(wanted) in plain(line))
            return list(dict.fromkeys(Place(page=place_of_line(extract, n, "", "").page) for n in lines))
    return []


class Viewer(QWidget):
    def __init__(self, state: AppState, viewed: Viewed) -> None:
        super().__init__()
        self._state, self._viewed, self._tasks = state, viewed, Tasks(self)
        self._note, self._busy, self._body = Note(), Spinner(), column()
        self._view: View | None = None
        self._digest = ""
        as_text = button(
            tr("Edit as text"), lambda: state.documents.open_as_text(viewed.path), "icon", "pencil"
        )
        paper = button(tr("Print"), lambda: self._tasks.replace("print", self._print()), "icon", "printer")
        own = button(name_of_opening(viewed.path), self._open_outside, "flat", "external-link")
        self.setAccessibleName(viewed.path.name)
        bar = row(
            own, self._busy, STRETCH, *[as_text] * has_ending(viewed.path.name, DELIMITED), paper, spacing=2
        )
        self.setLayout(column(bar, self._note, self._body, margins=(14, 8, 10, 6), grow=self._body))
        self._body.addStretch()
        viewed.changed.connect(self._load_soon)
        viewed.place_wanted.connect(self._go)
        self._load_soon()

    def _load_soon(self) -> None:
        self._tasks.coalesce("load", self._load)

    async def _load(self) -> None:
        path, workspace = self._viewed.path, self._state.folders.workspace
        try:
            data = await asyncio.to_thread(read_bytes, path, MAX_DOCUMENT_BYTES)
            if (now := await asyncio.to_thread(digest, data)) == self._digest:
                return
            self._busy.show()
            view, left_out = await _view_of(path, data)
        except Problem as problem:
            self._replace(None, "")
            self._note.complain(problem.notice, workspace=workspace)
            return
        position = self._view.position if self._view else None
        self._replace(view, now)
        self._note.say(word(left_out[0], workspace), "warning") if left_out else self._note.hide()
        view.go_to(self._viewed.place if position is None else position, is_marked=position is None)

    def _replace(self, view: View | None, of_digest: str) -> None:
        clear(self._body)
        self._busy.hide()
        self._view, self._digest = view, of_digest
        self._body.addWidget(view) if view else self._body.addStretch()

    def _go(self) -> None:
        if self._view:
            self._view.go_to(self._viewed.place, is_marked=True)

    async def find_text(self, wanted: str) -> list[Show]:
        if isinstance(self._view, ProseView | None):
            return found_in_texts(self, wanted)
        if isinstance(self._view, GridView):
            places = await asyncio.to_thread(self._view.places_of, wanted)
        else:
            places = await asyncio.to_thread(_pages_with, self._viewed.path, wanted)
        return [partial(self._show_place, place) for place in places]

    def _show_place(self, place: Place) -> None:
        if self._view:
            self._view.go_to(place, is_marked=True)

    async def _print(self) -> None:
        from ustav.ui.viewer.paper import print_file

        await print_file(self._viewed.path, self._note, self._state.folders.workspace)

    def _open_outside(self) -> None:
        if not open_in_own_program(self._viewed.path):
            self._note.say(tr("No program on this computer opens such a file."), "warning")
