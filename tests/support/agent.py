"""The core's chat, driven without a window."""

import asyncio
import threading

from support.model import answer
from ustav.core.calls.approvals import Decision, Level
from ustav.core.changes.snapshots import Snapshots
from ustav.core.chat.chat import Chat
from ustav.core.chat.setup import Services
from ustav.core.history.entries import UserMessage, turn_start
from ustav.core.history.events import ApprovalAsked
from ustav.core.history.receipt import receipt_of
from ustav.core.history.undo import Restoration, last_undoable_turn
from ustav.core.mcp.servers import Servers
from ustav.core.models.providers import Providers
from ustav.core.request.modes import Mode
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.reader import load_settings
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import language


def rules_of(computer, *folders):
    """Every rule by its ID, as the panel would list them."""
    catalogue, settings = Catalogue(Workspace(folders or (computer.folder,))), load_settings(computer.config)
    catalogue.search(settings, threading.Event())
    return {rule.id: rule for rule in catalogue.snapshot(settings).all}


class Agent:
    def __init__(self, computer, model, folders=None, level=Level.ALL, settings_file=None):
        async def settings():
            return load_settings(settings_file or computer.config)

        self.model, self.events = model, []
        self.providers, self.told = Providers(Keychain()), []
        self.database, self.servers = Database(self.told.append), Servers(self.providers.keychain)
        catalogue = Catalogue(Workspace(tuple(folders or [computer.folder])))
        self.services = Services(settings, self.providers, Snapshots(), self.database, self.servers, language)
        self.chat = Chat(catalogue, self.services, self._note, level)
        self.on_event = lambda: None

    def _note(self, event):
        self.events.append(event)
        self.on_event()

    def open(self, *folders):
        self.chat.catalogue = Catalogue(Workspace(folders))

    def start(self, *replies, text="hello", mode=Mode.AGENT, files=()):
        if self.model:
            self.model.will(*replies)
        return self.chat.send(None if text is None else UserMessage(text, files), mode)

    async def turn(self, *steps, **options):
        """Plays the steps and then an answer. Returns the requests of this turn."""
        before = len(self.model.received)
        ended = await self.start(*steps, answer(), **options)
        assert ended.problem is None, ended.problem
        return self.model.received[before:]

    async def results(self, *steps, **options):
        earlier = len(self.model.received[-1].results) if self.model.received else 0
        return (await self.turn(*steps, **options))[-1].results[earlier:]

    async def event(self, kind, suits=lambda event: True):
        async with asyncio.timeout(20):
            while not (found := [event for event in self.events if isinstance(event, kind) and suits(event)]):
                await asyncio.sleep(0.005)
        return found[-1]

    def answers(self, *verdicts):
        """To the next questions, in order. Returns the list that their subjects are put in."""
        waiting, asked = [Decision(v) if isinstance(v, bool) else v for v in verdicts], []

        def reply():
            if isinstance(question := self.events[-1], ApprovalAsked):
                asked.append(question.subject)
                self.chat.approvals.answer(question.id, waiting.pop(0) if waiting else Decision(False))

        self.on_event = reply
        return asked

    async def undo(self, **options):
        await self.chat.restore(Restoration(last_undoable_turn(self.chat.history), **options))

    @property
    def receipt(self):
        return receipt_of(self.chat.history, turn_start(self.chat.history))

    async def rule_lines(self):
        """Return the latest request's line for each rule, by the rule's ID."""
        return {line.rule.id: line for line in await self.receipt.rule_lines(self.chat.recorder)}

    async def close(self):
        await self.chat.close()
        await self.servers.close()
        await self.providers.close()
        await self.database.close()
