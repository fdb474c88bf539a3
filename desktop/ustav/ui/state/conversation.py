"""The conversation is the chat that the window shows."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ustav.core.calls.approvals import Decision, Level
from ustav.core.chat.chat import Chat
from ustav.core.chat.slash_commands import Slash
from ustav.core.chat.subagents import Task
from ustav.core.history import events
from ustav.core.history.entries import (
    Asked,
    CallRecord,
    Entry,
    Restored,
    UserMessage,
    current_plan,
    in_view,
    is_answered,
    turn_start,
)
from ustav.core.history.receipt import Receipt
from ustav.core.history.requests import RuleLine, SentRequest
from ustav.core.history.undo import Restoration
from ustav.core.models.builtin.catalogue import stated_context
from ustav.core.models.messages import Progress, ReasoningDelta, TextDelta
from ustav.core.notices.chat import ChatGone
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.settings.memory import memory_path
from ustav.core.tools.effects import Edit
from ustav.core.tools.results import Plan
from ustav.core.tools.save_memory import SAVE_MEMORY
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.core import Core
from ustav.ui.state.folders import Folders
from ustav.ui.state.intents import Intents
from ustav.ui.state.read_ahead import ReadAhead
from ustav.ui.state.rules import Rules
from ustav.ui.state.settings import SettingsState
from ustav.ui.state.window_memory import WindowMemory
from ustav.wording.calls import describe_slash
from ustav.wording.language import tr


class Conversation(QObject):
    happened = Signal(object)  # Event
    # Another chat is shown; and, after that or a rewind, the history is no longer what was shown.
    restarted = Signal()
    switched = Signal(str, str)  # the IDs of the chat that was left and of this one
    rewritten = Signal()
    # The mode, the approval level, the queue, or whether a turn is running.
    controls_changed = Signal()
    task_changed = Signal(str)  # a subagent's ID
    # Messages that were typed and never answered go back to the composer.
    returned = Signal(object)  # UserMessage

    def __init__(
        self,
        core: Core,
        settings: SettingsState,
        folders: Folders,
        rules: Rules,
        memory: WindowMemory,
        intents: Intents,
        tasks: Tasks,
    ) -> None:
        super().__init__(folders.parent())
        self._core, self._settings, self._folders, self._rules = core, settings, folders, rules
        self._memory, self._intents, self._tasks = memory, intents, tasks
        self._paths = self._folders.workspace.folders
        self._model = self._settings.current.model
        self._mode = next((mode for mode in Mode if mode == self._memory.window.mode), Mode.AGENT)
        self.queue: list[UserMessage] = []
        self._expected: object = None
        self._closing: set[asyncio.Task[None]] = set()
        self._adopt(
            self._new_chat(
                next((level for level in Level if level == self._memory.window.approvals), Level.NONE)
            )
        )
        self.read_ahead = ReadAhead(
            self, lambda draft, listen: self._chat.read_ahead(draft, self.mode, listen), tasks
        )
        self._folders.changed.connect(self._follow_workspace)
        self._settings.changed.connect(self._follow_model)

    def expect(self, draft: UserMessage) -> None:
        """Have a built-in model get ready for this message, unless it has a turn to work on."""
        is_builtin = bool(self._model and self._model.provider == "builtin")
        expected = (draft, self._chat, len(self._chat.history), self.mode, self._model, self._paths)
        if self._chat.busy or not is_builtin:
            self._expected = None
            self.read_ahead.stop()
        elif expected != self._expected:
            self._expected, self.read_ahead.draft = expected, draft
            self.read_ahead.start()

    def _new_chat(self, level: Level) -> Chat:
        def emit(event: events.Event) -> None:
            if chat is self._chat:  # An abandoned chat still reports the end of its turn.
                self._on_event(event)

        chat = Chat(self._core.catalogue, self._core.services, emit, level)
        return chat

    def _adopt(self, chat: Chat) -> None:
        self._chat: Chat = chat
        # What has happened since the history's last entry, for a window that is built in mid-step.
        self.unrecorded: list[events.Event] = []
        self.changed_files: set[Path] = set()
        self._mark_changes(chat.history)
        self._look_at_instructions()

    @property
    def mode(self) -> Mode:
        return self._mode if self._folders.workspace.folders else Mode.CHAT

    @property
    def context_length(self) -> int:
        client = self._chat.client
        return (client and client.facts.context_length) or stated_context(self._settings.current.model)

    @property
    def chat_id(self) -> str:
        """It is empty until the chat has been saved."""
        return self._chat.recorder.chat

    @property
    def history(self) -> Sequence[Entry]:
        return self._chat.history

    @property
    def busy(self) -> bool:
        return self._chat.busy

    @property
    def subagents(self) -> Mapping[str, Task]:
        return self._chat.tasks

    @property
    def level(self) -> Level:
        return self._chat.approvals.level

    @property
    def edits_allowed(self) -> bool:
        """The user has allowed all edits in this chat."""
        return self._chat.approvals.edits_allowed_in_chat

    @property
    def awaits_approval(self) -> bool:
        return self._chat.approvals.waiting

    def answer(self, question: int, decision: Decision) -> None:
        self._chat.approvals.answer(question, decision)

    def stop(self) -> None:
        self._chat.stop()

    def stop_subagent(self, task_id: str) -> None:
        self._chat.stop_task(task_id)

    async def preview(self, message: UserMessage) -> SentRequest:
        return await self._chat.preview(message, self.mode)

    async def sent_request(self, asked: Asked) -> SentRequest:
        return await self._chat.recorder.request(asked.id)

    async def rule_lines(self, receipt: Receipt) -> Sequence[RuleLine]:
        return await receipt.rule_lines(self._chat.recorder)

    async def discard(self) -> None:
        """Leave a chat that is about to be deleted, so that its last step is not saved after that."""
        await (chat := self._chat).close()
        chat.history.clear()
        self.restart()

    def is_loaded(self, rule: Rule) -> bool:
        """Tell whether a nested instruction's present text is in this chat."""
        return (rule.key, rule.text) in self._delivered

    def send(self, message: UserMessage) -> None:
        if self.awaits_approval and message.text and not message.files:
            self._chat.approvals.decline_all(message.text)
        elif self._chat.busy:
            self._chat.approvals.decline_all(message.text)  # Its files can go only with a turn of their own.
            self.queue.append(message)
            self.controls_changed.emit()
        else:
            self._chat.send(message, self.mode)

    def describe_project(self) -> None:
        if self._settings.current.model is None:
            self._intents.open_settings.emit("models")
            return
        self.set_mode(Mode.AGENT)
        self.send(UserMessage(f"{Slash.DESCRIBE} {describe_slash(Slash.DESCRIBE)}"))

    def retry(self) -> None:
        if not self._chat.busy:
            self._chat.send(None, self.mode)

    def resend(self, turn: int, message: UserMessage) -> None:
        if not self._chat.busy:
            if self._chat.rewind(turn):
                self._intents.announce.emit(
                    tr("The earlier version is kept in Chats. Files were not changed back.")
                )
            self._look_at_instructions()
            self.rewritten.emit()
            self.send(message)

    def change_plan(self, plan: Plan) -> None:
        async def change() -> None:
            if not self._chat.busy:
                await self._chat.change_plan(plan)
                self.rewritten.emit()

        self._tasks.start(change())

    def carry_out_plan(self) -> None:
        """The message lists the steps, since the user may have changed them."""
        steps = [f"- {step.step}" for step in current_plan(self.history).steps if step.status != "completed"]
        self._intents.focus_message.emit()
        self.set_mode(Mode.AGENT)
        self.send(UserMessage(tr("Carry out the plan."), task="\n".join((tr("Carry out the plan."), *steps))))

    def compress(self) -> None:
        if not self._chat.busy:
            self._chat.compress(self.mode)

    async def restore(self, wanted: Restoration) -> None:
        if self._chat.busy:
            return
        asyncio.get_running_loop().call_soon(self.controls_changed.emit)
        try:
            await self._chat.restore(wanted)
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
        history, turn = self._chat.history, turn_start(self._chat.history)
        if history and isinstance(message := history[turn], UserMessage) and not is_answered(history, turn):
            self.queue.insert(0, message)
        self._switch_to(self._new_chat(self._chat.approvals.level))

    async def open(self, chat_id: str, has_the_draft: bool = False) -> None:
        if chat_id != self.chat_id:
            await asyncio.shield(
                asyncio.gather(*self._closing)
            )  # It may be one that is still ending its turn.
            chat = self._new_chat(self._chat.approvals.level)
            await chat.load(chat_id)
            if chat.catalogue is self._core.catalogue:
                self._switch_to(chat, has_the_draft)

    async def reopen(self, chat_id: str) -> None:
        """Reopen the chat that was open when Ustav last closed."""
        try:
            await self.open(chat_id, has_the_draft=True)
        except Problem as problem:
            if not isinstance(problem.notice, ChatGone):
                self._intents.complain.emit(problem.notice)

    async def close(self) -> None:
        self._model = None  # Nothing is to be read ahead any more.
        self.read_ahead.stop()
        self.return_queue()
        await asyncio.gather(self._chat.close(), *self._closing)
        self._remember_chat()

    def set_mode(self, mode: Mode) -> None:
        self._mode = self._memory.window.mode = mode
        self._memory.save_soon()
        self.controls_changed.emit()

    def set_level(self, level: Level) -> None:
        self._memory.window.approvals = level
        self._chat.approvals.set_level(level)
        self._memory.save_soon()
        self.controls_changed.emit()

    def _switch_to(self, chat: Chat, has_the_draft: bool = False) -> None:
        self._closing.add(closing := asyncio.ensure_future(self._chat.close()))
        closing.add_done_callback(self._closing.discard)
        left = self.chat_id
        self._adopt(chat)
        self._remember_chat()
        self.switched.emit(self.chat_id if has_the_draft else left, self.chat_id)
        self.restarted.emit()
        self.rewritten.emit()
        self.return_queue()
        self.controls_changed.emit()

    def _remember_chat(self) -> None:
        if self._memory.window.chat != self._chat.recorder.chat:
            self._memory.window.chat = self._chat.recorder.chat
            self._memory.save_soon()

    def _follow_workspace(self) -> None:
        before, self._paths = self._paths, self._folders.workspace.folders
        if before and self._paths[: len(before)] == before:
            self._chat.catalogue = self._core.catalogue  # A folder was only added.
        else:
            self.restart()

    def _follow_model(self) -> None:
        model = self._settings.current.model
        if model != self._model:
            self._model, self._chat.client = model, None
            self._rules.learn_context(0)
            self._release_unused_model()
            self.controls_changed.emit()

    def _release_unused_model(self) -> None:
        if not self._chat.busy and not (self._model and self._model.provider == "builtin"):
            self._tasks.start(self._core.services.providers.release_builtin())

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
            for path in Edit(entry.changes).paths:
                self._folders.note_change(path)
            if isinstance(entry, CallRecord) and entry.call.name == SAVE_MEMORY.name:
                self._folders.note_change(memory_path())
        self.happened.emit(event)
        if isinstance(event, events.TurnEnded):
            self._release_unused_model()
            self._rules.learn_context(self.context_length)
            if event.problem or event.stopped:
                self.return_queue()
            elif self.queue:
                asyncio.get_running_loop().call_soon(self._send_queued)
        if not (streamed or isinstance(event, events.CommandProgress)):
            self.controls_changed.emit()

    def _look_at_instructions(self) -> None:
        records = (entry for entry in in_view(self._chat.history) if isinstance(entry, CallRecord))
        self._delivered: set[tuple[RuleKey, str]] = {
            (r.rule.key, r.text) for e in records for r in e.instructions
        }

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
        if self.queue and not self._chat.busy:
            self.send(self.queue.pop(0))
