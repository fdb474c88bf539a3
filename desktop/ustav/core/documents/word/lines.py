"""A line of a Word file is made of pieces, each of which knows its place in the XML.

Reading and editing use the same lines, so a model can change exactly what it was shown.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.documents.model import BAR, JOINT, PLAIN, Look, Span
from ustav.core.documents.package import Element

# This stands between the paragraphs of a cell, as in a Markdown table.
BREAK = "<br>"
# This stands for a cell that is merged with the one above it.
AS_ABOVE = "[as above]"
MARKS = {
    Look.DELETED: ("[deleted: ", "]"),
    Look.INSERTED: ("[inserted: ", "]"),
    Look.HIDDEN: ("[hidden: ", "]"),
    Look.STRUCK: ("~~", "~~"),
    Look.RAISED: ("^(", ")"),
    Look.LOWERED: ("_(", ")"),
}
_MARKED = Look(sum(MARKS))


class Role(Enum):
    # It is a `w:t`, or one letter that is an element, such as a tab.
    TEXT = auto()
    # A person reads it and no edit changes it, as an equation.
    FIXED = auto()
    # It ends a paragraph that another follows, or is a line break.
    END = auto()
    # A person sees a sign for it, as for a picture or a note.
    SIGN = auto()
    # Only a model is shown it.
    MARK = auto()


class Piece(Struct, gc=False):
    text: str
    role: Role
    look: Look = PLAIN
    node: Element = None
    paragraph: Element = None
    # The window shows this for a sign.
    sign: Span | None = None

    @property
    def is_live(self) -> bool:
        """It is among the words that are left when all changes are accepted."""
        return self.role in (Role.TEXT, Role.FIXED, Role.END) and not self.look & Look.DELETED


class Passage(Struct):
    """This is the content of a line, or of one cell of a table's row."""

    pieces: list[Piece]
    # New text goes here if it has none. The part of a row that another cell covers has no paragraph.
    paragraph: Element = None
    columns: int = 1

    def shown(self, with_marks: bool, end: str = "") -> list[Piece]:
        """In a cell, `end` is what stands for the end of a paragraph."""
        pieces = _marked(self.pieces) if with_marks else (piece for piece in self.pieces if piece.is_live)
        if not end:
            return list(pieces)
        return [amended(p, text=end if p.role is Role.END else p.text.replace("|", BAR)) for p in pieces]

    @property
    def spans(self) -> tuple[Span, ...]:
        visible = (piece for piece in self.pieces if piece.role is not Role.MARK)
        return tuple(piece.sign or Span(piece.text, piece.look) for piece in visible)

    @property
    def goes_on_from_above(self) -> bool:
        return text_of(self.pieces) == AS_ABOVE


class Line(Struct):
    passages: list[Passage]
    # This is the part of the file that holds it.
    owner: str
    row: Element = None
    label: str = ""
    # The line is aside from the main text: `part` says where, and `prefix` tells a model.
    part: str = ""
    prefix: str = ""
    # It ends with this line break, and its paragraph goes on.
    ending: Piece | None = None
    # Its end, or all of its row, is a tracked insertion.
    has_new_end: bool = False
    heading: int = 0
    indent: int = 0
    align: str = ""

    @property
    def paragraph(self) -> Element:
        return self.passages[0].paragraph

    def text(self, with_marks: bool, end: str = BREAK) -> str:
        """Return it without its `start`."""
        return JOINT.join(
            text_of(one.shown(with_marks, end * (self.row is not None))) for one in self.passages
        )

    @property
    def start(self) -> str:
        return self.prefix + f"{self.label} " * bool(self.label)


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join([piece.text for piece in pieces])


def _marked(pieces: Iterable[Piece]) -> Iterator[Piece]:
    now = PLAIN
    for piece in (*pieces, Piece("", Role.MARK)):
        if (look := piece.look & _MARKED if piece.look else PLAIN) != now:
            closing = [marks[1] for flag, marks in reversed(MARKS.items()) if flag & now]
            opening = [marks[0] for flag, marks in MARKS.items() if flag & look]
            yield from (Piece(mark, Role.MARK) for mark in (*closing, *opening))
            now = look
        if piece.text:
            yield piece
