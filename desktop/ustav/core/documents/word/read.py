"""A Word file is read a paragraph or a table's row at a time, with each note under the line that has it."""

from collections.abc import Iterator
from pathlib import Path

from ustav.core.documents.model import (
    JOINT,
    MARGINS,
    NO_END,
    OBJECT,
    PICTURE,
    PLAIN,
    TEXT_BOX,
    Block,
    Box,
    Look,
    Parts,
    Span,
    one_line,
)
from ustav.core.documents.package import MAX_WORD_XML, Element, Package, R, local_name
from ustav.core.documents.word.lines import AS_ABOVE, Line, Passage, Piece, Role, text_of
from ustav.core.documents.word.names import CELL, ROW, TABLE, P, W, child, number_of, value_of
from ustav.core.documents.word.numbering import Numbering, spelled
from ustav.core.documents.word.paragraphs import ParagraphReader
from ustav.core.documents.word.styles import Styles
from ustav.core.notices.documents import OnlyPictures
from ustav.core.notices.notice import Notice, marked

MAX_COLUMNS, QUOTED_LETTERS = 100, 60
_NOTES = (marked("footnote"), marked("endnote"), marked("comment"))
_SIDES = {"center": "center", "right": "right", "end": "right", "both": "justify"}
_CHANGED = Look.INSERTED | Look.DELETED
_FOREIGN = W + "altChunk"


class _NoteSigns:
    """It is apart from the text, whose readers would otherwise hold it in a cycle.

    The collector would then free the trees of many documents at once, and the window would stall.
    """

    def __init__(self) -> None:
        self.numbers: dict[str, dict[str, str]] = {kind: {} for kind in _NOTES}
        self.due: list[tuple[str, str]] = []

    def of(self, kind: str, key: str) -> str:
        if key not in (numbers := self.numbers[kind]):
            numbers[key] = spelled(len(numbers) + 1, "lowerRoman" if kind == "endnote" else "")
            self.due.append((kind, key))
        return numbers[key]


class WordText:
    def __init__(self, package: Package) -> None:
        self.package, self.styles = package, Styles(package)
        if (body := child(package.root(package.main), "body")) is None:
            raise ValueError("not a Word file")
        self._body, self._numbering = body, Numbering(package, self.styles)
        self._readers: dict[str, ParagraphReader] = {}
        self._notes = {
            (kind, note.get(W + "id")): (owner, note)
            for kind in _NOTES
            for owner in package.related(package.main, f"{kind}s")
            for note in package.root(owner).iterchildren(W + kind)
            if note.get(W + "type", "normal") == "normal"
        }
        self._signs = _NoteSigns()

    @property
    def left_out(self) -> list[Notice]:
        return [notice for reader in self._readers.values() for notice in reader.left_out]

    def lines(self) -> Iterator[Line]:
        """It can be called once."""
        yield from self._lines(self._body, main := self.package.main)
        for kind in MARGINS:
            for owner in self.package.related(main, kind):
                yield from _aside(self._lines(self.package.root(owner), owner), kind, f"[{kind}] ")
        # A comment that is tied to no place is still shown by Word.
        for kind, key in [one for one in self._notes if one[0] == "comment"]:
            self._signs.of(kind, key)
            yield from self._notes_due(main)

    def _reader(self, owner: str) -> ParagraphReader:
        if owner not in self._readers:
            self._readers[owner] = ParagraphReader(self.package, owner, self.styles, self._signs.of)
        return self._readers[owner]

    def _lines(self, container: Element, owner: str, look: Look = PLAIN) -> Iterator[Line]:
        carried: list[Piece] = []
        for element in _items(container, (P, TABLE, _FOREIGN)):
            if element.tag == TABLE:
                for row in _items(element, (ROW,)):
                    yield from self._row(row, owner, look)
                    yield from self._asides(owner)
                continue
            line = self._paragraph(element, owner, look)
            line.passages[0].pieces[:0] = carried
            frame = child(element, "pPr", "framePr")
            # A large first letter is a paragraph of its own.
            is_initial = frame is not None and frame.get(W + "dropCap", "none") != "none"
            carried = line.passages[0].pieces if is_initial else []
            if not is_initial:
                yield from _at_breaks(line)
                yield from self._asides(owner)

    def _paragraph(self, paragraph: Element, owner: str, look: Look) -> Line:
        if paragraph.tag == _FOREIGN:
            relation = self.package.relations(owner).get(paragraph.get(R + "id"))
            self._reader(owner).left_out.append(self.package.unread(relation.target if relation else ""))
            sign = Piece(f"[{OBJECT}, not read]", Role.SIGN, sign=Span(OBJECT, Look.OBJECT))
            return Line([Passage([sign])], owner)
        own = child(paragraph, "pPr")
        inherited = self.styles.look_of_style(value_of(own, "pStyle"))
        pieces = self._reader(owner).pieces(paragraph, look | inherited)
        line = Line([Passage(pieces, paragraph)], owner)
        if own is not None:
            properties = self.styles.paragraph_properties(own)
            if child(own, "rPr", "del") is None or any(piece.is_live for piece in pieces):
                line.label, line.indent = self._numbering.next_label(properties)
            line.has_new_end = any(child(own, "rPr", name) is not None for name in ("ins", "moveTo"))
            line.heading = self.styles.heading_level(own)
            line.align = _SIDES.get(next(filter(None, (value_of(one, "jc") for one in properties)), ""), "")
        return line

    def _row(self, row: Element, owner: str, look: Look) -> Iterator[Line]:
        look |= Look.DELETED if child(row, "trPr", "del") is not None else PLAIN
        cells, before = (
            list(_items(row, (CELL,))),
            min(MAX_COLUMNS, number_of(row, "trPr", "gridBefore") or 0),
        )
        if len(cells) == 1 and not before and len(row.getparent().findall(f"{W}tblGrid/{W}gridCol")) < 2:
            yield from self._lines(cells[0], owner, look)  # It is only a frame around a text.
            return
        passages = [Passage([]) for _ in range(before)]
        for cell in cells:
            columns = min(MAX_COLUMNS, number_of(cell, "tcPr", "gridSpan") or 1)
            pieces = self._cell(cell, owner, look)
            if value_of(cell, "tcPr", "vMerge") in ("", "continue") and not text_of(pieces).strip():
                passages.append(Passage([Piece(AS_ABOVE, Role.MARK)], None, columns))
            else:
                passages.append(Passage(pieces, next(cell.iter(P), None), columns))
            passages += (Passage([], None, 0) for _ in range(columns - 1))
        if passages:
            yield Line(passages, owner, row, has_new_end=child(row, "trPr", "ins") is not None)

    def _cell(self, cell: Element, owner: str, look: Look) -> list[Piece]:
        pieces: list[Piece] = []
        previous, ending = None, PLAIN
        for element in _items(cell, (P, _FOREIGN)):  # A table in a cell gives its paragraphs in order.
            if previous is not None:
                is_beside = (
                    _row_of(previous) is _row_of(element) and previous.getparent() is not element.getparent()
                )
                pieces.append(
                    Piece("; ", Role.FIXED)
                    if is_beside
                    else Piece("\n", Role.END, ending, paragraph=previous)
                )
            line, previous = self._paragraph(element, owner, look), element
            ending = Look.INSERTED if line.has_new_end else PLAIN
            pieces += [Piece(line.start, Role.SIGN, sign=Span(line.start))] * bool(line.label)
            pieces += line.passages[0].pieces
        return pieces

    def _asides(self, owner: str) -> Iterator[Line]:
        reader = self._reader(owner)
        boxes, reader.text_boxes = reader.text_boxes, []
        yield from self._notes_due(owner)
        for box in boxes:
            yield from _aside(self._lines(box, owner), TEXT_BOX, f"[{TEXT_BOX}] ")

    def _notes_due(self, place: str) -> Iterator[Line]:
        due, self._signs.due = self._signs.due, []
        for kind, key in (one for one in due if one in self._notes):
            (owner, note), number, about = self._notes[kind, key], self._signs.numbers[kind][key], ""
            if kind == "comment":
                quoted = "".join(self._reader(place).commented.get(key, ()))
                quoted = quoted[:QUOTED_LETTERS] + "…" * (len(quoted) > QUOTED_LETTERS)
                about = f" by {one_line(note.get(W + 'author', '')) or '?'}" + f', on "{quoted}"' * bool(
                    quoted
                )
            author = one_line(note.get(W + "author", ""))
            part = f"{kind}:{number}" + f", {author}" * bool(author)
            yield from _aside(self._lines(note, owner), part, f"[{kind} {number}{about}]: ")


def _items(container: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Look through content controls and other wrappers."""
    for element in container:
        if element.tag in tags:
            yield element
        elif (name := local_name(element)) and not name.endswith("Pr"):
            yield from _items(element[:1] if name == "AlternateContent" else element, tags)


def _row_of(element: Element) -> Element:
    return next(element.iterancestors(ROW), None)


def _aside(lines: Iterator[Line], part: str, prefix: str) -> Iterator[Line]:
    for line in lines:
        if line.text(with_marks=True).strip():
            line.part, line.prefix = line.part or part, prefix + line.prefix
            yield line


def _at_breaks(line: Line) -> Iterator[Line]:
    pieces, start = line.passages[0].pieces, 0
    for place, piece in enumerate(pieces):
        if piece.role is Role.END and not piece.is_live:
            piece.text = " "
        elif piece.role is Role.END:
            line.passages, line.ending = [Passage(pieces[start:place], line.paragraph)], piece
            is_last_new, line.has_new_end = line.has_new_end, bool(piece.look & Look.INSERTED)
            yield line
            start = place + 1
            line = Line(
                [Passage(pieces[start:], line.paragraph)], line.owner, indent=line.indent, align=line.align
            )
            line.has_new_end = is_last_new
    yield line


def _original(line: Line) -> str:
    def words(passage: Passage) -> str:
        kept = (
            p for p in passage.pieces if p.role not in (Role.MARK, Role.SIGN) and not p.look & Look.INSERTED
        )
        pieces = [Piece("\n" if p.role is Role.END else p.text, p.role) for p in kept]
        return text_of(Passage(pieces).shown(False, " " * (line.row is not None)))

    if line.row is not None and line.has_new_end:
        return NO_END
    return JOINT.join(map(words, line.passages)) + NO_END * line.has_new_end


def _block(line: Line) -> Block:
    pieces, in_row = [piece for passage in line.passages for piece in passage.pieces], line.row is not None
    # A link's address and a picture's description are text of the file too.
    beside = "".join(p.text for p in pieces if p.text.startswith((" <", f"[{PICTURE}: ")) and p.node is None)
    return Block(
        line.text(with_marks=False, end=" ") + beside,
        line.start + line.text(with_marks=True),
        _original(line)
        if beside or line.has_new_end or any(p.look & _CHANGED for p in pieces if p.look)
        else None,
        line.label,
        line.part,
        spans=() if in_row else line.passages[0].spans,
        boxes=tuple(Box(one.spans, one.columns) for one in line.passages if in_row and one.columns),
        heading=line.heading,
        indent=line.indent,
        align=line.align,
    )


def read_word(data: bytes, path: Path) -> Parts:
    text, has_words, has_pictures = WordText(Package(data, path, MAX_WORD_XML)), False, False
    for line in text.lines():
        yield (block := _block(line))
        has_words = has_words or any(
            p.is_live and p.text.strip() for one in line.passages for p in one.pieces
        )
        has_pictures = has_pictures or f"[{PICTURE}" in block.for_model
    if has_pictures and not has_words:
        yield OnlyPictures(path=path)
    yield from text.left_out
