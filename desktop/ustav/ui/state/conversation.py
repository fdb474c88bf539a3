"""The chat that the window shows."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ustav.core.calls.approvals import Level
from ustav.core.chat.chat import Chat
from ustav.core.chat.slash_commands import Slash
from ustav.core.history import events
from ustav.core.history.entries import (
    CallRecord,
    Entry,
    Restored,
    UserMessage,
    in_view,
    is_answered,
    turn_start,
)
from ustav.core.history.undo import Restoration
from ustav.core.models.builtin.catalogue import stated_context
from ustav.core.models.messages import Progress, ReasoningDelta, TextDelta
from ustav.core.notices.chat import ChatGone
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.settings.memory import memory_path
from ustav.core.tools.results import Remembered
from ustav.ui.state.session import Session
from ustav.wording.calls import describe_slash
from ustav.wording.language import tr


class Conversation(QObject):
    happened = Signal(object)  # Event
    # Another chat is shown; and, after that or a rewind, the history is no longer what was shown.
    restarted = Signal()
    rewritten = Signal()
    # The mode, the approval level, the queue, or whether a turn is running.
    controls_changed = Signal()
    task_changed = Signal(str)  # a subagent's ID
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
        self._adopt(
            self._new_chat(next((level for level in Level if level == session.state.approvals), Level.NONE))
        )
        session.workspace_changed.connect(self._follow_workspace)
        session.settings_changed.connect(self._follow_model)

    def _new_chat(self, level: Level) -> Chat:
        def emit(event: events.Event) -> None:
            if chat is self.chat:  # An abandoned chat still reports the end of its turn.
                self._on_event(event)

        chat = Chat(self._session.catalogue, self._session.services, emit, level)
        return chat

    def _adopt(self, chat: Chat) -> None:
        self.chat: Chat = chat
        # What has happened since the history's last entry, for a window that is built in mid-step.
        self.unrecorded: list[events.Event] = []
        self.changed_files: set[Path] = set()
        self._mark_changes(chat.history)
        self._look_at_instructions()

    @property
    def context_length(self) -> int:
        client = self.chat.client
        return (client and client.facts.context_length) or stated_context(self._session.settings.model)

    def is_loaded(self, rule: Rule) -> bool:
        """Whether a nested instruction's present text is in this chat."""
        return (rule.key, rule.text) in self._delivered

    def send(self, message: UserMessage) -> None:
        if self.chat.busy:
            self.queue.append(message)
            self.controls_changed.emit()
        else:
            self.chat.send(message, self.mode)

    def describe_project(self) -> None:
        if self._session.settings.model is None:
            self._session.intents.open_settings.emit("models")
            return
        self.set_mode(Mode.AGENT)
        self.send(UserMessage(f"{Slash.DESCRIBE} {describe_slash(Slash.DESCRIBE)}"))

    def retry(self) -> None:
        if not self.chat.busy:
            self.chat.send(None, self.mode)

    def resend(self, turn: int, message: UserMessage) -> None:
        if not self.chat.busy:
            if self.chat.rewind(turn):
                self._session.intents.announce.emit(
                    tr("The earlier version is kept in Chats. Files were not changed back.")
                )
            self._look_at_instructions()
            self.rewritten.emit()
            self.send(message)

    def compress(self) -> None:
        if not self.chat.busy:
            self.chat.compress(self.mode)

    async def restore(self, wanted: Restoration) -> None:
        if self.chat.busy:
            return
        asyncio.get_running_loop().call_soon(self.controls_changed.emit)
        try:
            await self.chat.restore(wanted)
        finally:
            self.controls_changed.emit()
            self._send_queued()

    def return_queue(self) -> None:
        waiting, self.queue = self.queue, []
        if waiting:
            files = tuple(path for message in waiting for path in message.files)
            self.returned.emit(UserMessage("\n\n".join(message.text for message in waiting), files))
            self.controls_changed.emit()

    def restart(self) -> None:
        history, turn = self.chat.history, turn_start(self.chat.history)
        if history and isinstance(message := history[turn], UserMessage) and not is_answered(history, turn):
            self.queue.insert(0, message)
        self._switch_to(self._new_chat(self.chat.approvals.level))

    async def open(self, chat_id: str) -> None:
        if chat_id != self.chat.recorder.chat:
            await asyncio.shield(
                asyncio.gather(*self._closing)
            )  # It may be one that is still ending its turn.
            chat = self._new_chat(self.chat.approvals.level)
            await chat.load(chat_id)
            if chat.catalogue is self._session.catalogue:
                self._switch_to(chat)

    async def reopen(self, chat_id: str) -> None:
        """The chat that was open when Ustav last closed."""
        try:
            await self.open(chat_id)
        except Problem as problem:
            if not isinstance(problem.notice, ChatGone):
                self._session.intents.complain.emit(problem.notice)

    async def close(self) -> None:
        self.return_queue()
        await asyncio.gather(self.chat.close(), *self._closing)
        self._remember_chat()

    def set_mode(self, mode: Mode) -> None:
        self.mode = self._session.state.mode = mode
        self._session.remember()
        self.controls_changed.emit()

    def set_level(self, level: Level) -> None:
        self._session.state.approvals = level
        self.chat.approvals.set_level(level)
        self._session.remember()
        self.controls_changed.emit()

    def _switch_to(self, chat: Chat) -> None:
        self._closing.add(closing := asyncio.ensure_future(self.chat.close()))
        closing.add_done_callback(self._closing.discard)
        self._adopt(chat)
        self._remember_chat()
        self.restarted.emit()
        self.rewritten.emit()
        self.return_queue()
        self.controls_changed.emit()

    def _remember_chat(self) -> None:
        if self._session.state.chat != self.chat.recorder.chat:
            self._session.state.chat = self.chat.recorder.chat
            self._session.remember()

    def _follow_workspace(self) -> None:
        before, self._folders = self._folders, self._session.workspace.folders
        if before and self._folders[: len(before)] == before:
            self.chat.catalogue = self._session.catalogue  # A folder was only added.
        else:
            self.restart()

    def _follow_model(self) -> None:
        model = self._session.settings.model
        if model != self._model:
            self._model, self.chat.client = model, None
            self._session.learn_context(0)
            self._release_unused_model()
            self.controls_changed.emit()

    def _release_unused_model(self) -> None:
        if not self.chat.busy and not (self._model and self._model.provider == "builtin"):
            self._session.tasks.start(self._session.providers.release_builtin())

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.TaskChanged):
            self.task_changed.emit(event.task_id)
            return
        streamed = isinstance(event, TextDelta | ReasoningDelta | Progress)
        if not streamed:
            self.unrecorded.clear()
            self._remember_chat()
        if streamed or isinstance(
            event, events.ApprovalAsked | events.CommandProgress | events.Compacting | events.Waiting
        ):
            self.unrecorded.append(event)
        if isinstance(event, events.StepStarted | events.Compacted):
            self._look_at_instructions()
        elif isinstance(event, events.CallFinished | events.FilesRestored):
            entry = event.record if isinstance(event, events.CallFinished) else event.entry
            self._mark_changes([entry])
            for change in entry.changes:
                self._session.note_change(change.path)
            if isinstance(entry, CallRecord) and isinstance(entry.result.shown, Remembered):
                self._session.note_change(memory_path())
        self.happened.emit(event)
        if isinstance(event, events.TurnEnded):
            self._release_unused_model()
            self._session.learn_context(self.context_length)
            if event.problem or event.stopped:
                self.return_queue()
            elif self.queue:
                asyncio.get_running_loop().call_soon(self._send_queued)
        if not (streamed or isinstance(event, events.CommandProgress)):
            self.controls_changed.emit()

    def _look_at_instructions(self) -> None:
        records = (entry for entry in in_view(self.chat.history) if isinstance(entry, CallRecord))
        self._delivered: set[tuple[RuleKey, str]] = {(r.key, r.text) for e in records for r in e.instructions}

    def _mark_changes(self, entries: Iterable[Entry]) -> None:
        marked = set(self.changed_files)  # The explorer reads the old set on a worker thread.
        for entry in entries:
            if isinstance(entry, CallRecord | Restored):
                paths = (change.path for change in entry.changes if not change.is_directory)
                (marked.difference_update if isinstance(entry, Restored) and entry.undone else marked.update)(
                    paths
                )
        self.changed_files = marked

    def _send_queued(self) -> None:
        if self.queue and not self.chat.busy:
            self.send(self.queue.pop(0))
