"""One MCP server is reached through the official SDK. All of this runs on the servers' own thread."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TextIO, cast

from msgspec import Struct

from ustav import __version__
from ustav.core.mcp import sign_in
from ustav.core.mcp.entries import ServerEntry
from ustav.core.mcp.keys import is_secret, with_secrets
from ustav.core.notices.mcp import (
    McpFailed,
    McpNoProgram,
    McpSignIn,
    McpSignInFailed,
    McpSilent,
    McpStillStarting,
)
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.shell.environment import command_environment
from ustav.core.shell.output import legible

if TYPE_CHECKING:
    from mcp.client.oauth import UserAuth

# `npx` and `uvx` download the server when it first starts.
START_SECONDS = 120
MAX_TOOLS, MAX_INSTRUCTIONS = 100, 2000
OpenPage = Callable[[str], object]


@dataclass(frozen=True)
class Offer:
    """An offer is a tool as its server describes it."""

    name: str
    description: str
    schema: dict[str, Any] = field(hash=False)


class Status(Struct, frozen=True):
    state: Literal["off", "signing in", "starting", "ready", "failed"]
    offers: tuple[Offer, ...] = ()
    problem: Notice | None = None
    instructions: str = ""
    is_signed_in: bool = False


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
        open_page: OpenPage | None = None,
    ) -> None:
        """With `open_page`, the user signs in first."""
        self.name, self.entry, self.status = name, entry, Status("signing in" if open_page else "starting")
        self._open_page, self._is_signed_in = open_page, False
        self._account: UserAuth | None = None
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
                self._set(await asyncio.wait_for(self._ready(), seconds))
            except Exception as error:
                self._fail(error, round(seconds))

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        if self.status.problem or self._ending:
            raise Problem(self.status.problem or McpFailed(name=self.name, detail="it is off"))
        if self.status.state != "ready":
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
        from mcp.client.oauth import AuthorizationRequiredError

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
        if isinstance(error, AuthorizationRequiredError) or self._http_status in (401, 403):
            return McpSignIn(name=self.name, detail=detail)
        return (McpSignInFailed if self.status.state == "signing in" else McpFailed)(
            name=self.name, detail=detail
        )

    async def _live(self) -> None:
        from mcp import Client
        from mcp.types import Implementation

        with tempfile.TemporaryFile("a+b") as self._errors:
            loop = asyncio.get_running_loop()
            try:
                async with AsyncExitStack() as stack:
                    transport = await stack.enter_async_context(self._transport())
                    patience = loop.call_later(START_SECONDS, self._fail, TimeoutError(), START_SECONDS)
                    stack.callback(patience.cancel)
                    about = Implementation(name="Ustav", version=__version__)
                    self._client = await stack.enter_async_context(Client(transport, client_info=about))
                    ready = await self._ready()
                    patience.cancel()
                    self.has_worked = True
                    self._set(ready)
                    await asyncio.Event().wait()
            except Exception as error:  # The SDK and what is under it raise errors of every kind.
                self._set(Status("failed", problem=self._explain(error, START_SECONDS)))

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
            if self._is_signed_in:  # A tool may quote the token, which changes at each renewal.
                self._private = self._private | set(
                    response.request.headers.get("authorization", "").split()[1:]
                )

        await self._sign_in(entry.url)

        def http_client(**_: object) -> httpx2.AsyncClient:
            client = sign_in.http_client(entry.url)
            client.headers.update(entry.headers)
            client.timeout, client.event_hooks = httpx2.Timeout(15, read=None), {"response": [note_status]}
            if self._account and self._is_signed_in:
                client.auth = self._account
            return client

        if entry.type == "sse" or (not entry.type and entry.url.rstrip("/").endswith("/sse")):
            yield sse_client(entry.url, httpx_client_factory=cast(Any, http_client))
        else:
            async with http_client() as client:
                yield streamable_http_client(entry.url, http_client=client)

    async def _sign_in(self, url: str) -> None:
        from mcp.client.oauth import authorize_in_browser

        self._account = await sign_in.account_at(
            url, self._keychain, is_signing_in=self._open_page is not None
        )
        if self._account is None:
            return
        if open_page := self._open_page:

            async def open_url(address: str) -> None:
                open_page(address)

            await authorize_in_browser(self._account, open_url=open_url)
        self._is_signed_in = bool(await self._account.get_tokens())

    async def _ready(self) -> Status:
        offers: dict[str, Offer] = {}
        cursor = None
        for _ in range(MAX_TOOLS):
            page = await self._client.list_tools(cursor=cursor, cache_mode="bypass")
            # One that runs only as a long task would refuse every call.
            usable = (t for t in page.tools if not (t.execution and t.execution.task_support == "required"))
            offers |= {t.name: Offer(t.name, t.description or "", t.input_schema) for t in usable}
            if not (cursor := page.next_cursor) or len(offers) >= MAX_TOOLS:
                break
        instructions = self.without_secrets(self._client.instructions or "").strip()[:MAX_INSTRUCTIONS]
        return Status("ready", tuple(offers.values())[:MAX_TOOLS], None, instructions, self._is_signed_in)
