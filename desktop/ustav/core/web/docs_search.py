"""`docs_search` searches the documentation of programming libraries."""

import re
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.lazy_imports import httpx
from ustav.core.notices.notice import marked
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.tool import AsyncAction, Tool
from ustav.core.web.addresses import party_of
from ustav.core.web.services import search_docs, service_address
from ustav.core.web.web_search import Query, search_action


class DocsArguments(Struct):
    query: Query
    language: Annotated[str, Meta(max_length=40, description="Programming language")] = ""


def prepare(arguments: DocsArguments, all_settings: Settings, keychain: Keychain) -> AsyncAction:
    settings, query = all_settings.docs_search, " ".join(arguments.query.split())
    external = ExternalCall("docs", query, party_of(httpx.URL(service_address(settings))), arguments.language)
    return search_action(external, partial(search_docs, query, arguments.language, settings, keychain))


DOCS_SEARCH = Tool(
    "docs_search",
    marked("Search documentation"),
    "Search a programming library's documentation. Start the query with its name.",
    prepare,
    online=True,
    asks=True,
    cue=re.compile(
        r"(?i)\b(library|librarie|библиотек)\w*\b.*\b(doc|документаци)|документаци\w+ (по|библиотек)"
    ),
)
