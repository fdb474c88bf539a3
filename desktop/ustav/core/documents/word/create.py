"""A new Word file is made from Markdown, with Word's own headings, lists and tables."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from ustav.core.documents.markdown import parsed, plain_words
from ustav.core.documents.package import NOT_IN_XML, Element, R
from ustav.core.documents.word.names import W, child, new
from ustav.core.documents.word.numbering import LEVELS
from ustav.core.documents.word.surgery import text_run, usual_look
from ustav.core.documents.word.template import INDENT, Template

MAX_HEADING = 3
_EMPHASIS = {"strong": "b", "em": "i", "s": "strike"}
# Word wants the properties of a run in this order.
_ORDER = ("rStyle", "rFonts", "b", "bCs", "i", "iCs", "caps", "smallCaps", "strike")


class _Writer:
    def __init__(self, template: Template) -> None:
        self._template, self._style = template, cache(template.style)
        # The text looks like the line that marks its place.
        self._like = template.place()

    def blocks(
        self, parent: SyntaxTreeNode, style: str = "", level: int = -1, key: int = 0
    ) -> Iterator[Element]:
        """In a list, `level` is its depth, and `key` is its ID if it is numbered."""
        for node in parent.children:
            if node.type == "heading":
                name = f"heading {min(MAX_HEADING, int(node.tag[1]))}"
                yield new("p", self._properties(name), *self._runs(node, ()))
            elif node.type == "paragraph":
                inner = [new("ind", left=INDENT * (level + 1))] * (level >= 0)
                yield new("p", self._properties(style, *inner), *self._runs(node, self._usual()))
            elif node.type in ("bullet_list", "ordered_list"):
                yield from self._list(node, min(level + 1, LEVELS - 1), key)
            elif node.type == "blockquote":
                yield from self.blocks(node, "Quote", level, key)
            elif node.type == "table":
                yield from (self._table(node), new("p"))
            elif node.type == "hr":
                yield new("p", new("pPr", new("pBdr", new("bottom", val="single", sz=4, color="auto"))))
            else:
                yield new("p", text_run(node.content.rstrip("\n"), [_fixed_width()]))

    def _usual(self) -> tuple[Element, ...]:
        look = None if self._like is None else usual_look(self._like)
        return () if look is None else tuple(look.iterchildren(W + "rFonts", W + "sz", W + "lang"))

    def _properties(self, style: str, *more: Element) -> Element:
        if not style and (own := child(self._like, "pPr")) is not None:
            return new("pPr", *(deepcopy(one) for one in own if one.tag not in (W + "sectPr", W + "rPr")))
        return new("pPr", *([new("pStyle", val=self._style(style))] if style else []), *more)

    def _list(self, node: SyntaxTreeNode, level: int, outer: int) -> Iterator[Element]:
        """A numbered list in a numbered one counts on from it, as the clauses of a contract do."""
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        key = outer if outer and start == 1 else self._template.new_list(level, start, node.markup)
        for item in node.children:
            blocks = list(self.blocks(item, "List Paragraph", level, key * (start is not None)))
            if not item.children or item.children[0].type != "paragraph":
                blocks.insert(0, new("p", new("pPr")))
            number = new("numPr", new("ilvl", val=level), new("numId", val=key))
            blocks[0][0] = self._properties("List Paragraph", number)
            yield from blocks

    def _table(self, node: SyntaxTreeNode) -> Element:
        rows = [row.children for section in node.children for row in section.children]
        shares = [
            min(40, 4 + max(len(plain_words(cell)) for cell in column)) for column in zip(*rows, strict=True)
        ]
        widths = [self._template.width * share // sum(shares) for share in shares]
        properties = new(
            "tblPr", new("tblStyle", val=self._style("Table Grid")), new("tblW", w=5000, type="pct")
        )
        table = new("tbl", properties, new("tblGrid", *(new("gridCol", w=width) for width in widths)))
        for count, cells in enumerate(rows):
            table.append(row := new("tr", *([] if count else [new("trPr", new("tblHeader"))])))
            for cell, width in zip(cells, widths, strict=True):
                side = str(cell.attrs.get("style", "left")).removeprefix("text-align:")
                layout = new(
                    "pPr", new("spacing", before=40, after=40), new("ind", firstLine=0), new("jc", val=side)
                )
                runs = self._runs(cell, (*self._usual(), *([] if count else [new("b")])))
                row.append(new("tc", new("tcPr", new("tcW", w=width, type="dxa")), new("p", layout, *runs)))
        return table

    def _runs(self, parent: SyntaxTreeNode, look: tuple[Element, ...]) -> Iterator[Element]:
        for node in parent.children:
            if node.type == "link":
                package = self._template.package
                link = new(
                    "hyperlink", *self._runs(node, (*look, new("rStyle", val=self._style("Hyperlink"))))
                )
                link.set(R + "id", package.relate(package.main, "hyperlink", str(node.attrs["href"]), True))
                yield link
            elif node.children:
                yield from self._runs(
                    node, (*look, *([new(_EMPHASIS[node.type])] if node.type in _EMPHASIS else []))
                )
            elif text := plain_words(node):
                own = {
                    one.tag.removeprefix(W): one
                    for one in (*look, *[_fixed_width()] * (node.type == "code_inline"))
                }
                yield text_run(text, [own[name] for name in sorted(own, key=_rank)])


def _rank(name: str) -> int:
    return _ORDER.index(name) if name in _ORDER else len(_ORDER)


def _fixed_width() -> Element:
    return new("rFonts", ascii="Courier New", hAnsi="Courier New")


def word_file(markdown: str, letterhead: bytes | None, path: Path) -> bytes:
    """`path` is the letterhead's, if there is one."""
    template = Template(letterhead, path, "ru-RU" if re.search("[а-яё]{3}", markdown) else "en-US")
    blocks = list(_Writer(template).blocks(parsed(NOT_IN_XML.sub("", markdown))))
    return template.filled(blocks or [new("p")])
