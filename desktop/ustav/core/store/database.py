"""An SQLite file holds the chats. All work on it is done in order, on one thread of its own."""

import asyncio
import os
import secrets
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ustav.core.notices.chat import StoreDamaged, StoreFailed, StoreNewer
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.places import data_directory

# The format version is the number of steps taken. A released step is never changed; add another.
MIGRATIONS = (
    (
        "CREATE TABLE chats (id TEXT PRIMARY KEY, folder TEXT NOT NULL, title TEXT NOT NULL,"
        " updated REAL NOT NULL, revision TEXT NOT NULL)",
        "CREATE INDEX chats_by_folder ON chats (folder, updated)",
        "CREATE TABLE entries (chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, place INTEGER NOT NULL,"
        " words TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (chat, place))",
        "CREATE TABLE requests (chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, id TEXT NOT NULL,"
        " base TEXT, data BLOB NOT NULL, PRIMARY KEY (chat, id))",
    ),
    # Each chat has the format of its own entries, which `history/upgrades.py` raises when it is opened.
    (
        "ALTER TABLE chats ADD COLUMN format INTEGER NOT NULL DEFAULT 1",
        "CREATE TABLE folders (path TEXT PRIMARY KEY, inode TEXT NOT NULL, names TEXT NOT NULL)",
    ),
)
BUSY_SECONDS = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
Result = TypeVar("Result")


class Database:
    """`tell` is called, on the event loop, with what the user should know about the file."""

    def __init__(self, tell: Callable[[Notice], object]) -> None:
        self.path = data_directory() / "chats.sqlite"
        self.tell = tell
        self._thread = ThreadPoolExecutor(1, "chats")
        self._connection: sqlite3.Connection | None = None
        self._identity: int | None = None
        self._in_memory = False
        self._notices: list[Notice] = []

    async def run(self, work: Callable[[sqlite3.Connection], Result], writes: bool = False) -> Result:
        """Run the work in one transaction.

        Once begun, it is carried through even if the caller is cancelled.
        """
        done = asyncio.get_running_loop().run_in_executor(self._thread, self._run, work, writes)
        done.add_done_callback(self._tell_notices)
        return await asyncio.shield(done)

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
        self._thread.shutdown(wait=False)

    def _tell_notices(self, done: "asyncio.Future[Result]") -> None:
        done.exception()  # A caller that was cancelled no longer looks at it.
        while self._notices:
            self.tell(self._notices.pop(0))

    def _run(self, work: Callable[[sqlite3.Connection], Result], writes: bool) -> Result:
        def attempt() -> Result:
            with self._connected() as connection:
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                return work(connection)

        try:
            try:
                return attempt()
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                    raise
            self._set_aside()
            return attempt()
        except (sqlite3.Error, OSError) as error:
            raise Problem(StoreFailed(path=self.path, detail=str(error))) from error

    def _connected(self) -> sqlite3.Connection:
        # Another window may have set the file aside, or a newer Ustav may have upgraded it.
        if self._connection and not self._in_memory:
            same = self.path.exists() and self.path.stat().st_ino == self._identity
            if not same or _version(self._connection) != len(MIGRATIONS):
                self._disconnect()
        if self._connection is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            self._connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None)
            self._identity = self.path.stat().st_ino
            if _version(self._connection) > len(MIGRATIONS):
                self._disconnect()
                self._notices.append(StoreNewer(path=self.path))
                self._connection, self._in_memory = sqlite3.connect(":memory:", isolation_level=None), True
            self._prepare(self._connection)
        return self._connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        connection.text_factory = lambda data: data.decode(errors="replace")  # One bad byte costs one letter.
        with suppress(sqlite3.OperationalError):  # Another window is making the same switch.
            connection.execute("PRAGMA journal_mode = WAL")
        for setting in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        if (version := _version(connection)) == len(MIGRATIONS):
            return
        if version:
            with closing(sqlite3.connect(self.path.with_name(f"chats-format-{version}.sqlite"))) as backup:
                connection.backup(backup)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for step in MIGRATIONS[_version(connection) :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _set_aside(self) -> None:
        self._disconnect()
        aside = self.path.with_name(
            f"chats-damaged-{time.strftime('%Y-%m-%d')}-{secrets.token_hex(2)}.sqlite"
        )
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
        rescued = _rescue(aside, self._connected())
        self._notices.append(StoreDamaged(path=aside, count=rescued))


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _rescue(damaged: Path, fresh: sqlite3.Connection) -> int:
    """Copy each chat whose messages can still be read whole. Return how many there were."""
    rescued = 0

    def copy(table: str, column: str, chat: str) -> None:
        rows = old.execute(f"SELECT * FROM {table} WHERE {column} = ?", (chat,))
        names = [name for name, *_ in rows.description]  # An older file has fewer columns.
        fresh.executemany(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})", rows
        )

    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{damaged.as_uri()}?mode=ro", uri=True)) as old:
        for (chat,) in old.execute("SELECT id FROM chats NOT INDEXED"):
            with suppress(sqlite3.Error):
                with fresh:
                    fresh.execute("BEGIN IMMEDIATE")
                    copy("chats", "id", chat)
                    copy("entries", "chat", chat)
                    with suppress(sqlite3.Error):
                        copy("requests", "chat", chat)
                rescued += 1
    return rescued


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def folder_key(folder: Path) -> str:
    return storable(os.path.normcase(folder))
