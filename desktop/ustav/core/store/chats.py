"""Stored chats are listed, searched, renamed and deleted here."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.notices.notice import Problem
from ustav.core.store.database import Database, folder_key, storable
from ustav.core.store.moved_folders import follow_folder
from ustav.core.workspace.folders import NO_FOLDER
from ustav.core.workspace.words import folded, stem_of

MAX_TITLE = 200
EXCERPT_LETTERS = 110
_MARKDOWN_MARKS = re.compile(r"(?<!\w)\*\*|\*\*(?!\w)|`|^#+ ", re.MULTILINE)


class ChatInfo(Struct, frozen=True):
    id: str
    title: str
    updated: float
    # It is None for a chat that has no folder.
    folder: Path | None = None
    excerpt: str = ""


def _stems(query: str) -> list[str]:
    """«Договоры» also finds «договоре»."""
    return [stem_of(word.strip(".,;:!?«»\"'()") or word) for word in folded(query).split()]


async def find_chats_of(database: Database, folder: Path) -> None:
    """Take over those that the folder had before it was moved."""
    with suppress(Problem):  # A store that cannot be written can still be read.
        await database.run(lambda connection: follow_folder(connection, folder), writes=True)


def _names_of_changed_files(connection: Connection, chat: str) -> Iterator[str]:
    sql = """SELECT data FROM entries WHERE chat = ? AND instr(CAST(data AS TEXT), '"changes":[{')"""
    for (data,) in connection.execute(sql, (chat,)):
        with suppress(ValueError, LookupError, TypeError):  # A damaged entry costs only its own names.
            yield from [re.split(r"[/\\]", change["path"])[-1] for change in json.loads(data)["changes"]]


async def list_chats(
    database: Database, folder: Path, query: str = "", everywhere: bool = False
) -> list[ChatInfo]:
    """List the chats, the latest first.

    A query keeps those that have all its words in their title, their messages or the names of
    the files that they changed.
    """

    def work(connection: Connection) -> list[ChatInfo]:
        sql = "SELECT id, title, updated, folder FROM chats WHERE folder = ? OR ? ORDER BY updated DESC"
        chats = [
            ChatInfo(chat, title, updated, None if key == folder_key(NO_FOLDER) else Path(key))
            for chat, title, updated, key in connection.execute(sql, (folder_key(folder), everywhere))
        ]
        if not query.strip():
            return chats
        stems, found = _stems(query), []
        for chat in chats:
            rows = connection.execute("SELECT words FROM entries WHERE chat = ? ORDER BY place", (chat.id,))
            names = dict.fromkeys(_names_of_changed_files(connection, chat.id))
            text = unicodedata.normalize("NFC", " ".join([*(words for (words,) in rows), *names, chat.title]))
            plain = folded(text)  # SQLite knows the case of Latin letters only.
            if all(stem in plain for stem in stems):
                start = max(0, plain.index(stems[0]) - EXCERPT_LETTERS // 4)
                excerpt = " ".join(_MARKDOWN_MARKS.sub("", text[start : start + EXCERPT_LETTERS]).split())
                found.append(amended(chat, excerpt="…" * bool(start) + excerpt))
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
