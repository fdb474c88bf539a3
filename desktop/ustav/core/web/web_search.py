"""google_web_search and docs_search."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.lazy_imports import httpx
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import SearchNoAddress
from ustav.core.tools.results import ExternalCall, Link, ToolResult, WebFound
from ustav.core.tools.size_limit import fitted
from ustav.core.tools.tool import Approve, Awaited, SizeLimit, Tool, ToolContext
from ustav.core.web.addresses import party_of
from ustav.core.web.services import search_docs, search_web, service_address

Query = Annotated[str, Meta(max_length=400, pattern=r"\S")]


class WebSearchArguments(Struct):
    query: Query


class DocsArguments(Struct):
    query: Query
    language: Annotated[str, Meta(max_length=40, description="Programming language")] = ""


def _searching(external: ExternalCall, search: Callable[[], Awaitable[list[Link]]]) -> Awaited:
    async def action(room: SizeLimit, _: Approve) -> ToolResult:
        links = await search()
        text = "\n\n".join(f"{link.title}\n{link.address}\n{link.text}".strip() for link in links)
        text = await asyncio.to_thread(fitted, text or "[Nothing was found. Try other words.]", room)
        bare = tuple(dict.fromkeys(replace(link, text="") for link in links))
        return ToolResult(text, WebFound(external.what, bare, external.kind == "docs"))

    return Awaited((external,), action, external)


def _prepare_web(arguments: WebSearchArguments, context: ToolContext) -> Awaited:
    settings, query = context.settings.web_search, " ".join(arguments.query.split())
    address = service_address(settings)
    if not address and settings.provider != "ddgs":
        raise Problem(SearchNoAddress())
    external = ExternalCall("search", query, party_of(httpx.URL(address)))
    return _searching(external, partial(search_web, query, settings, context.keychain))


def _prepare_docs(arguments: DocsArguments, context: ToolContext) -> Awaited:
    settings, query = context.settings.docs_search, " ".join(arguments.query.split())
    external = ExternalCall("docs", query, party_of(httpx.URL(service_address(settings))), arguments.language)
    return _searching(external, partial(search_docs, query, arguments.language, settings, context.keychain))


WEB_SEARCH = Tool(
    "google_web_search",
    "Search the web. Give the user the links that you rely on.",
    WebSearchArguments,
    _prepare_web,
    online=True,
    asks=True,
)
DOCS_SEARCH = Tool(
    "docs_search",
    "Search a programming library's documentation. Start the query with its name.",
    DocsArguments,
    _prepare_docs,
    online=True,
    asks=True,
)
