"""The runtime starts and ends the built-in model's process. One model is loaded at a time."""

import asyncio
import json
import re
import secrets
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ustav.core.models.builtin.catalogue import require_gguf
from ustav.core.models.builtin.families import family_of
from ustav.core.models.builtin.saved_prompt import SavedPrompt
from ustav.core.models.builtin.server import LOADED, READY, SERVE_FLAG
from ustav.core.models.connection import Connection
from ustav.core.models.messages import Listener, Progress
from ustav.core.notices.models import ModelCrashed, ModelDamaged, ModelNoMemory, ModelOldProcessor
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.workspace.own_process import own_command

_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_KILLED_FOR_MEMORY = -9
_NO_MEMORY = r"insufficient memory|failed to allocate|cannot allocate|bad_alloc|out of memory|MemoryError"


class Loaded(Struct, frozen=True):
    server: Connection
    context_length: int
    supports_tools: bool
    saved_prompt: SavedPrompt


def explain_exit(status: int | None, log: str, path: Path) -> Problem:
    why: Notice = ModelCrashed()
    if status in _ILLEGAL_INSTRUCTION:
        why = ModelOldProcessor()
    elif status == _KILLED_FOR_MEMORY or re.search(_NO_MEMORY, log, re.IGNORECASE):
        why = ModelNoMemory()
    elif "error loading model" in log:
        why = ModelDamaged(path=path)
    return Problem(why.but(detail=log[-2000:].strip() or f"exit status {status}"))


def _threads_if_it_fits(path: Path) -> int:
    import psutil

    require_gguf(path)
    # A model larger than the memory would load, and then take hours reading itself from the disk.
    if path.stat().st_size > psutil.virtual_memory().total:
        raise Problem(ModelNoMemory())
    return psutil.cpu_count(logical=False) or 2


class _Child:
    def __init__(self, path: Path, context: int) -> None:
        self.orders = (path, context)
        self.server: Connection | None = None
        self.percent = 0
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process: asyncio.subprocess.Process | None = None
        self.loading = asyncio.create_task(self._load(path, context))

    @property
    def usable(self) -> bool:
        if not self.loading.done():
            return True
        return not self.loading.exception() and self._process is not None and self._process.returncode is None

    async def _load(self, path: Path, context: int) -> Loaded:
        threads = await asyncio.to_thread(_threads_if_it_fits, path)
        family = await asyncio.to_thread(family_of, path)
        saved = await asyncio.to_thread(SavedPrompt, path, context)
        self._process = await asyncio.create_subprocess_exec(
            *own_command(SERVE_FLAG),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        key = secrets.token_urlsafe(32)
        orders = {"path": str(path), "context": context, "threads": threads, "key": key}
        orders |= {"template": family.template, "sampling": family.sampling, "saved": saved.directory}
        self._process.stdin.write(json.dumps(orders).encode() + b"\n")
        async for line in self._process.stdout:
            if line.startswith(LOADED.encode()):
                self.percent = int(line.split()[1])
            elif line.startswith(READY.encode()):
                address = line.decode().removeprefix(READY).strip()
                self.server = Connection(ModelSettings(path.stem, "builtin", path.stem, f"{address}/v1"), key)
                facts = await self.server.fetch(f"{address}/props")
                length = facts["default_generation_settings"]["n_ctx"]
                await saved.restore(self.server)
                has_tools = facts["chat_template_caps"]["supports_tools"]
                return Loaded(self.server, length, has_tools, saved)
        await self._process.wait()
        raise await self.failure()

    async def failure(self) -> Problem:
        assert self._process
        with suppress(TimeoutError):  # Its connection drops a moment before its exit is known.
            async with asyncio.timeout(2):
                await self._process.wait()
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        return explain_exit(self._process.returncode, log, self.orders[0])

    async def end(self) -> None:
        self.loading.cancel()
        await asyncio.gather(self.loading, return_exceptions=True)
        if self.server:
            await self.server.close()
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.communicate(b"")
        self._log.close()


class Runtime:
    def __init__(self) -> None:
        self._child: _Child | None = None

    def is_loaded(self, path: Path, context: int) -> bool:
        child = self._child
        return child is not None and child.orders == (path, context) and child.loading.done() and child.usable

    async def load(self, path: Path, context: int, listen: Listener = lambda _: None) -> Loaded:
        if self._child and not (self._child.orders == (path, context) and self._child.usable):
            await self.stop()
        child = self._child = self._child or _Child(path, context)
        told = None
        while not child.loading.done():
            if told != child.percent:
                listen(Progress("loading", told := child.percent, 100))
            # Stop ends the wait and not the loading, which the next message will need.
            await asyncio.wait([child.loading], timeout=0.1)
        return child.loading.result()

    async def failure(self) -> Problem:
        """Tell why the process stopped answering."""
        return await self._child.failure() if self._child else Problem(ModelCrashed())

    async def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            await asyncio.shield(child.end())
