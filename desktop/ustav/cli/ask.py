"""`ustav ask`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from ustav.cli.console import harmless, remark, report
from ustav.core.agent.approvals import Level
from ustav.core.agent.chat import Chat, Services
from ustav.core.agent.events import AnswerDropped, CallFinished, Compacted, Event, FilesRestored, StepAnswered
from ustav.core.agent.history import UserMessage
from ustav.core.agent.modes import Mode
from ustav.core.agent.slash import Slash, slash_command
from ustav.core.agent.undo import Restoration, last_undoable_turn
from ustav.core.models.messages import Progress, TextDelta
from ustav.core.models.presets import address_of
from ustav.core.models.providers import Providers
from ustav.core.models.retrying import Retrying
from ustav.core.notice import Problem
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.store.chats import list_chats
from ustav.core.store.database import Database
from ustav.core.store.snapshots import Snapshots
from ustav.core.workspace.folders import Workspace
from ustav.wording.calls import describe_call, describe_retry, describe_taken_back
from ustav.wording.language import tr


class _Printer:
    """Prints a step's text once it is whole, so that a script never gets half an answer."""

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
            case Progress(stage="loading"):
                remark(tr("Loading the model…"))
            case Retrying():
                remark(describe_retry(event))
            case Compacted():
                remark(tr("Earlier messages were compressed into a summary"))
            case CallFinished():
                remark(" ".join(describe_call(event.record.result.shown, self._workspace)).strip())
                if event.record.taken_back:
                    remark(describe_taken_back(event.record.taken_back, self._workspace))
            case FilesRestored():
                for change in event.entry.changes:
                    remark(tr("Undone: {what}", what=self._workspace.short(change.path)))


@dataclass(frozen=True)
class Errand:
    workspace: Workspace
    settings: Settings
    mode: Mode
    level: Level
    resume: bool

    def run(self, messages: Sequence[str]) -> bool:
        """Whether every turn succeeded. The first that fails ends the run."""
        model = self.settings.require_model()
        if model.provider != "builtin":
            address_of(model)
        return asyncio.run(self._converse(messages))

    async def _converse(self, messages: Sequence[str]) -> bool:
        async def settings() -> Settings:
            return self.settings

        def new_chat() -> Chat:
            return Chat(catalogue, services, _Printer(self.workspace), self.level, attended=False)

        services = Services(settings, Providers(Keychain()), Snapshots(), Database(report))
        catalogue = Catalogue(self.workspace)
        chat = new_chat()
        try:
            if self.resume and (stored := await list_chats(services.database, self.workspace.folders[0])):
                await chat.load(stored[0].id)
            for message in messages:
                if slash_command(message) is Slash.NEW:
                    await chat.close()
                    chat = new_chat()
                else:
                    await self._take(chat, message)
        except Problem as problem:
            report(problem.notice)
            return False
        finally:
            await chat.close()
            await services.providers.close()
            await services.database.close()
        return True

    async def _take(self, chat: Chat, text: str) -> None:
        command = slash_command(text)
        if command is Slash.UNDO:
            await chat.restore(Restoration(last_undoable_turn(chat.history)))
            return
        ended = await (chat.compress(self.mode) if command else chat.send(UserMessage(text), self.mode))
        if ended.problem:
            raise Problem.of(ended.problem)
