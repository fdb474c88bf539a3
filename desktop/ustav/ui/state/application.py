"""This is all that outlives the window's widgets, with a part for each subject."""

import asyncio

from PySide6.QtCore import QObject

from ustav.core.settings.window_state import WindowState
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.connections import Connections
from ustav.ui.state.conversation import Conversation
from ustav.ui.state.core import Core
from ustav.ui.state.documents import Documents
from ustav.ui.state.downloader import Downloader
from ustav.ui.state.folders import Folders
from ustav.ui.state.intents import Intents
from ustav.ui.state.rule_advisor import RuleAdvisor
from ustav.ui.state.rule_changes import RuleChanges
from ustav.ui.state.rules import Rules
from ustav.ui.state.saved_tasks import SavedTasks
from ustav.ui.state.settings import SettingsState
from ustav.ui.state.stored_chats import StoredChats
from ustav.ui.state.window_memory import WindowMemory
from ustav.ui.state.writer import Writer


class AppState:
    """Panels connect its signals to their own methods, never to lambdas, which would outlive the panel."""

    def __init__(self, owner: QObject, remembered: WindowState) -> None:
        # Work that must not end with the panel that started it runs in these.
        self.tasks = tasks = Tasks(owner)
        self.intents = intents = Intents(owner)
        self.memory = WindowMemory(owner, remembered, tasks)
        self.settings = settings = SettingsState(owner)
        loop = asyncio.get_running_loop()
        self._core = core = Core(
            settings.fresh,
            intents.complain.emit,
            lambda: loop.call_soon_threadsafe(self.connections.servers_changed.emit),
        )
        self.connections: Connections = Connections(core, settings, intents, tasks)
        self.folders = folders = Folders(core, self.memory, intents, tasks)
        self.rules = Rules(core, settings, folders, tasks)
        self.writer = writer = Writer(core, settings, folders, intents, tasks)
        self.conversation = Conversation(core, settings, folders, self.rules, self.memory, intents, tasks)
        self.chats = StoredChats(core, self.conversation, folders, self.memory, intents)
        self.advisor = RuleAdvisor(core)
        self.documents = Documents(folders, writer, intents, tasks)
        self.rule_changes = RuleChanges(folders, self.rules, writer, tasks)
        self.saved_tasks = SavedTasks(folders, settings, self.rule_changes, tasks)
        self.downloader = Downloader(self.connections, writer, tasks)

    async def close(self) -> None:
        await self.conversation.close()
        self.rules.stop()
        await self.tasks.close()
        await self.folders.close()
        await self._core.close()
        await self.memory.save()
