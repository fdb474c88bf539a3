"""`ustav ask` runs a chat without the window."""

import asyncio
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ustav.cli.console import FAILED, RULE_BROKEN, UNCHECKED, harmless, remark, report
from ustav.cli.receipt import receipt_record, write_receipts
from ustav.cli.rules import list_rules
from ustav.core.calls.approvals import Level
from ustav.core.changes.apply import apply_changes
from ustav.core.changes.snapshots import Snapshots
from ustav.core.changes.write_lock import write_lock
from ustav.core.chat.chat import Chat
from ustav.core.chat.setup import Services, gather_toolbox
from ustav.core.chat.slash_commands import Slash, Typed, slash_command
from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import UserMessage, turn_start
from ustav.core.history.events import (
    AnswerDropped,
    CallFinished,
    Compacted,
    Event,
    FilesRestored,
    Reminded,
    StepAnswered,
    TurnJudged,
    Warned,
)
from ustav.core.history.receipt import receipt_of
from ustav.core.history.undo import Restoration, last_undoable_turn
from ustav.core.mcp.servers import Servers
from ustav.core.models.messages import Progress, TextDelta
from ustav.core.models.presets import address_of
from ustav.core.models.providers import Providers
from ustav.core.models.retries import Retrying
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.memory import memory_change
from ustav.core.settings.schema import Settings
from ustav.core.skills.library import read_library
from ustav.core.store.chats import list_chats
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace
from ustav.wording.calls import (
    describe_call,
    describe_kept,
    describe_protected,
    describe_retry,
    describe_taken_back,
    describe_warning,
)
from ustav.wording.language import language, tr
from ustav.wording.listings import (
    guides_listing,
    help_listing,
    memory_listing,
    subagents_listing,
    tools_listing,
)
from ustav.wording.notices import word
from ustav.wording.rules import describe_failures

_ASKING_THE_MODEL = (Slash.DESCRIBE, Slash.COMPRESS)


class _Printer:
    """A step's text is printed once it is whole, so that a script never gets half an answer."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._text: list[str] = []

    def __call__(self, event: Event) -> None:
        match event:
            case TextDelta():
                self._text.append(event.text)
            case StepAnswered() | AnswerDropped():
                text, self._text = "".join(self._text).strip(), []
                if text and isinstance(event, StepAnswered):
                    print(harmless(text), flush=True)
            case Progress(stage="loading", done=0):
                remark(tr("Loading the model…"))
            case Retrying():
                remark(describe_retry(event))
            case Warned():
                remark(f"{describe_warning(event)}\n{event.problem.detail}".strip())
            case Compacted():
                remark(tr("Earlier messages were compressed into a summary"))
            case CallFinished():
                remark(" ".join(describe_call(event.record.result.shown, self._workspace)).strip())
                if event.record.taken_back:
                    remark(describe_taken_back(event.record.taken_back, self._workspace))
                for protected in event.record.protected:
                    remark(describe_protected(protected, self._workspace))
                if event.record.kept_in:
                    remark(describe_kept(event.record.kept_in))
            case Reminded(entry=reminder) if reminder.why:
                remark(word(reminder.why))
            case TurnJudged(entry=judged):
                for _, text in describe_failures(judged, self._workspace):
                    remark(text)
            case FilesRestored():
                for change in event.entry.changes:
                    remark(tr("Undone: {what}", what=self._workspace.short(change.path)))


@dataclass
class ScriptedChat:
    workspace: Workspace
    settings: Settings
    mode: Mode
    level: Level
    resume: bool
    receipt_file: Path | None
    _records: list[dict[str, object]] = dataclasses.field(default_factory=list)
    _outcomes: set[Outcome] = dataclasses.field(default_factory=set)

    def run(self, messages: Sequence[str]) -> int:
        """Return the exit code. The first turn that fails ends the run."""
        if any(not typed or typed.command in _ASKING_THE_MODEL for typed in map(slash_command, messages)):
            model = self.settings.require_model()
            if model.provider != "builtin":
                address_of(model)
        if self.receipt_file:  # A file that cannot be written is found out before any work is done.
            write_receipts(self.receipt_file, [])
        return asyncio.run(self._converse(messages))

    async def _converse(self, messages: Sequence[str]) -> int:
        async def settings() -> Settings:
            return self.settings

        def new_chat() -> Chat:
            return Chat(catalogue, services, printer, self.level, attended=False)

        keychain, printer = Keychain(), _Printer(self.workspace)
        services = Services(
            settings, Providers(keychain), Snapshots(), Database(report), Servers(keychain), language
        )
        catalogue = Catalogue(self.workspace)
        chat = new_chat()
        try:
            if self.resume and (stored := await list_chats(services.database, self.workspace.folders[0])):
                await chat.load(stored[0].id)
            for message in messages:
                if slash_command(message) == Typed(Slash.NEW):
                    await chat.close()
                    chat = new_chat()
                else:
                    await self._take(chat, message, services.servers)
        except Problem as problem:
            report(problem.notice)
            return FAILED
        finally:
            await chat.close()
            await services.servers.close()
            await services.providers.close()
            await services.database.close()
        return (
            RULE_BROKEN
            if Outcome.BROKEN in self._outcomes
            else UNCHECKED
            if Outcome.UNCHECKED in self._outcomes
            else 0
        )

    async def _take(self, chat: Chat, text: str, servers: Servers) -> None:
        typed = slash_command(text)
        if typed and typed.command is Slash.UNDO:
            await chat.restore(Restoration(last_undoable_turn(chat.history)))
        elif typed and typed.command not in _ASKING_THE_MODEL:
            await self._list(typed, chat, servers)
        else:
            compresses = typed and typed.command is Slash.COMPRESS
            ended = await (
                chat.compress(self.mode) if compresses else chat.send(UserMessage(text), self.mode)
            )
            if not compresses:
                await self._note_receipt(chat)
            if ended.problem:
                raise Problem(ended.problem)

    async def _note_receipt(self, chat: Chat) -> None:
        receipt = receipt_of(chat.history, turn_start(chat.history))
        self._outcomes.update(result.verdict.outcome for result in receipt.checks)
        if self.receipt_file:
            self._records.append(await receipt_record(receipt, chat.recorder, self.workspace))
            write_receipts(self.receipt_file, self._records)

    async def _list(self, typed: Typed, chat: Chat, servers: Servers) -> None:
        workspace, settings = self.workspace, self.settings
        match typed.command:
            case Slash.RULES:
                list_rules(workspace, settings, as_json=False)
                return
            case Slash.TOOLS:
                toolbox = await gather_toolbox(
                    servers, workspace, settings, self.mode, (), _Printer(workspace)
                )
                text = tools_listing(toolbox.offered)
            case Slash.SKILLS:
                text = guides_listing(read_library(workspace, settings).skills, workspace) or tr(
                    "No skills yet."
                )
            case Slash.SUBAGENTS:
                text = subagents_listing(
                    chat.tasks.values(), read_library(workspace, settings).roles, workspace
                )
            case Slash.MEMORY if fact := typed.fact:
                with write_lock():
                    apply_changes(memory_change(new=fact))
                text = tr("The fact was saved.")
            case Slash.MEMORY:
                text = memory_listing(chat.catalogue.snapshot(settings).all)
            case _:
                text = help_listing()
        print(harmless(text), flush=True)
