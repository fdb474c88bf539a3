"""`google_web_search` searches the web."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace as amended

from ustav.core.lazy_imports import httpx
from ustav.core.notices.notice import Problem, marked
from ustav.core.notices.web import SearchNoAddress
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import Link, ToolResult, WebFound
from ustav.core.tools.size_limit import SizeLimit, fitted
from ustav.core.tools.tool import Approve, AsyncAction, Tool
from ustav.core.web.addresses import party_of
from ustav.core.web.services import search_web, service_address

Query = Annotated[str, Meta(max_length=400, pattern=r"\S")]


class WebSearchArguments(Struct):
    query: Query


def search_action(external: ExternalCall, search: Callable[[], Awaitable[list[Link]]]) -> AsyncAction:
    async def run(limit: SizeLimit, _: Approve) -> ToolResult:
        links = await search()
        text = "\n\n".join(f"{link.title}\n{link.address}\n{link.text}".strip() for link in links)
        text = await asyncio.to_thread(fitted, text or "[Nothing was found. Try other words.]", limit)
        bare = tuple(dict.fromkeys(amended(link, text="") for link in links))
        return ToolResult(text, WebFound(external.what, bare, external.kind == "docs"))

    return AsyncAction((external,), run)


def prepare(arguments: WebSearchArguments, all_settings: Settings, keychain: Keychain) -> AsyncAction:
    settings, query = all_settings.web_search, " ".join(arguments.query.split())
    address = service_address(settings)
    if not address and settings.provider != "ddgs":
        raise Problem(SearchNoAddress())
    external = ExternalCall("search", query, party_of(httpx.URL(address)))
    return search_action(external, partial(search_web, query, settings, keychain))


WEB_SEARCH = Tool(
    "google_web_search",
    marked("Search the web"),
    "Search the web. Give the user the links that you rely on.",
    prepare,
    online=True,
    asks=True,
    cue=re.compile(r"(?i)\b(the web\b|online|google|the internet|интернете|в сети|(за|по)гугл)"),
)
