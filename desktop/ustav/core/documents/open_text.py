"""anydoc misreads parts of an OpenDocument text, so they are written out as words before it sees them."""

from collections.abc import Iterator

from lxml import etree

from ustav.core.documents.model import Block, one_line
from ustav.core.documents.package import Element, Package, local_name
from ustav.core.documents.word.numbering import spelled

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_FORMS |= {"а": "russianLower", "А": "russianUpper"}


def margins_of(package: Package) -> Iterator[Block]:
    for kind in ("header", "footer") if package.has("styles.xml") else ():
        paragraphs = package.root("styles.xml").iterfind(f".//{{*}}{kind}//{{*}}p")
        texts = (one_line("".join(paragraph.itertext())) for paragraph in paragraphs)
        yield from (Block(text, f"[{kind}] {text}", part=kind) for text in texts if text)


def spelled_out(package: Package) -> bytes:
    content, styles = package.root("content.xml"), dict[str, Element]()
    for root in map(package.root, filter(package.has, ("styles.xml", "content.xml"))):
        styles |= {one.get(STYLE + "name"): one for one in root.iter(TEXT + "list-style", STYLE + "style")}
    for note in list(content.iter("{*}annotation")):
        words = " ".join("".join(one.itertext()) for one in note if local_name(one) == "p")
        span = etree.Element(TEXT + "span")
        span.text, span.tail = f" [comment by {note.findtext('{*}creator') or '?'}: {words}] ", note.tail
        note.getparent().replace(note, span)
    for span in content.iter(TEXT + "span"):
        _mark(span, styles.get(span.get(TEXT + "style-name")))
    # A list may go on from another, by its ID or by its style.
    counters: dict[str | None, dict[int, int]] = {}
    for top in [one for one in content.iter(TEXT + "list") if next(one.iterancestors(one.tag), None) is None]:
        name = top.get(TEXT + "style-name")
        earlier = top.get(TEXT + "continue-list") or (
            name if top.get(TEXT + "continue-numbering") == "true" else ""
        )
        counters[name] = counters[top.get(_XML_ID)] = counts = counters.get(earlier, {})
        levels = {int(one.get(TEXT + "level", 0)): one for one in styles.get(name, ())}
        if any(one.tag == TEXT + "list-level-style-number" for one in levels.values()):
            place = top.getparent().index(top)
            top.getparent()[place : place + 1] = list(_numbered(top, 1, levels, counts))
    package.save("content.xml")
    return package.packed()


def _mark(span: Element, style: Element) -> None:
    if style is None or (letters := style.find(STYLE + "text-properties")) is None or len(span):
        return
    height = letters.get(STYLE + "text-position", "0")
    if letters.get(TEXT + "display") == "none":
        span.text = f"[hidden: {span.text or ''}]"
    elif not height.startswith("0"):
        span.text = f"{'_' if height.startswith(('sub', '-')) else '^'}({span.text or ''})"


def _numbered(
    items: Element, depth: int, levels: dict[int, Element], counts: dict[int, int]
) -> Iterator[Element]:
    for item in items:
        for place, inner in enumerate(list(item)):
            if inner.tag == TEXT + "list":
                yield from _numbered(inner, depth + 1, levels, counts)
                continue
            if not place and item.tag == TEXT + "list-item" and depth in levels:
                level = levels[depth]
                first = int(level.get(TEXT + "start-value", 1))
                counts[depth] = int(item.get(TEXT + "start-value", counts.get(depth, first - 1) + 1))
                for deeper in [one for one in counts if one > depth]:
                    del counts[deeper]
                shown = range(max(1, depth + 1 - int(level.get(TEXT + "display-levels", 1))), depth + 1)
                own: list[Element] = [(dict.fromkeys(shown, level) | levels)[n] for n in shown]
                forms = [_FORMS.get(one.get(STYLE + "num-format", "")[:1], "") for one in own]
                number = ".".join(
                    spelled(counts.get(n, 1), form) for n, form in zip(shown, forms, strict=True)
                )
                label = (
                    level.get(STYLE + "num-prefix", "")
                    + (number or "•")
                    + level.get(STYLE + "num-suffix", "")
                )
                inner.text = f"{label} {inner.text or ''}"
            yield inner
