"""This module turns what a server sent into text for the model."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

from ustav.core.documents.cache import extracted
from ustav.core.documents.formats import document_parts
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import WebNotText
from ustav.core.web.exchange import MAX_BYTES, Received
from ustav.core.workspace.text import decode, decode_mixed

# Of the page without its scripts and menus. Markdown is made at about a megabyte a second.
MAX_HTML_LENGTH = 2_000_000
MAX_DEPTH = 100
_CLUTTER = (
    "//script | //style | //noscript | //template | //svg | //iframe | //nav | //dialog | //select"
    " | //aside[not(ancestor::article or ancestor::main)]"
    " | //button[not(parent::h2 or parent::h3 or parent::h4)]"
    " | //*[@hidden and @hidden != 'until-found']"
    " | //*[self::header or self::footer][not(ancestor::article or ancestor::main)][not(.//h1)]"
    " | //*[@role='navigation' or @role='menu' or @role='menubar' or @role='search' or @role='contentinfo']"
)
_DOCUMENTS = {"pdf": ".pdf", "wordprocessingml.document": ".docx", "spreadsheetml.sheet": ".xlsx"}


def page_text(received: Received) -> tuple[str, str]:
    """Return the title and the text. Call it on a worker thread."""
    response, body = received.response, received.body
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    suffix = next((suffix for ending, suffix in _DOCUMENTS.items() if kind.endswith(ending)), "")
    if suffix or body.startswith(b"%PDF-"):
        return "", _document(body, suffix or ".pdf", str(response.url))
    if not body.strip():
        return "", ""
    if "html" in kind or (not kind and body.lstrip().startswith(b"<")):
        return _markdown(received)
    if response.charset_encoding:
        return "", _decoded(body, response.charset_encoding)
    try:
        return "", decode(body, Path()).content
    except Problem as problem:
        if kind.startswith("text/") and b"\0" not in body:
            return "", decode_mixed(body)
        raise Problem(WebNotText(address=str(response.url), detail=kind[:100])) from problem


def _decoded(body: bytes, charset: str | None) -> str:
    """As in a browser, a letter that is broken costs only itself."""
    with suppress(LookupError, ValueError):
        return body.decode(charset or "", "replace")
    return decode_mixed(body)


def _document(body: bytes, suffix: str, address: str) -> str:
    try:
        # A file from the web is not kept among the extracts of the user's own.
        text = extracted(document_parts(Path(f"page{suffix}"), body), None).marked
    except Problem as problem:
        raise Problem(problem.notice.but(path=address)) from problem
    return text[:MAX_BYTES] + "[The rest of the document is left out.]" * (len(text) > MAX_BYTES)


def _markdown(received: Received) -> tuple[str, str]:
    from bs4.dammit import EncodingDetector
    from lxml import etree, html
    from markdownify import markdownify

    body, marked = EncodingDetector.strip_byte_order_mark(received.body)
    stated = marked or received.response.charset_encoding
    source = _decoded(body, stated or EncodingDetector.find_declared_encoding(body, is_html=True))
    # lxml would refuse the first and stop at the second, where a browser goes on.
    source = re.sub(r"(?i)[\x00-\x08\x0b\x0c\x0e-\x1f]|</(body|html)\s*>", " ", source)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        page = html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:  # Nothing but comments.
        return "", ""
    title = " ".join((page.findtext("head/title") or "").split())
    for element in page.xpath(_CLUTTER):
        if element.getparent() is not None:
            element.drop_tree()
    base = str(received.response.url)
    with suppress(ValueError):
        base = urljoin(base, page.xpath("string(//base/@href)"))
    for link in page.xpath("//a[@href]"):
        target = link.attrib.pop("href")
        with suppress(ValueError):
            if not target.startswith("#") and re.match("https?:|mailto:", whole := urljoin(base, target)):
                link.set("href", whole)
    mains = (main for main in page.xpath("//main") if main.text_content().strip())
    main = max(mains, key=lambda main: len(main.text_content()), default=page)
    # Tags that were never closed nest deeper than markdownify can follow.
    for element in main.xpath(f".//*[count(ancestor::*) = {MAX_DEPTH}]"):
        element.text, element[:] = " ".join(element.itertext()), []
    markup = html.tostring(main, encoding="unicode")
    text = markdownify(
        markup[:MAX_HTML_LENGTH],
        heading_style="ATX",
        strip=["img", "title"],
        escape_asterisks=False,
        escape_underscores=False,
        bs4_options="lxml",
    )
    rest = "\n[The rest of the page is left out.]" * (
        len(markup) > MAX_HTML_LENGTH or bool(parser.error_log.filter_from_fatals())
    )
    return title, re.sub(r"\n{3,}", "\n\n", text).strip() + rest
