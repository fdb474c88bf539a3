"""Chats follow a folder that was renamed or moved. A folder is known by its inode and by what it holds."""

import json
import os
import secrets
from contextlib import suppress
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from ustav.core.store.database import folder_key
from ustav.core.workspace.folders import is_directory

MAX_LISTED, MAX_NAMES = 2000, 50


def _marks(folder: Path) -> tuple[str, list[str]]:
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in islice(entries, MAX_LISTED))[:MAX_NAMES]
    return str(folder.stat().st_ino), names


def remember_folder(connection: Connection, folder: Path) -> None:
    with suppress(OSError):
        inode, names = _marks(folder)
        connection.execute(
            "REPLACE INTO folders VALUES (?, ?, ?)", (folder_key(folder), inode, json.dumps(names))
        )


def follow_folder(connection: Connection, folder: Path) -> None:
    """Give this folder the chats that it had under a path that is gone."""
    with suppress(OSError):
        inode, names = _marks(folder)
        for old, old_inode, listed in connection.execute("SELECT * FROM folders").fetchall():
            old_names = json.loads(listed)
            # An inode is given out again once its folder is deleted, and changes on the way to another disk.
            if old_inode == inode:
                same = 2 * len(set(old_names).intersection(names)) >= max(len(old_names), bool(names))
            else:
                same = bool(names) and names == old_names and Path(old).name == Path(folder_key(folder)).name
                # If its surroundings are gone too, its disk may only be unplugged, and this a backup.
                same = same and is_directory(Path(old).parent)
            if same and old != folder_key(folder) and not is_directory(Path(old)):
                _move_chats(connection, old, folder)
    if connection.execute("SELECT 1 FROM chats WHERE folder = ?", (folder_key(folder),)).fetchone():
        remember_folder(connection, folder)


def _move_chats(connection: Connection, old: str, folder: Path) -> None:
    """The requests stay as they were sent."""

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in ("text", "line") else moved(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(moved, value))
        inside = isinstance(value, str) and os.path.normcase(value[: len(old) + 1]) in (old, old + os.sep)
        return str(folder) + value[len(old) :] if inside else value

    sql = "SELECT entries.rowid, data FROM entries JOIN chats ON chat = id WHERE folder = ?"
    for row, data in connection.execute(sql, (old,)).fetchall():
        with suppress(ValueError):  # A damaged entry is left as it is.
            text = json.dumps(moved(json.loads(data)), ensure_ascii=False, separators=(",", ":"))
            connection.execute(
                "UPDATE entries SET data = ? WHERE rowid = ?", (text.encode(errors="surrogatepass"), row)
            )
    # With a new revision, a window that still has one of them open goes on in a copy.
    values = folder_key(folder), secrets.token_hex(8), old
    connection.execute("UPDATE chats SET folder = ?, revision = ? WHERE folder = ?", values)
    connection.execute("DELETE FROM folders WHERE path = ?", (old,))
