"""The stored chats of all folders are listed, renamed, exported and deleted through here."""

import asyncio

from ustav.core.history.entries import Entry
from ustav.core.history.recorder import Recorder
from ustav.core.store.chats import ChatInfo, delete_chat, list_chats, rename_chat
from ustav.core.store.database import folder_key
from ustav.core.workspace.folders import NO_FOLDER, is_directory
from ustav.ui.state.conversation import Conversation
from ustav.ui.state.core import Core
from ustav.ui.state.folders import Folders
from ustav.ui.state.intents import Intents
from ustav.ui.state.window_memory import WindowMemory
from ustav.wording.language import tr


class StoredChats:
    def __init__(
        self, core: Core, conversation: Conversation, folders: Folders, memory: WindowMemory, intents: Intents
    ) -> None:
        self._memory, self._intents = memory, intents
        self._folders, self._database, self._conversation = folders, core.services.database, conversation

    async def matching(self, query: str) -> list[ChatInfo]:
        return await list_chats(self._database, self._folders.workspace.start, query, everywhere=True)

    def is_here(self, chat: ChatInfo) -> bool:
        return folder_key(chat.folder or NO_FOLDER) == folder_key(self._folders.workspace.start)

    async def open(self, chat: ChatInfo) -> bool:
        """Open it with its folder. Return False if that folder is gone."""
        if not self.is_here(chat):
            if chat.folder and not await asyncio.to_thread(is_directory, chat.folder):
                return False
            await self._folders.open([chat.folder] if chat.folder else [])
            if chat.folder:
                self._intents.announce.emit(
                    tr("This chat's folder, “{name}”, is now open.", name=chat.folder.name)
                )
        await self._conversation.open(chat.id)
        return True

    async def rename(self, chat: str, title: str) -> None:
        await rename_chat(self._database, chat, title)

    async def history_of(self, chat: str) -> list[Entry]:
        return await Recorder(self._database).load(chat)

    async def delete(self, chat: str) -> None:
        if chat == self._conversation.chat_id:
            await self._conversation.discard()
        self._memory.window.drafts.pop(chat, None)
        await delete_chat(self._database, chat)
