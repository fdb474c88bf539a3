"""Documents are files open in tabs.

They outlive their tabs, which are made anew when the language changes.
"""

import asyncio
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextDocumentLayout

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.documents.formats import DELIMITED, has_ending, is_document
from ustav.core.documents.mentions import Place
from ustav.core.notices.files import FileChanged, FileMissing
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import MIB, read_if_present, read_text
from ustav.core.workspace.pictures import is_picture
from ustav.core.workspace.text import Text
from ustav.ui.kit.highlight import Highlighter
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.folders import Folders
from ustav.ui.state.intents import Intents
from ustav.ui.state.writer import Writer

# Qt lays a document out on the interface's thread.
MAX_EDITOR_BYTES = MIB


class Document(QObject):
    changed = Signal()
    line_wanted = Signal(int)

    def __init__(self, parent: QObject, writer: Writer, path: Path, data: bytes | None, text: Text) -> None:
        super().__init__(parent)
        self.path = path
        self.problem: Notice | None = None
        self.tasks = Tasks(self)
        self.buffer = QTextDocument(self)
        self.buffer.setDocumentLayout(QPlainTextDocumentLayout(self.buffer))
        self.buffer.setPlainText(text.content)
        self.buffer.setModified(False)
        self.highlighter = Highlighter(self.buffer, path.name)
        self._writer, self._data, self._text = writer, data, text
        self._lock = asyncio.Lock()
        self.buffer.modificationChanged.connect(self.changed)

    @property
    def content(self) -> str:
        # `toPlainText` would turn no-break spaces into ordinary ones.
        return self.buffer.toRawText().replace("\u2029", "\n")

    @property
    def unsaved(self) -> bool:
        return self.buffer.isModified()

    def as_bytes(self, content: str) -> bytes:
        return self._text.rewritten(content)

    async def save(self, overwrite: bool = False) -> bool:
        content = self.content

        def prepare() -> ChangeSet:
            before = read_if_present(self.path) if overwrite else self._data
            return (file_change(self.path, before, self.as_bytes(content)),)

        async with self._lock:
            try:
                await self._writer.apply(prepare)
                self._data, self._text = await asyncio.to_thread(read_text, self.path)
            except Problem as problem:
                self._show(problem.notice)
                return False
        self.buffer.setModified(self.content != content)
        self._show(None)
        return True

    async def follow_disk(self, discard_edits: bool = False) -> None:
        """Take over what another program saved, unless that would lose what was typed here."""
        async with self._lock:
            try:
                data, text = await asyncio.to_thread(read_text, self.path, MAX_EDITOR_BYTES)
            except Problem as problem:
                self._show(problem.notice)
                return
        if data == self._data and not discard_edits:
            return
        if data is None:
            self._data = None
            self.buffer.setModified(True)
            self._show(FileMissing(path=self.path))
        elif self.unsaved and not discard_edits and text.content != self.content:
            self._show(FileChanged(path=self.path))
        else:
            self._data, self._text = data, text
            cursor = QTextCursor(self.buffer)  # As one edit, so that Undo brings the earlier text back.
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text.content)
            self.buffer.setModified(False)
            self._show(None)

    def _show(self, problem: Notice | None) -> None:
        self.problem = problem
        self.changed.emit()


class Viewed(QObject):
    """This is a Word, Excel or PDF file or a picture, which is shown and not edited."""

    # The file may have changed on the disk.
    changed = Signal()
    place_wanted = Signal()

    def __init__(self, parent: QObject, path: Path, is_passing: bool) -> None:
        super().__init__(parent)
        self.path, self.place = path, Place()
        # It was opened by one click, and the next such file takes its tab.
        self.is_passing = is_passing


def is_viewed(path: Path) -> bool:
    return is_document(path.name) or is_picture(path.name) or has_ending(path.name, DELIMITED)


class Documents(QObject):
    wanted = Signal(object)  # Document: show its tab
    view_wanted = Signal(object)  # Viewed

    def __init__(self, folders: Folders, writer: Writer, intents: Intents, tasks: Tasks) -> None:
        super().__init__(folders.parent())
        self._folders, self._writer, self._intents, self._tasks = folders, writer, intents, tasks
        self.all: dict[Path, Document] = {}
        self.viewed: dict[Path, Viewed] = {}
        self._folders.files_changed.connect(self._follow_disk)

    def open(self, path: Path, line: int = 0) -> None:
        """A file that does not exist opens empty, and is created by saving."""
        self.open_at(path, Place(line=line))

    def open_as_text(self, path: Path) -> None:
        self._tasks.start(self._open(path, 0))

    def open_at(self, path: Path, place: Place, is_passing: bool = False) -> None:
        if not is_viewed(path):
            self._tasks.start(self._open(path, place.line))
            return
        if path not in self.viewed:
            self.viewed[path] = Viewed(self, path, is_passing)
            self._watch()
        viewed = self.viewed[path]
        viewed.place, viewed.is_passing = place, viewed.is_passing and is_passing
        self.view_wanted.emit(viewed)
        viewed.place_wanted.emit()

    def close(self, document: Document | Viewed) -> None:
        if isinstance(document, Viewed):
            del self.viewed[document.path]
        else:
            del self.all[document.path]
            document.tasks.cancel_all()
        document.deleteLater()
        self._watch()

    async def _open(self, path: Path, line: int) -> None:
        try:
            data, text = await asyncio.to_thread(read_text, path, MAX_EDITOR_BYTES)
        except Problem as problem:
            self._intents.complain.emit(problem.notice)
            return
        if path not in self.all:
            self.all[path] = Document(self, self._writer, path, data, text)
            self._watch()
        self.wanted.emit(self.all[path])
        if line:
            self.all[path].line_wanted.emit(line)

    def _watch(self) -> None:
        self._folders.watch("documents", [path.parent for path in (*self.all, *self.viewed)])

    def _follow_disk(self, changed: set[Path]) -> None:
        for viewed in self.viewed.values():
            if not changed or viewed.path.parent in {path.parent for path in changed}:
                viewed.changed.emit()
        for document in self.all.values():
            if not changed or document.path.parent in {path.parent for path in changed}:
                document.tasks.coalesce("follow", document.follow_disk)
