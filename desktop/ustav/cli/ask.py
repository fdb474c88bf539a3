"""`ustav ask`."""

import asyncio
from collections.abc import Sequence

from ustav.cli.console import harmless, remark, report
from ustav.core.agent.approvals import Level
from ustav.core.agent.chat import Chat
from ustav.core.agent.events import AnswerDropped, CallFinished, Event, FilesRestored, StepAnswered
from ustav.core.agent.modes import Mode
from ustav.core.agent.slash import slash_command
from ustav.core.agent.undo import Restoration, last_undoable_turn
from ustav.core.models.http import base_address
from ustav.core.models.messages import Progress, TextDelta
from ustav.core.models.providers import Providers
from ustav.core.notice import Notice, Problem
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.store.snapshots import Snapshots
from ustav.core.workspace.folders import Workspace
from ustav.wording.calls import describe_call, describe_taken_back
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
            case CallFinished():
                remark(" ".join(describe_call(event.record.result.shown, self._workspace)).strip())
                if event.record.taken_back:
                    remark(describe_taken_back(event.record.taken_back, self._workspace))
            case FilesRestored():
                for change in event.entry.changes:
                    remark(tr("Undone: {what}", what=self._workspace.short(change.path)))


async def _take(chat: Chat, message: str, mode: Mode) -> Notice | None:
    if slash_command(message) is None:
        return (await chat.send(message, mode)).problem
    try:
        await chat.restore(Restoration(last_undoable_turn(chat.history)))
    except Problem as problem:
        return problem.notice
    return None


def ask(workspace: Workspace, settings: Settings, messages: Sequence[str], mode: str, level: str) -> bool:
    """Whether every turn succeeded. The first that fails ends the run."""
    model = settings.require_model()
    if model.provider != "builtin":
        base_address(model.api_base)

    async def fixed_settings() -> Settings:
        return settings

    async def converse() -> bool:
        providers = Providers(Keychain())
        chat = Chat(
            Catalogue(workspace),
            providers,
            Snapshots(),
            fixed_settings,
            _Printer(workspace),
            Level(level),
            False,
        )
        try:
            for message in messages:
                if problem := await _take(chat, message, Mode(mode)):
                    report(problem)
                    return False
            return True
        finally:
            await chat.close()
            await providers.close()

    return asyncio.run(converse())
