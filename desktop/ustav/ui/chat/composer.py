"""The composer is where a message is typed. Its pickers say how the message will be handled."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from ustav.core.chat.attachments import mention
from ustav.core.chat.slash_commands import Slash, slash_command
from ustav.core.history.entries import UserMessage
from ustav.core.notices.notice import Problem
from ustav.ui.chat.attachments import Attachments
from ustav.ui.chat.completion import Completion
from ustav.ui.chat.message_box import MessageBox
from ustav.ui.chat.meter import Meter
from ustav.ui.chat.pickers import Pickers
from ustav.ui.chat.slash import SlashCommands
from ustav.ui.kit.controls import button, typed_text
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.labels import SMALL, Glyph, Line
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

ROOMY_LINES, WIDE_LINES = 27, 34


class Composer(QWidget):
    sent = Signal()
    paged = Signal(bool)  # whether up

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._conversation = state, state.conversation
        self._tasks, self._input = Tasks(self), MessageBox()
        self._commands = SlashCommands(self, state)
        self.attachments = Attachments(state)
        attach = button(tr("Attach a file"), self._pick_file, "icon", "paperclip")
        self._context = Meter(state.conversation)
        preview = button(tr("Preview the request"), lambda: self._tasks.start(self._preview()), "icon", "eye")
        self._send = button(tr("Send"), self._submit, "primary-icon", "arrow-up")
        self._stop = button(tr("Stop"), self._stop_turn, "primary-icon", "square")
        self._extras, self._eye = framed(row(self._context)), preview
        state.intents.preview_request.connect(preview.click)
        self._pickers = Pickers(state)
        tools = self._pickers, STRETCH, self._extras, attach, preview, self._stop, self._send
        self._queued = Line(tone="muted", scale=SMALL)
        take_back = button(tr("Take back"), state.conversation.return_queue, "link")
        self._queue = framed(row(Glyph("clock"), self._queued, take_back, STRETCH, margins=(10, 0, 0, 0)))
        self._preparing = Line(tone="muted", scale=SMALL)
        self._preparing.setContentsMargins(10, 0, 0, 0)
        box = framed(
            column(self.attachments, self._input, row(*tools, spacing=4), spacing=4, margins=(10, 8, 8, 8)),
            "composer",
        )
        self.setLayout(column(self._preparing, self._queue, Completion(self._input, state), box, spacing=4))
        self.setFocusProxy(self._input)

        self._input.setPlainText(state.memory.window.draft)
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._input.submitted.connect(self._submit)
        self._input.paged.connect(self.paged)
        self._input.escaped.connect(self._stop_turn)
        self._input.textChanged.connect(self._keep_draft)
        state.conversation.controls_changed.connect(self._keep_draft)
        state.conversation.switched.connect(self._swap_drafts)
        state.conversation.returned.connect(self._put_message)
        self._input.attached.connect(self.attachments.take)
        self.attachments.changed.connect(self._keep_draft)
        state.conversation.rewritten.connect(self._take_focus)
        state.settings.changed.connect(self._show_state)
        state.intents.attach.connect(self._attach)
        state.conversation.read_ahead.changed.connect(self._show_preparing)
        self._context.refresh()
        self._show_preparing()
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Beside a file there is no room for what is seldom used."""
        self._eye.setHidden(self.width() < self.fontMetrics().height() * WIDE_LINES)
        self._pickers.fit(has_room := self.width() >= self.fontMetrics().height() * ROOMY_LINES)
        self._extras.setVisible(has_room)

    def put_text(self, text: str) -> None:
        """Put the text before whatever is being typed, which is not lost either."""
        self._input.setPlainText("\n\n".join(filter(None, (text, typed_text(self._input)))))
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._take_focus()

    def _swap_drafts(self, left: str, opened: str) -> None:
        """A chat that has not been saved has no ID, and its draft waits for the next new one."""
        drafts, typed = self._state.memory.window.drafts, typed_text(self._input)
        if left == opened:
            return
        drafts.pop(left, None)
        drafts.update({left: typed} if typed.strip() else {})
        self._input.setPlainText(drafts.pop(opened, ""))
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._state.memory.save_soon()

    def _put_message(self, message: UserMessage) -> None:
        self.attachments.add(message.files)
        self.put_text(message.text)

    @property
    def _message(self) -> UserMessage:
        return UserMessage(typed_text(self._input).strip(), self.attachments.paths)

    def _pick_file(self) -> None:
        title, start = tr("Attach a file"), next(iter(self._state.folders.workspace.folders), None)
        pick_path(self, title, lambda path: self.attachments.add([path]), tr("All files (*)"), start)

    def _take_focus(self) -> None:
        self._input.setFocus()

    def _attach(self, path: Path) -> None:
        gap = " " if typed_text(self._input)[-1:].strip() else ""
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._input.insertPlainText(f"{gap}{mention(self._state.folders.workspace.for_model(path))} ")
        self._take_focus()

    def _keep_draft(self) -> None:
        """Keep the draft with the messages that wait for their turn, which a kill would otherwise lose."""
        texts = *(message.text for message in self._conversation.queue), typed_text(self._input)
        if (draft := "\n\n".join(filter(None, texts))) != self._state.memory.window.draft:
            self._state.memory.window.draft = draft
            self._state.memory.save_soon()
        self._show_preparing()
        self._show_state()

    def _submit(self) -> None:
        message = self._message
        if (typed := slash_command(message.text)) and typed.command is not Slash.DESCRIBE:
            if self._commands.obey(typed):
                self._input.clear()
        elif not (typed or message.files) and (called := self._state.saved_tasks.called(message.text)):
            self._input.clear()
            self._state.intents.start_task.emit(*called)
        elif message.text or message.files:
            self._input.clear()
            self.attachments.clear()
            self._conversation.send(message)
            self.sent.emit()

    def _stop_turn(self) -> None:
        self._conversation.stop()

    async def _preview(self) -> None:
        try:
            step = await self._conversation.preview(self._message)
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)
        else:
            self._state.intents.inspect.emit(tr("What the model will see"), [partial(asyncio.sleep, 0, step)])

    def _show_preparing(self) -> None:
        progress = self._conversation.read_ahead.progress
        self._preparing.setHidden(progress is None or self._input.document().isEmpty())
        if progress:
            loading, reading = (
                tr("Loading the model: {percent}%"),
                tr("The model is reading ahead: {percent}%"),
            )
            text = loading if progress.stage == "loading" else reading
            self._preparing.setText(text.format(percent=100 * progress.done // progress.total))

    def _show_state(self) -> None:
        conversation = self._conversation
        conversation.expect(self._message)
        is_objecting = conversation.awaits_approval and not self._input.document().isEmpty()
        self._stop.setHidden(not conversation.busy)
        self._send.setHidden(conversation.busy and not is_objecting)
        usual = tr("Describe a task. Type @ to attach a file")
        self._input.setPlaceholderText(
            tr("Not what you want? Say what to do instead") if conversation.awaits_approval else usual
        )
        self._send.setEnabled(not self._input.document().isEmpty() or bool(self.attachments.paths))
        self._queue.setHidden(not conversation.queue)
        self._queued.setText(
            tr(
                "Will be sent next: {text}",
                text=" ".join(" / ".join(m.text for m in conversation.queue)[:200].split()),
            )
        )
