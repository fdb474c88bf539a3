"""A paragraph's XML is turned into pieces: its words, and a sign for each thing that is not a word."""

import re
from collections.abc import Callable

from ustav.core.documents.model import CHART, OBJECT, PICTURE, Look, Span, one_line
from ustav.core.documents.package import Element, Package, R, drawn_words, local_name
from ustav.core.documents.word.lines import Piece, Role
from ustav.core.documents.word.names import (
    DELETIONS,
    INSERTIONS,
    RUN,
    RUN_PROPERTIES,
    TEXT,
    VALUE,
    W,
    child,
    is_on,
    number_of,
)
from ustav.core.documents.word.styles import Styles
from ustav.core.documents.word.symbols import equation, symbol
from ustav.core.notices.notice import Notice, marked

_LETTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_SYMBOL = marked("symbol")


class ParagraphReader:
    """It serves one part of the file. `note_sign` is given a note's kind and ID, and returns its number."""

    def __init__(
        self, package: Package, owner: str, styles: Styles, note_sign: Callable[[str, str], str]
    ) -> None:
        self._package, self._relations = package, package.relations(owner)
        self._styles, self._note_sign = styles, note_sign
        self.left_out: list[Notice] = []
        self.text_boxes: list[Element] = []
        # The words that each comment is about are gathered here, by its ID.
        self.commented: dict[str, list[str]] = {}
        self._open_comments: set[str] = set()
        # Each field that has begun has its code, and whether its result has been reached.
        self._fields: list[tuple[list[str], list[bool]]] = []
        self._pieces: list[Piece] = []
        self._paragraph: Element = None

    def pieces(self, paragraph: Element, look: Look) -> list[Piece]:
        self._pieces, self._paragraph = [], paragraph
        self._content(paragraph, look)
        return self._pieces

    def _add(self, text: str, role: Role, look: Look, node: Element = None, sign: Span | None = None) -> None:
        self._pieces.append(Piece(text, role, look, node, self._paragraph, sign))

    def _sign(self, name: str, look: Look, more: str = "") -> None:
        self._add(f"[{name}{more}]", Role.SIGN, look, sign=Span(name, Look.OBJECT))

    def _link(self, address: str, look: Look) -> None:
        if address and not "".join(piece.text for piece in self._pieces).endswith(address):
            self._add(f" <{one_line(address)}>", Role.MARK, look & Look.DELETED)

    def _content(self, parent: Element, look: Look) -> None:
        for element in parent:
            if (tag := element.tag) == RUN:
                properties = element[0] if len(element) and element[0].tag == RUN_PROPERTIES else None
                self._run(element, self._styles.look_of_run(properties, look))
            elif tag in INSERTIONS or tag in DELETIONS:
                self._content(element, look | (Look.INSERTED if tag in INSERTIONS else Look.DELETED))
            elif (name := local_name(element)) == "commentRangeStart":
                self._open_comments.add(element.get(W + "id"))
            elif name == "commentRangeEnd":
                self._open_comments.discard(element.get(W + "id"))
            elif name == "oMath":
                self._add("[equation: ", Role.MARK, look)
                self._add(one_line(equation(element)), Role.FIXED, look | Look.ITALIC)
                self._add("]", Role.MARK, look)
            elif name == "AlternateContent":
                self._content(element[:1], look)
            elif name and not name.endswith("Pr"):
                self._content(element, look)
                if name == "hyperlink" and (relation := self._relations.get(element.get(R + "id"))):
                    anchor = element.get(W + "anchor")
                    self._link(relation.target + f"#{anchor}" * bool(anchor), look)
                elif name == "fldSimple" and (found := _LINK_FIELD.match(element.get(W + "instr", ""))):
                    self._link(found[1], look)

    def _run(self, run: Element, look: Look) -> None:
        for element in run:
            if element.tag == TEXT or (name := local_name(element)) == "delText":
                if element.text and all(is_reached for _, is_reached in self._fields):
                    self._add(re.sub("[\r\n]", " ", element.text), Role.TEXT, look, element)
                    for key in self._open_comments:
                        self.commented.setdefault(key, []).append(self._pieces[-1].text)
            elif name in _LETTERS:
                self._add(_LETTERS[name], Role.TEXT, look, element)
            elif name in ("br", "cr"):
                self._add("\n", Role.END, look, element)
            elif name == "sym":
                if letter := symbol(element.get(W + "font", ""), element.get(W + "char", "0")):
                    self._add(letter, Role.TEXT, look, element)
                else:
                    self._sign(_SYMBOL, look)
            elif kind := _NOTES.get(name):
                number, bare = self._note_sign(kind, element.get(W + "id")), look & Look.DELETED
                sign = Span(f"[{number}]" if kind == "comment" else number, Look.RAISED)
                self._add(f"[{kind} {number}]", Role.SIGN, bare, sign=sign)
            elif name in ("fldChar", "instrText", "delInstrText"):
                self._field(element, look)
            elif name in ("AlternateContent", "Choice", "ruby", "rubyBase", "r"):
                self._run(element[:1] if name == "AlternateContent" else element, look)
            elif name in ("drawing", "pict", "object"):
                self._drawing(element, look & (Look.DELETED | Look.INSERTED))

    def _field(self, element: Element, look: Look) -> None:
        if (step := element.get(W + "fldCharType")) == "begin":
            self._fields.append(([], []))
            if (box := child(element, "ffData", "checkBox")) is not None:
                state = "default" if child(box, "checked") is None else "checked"
                self._add("☒" if is_on(box, state) else "☐", Role.FIXED, look)
            elif (choice := child(element, "ffData", "ddList")) is not None:
                entries = [entry.get(VALUE, "") for entry in choice.iterchildren(W + "listEntry")]
                self._add("".join(entries[number_of(choice, "result") or 0 :][:1]), Role.FIXED, look)
        elif self._fields and step == "end":
            if found := _LINK_FIELD.match("".join(self._fields.pop()[0])):
                self._link(found[1], look)
        elif self._fields and step == "separate":
            self._fields[-1][1].append(True)
        elif self._fields:
            self._fields[-1][0].append(element.text or "")

    def _drawing(self, drawing: Element, look: Look) -> None:
        waiting, description = [drawing], ""
        while waiting:
            name = local_name(element := waiting.pop())
            relation = self._relations.get(element.get(R + "id") or element.get(R + "dm")) if name else None
            if name == "txbxContent":
                self.text_boxes += [element] * (not look & Look.DELETED)
                continue
            if name == "docPr":
                description = one_line(element.get("descr", ""))
            elif name in ("blip", "imagedata") and local_name(drawing) != "object":
                self._sign(PICTURE, look, f": {description}" * bool(description))
            elif name == "textpath" and element.get("string"):  # A watermark is drawn so.
                self._add(one_line(element.get("string")), Role.FIXED, look)
            elif name in ("chart", "relIds") and relation:
                self._sign(CHART, look)
                self._add(f" {drawn_words(self._package, relation.target)} ", Role.FIXED, look)
            elif name in ("OLEObject", "control", "objectEmbed"):
                self._sign(OBJECT, look, ", not read")
                self.left_out.append(self._package.unread(relation.target if relation else ""))
            waiting += element[:1] if name == "AlternateContent" else reversed(element)
