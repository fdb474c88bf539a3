"""`web_fetch` reads a web page."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.lazy_imports import httpx
from ustav.core.notices.notice import Problem, marked
from ustav.core.notices.web import WebLinkLocal, WebRedirectLoop, WebUnreachable
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import SizeLimit, fitted
from ustav.core.tools.tool import Approve, AsyncAction, Tool
from ustav.core.web.addresses import Reach, as_raw_file, party_of, reach_of, web_address
from ustav.core.web.exchange import Exchanges, Received
from ustav.core.web.pages import page_text

MAX_REDIRECTS = 10
LOOKUP_SECONDS = 5
_ACCEPT = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


class FetchArguments(Struct):
    url: str


class PageRead(CallSummary, tag="page_read"):
    says = marked("Read the page")
    icon = "globe"


def _page_call(url: httpx.URL, redirected_from: str = "") -> ExternalCall:
    return ExternalCall("page", str(url), party_of(url), "", reach_of(url.host) == "private", redirected_from)


async def _reaches(host: str) -> set[Reach]:
    """A name that only the user's proxy can look up has none."""
    with suppress(OSError, UnicodeError):
        async with asyncio.timeout(LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return {reach_of(str(place[4][0])) for place in found}
    return set()


def _watching(url: httpx.URL, external: ExternalCall) -> Callable[[str, dict[str, Any]], Awaitable[None]]:
    """A name may lead elsewhere when it is looked up again, so the connection itself is checked too."""
    direct = False

    async def watch(event: str, details: dict[str, Any]) -> None:
        nonlocal direct
        if event == "connection.connect_tcp.started":
            direct = details["host"] == url.raw_host.decode()
        elif event == "connection.connect_tcp.complete" and direct:
            stream = details["return_value"]
            reach = reach_of(stream.get_extra_info("server_addr")[0])
            if reach == "link-local" or (reach == "private" and not external.private):
                await stream.aclose()
                raise Problem(
                    WebUnreachable(address=url.host, detail="the name now leads to a local address")
                )

    return watch


async def _download(url: httpx.URL, approve: Approve) -> Received:
    exchanges, external = Exchanges(), _page_call(url)
    for _ in range(MAX_REDIRECTS + 1):
        # Not before the approval: even a name that is looked up can carry data out.
        reaches = await _reaches(url.raw_host.decode())
        if "link-local" in reaches:
            raise Problem(WebLinkLocal(address=url.host))
        if "private" in reaches and not external.private:
            await approve(external := amended(external, private=True))
        received = await exchanges.send(url, headers=_ACCEPT, extensions={"trace": _watching(url, external)})
        if not (following := received.response.next_request):
            received.require_success()
            return received
        url = web_address(str(following.url))
        if party_of(url) != external.party:
            await approve(external := _page_call(url, external.party))
    raise Problem(WebRedirectLoop(address=external.party))


def _result(received: Received, limit: SizeLimit) -> ToolResult:
    title, text = page_text(received)
    address = str(received.response.url)
    head = f"{title[:200]}\n{address[:500]}".strip()
    body = text.strip() or "[The page has no text. It may need JavaScript or a login.]"
    return ToolResult(fitted(f"{head}\n\n{body}", limit), Done(PageRead(subject=address)))


def prepare(arguments: FetchArguments) -> AsyncAction:
    url = as_raw_file(web_address(arguments.url))

    async def run(limit: SizeLimit, approve: Approve) -> ToolResult:
        return await asyncio.to_thread(_result, await _download(url, approve), limit)

    return AsyncAction((_page_call(url),), run)


WEB_FETCH = Tool(
    "web_fetch",
    marked("Read a web page"),
    "Read a web page or an online PDF.",
    prepare,
    online=True,
    asks=True,
    cue=re.compile(
        r"(?i)https?://|www\.|\b(the web\b|online|the internet|интернете|(зайди|посмотри) на сайт)"
    ),
)
