"""The chat that the window shows, with the events to replay it from."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ustav.core.agent.approvals import Level
from ustav.core.agent.chat import Chat
from ustav.core.agent.events import (
    CallFinished,
    CommandProgress,
    Event,
    FilesRestored,
    StepAnswered,
    StepStarted,
    TurnEnded,
    TurnStarted,
)
from ustav.core.agent.history import Answer, UserMessage, turn_start
from ustav.core.agent.modes import Mode
from ustav.core.agent.undo import Restoration
from ustav.core.models.builtin.client import DEFAULT_CONTEXT
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.store.copies import Changed
from ustav.ui.state.session import Session


class Conversation(QObject):
    happened = Signal(object)  # Event
    restarted = Signal()
    # The mode, the approval level, the queue, or whether a turn is running.
    controls_changed = Signal()
    # Messages that were typed and never answered go back to the composer.
    returned = Signal(object)  # UserMessage

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._folders = session.workspace.folders
        self._model = session.settings.model
        self.mode = next((mode for mode in Mode if mode == session.state.mode), Mode.AGENT)
        self.queue: list[UserMessage] = []
        self._closing: set[asyncio.Task[None]] = set()
        self._begin(next((level for level in Level if level == session.state.approvals), Level.NONE))
        session.workspace_changed.connect(self._follow_workspace)
        session.settings_changed.connect(self._follow_model)

    def _begin(self, level: Level) -> None:
        session = self._session
        self.events: list[Event] = []
        self.changed_files: set[Path] = set()
        self.tokens_used = 0
        self._reported_context = 0
        self._delivered: dict[RuleKey, str] = {}

        def emit(event: Event) -> None:
            if chat is self.chat:  # An abandoned chat still reports the end of its turn.
                self._on_event(event)

        chat = Chat(
            session.catalogue, session.providers, session.snapshots, session.fresh_settings, emit, level
        )
        self.chat: Chat = chat

    @property
    def context_length(self) -> int:
        model = self._session.settings.model
        configured = model.context_length or DEFAULT_CONTEXT * (model.provider == "builtin") if model else 0
        return self._reported_context or configured

    def is_loaded(self, rule: Rule) -> bool:
        """Whether a nested instruction's present text is in this chat."""
        return self._delivered.get(rule.key) == rule.text

    def send(self, message: UserMessage) -> None:
        if self.chat.busy:
            self.queue.append(message)
            self.controls_changed.emit()
        else:
            self.chat.send(message.text, self.mode, message.files)

    async def restore(self, wanted: Restoration) -> None:
        if self.chat.busy:
            return
        asyncio.get_running_loop().call_soon(self.controls_changed.emit)
        try:
            await self.chat.restore(wanted)
        finally:
            self.controls_changed.emit()
            self._send_queued()

    async def closed(self) -> None:
        """Wait until every abandoned chat has ended its commands."""
        await asyncio.gather(*self._closing)

    def retry(self) -> None:
        if not self.chat.busy:
            self.chat.send(None, self.mode)

    def return_queue(self) -> None:
        waiting, self.queue = self.queue, []
        if waiting:
            files = tuple(path for message in waiting for path in message.files)
            self.returned.emit(UserMessage("\n\n".join(message.text for message in waiting), files))
            self.controls_changed.emit()

    def restart(self) -> None:
        old = self.chat
        turn = old.history[turn_start(old.history) :]
        if turn and isinstance(turn[0], UserMessage) and not any(isinstance(e, Answer) for e in turn):
            self.queue.insert(0, turn[0])
        self._closing.add(closing := asyncio.ensure_future(old.close()))
        closing.add_done_callback(self._closing.discard)
        self._begin(old.approvals.level)
        self.restarted.emit()
        self.return_queue()
        self.controls_changed.emit()

    def set_mode(self, mode: Mode) -> None:
        self.mode = self._session.state.mode = mode
        self._session.remember()
        self.controls_changed.emit()

    def set_level(self, level: Level) -> None:
        self._session.state.approvals = level
        self.chat.approvals.set_level(level)
        self._session.remember()
        self.controls_changed.emit()

    def _follow_workspace(self) -> None:
        before, self._folders = self._folders, self._session.workspace.folders
        if before and self._folders[: len(before)] == before:
            self.chat.catalogue = self._session.catalogue  # A folder was only added.
        else:
            self.restart()

    def _follow_model(self) -> None:
        model = self._session.settings.model
        if model != self._model:
            self._model, self._reported_context = model, 0
            self._release_unused_model()
            self.controls_changed.emit()

    def _release_unused_model(self) -> None:
        if not self.chat.busy and not (self._model and self._model.provider == "builtin"):
            self._session.tasks.start(self._session.providers.release_builtin())

    def _on_event(self, event: Event) -> None:
        if isinstance(event, CommandProgress) and isinstance(self.events[-1], CommandProgress):
            self.events.pop()
        self.events.append(event)
        match event:
            case StepStarted():
                self._delivered = {key: line.rule.text for key, line in event.receipt.items() if line.sent}
            case StepAnswered():
                self._reported_context = event.context_length
                if event.usage:
                    self.tokens_used = event.usage.prompt_tokens + event.usage.completion_tokens
            case CallFinished():
                self._note_changes(event.record.changes, marked=True)
            case FilesRestored():
                self._note_changes(event.entry.changes, marked=not event.entry.undone)
        self.happened.emit(event)
        if isinstance(event, TurnEnded):
            self._release_unused_model()
            if event.problem or event.stopped:
                self.return_queue()
            elif self.queue:
                asyncio.get_running_loop().call_soon(self._send_queued)
        if isinstance(event, TurnStarted | StepAnswered | CallFinished | TurnEnded):
            self.controls_changed.emit()

    def _note_changes(self, changes: Sequence[Changed], marked: bool) -> None:
        paths = {change.path for change in changes if not change.is_directory}
        self.changed_files = self.changed_files | paths if marked else self.changed_files - paths
        for change in changes:
            self._session.note_change(change.path)

    def _send_queued(self) -> None:
        if self.queue and not self.chat.busy:
            self.send(self.queue.pop(0))
