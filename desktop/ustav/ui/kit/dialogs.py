"""These dialogs never start a nested event loop, which would hang the running tasks."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QDir, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QFileDialog, QToolButton, QWidget
from shiboken6 import isValid

from ustav.core.documents.formats import DELIMITED, EXCEL, WORD, has_ending, is_document
from ustav.core.workspace.pictures import is_picture
from ustav.ui.kit.controls import button, text_edit
from ustav.ui.kit.icons import icon
from ustav.ui.kit.keyboard import move_focus, parts_of
from ustav.ui.kit.labels import label
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.theme import font
from ustav.wording.language import tr

_USUAL_PLACES = (
    QStandardPaths.StandardLocation.DocumentsLocation,
    QStandardPaths.StandardLocation.DesktopLocation,
    QStandardPaths.StandardLocation.DownloadLocation,
)
_FILE_DIALOG_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus",
    "listModeButton": "list",
    "detailModeButton": "table",
}


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def focusNextPrevChild(self, forward: bool) -> bool:
        move_focus(parts_of(self), forward)
        return True


async def ask(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """Return the answer that was clicked, or None for Cancel. The first answer is the suggested one."""
    dialog = Dialog(parent, "Ustav")
    chosen: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

    def finish(answer: str | None) -> None:
        if not chosen.done():
            chosen.set_result(answer)
            dialog.close()

    buttons = [button(tr("Cancel"), dialog.reject, "flat")]
    for answer in reversed(answers):
        look = "primary" if answer == answers[0] else "plain"
        buttons.append(button(answer, lambda answer=answer: finish(answer), look))  # type: ignore[misc]
    buttons[-1].setDefault(True)
    dialog.setLayout(column(label(question, wrap=True), row(STRETCH, *buttons), spacing=18, margins=20))
    dialog.setMinimumWidth(420)
    dialog.finished.connect(lambda: finish(None))
    dialog.open()
    buttons[-1].setFocus()
    try:
        return await chosen
    except asyncio.CancelledError:
        if isValid(dialog):  # Nobody waits for the answer any longer.
            dialog.close()
        raise


def show_text(parent: QWidget, title: str, text: str, mono: bool = False) -> None:
    dialog, view = Dialog(parent, title), text_edit(title, text)
    view.setReadOnly(True)
    view.setFont(font(mono=mono))
    dialog.setLayout(column(view, row(STRETCH, button(tr("Close"), dialog.accept)), spacing=12, margins=16))
    dialog.resize(680, 400)
    dialog.open()


def pick_path(
    parent: QWidget,
    title: str,
    picked: Callable[[Path], object],
    name_filter: str = "",
    start: Path | None = None,
) -> None:
    """With a filter it picks a file, and without one a folder."""
    _file_dialog(parent, title, picked, name_filter, start).open()


def pick_new_file(
    parent: QWidget, title: str, name: str, picked: Callable[[Path], object], start: Path | None = None
) -> None:
    suffix = name.rpartition(".")[2]
    dialog = _file_dialog(
        parent, title, picked, tr("{kind} files", kind=suffix.upper()) + f" (*.{suffix})", start
    )
    dialog.setFileMode(QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, picked: Callable[[Path], object], name_filter: str, start: Path | None
) -> QFileDialog:
    usual = [one for one in map(QStandardPaths.writableLocation, _USUAL_PLACES) if QDir(one).exists()]
    dialog = QFileDialog(parent.window(), title, str(start or next(iter(usual), Path.home())), name_filter)
    dialog.setSidebarUrls([QUrl("file:"), *map(QUrl.fromLocalFile, usual or [str(Path.home())])])
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile if name_filter else QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, not name_filter)
    # Where Qt draws the dialog itself, its Russian lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Kind of file:"))
    if not name_filter:
        dialog.setLabelText(QFileDialog.DialogLabel.FileName, tr("Folder:"))
        for name in ("fileTypeLabel", "fileTypeCombo"):
            if needless := dialog.findChild(QWidget, name):
                needless.hide()
    dialog.setViewMode(QFileDialog.ViewMode.List)
    for name, icon_name in _FILE_DIALOG_ICONS.items():  # Qt's own arrows are black in any theme.
        if tool := dialog.findChild(QToolButton, name):
            tool.setIcon(icon(icon_name))
    dialog.fileSelected.connect(lambda path: picked(Path(path)))
    return dialog


def is_safe_to_launch(path: Path) -> bool:
    """The system would run a script that the agent has written, and not show it."""
    return (
        is_document(path.name) or is_picture(path.name) or has_ending(path.name, (".txt", ".md", *DELIMITED))
    )


def name_of_opening(path: Path) -> str:
    if has_ending(path.name, (*WORD, *EXCEL)):
        return tr("Open in Word") if has_ending(path.name, WORD) else tr("Open in Excel")
    return tr("Open in another program")


def open_in_own_program(path: Path) -> bool:
    return QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


def show_in_file_manager(directory: Path) -> None:
    open_in_own_program(directory)


def open_page(address: str) -> None:
    QDesktopServices.openUrl(QUrl(address))
