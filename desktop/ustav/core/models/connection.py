"""A connection talks to one server over HTTP, and turns its failures into problems."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import Any

import msgspec

from ustav.core.lazy_imports import httpx, httpx_sse
from ustav.core.models.failures import Passing, refusal
from ustav.core.models.http import is_loopback, network_explained, open_client
from ustav.core.models.presets import address_of, preset_of
from ustav.core.models.stream_limits import StreamLimits
from ustav.core.notices.models import NoFolderId, NoFunds, ServerDropped, ServerNotCompatible
from ustav.core.notices.notice import Problem
from ustav.core.settings.keychain import require_sendable
from ustav.core.settings.schema import ModelSettings

LISTING_SECONDS = 20
# A hosted model may think in silence, and one on a processor reads a long request for far longer.
HOSTED_SILENCE_SECONDS, LOCAL_SILENCE_SECONDS = 300, 3600
# A server that sends pings is alive, so it is waited for this many times as long as a silent one.
PING_PATIENCE = 3
Json = dict[str, Any]
# What `take` gets where a stream ends with `[DONE]`.
DONE: Json = {"type": "[DONE]"}
_LAST_EVENTS = (DONE["type"], "message_stop", "response.completed", "response.incomplete")
CLOSING_SECONDS = 0.3


async def _events(response: httpx.Response) -> AsyncGenerator[str]:
    async with aclosing(httpx_sse.EventSource(response).aiter_sse()) as events:
        async for event in events:
            yield event.data


async def _lines(response: httpx.Response) -> AsyncGenerator[str]:
    """httpx would also break lines at U+2028, which JSON leaves as it is."""
    rest = bytearray()
    async for data in response.aiter_bytes():
        rest += data
        *whole, rest = rest.split(b"\n") if b"\n" in data else [rest]
        for line in whole:
            yield line.decode(errors="replace")
    if rest.endswith(b"}"):
        yield rest.decode(errors="replace")


class Connection:
    def __init__(self, model: ModelSettings, key: str) -> None:
        self.model, self.preset, self.address, self._key = model, preset_of(model), address_of(model), key
        require_sendable(key + model.folder_id)
        if self.preset.needs_folder and not model.folder_id:
            raise Problem(NoFolderId())
        self.local = self.preset.local or is_loopback(httpx.URL(self.address).host)
        self._secrets = {key} - {""}
        self._client: httpx.AsyncClient | None = None

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    async def headers(self) -> dict[str, str]:
        headers = {
            name: value.format(folder=self.model.folder_id) for name, value in self.preset.headers.items()
        }
        if self._key:
            headers[self.preset.key_header] = self.preset.key_format.format(key=self._key)
        return headers

    async def fetch(self, url: str, body: Json | None = None, **options: Any) -> Any:
        """Return the JSON of a short exchange. `url` may be a path below the address."""
        method = "GET" if body is None and not options.keys() & {"data", "files"} else "POST"
        async with self.request(method, url, json=body, timeout=LISTING_SECONDS, **options) as response:
            return json.loads(await response.aread())

    async def stream(
        self,
        path: str,
        body: Json,
        take: Callable[[Json], None],
        headers: Mapping[str, str] = {},
        lines: bool = False,
    ) -> None:
        """Hand over each server-sent event or, with `lines`, each line of JSON."""
        try:
            content = msgspec.json.encode(body)
        except UnicodeError:  # A file name that is not valid Unicode must not make every later request fail.
            content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        more = {
            "Content-Type": "application/json",
            **({} if lines else {"Accept": "text/event-stream"}),
            **headers,
        }
        limits = StreamLimits(self.address, self._silence and PING_PATIENCE * self._silence)
        async with (
            self.request("POST", path, more, limits, content=content) as response,
            aclosing(_lines(response) if lines else _events(response)) as texts,
        ):
            async for text in texts:
                if not (text := text.strip()):
                    continue
                chunk = DONE if text == "[DONE]" else json.loads(text)
                if chunk.get("error") or chunk.get("type") in ("error", "response.failed"):
                    error = chunk.get("response", {}).get("error") or chunk
                    raise self._refusal(response, json.dumps(error, ensure_ascii=False))
                limits.note(chunk)
                take(chunk)
                if chunk.get("type") in _LAST_EVENTS or chunk.get("done") is True:
                    break
            # The answer is whole. Reading to the end only lets the connection serve the next request.
            with suppress(TimeoutError, httpx.HTTPError):
                async with asyncio.timeout(CLOSING_SECONDS):
                    async for _ in texts:
                        pass

    @asynccontextmanager
    async def request(
        self,
        method: str,
        url: str,
        more_headers: Mapping[str, str] = {},
        limits: StreamLimits | None = None,
        **options: Any,
    ) -> AsyncIterator[httpx.Response]:
        opened = self._client or await self._open()
        client = self._client = self._client or opened  # Another request may have opened one meanwhile.
        headers = options.pop("headers", None) or await self.headers() | dict(more_headers)
        url = self.address + url if url.startswith("/") else url
        with network_explained(self.address):
            async with client.stream(method, url, headers=headers, **options) as response:
                (limits or StreamLimits(self.address, LISTING_SECONDS)).watch(response)
                if not response.is_success:
                    await response.aread()
                    raise self._refusal(response, response.text)
                with self.expecting_the_contract():
                    yield response

    @contextmanager
    def expecting_the_contract(self) -> Iterator[None]:
        try:
            yield
        except (httpx_sse.SSEError, ValueError, TypeError, AttributeError, LookupError) as error:
            raise Problem(ServerNotCompatible(address=self.address, detail=str(error))) from error

    def dropped(self, detail: str = "") -> Problem:
        return Passing(ServerDropped(address=self.address, detail=detail))

    @property
    def _silence(self) -> int | None:
        usual = LOCAL_SILENCE_SECONDS if self.local else HOSTED_SILENCE_SECONDS
        return None if self.model.provider == "builtin" else self.model.silence_seconds or usual

    async def _open(self) -> httpx.AsyncClient:
        return await open_client(self.address, self._silence, self.model.certificate)

    def _refusal(self, response: httpx.Response, text: str) -> Problem:
        for secret in self._secrets:  # Some servers quote the key that they refuse.
            text = text.replace(secret, "…")
        status = response.status_code
        if (
            status == 429
            and self.preset.limit_without_wait_is_final
            and "retry-after" not in response.headers
        ):
            return Problem(NoFunds(address=self.address, detail=f"HTTP 429: {text[:500]}"))
        return refusal(status, text, response.headers, self.address, self.model.model)
