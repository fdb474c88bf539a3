"""The first folder's stored chats are listed, renamed, exported and deleted through here."""

from ustav.core.history.entries import Entry
from ustav.core.history.recorder import Recorder
from ustav.core.store.chats import ChatInfo, delete_chat, list_chats, rename_chat
from ustav.ui.state.conversation import Conversation
from ustav.ui.state.core import Core


class StoredChats:
    def __init__(self, core: Core, conversation: Conversation) -> None:
        self._core, self._database, self._conversation = core, core.services.database, conversation

    async def matching(self, query: str) -> list[ChatInfo]:
        return await list_chats(self._database, self._core.catalogue.workspace.folders[0], query)

    async def rename(self, chat: str, title: str) -> None:
        await rename_chat(self._database, chat, title)

    async def history_of(self, chat: str) -> list[Entry]:
        return await Recorder(self._database).load(chat)

    async def delete(self, chat: str) -> None:
        if chat == self._conversation.chat_id:
            await self._conversation.discard()
        await delete_chat(self._database, chat)
