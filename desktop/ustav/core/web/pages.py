"""What a server sent, as text for the model."""

import re
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urljoin

from ustav.core.notice import Code, Problem
from ustav.core.web.exchange import MAX_BYTES, Received
from ustav.core.workspace.documents import document_blocks
from ustav.core.workspace.text import decode

# Of the page without its scripts and menus. Markdown is made at about a megabyte a second.
MAX_HTML_LENGTH = 2_000_000
_CLUTTER = (
    "//script | //style | //noscript | //template | //svg | //iframe | //nav | //aside | //dialog | //select"
    " | //button | //*[@hidden and @hidden != 'until-found']"
    " | //*[self::header or self::footer][not(ancestor::article or ancestor::main)][not(.//h1)]"
    " | //*[@role='navigation' or @role='menu' or @role='menubar' or @role='search' or @role='contentinfo']"
)
_DOCUMENTS = {"pdf": ".pdf", "wordprocessingml.document": ".docx", "spreadsheetml.sheet": ".xlsx"}


def page_text(received: Received) -> tuple[str, str]:
    """The title and the text. Call it on a worker thread."""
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
        return "", body.decode(response.encoding or "utf-8", "replace")
    try:
        return "", decode(body, Path()).content
    except Problem as problem:
        raise Problem(Code.WEB_NOT_TEXT, kind[:100], address=response.url) from problem


def _document(body: bytes, suffix: str, address: str) -> str:
    kept, size = [], 0
    with tempfile.TemporaryDirectory(prefix="ustav-") as directory:
        (path := Path(directory, f"page{suffix}")).write_bytes(body)
        try:
            with closing(document_blocks(path)) as blocks:
                for block in blocks:
                    kept.append(block)
                    if (size := size + len(block)) > MAX_BYTES:
                        kept.append("[The rest of the document is left out.]")
                        break
        except Problem as problem:
            values = problem.notice.values | {"path": address}
            raise Problem(problem.code, problem.notice.detail, **values) from problem
    return "".join(kept)


def _markdown(received: Received) -> tuple[str, str]:
    from bs4 import UnicodeDammit
    from lxml import etree, html
    from markdownify import markdownify

    stated = received.response.charset_encoding
    source = UnicodeDammit(received.body, [stated] if stated else [], is_html=True).unicode_markup or ""
    try:
        page = html.document_fromstring(source.encode(errors="replace"), html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:  # Nothing but comments.
        return "", ""
    title = " ".join((page.findtext("head/title") or "").split())
    for element in page.xpath(_CLUTTER):
        if element.getparent() is not None:
            element.drop_tree()
    base = str(received.response.url)
    for link in page.xpath("//a[@href]"):
        target = link.attrib.pop("href")
        with suppress(ValueError):
            if not target.startswith("#") and re.match("https?:|mailto:", whole := urljoin(base, target)):
                link.set("href", whole)
    main = next((m for m in page.xpath("//main | //body")[::-1] if m.text_content().strip()), page)
    markup = html.tostring(main, encoding="unicode")
    text = markdownify(
        markup[:MAX_HTML_LENGTH],
        heading_style="ATX",
        strip=["img", "title"],
        escape_asterisks=False,
        escape_underscores=False,
        bs4_options="lxml",
    )
    rest = "\n[The rest of the page is left out.]" * (len(markup) > MAX_HTML_LENGTH)
    return title, re.sub(r"\n{3,}", "\n\n", text).strip() + rest
