"""A server's reply ends at a limit, also if the server would never end it."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator
from typing import Any, cast

from ustav.core.lazy_imports import httpx
from ustav.core.notices.models import StreamStalled, StreamTooLong
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB

MAX_REPLY_BYTES = 64 * MIB
# These differ from chunk to chunk even when nothing is said.
_STAMPS = frozenset({"id", "created", "created_at", "sequence_number", "obfuscation"})


class StreamLimits:
    """With `seconds`, a stream also ends when it has sent nothing but pings for so long."""

    def __init__(self, address: str, seconds: int | None) -> None:
        self._address, self._seconds = address, seconds
        self._size, self._news_at = 0, time.monotonic()
        self._last: dict[str, Any] = {}

    def note(self, chunk: dict[str, Any]) -> None:
        gist = {key: value for key, value in chunk.items() if key not in _STAMPS}
        if gist != self._last and chunk.get("type") not in ("ping", "keepalive"):
            self._last, self._news_at = gist, time.monotonic()

    def watch(self, response: httpx.Response) -> None:
        source, limits = cast("httpx.AsyncByteStream", response.stream), self
        self._news_at = time.monotonic()

        class Limited(httpx.AsyncByteStream):
            async def __aiter__(self) -> AsyncIterator[bytes]:
                async for data in source:
                    limits._count(len(data))
                    yield data

            async def aclose(self) -> None:
                await source.aclose()

        response.stream = Limited()

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > MAX_REPLY_BYTES:
            raise Problem(StreamTooLong(address=self._address, mebibytes=MAX_REPLY_BYTES // MIB))
        if self._seconds and time.monotonic() - self._news_at > self._seconds:
            raise Problem(StreamStalled(address=self._address, seconds=self._seconds))
