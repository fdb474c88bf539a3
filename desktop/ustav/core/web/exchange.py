"""An exchange is one HTTP request to somebody else's server, bounded in size and time."""

from __future__ import annotations

import asyncio
from typing import Any

from msgspec import Struct

from ustav import __version__
from ustav.core.lazy_imports import httpx
from ustav.core.models.http import open_client
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import WebRateLimited, WebRefused, WebTooLarge, WebTooSlow, WebUnreachable
from ustav.core.web.addresses import party_of

MAX_BYTES = 10_000_000
MAX_SECONDS = 30
_HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; Ustav/{__version__})", "Accept-Encoding": "gzip"}


class Received(Struct, frozen=True):
    response: httpx.Response
    body: bytes

    def require_success(self) -> None:
        response, address = self.response, party_of(self.response.url)
        if response.status_code == 429:
            wait = response.headers.get("Retry-After", "")
            detail = f"Retry-After: {wait[:40]}." if wait else ""
            raise Problem(WebRateLimited(address=address, detail=detail))
        if not response.is_success:
            raise Problem(WebRefused(address=address, status=response.status_code))


class Exchanges:
    """The requests of one call share its time limit. The wait for an approval does not count."""

    def __init__(self) -> None:
        self._seconds_left = float(MAX_SECONDS)
        # Some sites redirect until a cookie that they set comes back.
        self._cookies = httpx.Cookies()

    async def send(self, url: httpx.URL, method: str = "GET", **options: Any) -> Received:
        """A redirect is returned, not followed."""
        address, clock = party_of(url), asyncio.get_running_loop().time
        began = clock()
        try:
            async with asyncio.timeout(self._seconds_left), await open_client(str(url)) as client:
                client.headers.update(_HEADERS)
                client.cookies = self._cookies
                async with client.stream(method, url, **options) as response:
                    self._cookies = client.cookies
                    return Received(response, b"" if response.is_redirect else await _body(response))
        except TimeoutError as error:
            raise Problem(WebTooSlow(address=address, seconds=MAX_SECONDS)) from error
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            raise Problem(
                WebUnreachable(address=address, detail=str(error) or type(error).__name__)
            ) from error
        finally:
            self._seconds_left -= clock() - began


async def _body(response: httpx.Response) -> bytes:
    too_large = Problem(WebTooLarge(address=party_of(response.url), megabytes=MAX_BYTES // 10**6))
    stated = response.headers.get("Content-Length", "")
    # Packed twice, one small chunk could fill the memory before it is counted.
    if (stated.isdigit() and int(stated) > MAX_BYTES) or "," in response.headers.get("Content-Encoding", ""):
        raise too_large
    body = bytearray()
    async for data in response.aiter_bytes():
        body += data
        if len(body) > MAX_BYTES:
            raise too_large
    return bytes(body)
