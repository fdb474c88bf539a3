"""What the model made of the start that all chats share is kept on disk, for the next time that it loads."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ustav.core.models.connection import Connection
from ustav.core.models.messages import Request
from ustav.core.notices.notice import Problem
from ustav.core.workspace.places import data_directory


class SavedPrompt:
    """There is one file, for the model that ran last. Without it the model only has more to read."""

    def __init__(self, model: Path, context: int) -> None:
        status, directory = model.stat(), data_directory() / "prompt"
        identity = repr((str(model), status.st_size, status.st_mtime_ns, context))
        self._file = directory / hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
        self.directory = ""
        self.holds: Request | None = None
        with suppress(OSError):
            directory.mkdir(0o700, parents=True, exist_ok=True)
            for other in set(directory.iterdir()) - {self._file}:
                other.unlink()
            self.directory = f"{directory}{os.sep}"

    async def restore(self, server: Connection) -> None:
        await self._order(server, "restore")

    async def save(self, server: Connection, request: Request) -> None:
        await self._order(server, "save")
        self.holds = request

    async def _order(self, server: Connection, action: str) -> None:
        with suppress(Problem):
            url = f"{server.address.removesuffix('/v1')}/slots/0?action={action}"
            await server.fetch(url, {"filename": self._file.name})
