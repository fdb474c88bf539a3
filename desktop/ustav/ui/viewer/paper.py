"""A file is printed: PDF, pictures and text by Ustav, and a Word or Excel file by its own program."""

import asyncio
import os
import sys
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFont, QPagedPaintDevice, QPainter, QTextDocument
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from ustav.core.documents.formats import MAX_DOCUMENT_BYTES, PDF, has_ending, is_document, read_document
from ustav.core.documents.markdown import as_html
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import read_bytes
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.pictures import is_picture
from ustav.ui.kit.dialogs import open_in_own_program
from ustav.ui.kit.note import Note
from ustav.ui.viewer.pages import Pages, read_pages
from ustav.wording.language import tr

# This gives 300 dots to the inch on A4.
PAGE_PIXELS = 3500


def _by_its_program(path: Path) -> str:
    if sys.platform == "win32":
        try:
            os.startfile(path, "print")
        except OSError:
            pass  # No program has offered to print it, and one may still open it.
        else:
            return tr("The file's own program is printing it.")
    opened = tr("The file is opening in its own program. Print it there, and its layout is kept.")
    return opened if open_in_own_program(path) else tr("No program on this computer opens such a file.")


def _paint_pages(pages: Pages, printer: QPrinter) -> None:
    with QPainter(printer) as painter:
        room, first = painter.viewport(), max(1, printer.fromPage()) - 1
        for place in range(first, min(printer.toPage() or len(pages.sizes), len(pages.sizes))):
            if place > first:
                printer.newPage()
            image = pages.draw(place, PAGE_PIXELS)
            painter.drawImage(
                QRect(QPoint(), image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)), image
            )


def _paint_text(path: Path, text: str, printer: QPagedPaintDevice) -> None:
    document = QTextDocument()
    document.setDefaultFont(QFont(["Times New Roman", "Liberation Serif", "DejaVu Serif"], 12))
    document.setHtml(as_html(text)) if has_ending(path.name, (".md",)) else document.setPlainText(text)
    document.print_(printer)


async def print_file(path: Path, note: Note, workspace: Workspace) -> None:
    try:
        if told := await _print(note, path):
            note.say(told)
    except Problem as problem:
        note.complain(problem.notice, workspace=workspace)


async def _print(parent: QWidget, path: Path) -> str:
    """Return what the user has to be told, if anything."""
    has_pages = has_ending(path.name, PDF) or is_picture(path.name)
    if is_document(path.name) and not has_pages:
        return _by_its_program(path)
    content = await asyncio.to_thread(
        lambda: (
            read_pages(path, read_bytes(path, MAX_DOCUMENT_BYTES))
            if has_pages
            else read_document(path).whole()
        )
    )
    printer = await asyncio.to_thread(
        QPrinter, QPrinter.PrinterMode.HighResolution
    )  # It asks the network for printers.
    printer.setDocName(path.name)
    dialog, answered = QPrintDialog(printer, parent.window()), asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if answered.done() else answered.set_result(result))
    QDialog.open(dialog)
    try:
        if await answered:
            await asyncio.to_thread(
                lambda: (
                    _paint_text(path, content, printer)
                    if isinstance(content, str)
                    else _paint_pages(content, printer)
                )
            )
    finally:
        if isValid(dialog):
            dialog.deleteLater()
    return ""
