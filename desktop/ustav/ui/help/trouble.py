"""This is what the user sees of an error that nothing expected."""

import logging

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from ustav.core.settings.error_log import trail
from ustav.core.workspace.places import logs_directory
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import show_in_file_manager
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.note import Note
from ustav.wording.language import tr


def open_logs() -> None:
    show_in_file_manager(logs_directory())


class TroubleDialog(QDialog):
    """With no parent, it is about a start that failed."""

    def __init__(self, parent: QWidget | None, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Ustav")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        advice = tr("You can go on working. If something looks wrong, close Ustav and open it again.")
        if not parent:
            advice = tr("Ustav could not start. Installing it again keeps your chats and settings.")
        note, close = Note(), button(tr("Close"), self.accept, "primary")
        layout = column(
            label(tr("Something went wrong inside Ustav."), scale=1.15, bold=True),
            note,
            hint(tr("The log says where it happened. It holds no keys and no text of your chats or files.")),
            STRETCH,
            row(button(tr("Open the folder of logs"), open_logs, "link"), STRETCH, close),
            spacing=12,
            margins=20,
        )
        self.setLayout(layout)
        note.say(advice, detail=f"{type(error).__name__}: {error}"[:300])
        close.setFocus()
        self.resize(480, 260)


class Troubles(QObject):
    """Each error is logged and told of once: one in a timer or in painting would come back for ever."""

    _reported = Signal(object)

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.window: QWidget | None = None
        self._seen: set[tuple[str, ...]] = set()
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, error: BaseException) -> None:
        """This may be called from any thread."""
        if (place := tuple(trail(error))) not in self._seen:
            self._seen.add(place)
            logging.getLogger(__name__).error("Unexpected", exc_info=error)
            self._reported.emit(error)

    def _show(self, error: BaseException) -> None:
        if self.window and not self.window.findChild(TroubleDialog):
            TroubleDialog(QApplication.activeModalWidget() or self.window, error).open()
