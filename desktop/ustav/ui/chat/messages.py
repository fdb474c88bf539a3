"""These are the small pieces of a transcript."""

import asyncio
import math
import time
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from ustav.core.chat.slash_commands import Slash
from ustav.core.history.entries import UserMessage
from ustav.core.models.messages import Progress
from ustav.core.workspace.sample import first_tasks
from ustav.ui.chat.correction import Correction
from ustav.ui.chat.message_box import MessageBox
from ustav.ui.kit.code import copy_formatted
from ustav.ui.kit.controls import RowButton, button, progress_bar, typed_text
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import Glyph, Line, Spinner, TextBlock, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, framed, row
from ustav.ui.kit.markdown import PROSE_SCALE
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.intents import Intents
from ustav.wording.calls import describe_slash
from ustav.wording.language import tr

BUBBLE_HEIGHT, MAX_SAVED_OFFERED = 320, 4

LONG_WAIT_SECONDS = 10


class UserBubble(QWidget):
    def __init__(self, message: UserMessage, turn: int, state: AppState) -> None:
        super().__init__()
        self._message, self._turn, self._conversation = message, turn, state.conversation
        text = message.text or ", ".join(path.name for path in message.files)
        body = TextBlock(text, scale=PROSE_SCALE)
        body.limit_height(BUBBLE_HEIGHT)
        body.setAccessibleName(tr("Your message"))
        bubble = framed(column(body, margins=(14, 9, 14, 9)), "bubble")
        widest = max(body.fontMetrics().horizontalAdvance(line[:300]) for line in text.split("\n")[:200])
        bubble.setMaximumWidth(math.ceil(widest) + 34)
        layout = row(STRETCH, spacing=0)
        edit = button(tr("Edit and send again"), self._toggle_editor, "quiet", "pencil")
        keep = button(
            tr("Save as a task"), lambda: state.intents.save_task.emit(text), "quiet", "calendar-sync"
        )
        for tool in (edit, keep, *message_tools(text, state.intents)):
            layout.addWidget(tool, 0, Qt.AlignmentFlag.AlignBottom)
        layout.addSpacing(4)
        layout.addWidget(bubble, 20)
        self._shown, self._editor = framed(layout), Folded(self._build_editor)
        self.setLayout(column(self._shown, self._editor, Correction(message.text, state), spacing=0))

    def _build_editor(self) -> QWidget:
        self._box = MessageBox()
        self._box.setAccessibleName(tr("Edited message"))
        self._box.submitted.connect(self._resend)
        self._box.escaped.connect(self._toggle_editor)
        self._send = button(tr("Send again"), self._resend, "primary")
        self._conversation.controls_changed.connect(self._enable)
        self._enable()
        buttons = row(STRETCH, button(tr("Cancel"), self._toggle_editor, "flat"), self._send)
        return framed(column(self._box, buttons, spacing=4, margins=8), "composer")

    def _enable(self) -> None:
        self._send.setEnabled(not self._conversation.busy)

    def _toggle_editor(self) -> None:
        self._editor.toggle()
        self._shown.setHidden(self._editor.is_open)
        if self._editor.is_open:
            self._box.setPlainText(self._message.text)
            self._box.moveCursor(QTextCursor.MoveOperation.End)
            self._box.setFocus()

    def _resend(self) -> None:
        if (text := typed_text(self._box).strip()) or self._message.files:
            self._conversation.resend(self._turn, UserMessage(text, self._message.files))


def message_tools(text: str, intents: Intents) -> list[QWidget]:
    return [
        button(tr("Make it a rule"), lambda: intents.new_rule.emit(text), "quiet", "bookmark-plus"),
        button(tr("Copy"), lambda: copy_formatted(text), "quiet", "copy"),
    ]


class Reasoning(QWidget):
    """Reasoning is folded, since it is long and is not the answer."""

    def __init__(self) -> None:
        super().__init__()
        self._text = TextBlock(tone="muted")
        self._text.limit_height(BUBBLE_HEIGHT)
        self._unshown: list[str] = []
        self._body = framed(column(self._text, margins=(24, 0, 0, 0)))
        self._body.hide()
        head = RowButton(
            tr("Reasoning"), row(Glyph("brain"), Line(tr("Reasoning"), "muted"), STRETCH, margins=2)
        )
        head.clicked.connect(self._toggle)
        self.setLayout(column(head, self._body, spacing=4))

    def append(self, text: str) -> None:
        self._unshown.append(text)
        if not self._body.isHidden():
            cursor = QTextCursor(self._text.document())
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.insertText("".join(self._unshown))
            self._unshown.clear()

    def _toggle(self) -> None:
        self._body.setHidden(not self._body.isHidden())
        self.append("")


class Activity(QWidget):
    """This shows what the model is doing while there is no text to show."""

    def __init__(self) -> None:
        super().__init__()
        self._text, self._bar = label(tone="muted", wrap=True), progress_bar(tr("Progress"))
        self._bar.setFixedWidth(240)
        self._waited, self._since = hint(), time.monotonic()
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show_wait)
        lines = column(self._text, row(self._bar, STRETCH), self._waited, spacing=6)
        layout = row(spinner := Spinner(), lines, margins=2, grow=lines)
        layout.setAlignment(spinner, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._since = time.monotonic()
        self._clock.start()
        self._show_wait()

    def hideEvent(self, event: QHideEvent) -> None:
        self._clock.stop()

    def _show_wait(self) -> None:
        """A spinner that turns for a minute is taken for a hang."""
        seconds = int(time.monotonic() - self._since)
        clock = f"{seconds // 60}:{seconds % 60:02}"
        self._waited.setText(tr("{time} so far. It can take a few minutes.", time=clock))
        self._waited.setHidden(seconds < LONG_WAIT_SECONDS)

    def show_waiting(self) -> None:
        self.say(tr("The model is thinking…"))

    def show_progress(self, progress: Progress) -> None:
        percent = 100 * progress.done // max(1, progress.total)
        if progress.stage == "loading":
            self.say(tr("Loading the model: {percent}%", percent=percent), percent)
        elif progress.stage == "calling":
            self.say(tr("The model is preparing an action…"))
        elif 0 < progress.total <= progress.done:
            self.show_waiting()
        else:
            self.say(tr("The model is reading the request: {percent}%", percent=percent), percent)

    def say(self, text: str, percent: int | None = None) -> None:
        self._text.setText(text)
        self._bar.setHidden(percent is None)
        self._bar.setValue(percent or 0)
        self.show()


class Greeting(QWidget):
    suggested = Signal(str)

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        title = label(tr("What shall we do?"), scale=1.4, bold=True, wrap=True)
        self._about = about = label(tone="muted", wrap=True)
        self._ideas: list[QWidget] = []
        self._choose = button(tr("Open a folder…"), state.intents.choose_folder.emit, icon_name="folder-open")
        layout = column(STRETCH, title, about, 8)
        for text in (title, about):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        for idea in (tr("Tell me what is in this folder"), tr("Look for mistakes and contradictions")):
            chip = button(idea, partial(self.suggested.emit, idea))
            layout.addWidget(chip, 0, Qt.AlignmentFlag.AlignHCenter)
            self._ideas.append(chip)
        layout.addWidget(self._choose, 0, Qt.AlignmentFlag.AlignHCenter)
        self._describe = button(
            describe_slash(Slash.DESCRIBE), state.conversation.describe_project, icon_name="file-pen"
        )
        layout.addWidget(self._describe, 0, Qt.AlignmentFlag.AlignHCenter)
        self._first_tasks, self._tasks = column(), Tasks(self)
        layout.addLayout(self._first_tasks)
        state.saved_tasks.changed.connect(self._look_for_tasks)
        self.setLayout(layout)
        state.folders.changed.connect(self._look_for_tasks)
        self._look_for_tasks()
        state.rules.changed.connect(self._offer_description)
        self._offer_description()

    def _look_for_tasks(self) -> None:
        self._tasks.replace("tasks", self._offer_tasks())
        has_folder = bool(self._state.folders.workspace.folders)
        self._about.setText(
            tr("The agent reads and changes the files in your folder, and follows your rules.")
            if has_folder
            else tr("With no folder open, the agent only talks, and reads the files that you drop here.")
        )
        for chip in (self._choose, *self._ideas):
            chip.setHidden(has_folder == (chip is self._choose))

    async def _offer_tasks(self) -> None:
        clear(self._first_tasks)
        for saved in self._state.saved_tasks.all[:MAX_SAVED_OFFERED]:
            chip = button(
                saved.title[:60], partial(self._state.intents.start_task.emit, saved, ""), icon_name="play"
            )
            self._first_tasks.addWidget(chip, 0, Qt.AlignmentFlag.AlignHCenter)
        for folder in self._state.folders.workspace.folders[:1]:
            for title, task in (await asyncio.to_thread(first_tasks, folder)).items():
                chip = button(title, partial(self.suggested.emit, task), icon_name="file-pen")
                self._first_tasks.addWidget(chip, 0, Qt.AlignmentFlag.AlignHCenter)

    def _offer_description(self) -> None:
        self._describe.setHidden(not self._state.rules.lacks_instructions)
