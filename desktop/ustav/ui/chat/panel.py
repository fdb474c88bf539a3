"""The chat has the transcript above and the composer below."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from ustav.ui.chat.attachments import can_attach
from ustav.ui.chat.composer import Composer
from ustav.ui.chat.saved_tasks import TaskStarter
from ustav.ui.chat.transcript import COLUMN_WIDTH, Transcript
from ustav.ui.kit.find_bar import FindBar
from ustav.ui.kit.layout import column, row
from ustav.ui.kit.rule_sets import dropped_rule_set
from ustav.ui.state.application import AppState


class ChatPanel(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        transcript, composer = Transcript(state), Composer(state)
        transcript.suggested.connect(composer.put_text)
        composer.paged.connect(transcript.turn_page)
        composer.sent.connect(transcript.follow)
        composer.setMaximumWidth(COLUMN_WIDTH + 16)
        below = row(composer, margins=(12, 4, 12, 14), grow=composer)
        below.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.find_bar = FindBar(transcript.find_text, composer)
        self.setLayout(column(self.find_bar, transcript, below, spacing=0, grow=transcript))
        self.setFocusProxy(composer)
        TaskStarter(self, state)
        self._attachments = composer.attachments
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_attach(event.mimeData()) and not dropped_rule_set(event.mimeData()):
            # A move would tell the file manager to delete the original.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._attachments.take(event.mimeData())
        self.setFocus()
