"""The recorder keeps one chat in the store, step by step."""

import json
import secrets
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection

from ustav.core.history.entries import Answer, Ended, Entry, UserMessage
from ustav.core.history.format import UNREADABLE, decode_stored, encode
from ustav.core.history.requests import Piece, SentRequest, applied, difference
from ustav.core.history.upgrades import CHAT_FORMAT, UPGRADES
from ustav.core.notices.chat import ChatDamaged, ChatGone, RequestGone
from ustav.core.notices.notice import Problem
from ustav.core.store.database import Database, folder_key, storable
from ustav.core.store.moved_folders import remember_folder

TITLE_LETTERS = 60


def title_of(history: Sequence[Entry]) -> str:
    first = next((entry for entry in history if isinstance(entry, UserMessage)), UserMessage(""))
    words = " ".join(first.text[:1000].split()) or ", ".join(path.name for path in first.files)
    if len(words) <= TITLE_LETTERS:
        return words
    return (words[:TITLE_LETTERS].rpartition(" ")[0] or words[:TITLE_LETTERS]) + "…"


@dataclass(frozen=True)
class _Saved:
    """This is what the store held after this recorder's last write."""

    chat: str = ""
    revision: str = ""
    entries: tuple[Entry, ...] = ()
    # The last request of the chat and of each subagent, which their next ones mostly repeat.
    last: dict[str, tuple[str | None, list[Piece] | None]] = field(default_factory=dict)


class Recorder:
    """If another window has gone on with the chat, or deleted it, this one goes on in a copy."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._saved = _Saved()
        self._failing = False
        # The latest turn has its receipt even while the store cannot be written.
        self._latest: tuple[str, SentRequest] | None = None

    @property
    def chat(self) -> str:
        """It is empty until something has been saved."""
        return self._saved.chat

    async def load(self, chat: str) -> list[Entry]:
        def is_older(connection: Connection) -> bool:
            sql = "SELECT 1 FROM chats WHERE id = ? AND format < ?"
            return bool(connection.execute(sql, (chat, CHAT_FORMAT)).fetchone())

        def work(connection: Connection) -> list[Entry]:
            row = connection.execute("SELECT revision, format FROM chats WHERE id = ?", (chat,)).fetchone()
            if not row:
                raise Problem(ChatGone())
            try:
                if row[1] < CHAT_FORMAT:
                    _upgrade(connection, chat, row[1])
                rows = connection.execute("SELECT data FROM entries WHERE chat = ? ORDER BY place", (chat,))
                history: list[Entry] = decode_stored(
                    b"[%s]" % b",".join(data for (data,) in rows), list[Entry]
                )
            except UNREADABLE as error:
                raise Problem(ChatDamaged(detail=str(error))) from error
            last = connection.execute(
                "SELECT id, max(rowid) FROM requests WHERE chat = ?", (chat,)
            ).fetchone()
            self._saved = _Saved(chat, row[0], tuple(history), {"": (last[0], None)})
            return history

        return await self._database.run(work, writes=await self._database.run(is_older))

    def branch(self) -> None:
        """What is stored stays as a chat of its own. No save may be under way."""
        self._saved = replace(self._saved, revision="")

    async def save(
        self,
        history: Sequence[Entry],
        folder: Path,
        request: tuple[str, SentRequest] | None = None,
        task: str = "",
    ) -> None:
        """A failure is told once and not raised; the next save makes up for it."""
        entries = tuple(history)
        self._latest = request if request and not task else self._latest

        def work(connection: Connection) -> None:
            saved = self._write_entries(connection, entries, folder)
            if isinstance(entries[-1], UserMessage | Ended):
                remember_folder(connection, folder)
            if request:
                saved = _write_request(connection, saved, task, *request)
            connection.commit()
            self._saved = saved

        try:
            await self._database.run(work, writes=True)
        except Problem as problem:
            if not self._failing:
                self._database.tell(problem.notice)
            self._failing = True
        else:
            self._failing = False

    async def request(self, request_id: str) -> SentRequest:
        if self._latest and self._latest[0] == request_id:
            return self._latest[1]
        return await self._database.run(lambda c: SentRequest.of(_pieces(c, self._saved.chat, request_id)))

    def _write_entries(self, connection: Connection, entries: tuple[Entry, ...], folder: Path) -> _Saved:
        saved, revision = self._saved, secrets.token_hex(8)
        if entries == saved.entries and saved.revision:
            revision = saved.revision
        update = "UPDATE chats SET updated = ?, revision = ? WHERE id = ? AND revision = ?"
        if not connection.execute(update, (time.time(), revision, saved.chat, saved.revision)).rowcount:
            chat = secrets.token_hex(8)
            row = chat, folder_key(folder), storable(title_of(entries)), time.time(), revision, CHAT_FORMAT
            connection.execute("INSERT INTO chats VALUES (?, ?, ?, ?, ?, ?)", row)
            copy = "INSERT INTO requests SELECT ?, id, base, data FROM requests WHERE chat = ? ORDER BY rowid"
            copied = connection.execute(copy, (chat, saved.chat)).rowcount
            saved = replace(saved, chat=chat, entries=()) if copied else _Saved(chat)
        pairs = enumerate(zip(saved.entries, entries, strict=False))
        same = next((n for n, (old, new) in pairs if old is not new), min(len(saved.entries), len(entries)))
        connection.execute("DELETE FROM entries WHERE chat = ? AND place >= ?", (saved.chat, same))
        for place, entry in enumerate(entries[same:], same):
            words = storable(entry.text) if isinstance(entry, UserMessage | Answer) else ""
            connection.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?)", (saved.chat, place, words, encode(entry))
            )
        if saved.entries and not same:  # The first message was edited. A title that the user gave stays.
            titles = storable(title_of(entries)), saved.chat, storable(title_of(saved.entries))
            connection.execute("UPDATE chats SET title = ? WHERE id = ? AND title = ?", titles)
        return replace(saved, revision=revision, entries=entries)


def _upgrade(connection: Connection, chat: str, stored_format: int) -> None:
    """A request that is damaged stays as it is, and costs only itself."""
    rows = connection.execute("SELECT data FROM entries WHERE chat = ? ORDER BY place", (chat,))
    entries, requests = [json.loads(data) for (data,) in rows], {}
    for request, data in connection.execute("SELECT id, data FROM requests WHERE chat = ?", (chat,)):
        with suppress(*UNREADABLE):
            requests[request] = json.loads(zlib.decompress(data))
    for upgrade in UPGRADES[stored_format - 1 :]:
        upgrade(entries, requests)
    new_entries = ((encode(entry), chat, place) for place, entry in enumerate(entries))
    connection.executemany("UPDATE entries SET data = ? WHERE chat = ? AND place = ?", new_entries)
    new_requests = ((zlib.compress(encode(pieces)), chat, request) for request, pieces in requests.items())
    connection.executemany("UPDATE requests SET data = ? WHERE chat = ? AND id = ?", new_requests)
    connection.execute("UPDATE chats SET format = ? WHERE id = ?", (CHAT_FORMAT, chat))


def _write_request(
    connection: Connection, saved: _Saved, task: str, request_id: str, sent: SentRequest
) -> _Saved:
    (base, before), pieces = saved.last.get(task, (None, None)), sent.pieces()
    if before is None:
        try:
            before = _pieces(connection, saved.chat, base)
        except Problem:
            base, before = None, []
    row = saved.chat, request_id, base, difference(before, pieces)
    connection.execute("INSERT INTO requests VALUES (?, ?, ?, ?)", row)
    return replace(saved, last=saved.last | {task: (request_id, pieces)})


def _pieces(connection: Connection, chat: str, request_id: str | None) -> list[Piece]:
    chain: dict[str, bytes] = {}
    while request_id and request_id not in chain:
        sql = "SELECT base, data FROM requests WHERE chat = ? AND id = ?"
        if not (row := connection.execute(sql, (chat, request_id)).fetchone()):
            raise Problem(RequestGone())
        chain[request_id], request_id = row[1], row[0]
    pieces: list[Piece] = []
    try:
        for data in reversed(chain.values()):
            pieces = applied(pieces, data)
    except UNREADABLE as error:
        raise Problem(RequestGone(detail=str(error))) from error
    return pieces
