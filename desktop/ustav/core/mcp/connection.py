"""One MCP server is reached through the official SDK. All of this runs on the servers' own thread."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, TextIO, cast

from msgspec import Struct

from ustav import __version__
from ustav.core.lazy_imports import httpx
from ustav.core.mcp.entries import ServerEntry
from ustav.core.mcp.keys import is_secret, with_secrets
from ustav.core.models.http import is_loopback, trusting
from ustav.core.notices.mcp import McpFailed, McpNoProgram, McpSignIn, McpSilent, McpStillStarting
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.shell.environment import command_environment
from ustav.core.shell.output import legible

# `npx` and `uvx` download the server when it first starts.
START_SECONDS = 120
MAX_TOOLS = 100


@dataclass(frozen=True)
class Offer:
    """An offer is a tool as its server describes it."""

    name: str
    description: str
    schema: dict[str, Any] = field(hash=False)


class Status(Struct, frozen=True):
    state: Literal["off", "starting", "ready", "failed"]
    offers: tuple[Offer, ...] = ()
    problem: Notice | None = None


def _launching(name: str, entry: ServerEntry, environment: dict[str, str], key_variables: list[str]) -> Any:
    from mcp import StdioServerParameters

    # A server gets a key only if its entry names it.
    keys = set(map(str.upper, key_variables))
    passed = {
        name: value
        for name, value in environment.items()
        if name.upper() not in keys and (not is_secret(name, value) or "PROXY" in name.upper())
    }
    passed |= entry.env
    # Never in the project, whose files could stand in for the server's own.
    directory = Path(entry.cwd or "~").expanduser()
    command = os.path.expanduser(entry.command.strip())  # noqa: PTH111 - `Path` would drop a leading `./`
    wanted = str(directory / command) if "/" in command or os.sep in command else command
    if not (program := shutil.which(wanted, path=passed.get("PATH"))):
        raise Problem(McpNoProgram(name=name, program=entry.command))
    return StdioServerParameters(command=program, args=list(entry.args), env=passed, cwd=directory)


class Connection:
    def __init__(
        self,
        name: str,
        entry: ServerEntry,
        keychain: Keychain,
        key_variables: list[str],
        changed: Callable[[], object],
    ) -> None:
        self.name, self.entry, self.status = name, entry, Status("starting")
        self.began = asyncio.get_running_loop().time()
        self.settled, self.has_worked = asyncio.Event(), False
        self._keychain, self._key_variables, self._changed = keychain, key_variables, changed
        self._client: Any = None
        self._private: set[str] = set()
        self._http_status = 0
        self._errors: IO[bytes] | None = None
        self._ending, self._calls = False, 0
        self._task = asyncio.create_task(self._live())

    async def end(self) -> None:
        self._let_go()
        await asyncio.wait([self._task])

    async def check(self, seconds: float) -> None:
        """Find out whether the server still answers, and what it offers now."""
        if self.status.state == "ready" and not self._calls:  # Many answer one request at a time.
            try:
                self._set(Status("ready", await asyncio.wait_for(self._offers(), seconds)))
            except Exception as error:
                self._fail(error, round(seconds))

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        if self.status.problem or self._ending:
            raise Problem(self.status.problem or McpFailed(name=self.name, detail="it is off"))
        if self.status.state == "starting":
            raise Problem(McpStillStarting(name=self.name))
        self._calls += 1
        try:
            return await asyncio.wait_for(self._client.call_tool(tool, arguments), self.entry.timeout_seconds)
        except Exception as error:
            why = self._explain(error, self.entry.timeout_seconds)
            refused = isinstance(error, MCPError) and error.code != CONNECTION_CLOSED
            # One slow or refused call leaves the server's other tools; the next turn checks it.
            if not (refused or isinstance(error, TimeoutError)):
                self._fail(error, 0)
            raise Problem(why) from error
        finally:
            self._calls -= 1

    def without_secrets(self, text: str) -> str:
        for secret in self._private:
            text = text.replace(secret, "…")
        return text

    def _set(self, status: Status) -> None:
        if status != self.status and not self._ending:
            self.status = status
            self._changed()
        self.settled.set()

    def _let_go(self) -> None:
        if not self._ending:  # A second cancellation would cut the SDK's shutdown short.
            self._ending = True
            self._task.cancel()
        self.settled.set()

    def _fail(self, error: BaseException, seconds: int) -> None:
        self._set(Status("failed", problem=self._explain(error, seconds)))
        self._let_go()

    def _explain(self, error: BaseException, seconds: int) -> Notice:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Problem):
            return error.notice
        printed = ""
        if self._errors and not self._errors.closed:
            self._errors.seek(max(0, os.fstat(self._errors.fileno()).st_size - 1500))
            printed = legible(self._errors.read())
        detail = self.without_secrets(f"{error}\n{printed}".strip() or type(error).__name__)
        if isinstance(error, TimeoutError):
            return McpSilent(name=self.name, seconds=seconds, detail=self.without_secrets(printed))
        return (McpSignIn if self._http_status in (401, 403) else McpFailed)(name=self.name, detail=detail)

    async def _live(self) -> None:
        from mcp import Client
        from mcp.types import Implementation

        with tempfile.TemporaryFile("a+b") as self._errors:
            loop = asyncio.get_running_loop()
            patience = loop.call_later(START_SECONDS, self._fail, TimeoutError(), START_SECONDS)
            try:
                async with AsyncExitStack() as stack:
                    about = Implementation(name="Ustav", version=__version__)
                    client = Client(await stack.enter_async_context(self._transport()), client_info=about)
                    self._client = await stack.enter_async_context(client)
                    offers = await self._offers()
                    patience.cancel()
                    self.has_worked = True
                    self._set(Status("ready", offers))
                    await asyncio.Event().wait()
            except Exception as error:  # The SDK and what is under it raise errors of every kind.
                self._set(Status("failed", problem=self._explain(error, START_SECONDS)))
            finally:
                patience.cancel()

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        import httpx2
        from mcp.client.sse import sse_client
        from mcp.client.stdio import stdio_client
        from mcp.client.streamable_http import streamable_http_client

        environment = await asyncio.to_thread(command_environment, ())
        entry, self._private = await asyncio.to_thread(
            with_secrets, self.name, self.entry, self._keychain, environment
        )
        if entry.command:
            parameters = await asyncio.to_thread(
                _launching, self.name, entry, environment, self._key_variables
            )
            yield stdio_client(parameters, cast(TextIO, self._errors))
            return

        async def note_status(response: httpx2.Response) -> None:
            self._http_status = response.status_code

        def http_client(**_: object) -> httpx2.AsyncClient:
            return httpx2.AsyncClient(
                headers=entry.headers,
                verify=trusting(""),
                trust_env=not is_loopback(httpx.URL(entry.url).host),
                timeout=httpx2.Timeout(15, read=None),
                event_hooks={"response": [note_status]},
            )

        if entry.type == "sse" or (not entry.type and entry.url.rstrip("/").endswith("/sse")):
            yield sse_client(entry.url, httpx_client_factory=cast(Any, http_client))
        else:
            async with http_client() as client:
                yield streamable_http_client(entry.url, http_client=client)

    async def _offers(self) -> tuple[Offer, ...]:
        offers: dict[str, Offer] = {}
        cursor = None
        for _ in range(MAX_TOOLS):
            page = await self._client.list_tools(cursor=cursor, cache_mode="bypass")
            offers |= {t.name: Offer(t.name, t.description or "", t.input_schema) for t in page.tools}
            if not (cursor := page.next_cursor) or len(offers) >= MAX_TOOLS:
                break
        return tuple(offers.values())[:MAX_TOOLS]
