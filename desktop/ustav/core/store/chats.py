"""Stored chats are listed by folder, searched, renamed and deleted here."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from msgspec import Struct

from ustav.core.notices.notice import Problem
from ustav.core.store.database import Database, folder_key, storable
from ustav.core.store.moved_folders import follow_folder
from ustav.core.workspace.words import folded, stem_of

MAX_TITLE = 200
EXCERPT_LETTERS = 110
_MARKDOWN_MARKS = re.compile(r"(?<!\w)\*\*|\*\*(?!\w)|`|^#+ ", re.MULTILINE)


class ChatInfo(Struct, frozen=True):
    id: str
    title: str
    updated: float
    excerpt: str = ""


def _stems(query: str) -> list[str]:
    """«Договоры» also finds «договоре»."""
    return [stem_of(word.strip(".,;:!?«»\"'()") or word) for word in folded(query).split()]


async def find_chats_of(database: Database, folder: Path) -> None:
    """Take over those that the folder had before it was moved."""
    with suppress(Problem):  # A store that cannot be written can still be read.
        await database.run(lambda connection: follow_folder(connection, folder), writes=True)


async def list_chats(database: Database, folder: Path, query: str = "") -> list[ChatInfo]:
    """List the chats, the latest first. A query keeps those whose title and messages hold all its words."""

    def work(connection: Connection) -> list[ChatInfo]:
        sql = "SELECT id, title, updated FROM chats WHERE folder = ? ORDER BY updated DESC"
        chats = [ChatInfo(*row) for row in connection.execute(sql, (folder_key(folder),))]
        if not query.strip():
            return chats
        stems, found = _stems(query), []
        for chat in chats:
            rows = connection.execute("SELECT words FROM entries WHERE chat = ? ORDER BY place", (chat.id,))
            text = unicodedata.normalize("NFC", " ".join([*(words for (words,) in rows), chat.title]))
            plain = folded(text)  # SQLite knows the case of Latin letters only.
            if all(stem in plain for stem in stems):
                start = max(0, plain.index(stems[0]) - EXCERPT_LETTERS // 4)
                excerpt = " ".join(_MARKDOWN_MARKS.sub("", text[start : start + EXCERPT_LETTERS]).split())
                found.append(ChatInfo(chat.id, chat.title, chat.updated, "…" * bool(start) + excerpt))
        return found

    if not query:
        await find_chats_of(database, folder)
    return await database.run(work)


async def rename_chat(database: Database, chat: str, title: str) -> None:
    values = storable(" ".join(title.split())[:MAX_TITLE]), chat
    await database.run(
        lambda c: c.execute("UPDATE chats SET title = ? WHERE id = ?", values).rowcount, writes=True
    )


async def delete_chat(database: Database, chat: str) -> None:
    await database.run(lambda c: c.execute("DELETE FROM chats WHERE id = ?", (chat,)).rowcount, writes=True)
