"""This module runs the user's MCP servers. None starts, and the SDK is not imported, until one is wanted.

They live on a thread and loop of their own: the SDK takes a second to import, and a server that floods
its pipe must not stall the window.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from ustav.core.mcp.connection import Connection, OpenPage, Status
from ustav.core.mcp.entries import ServerEntry, parse_entry
from ustav.core.mcp.keys import with_secrets
from ustav.core.mcp.sign_in import sign_out
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.mcp import McpFailed, McpSilent
from ustav.core.notices.notice import Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.shell.environment import command_environment

# How long after its start a turn still waits for a server, and how long a running one has to answer.
WAIT_SECONDS, CHECK_SECONDS = 15, 5
Result = TypeVar("Result")


class Servers:
    """`changed` is called on the servers' thread."""

    def __init__(self, keychain: Keychain, changed: Callable[[], object] = lambda: None) -> None:
        self._keychain, self._changed = keychain, changed
        self._connections: dict[str, Connection] = {}
        self._key_variables: list[str] = []
        self._ending: set[asyncio.Task[None]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None

    @property
    def in_use(self) -> bool:
        return self._loop is not None

    def statuses(self, settings: Settings) -> dict[str, Status]:
        statuses = {}
        for name, value in settings.mcp_servers.items():
            try:
                entry, live = parse_entry(name, value), self._connections.get(name)
                waiting = Status("off" if entry.disabled else "starting")
                statuses[name] = live.status if live and live.entry == entry else waiting
            except Problem as problem:
                statuses[name] = Status("failed", problem=problem.notice)
        return statuses

    async def follow(self, settings: Settings, restart: str = "") -> dict[str, Status]:
        """Start and end servers to match the settings, and wait a while for them to answer."""
        wanted, self._key_variables = {}, settings.key_variables
        for name, value in settings.mcp_servers.items():
            with suppress(Problem):
                if not (entry := parse_entry(name, value)).disabled:
                    wanted[name] = entry
        if wanted or self.in_use:
            await asyncio.wrap_future(self._submit(self._follow(wanted, restart)))
        return self.statuses(settings)

    async def sign_in(self, name: str, open_page: OpenPage) -> None:
        """`open_page` is called on the servers' thread."""

        async def start_again() -> None:
            if old := self._connections.get(name):
                self._drop(name)
                self._start(name, old.entry, open_page)

        await asyncio.wrap_future(self._submit(start_again()))

    async def sign_out(self, name: str, settings: Settings) -> None:
        """The server may be switched off."""

        async def forget() -> None:
            with suppress(Problem):
                entry = parse_entry(name, settings.mcp_servers.get(name))
                if entry.url:
                    environment = await asyncio.to_thread(command_environment, ())
                    filled, _ = await asyncio.to_thread(
                        with_secrets, name, entry, self._keychain, environment
                    )
                    await sign_out(filled.url, self._keychain)

        await asyncio.wrap_future(self._submit(forget()))

    def call(self, server: str, tool: str, arguments: dict[str, Any], stop: threading.Event) -> Any:
        """It waits: call it on a worker thread."""
        if not (connection := self._connections.get(server)):
            raise Problem(McpFailed(name=server, detail="it is off"))
        answer = self._submit(connection.call(tool, arguments))
        while not stop.is_set():
            with suppress(TimeoutError):
                return answer.result(0.02)
        answer.cancel()
        raise Problem(CallStopped())

    def without_secrets(self, text: str) -> str:
        for connection in list(self._connections.values()):
            text = connection.without_secrets(text)
        return text

    async def close(self) -> None:
        if self._loop and self._thread:
            await asyncio.wrap_future(self._submit(self._end_all()))
            loop, self._loop = self._loop, None
            loop.call_soon_threadsafe(loop.stop)
            await asyncio.to_thread(self._thread.join)

    def _submit(self, work: Coroutine[Any, Any, Result]) -> "Future[Result]":
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=_serve, args=(self._loop,), name="mcp", daemon=True)
            self._thread.start()
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _drop(self, name: str) -> None:
        self._ending.add(ending := asyncio.create_task(self._connections.pop(name).end()))
        ending.add_done_callback(self._ending.discard)

    async def _follow(self, wanted: dict[str, ServerEntry], restart: str) -> None:
        for name, connection in list(self._connections.items()):
            if name == restart or connection.entry != wanted.get(name):
                self._drop(name)
        for name in wanted.keys() - self._connections.keys():
            self._start(name, wanted[name])
        await asyncio.gather(*map(self._await_answer, list(self._connections.values())))

    def _start(self, name: str, entry: ServerEntry, open_page: OpenPage | None = None) -> Connection:
        connection = Connection(name, entry, self._keychain, self._key_variables, self._changed, open_page)
        self._connections[name] = connection
        self._changed()
        return connection

    async def _await_answer(self, connection: Connection) -> None:
        await connection.check(CHECK_SECONDS)
        # One that never came up waits for the user, or each turn would wait for it in vain.
        revivable = connection.has_worked or connection.entry.url
        if connection.status.problem and revivable and self._connections.get(connection.name) is connection:
            silent = isinstance(connection.status.problem, McpSilent) and not connection.has_worked
            self._drop(connection.name)
            connection = self._start(connection.name, connection.entry)
            connection.began -= WAIT_SECONDS * silent
        with suppress(TimeoutError):
            async with asyncio.timeout_at(connection.began + WAIT_SECONDS):
                await connection.settled.wait()

    async def _end_all(self) -> None:
        for name in list(self._connections):
            self._drop(name)
        await asyncio.gather(*self._ending)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
