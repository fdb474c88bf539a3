"""Markdown is parsed for a new document, and the prose of a text is told from its code."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.notice import Problem

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_LITERAL = re.compile(
    r"(?<!\\)_{2,}|(?<=\d)\*(?=\d)|^[+>](?= ?\d+(?![.)\d]))|(?:\\\\\w|\b[A-Z]:\\)\S+", re.MULTILINE
)
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|(`+)[^`\n]+\2", re.MULTILINE | re.DOTALL)


def without_code(text: str) -> str:
    return _CODE.sub(lambda code: "\n" * code[0].count("\n") or " ", text)


def document_parser() -> "MarkdownIt":
    """HTML stays text, a picture stays its Markdown, and a line that a model breaks stays broken."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: url.lower().startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]
    return parser.disable(["image", "code", "lheading"])


def as_typed(text: str) -> str:
    """In a letter, a blank to fill in is no emphasis, `2*3*4` is a product, and `+ 20%` is no list."""
    parts, start = list[str](), 0
    for code in (*_CODE.finditer(text), None):
        prose = text[start : code.start() if code else None]
        parts += (
            _LITERAL.sub(lambda found: re.sub(r"[\\_*+>]", r"\\\g<0>", found[0]), prose),
            code[0] if code else "",
        )
        start = code.end() if code else 0
    lines, lists = "".join(parts).split("\n"), list[list[tuple[int, int]]]()
    for token in document_parser().parse("\n".join(lines)):
        if token.type == "ordered_list_open":
            lists.append([])
        elif token.type == "list_item_open" and token.info and token.map:
            lists[-1].append((token.map[0], int(token.info)))
        elif token.type == "ordered_list_close":
            # An amendment cites clauses 2, 5 and 7, and a list would number them 2, 3 and 4.
            items = lists.pop()
            if {b - a for (_, a), (_, b) in pairwise(items)} - {1} and len(
                {number for _, number in items}
            ) > 1:
                for place, _ in items:
                    lines[place] = "\n" + re.sub(r"(?<=\d)[.)]", r"\\\g<0>", lines[place], count=1)
    return "\n".join(lines)


def parsed(text: str) -> "SyntaxTreeNode":
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(document_parser().parse(as_typed(text)))


def require_whole_rows(text: str) -> None:
    """Markdown drops the cells of a row that has more than its table's heading."""
    lines = text.split("\n")
    for token in (
        token for token in document_parser().parse(text) if token.type == "table_open" and token.map
    ):
        rows = [
            re.split(r"(?<!\\)\|", re.sub(r"^[\s>]*\|", "", line)) for line in lines[slice(*token.map or ())]
        ]
        width = sum(bool(cell.strip()) for cell in rows[1])
        if long := next((row for row in rows if "".join(row[width:]).strip()), None):
            raise Problem(
                BadArguments(detail=f"This row has more cells than its table's heading: {'|'.join(long)}")
            )


def plain_words(node: "SyntaxTreeNode") -> str:
    """Return the text of a paragraph or a cell without its emphasis."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if not node.children:
        return node.content.replace("<br>", "\n") if node.token else ""
    words, address = (
        "".join(map(plain_words, node.children)),
        node.attrs.get("href") if node.type == "link" else "",
    )
    return f"{words} ({address})" if address and words not in str(address) else words


def as_html(markdown: str) -> str:
    """It has no pictures, which a program would load from anywhere."""
    parser = document_parser()
    parser.add_render_rule(
        "table_open", lambda *_: '<table border="1" width="100%" cellspacing="0" cellpadding="4">'
    )
    return str(parser.render(markdown)).replace("&lt;br&gt;", "<br>").replace('style="text-align:', 'align="')
