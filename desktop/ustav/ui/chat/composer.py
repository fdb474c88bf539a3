"""Where a message is typed, with the pickers that say how it will be handled."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from ustav.core.agent.approvals import Level
from ustav.core.agent.attachments import mention
from ustav.core.agent.modes import Mode
from ustav.core.notice import Problem
from ustav.ui.kit.controls import Menu, Picker, button, typed_text
from ustav.ui.kit.labels import SMALL, Glyph, Line, label, tip
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.markdown import PROSE_SCALE
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import font
from ustav.ui.state.application import AppState
from ustav.wording.language import share, tr

MIN_LINES, MAX_LINES = 2, 8
ROOMY_WIDTH = 620


class _Input(QPlainTextEdit):
    submitted = Signal()
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText=tr("Describe a task or ask a question"), tabChangesFocus=True)
        self.setProperty("look", "bare")
        self.setAccessibleName(tr("Message"))
        self.setFont(font(PROSE_SCALE))
        self._composing = False
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self._composing:
            self.escaped.emit()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        elif not self._composing:  # Then Enter only confirms the input method's text.
            self.submitted.emit()

    def _fit(self) -> None:
        lines = min(MAX_LINES, max(MIN_LINES, int(self.document().size().height())))
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 10)


class Composer(QWidget):
    sent = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._session, self._conversation = state, state.session, state.conversation
        self._tasks, self._input = Tasks(self), _Input()
        self._mode = Picker(tr("Mode"), self._fill_modes, "plain")
        self._mode.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._model = Picker(tr("Model"), self._fill_models)
        self._model.setMaximumWidth(200)
        self._level = Picker(tr("Approvals"), self._fill_levels)
        self._context = label(tone="muted", scale=SMALL)
        preview = button(tr("Preview the request"), lambda: self._tasks.start(self._preview()), "icon", "eye")
        self._send = button(tr("Send"), self._submit, "primary-icon", "arrow-up")
        self._stop = button(tr("Stop"), self._stop_turn, icon_name="square")
        tools = (
            self._mode,
            self._model,
            self._level,
            STRETCH,
            self._context,
            preview,
            self._stop,
            self._send,
        )
        self._queued = Line(tone="muted", scale=SMALL)
        take_back = button(tr("Take back"), state.conversation.return_queue, "link")
        self._queue = framed(row(Glyph("clock"), self._queued, take_back, STRETCH, margins=(10, 0, 0, 0)))
        box = framed(
            column(self._input, row(*tools, spacing=4), spacing=4, margins=(10, 8, 8, 8)), "composer"
        )
        self.setLayout(column(self._queue, box, spacing=4))
        self.setFocusProxy(self._input)

        self._input.setPlainText(state.session.state.draft)
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._input.submitted.connect(self._submit)
        self._input.escaped.connect(self._stop_turn)
        self._input.textChanged.connect(self._keep_draft)
        state.conversation.controls_changed.connect(self._show_state)
        state.conversation.returned.connect(self.put_text)
        state.conversation.restarted.connect(self._take_focus)
        state.session.settings_changed.connect(self._show_state)
        state.intents.attach.connect(self._attach)
        self._show_state()

    def put_text(self, text: str) -> None:
        """Before whatever is being typed, which is not lost either."""
        self._input.setPlainText("\n\n".join(filter(None, (text, typed_text(self._input)))))
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._take_focus()

    def _take_focus(self) -> None:
        self._input.setFocus()

    def _attach(self, path: Path) -> None:
        gap = " " if typed_text(self._input)[-1:].strip() else ""
        self._input.moveCursor(QTextCursor.MoveOperation.End)
        self._input.insertPlainText(f"{gap}{mention(self._session.workspace.for_model(path))} ")
        self._take_focus()

    def _keep_draft(self) -> None:
        self._session.state.draft = typed_text(self._input)
        self._session.remember()
        self._show_state()

    def _submit(self) -> None:
        if text := typed_text(self._input).strip():
            self._input.clear()
            self._conversation.send(text)
            self.sent.emit()

    def _stop_turn(self) -> None:
        self._conversation.chat.stop()

    async def _preview(self) -> None:
        try:
            step = await self._conversation.chat.preview(
                typed_text(self._input).strip(), self._conversation.mode
            )
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)
        else:
            self._state.intents.inspect.emit(tr("What the model will see"), [step])

    def _show_state(self) -> None:
        conversation, model = self._conversation, self._session.settings.model
        agent, approvals = conversation.mode is Mode.AGENT, conversation.chat.approvals
        self._mode.show_value(*((tr("Agent"), "bot") if agent else (tr("Chat"), "message-circle")))
        self._model.show_value(model.name if model else tr("No model"))
        asks = approvals.level is Level.NONE and not approvals.edits_allowed_in_chat
        self._level.show_value(tr("Ask first") if asks else tr("Don't ask"))
        self._level.setHidden(not agent)
        self._show_context()
        self._stop.setHidden(not conversation.chat.busy)
        self._send.setHidden(conversation.chat.busy)
        self._send.setEnabled(not self._input.document().isEmpty())
        self._queue.setHidden(not conversation.queue)
        self._queued.setText(
            tr("Will be sent next: {text}", text=" ".join(" / ".join(conversation.queue)[:200].split()))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_context()

    def _show_context(self) -> None:
        used, length = self._conversation.tokens_used, self._conversation.context_length
        self._context.setHidden(not (used and length))
        percent = share(used, length)
        long, short = tr("context {percent}%", percent=percent), tr("{percent}%", percent=percent)
        self._context.setText(long if self.width() > ROOMY_WIDTH else short)
        self._context.setToolTip(
            tip(tr("This chat fills {percent}% of the model's context.", percent=percent))
        )

    def _fill_modes(self, menu: Menu) -> None:
        names = {Mode.AGENT: tr("Agent: reads and changes files"), Mode.CHAT: tr("Chat: only talks")}
        for mode, name in names.items():
            menu.choice(name, partial(self._conversation.set_mode, mode), mode is self._conversation.mode)

    def _fill_models(self, menu: Menu) -> None:
        settings = self._session.settings
        for model in settings.models:
            choose = partial(self._session.set_settings, defaultModel=model.name)
            menu.choice(model.name, choose, model == settings.model)
        menu.addSeparator()
        menu.add(tr("Manage models…"), lambda: self._state.intents.open_settings.emit("models"), "settings")

    def _fill_levels(self, menu: Menu) -> None:
        approvals = self._conversation.chat.approvals
        names = {Level.NONE: tr("Ask before each edit"), Level.EDITS: tr("Edit files without asking")}
        present = Level.EDITS if approvals.edits_allowed_in_chat else approvals.level
        for level, name in names.items():
            menu.choice(name, partial(self._conversation.set_level, level), level is present)
