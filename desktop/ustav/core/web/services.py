"""Each search service turns a query into links."""

import asyncio
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ustav.core.lazy_imports import httpx
from ustav.core.models.http import base_address, proxy_for
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import (
    SearchBadKey,
    SearchEmpty,
    SearchNoAddress,
    SearchNoJson,
    WebRateLimited,
    WebTooSlow,
    WebUnreachable,
)
from ustav.core.settings.keychain import Keychain, require_sendable
from ustav.core.settings.schema import DocsSearch, WebSearch
from ustav.core.tools.results import Link
from ustav.core.web import exchange
from ustav.core.web.addresses import party_of
from ustav.core.web.exchange import Exchanges

MAX_LINKS, MAX_SNIPPET_LENGTH = 8, 500
_ADDRESSES = {"tavily": "https://api.tavily.com", "brave": "https://api.search.brave.com"}
_DOCS_ADDRESS = "https://context7.com"
# Tavily's answers to a plan that is used up.
_PLAN_LIMITS = (432, 433)


def service_address(service: WebSearch | DocsSearch) -> str:
    """Return the service's address.

    It is empty for the keyless search, which asks several engines, and for SearXNG with no address yet.
    """
    if isinstance(service, WebSearch) and service.provider == "ddgs":
        return ""
    usual = _DOCS_ADDRESS if isinstance(service, DocsSearch) else _ADDRESSES.get(service.provider, "")
    typed = service.api_base.strip().partition("?")[0]
    # People paste the address of the endpoint as often as that of the server.
    return (
        re.sub(r"(?<!/)(/api(/v2)?|/res/v1(/web)?)?(/search)?$", "", base_address(typed)) if typed else usual
    )


class _Service:
    def __init__(self, address: str, key: str) -> None:
        require_sendable(key)
        self.key, self._address, self._exchanges = key, address, Exchanges()
        self.bearer = {"Authorization": f"Bearer {key}"} if key else {}

    @classmethod
    async def of(cls, settings: WebSearch | DocsSearch, keychain: Keychain) -> "_Service":
        if not (address := service_address(settings)):
            raise Problem(SearchNoAddress())
        return cls(address, await asyncio.to_thread(keychain.key_for, address, settings.api_key_env))

    async def ask(self, path: str, keyed: bool = True, **options: Any) -> Any:
        """None stands for nothing found. `refusing` is what a refusal of access means here."""
        url = httpx.URL(self._address + path)
        received = await self._exchanges.send(url, "POST" if "json" in options else "GET", **options)
        status = received.response.status_code
        if status in _PLAN_LIMITS or (status >= 400 and b"retry_after_seconds" in received.body):
            raise Problem(WebRateLimited(address=party_of(url)))
        if status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in received.body[:500]:
            detail = f"HTTP {status}"
            raise Problem(
                SearchBadKey(detail=detail) if keyed else SearchNoJson(address=party_of(url), detail=detail)
            )
        if status in (202, 301, 404, 422) and path.startswith("/api/v2") and received.body[:1] in (b"{", b""):
            return None  # Context7 has no such library, or has not finished reading it.
        received.require_success()
        return json.loads(received.body)

    @contextmanager
    def expecting_the_contract(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise Problem(SearchNoJson(address=self._address, detail=str(error))) from error


def _plain(text: object, length: int) -> str:
    """Engines mark the words that matched."""
    return " ".join(html.unescape(re.sub("</?(strong|b|em)>", "", str(text or ""))).split())[:length]


def _links(results: Iterable[Mapping[str, Any]], address: str, text: str) -> list[Link]:
    return [
        Link(_plain(found.get("title"), 200), found[address], _plain(found.get(text), MAX_SNIPPET_LENGTH))
        for found in results
        if re.fullmatch(r"https?://\S{1,2000}", found.get(address) or "")
    ][:MAX_LINKS]


def _keyless(query: str, russian: bool) -> list[Link]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        found = DDGS(proxy=proxy_for("https://duckduckgo.com")).text(
            query, region="ru-ru" if russian else "us-en", max_results=MAX_LINKS
        )
    except DDGSException as error:
        if str(error).startswith("No results"):  # It says the same when every engine refuses.
            raise Problem(SearchEmpty()) from error
        raise Problem(WebUnreachable(address="DDGS", detail=str(error)[:300])) from error
    return _links(found, "href", "body")


async def search_web(query: str, settings: WebSearch, keychain: Keychain) -> list[Link]:
    russian = bool(re.search("[а-яё]", query, re.IGNORECASE))
    if settings.provider == "ddgs":
        try:
            async with asyncio.timeout(exchange.MAX_SECONDS):
                return await asyncio.to_thread(_keyless, query, russian)
        except TimeoutError as error:
            raise Problem(WebTooSlow(address="DDGS", seconds=exchange.MAX_SECONDS)) from error
    service = await _Service.of(settings, keychain)
    with service.expecting_the_contract():
        if settings.provider == "searxng":
            terms = {"q": query, "format": "json"} | ({"language": "ru"} if russian else {})
            found = await service.ask("/search", keyed=False, params=terms)
            if not found["results"] and (silent := found.get("unresponsive_engines")):
                raise Problem(SearchEmpty(detail=f"Unresponsive: {silent}."[:300]))
            return _links(found["results"], "url", "content")
        if settings.provider == "tavily":
            headers = service.bearer or {"X-Tavily-Access-Mode": "keyless"}
            found = await service.ask("/search", json={"query": query}, headers=headers)
            return _links(found["results"], "url", "content")
        if not service.key:
            raise Problem(SearchBadKey())
        headers = {"X-Subscription-Token": service.key, "Accept": "application/json"}
        found = await service.ask("/res/v1/web/search", params={"q": query}, headers=headers)
        return _links(found.get("web", {}).get("results", ()), "url", "description")


async def search_docs(query: str, language: str, settings: DocsSearch, keychain: Keychain) -> list[Link]:
    service = await _Service.of(settings, keychain)
    with service.expecting_the_contract():
        terms = {"libraryName": query, "query": f"{query} {language}".strip()}
        libraries = await service.ask("/api/v2/libs/search", params=terms, headers=service.bearer)
        for library in (libraries or {}).get("results", [])[:2]:
            terms = {"libraryId": library["id"], "query": query, "type": "json"}
            terms |= {"language": language} if language else {}
            found = await service.ask("/api/v2/context", params=terms, headers=service.bearer)
            if links := list(_snippets(found or {}, library)):
                return links
    return []


def _snippets(found: Mapping[str, Any], library: Mapping[str, Any]) -> Iterator[Link]:
    def link(title: object, source: object, text: str) -> Link:
        address = str(source) if re.fullmatch(r"https?://\S+", str(source)) else _DOCS_ADDRESS + library["id"]
        return Link(
            _plain(f"{library.get('title', '')}: {title or ''}".strip(": "), 200), address, text.strip()
        )

    for part in found.get("codeSnippets") or ():
        code = "".join(f"\n```{one.get('language') or ''}\n{one['code']}\n```" for one in part["codeList"])
        yield link(part.get("codeTitle"), part.get("codeId"), (part.get("codeDescription") or "") + code)
    for part in found.get("infoSnippets") or ():
        yield link(part.get("breadcrumb"), part.get("pageId"), part["content"])
