"""DOC, RTF, ODT and presentations are read by anydoc. What it is known to get wrong is mended or said."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import anydoc

from ustav.core.documents.formats import has_ending
from ustav.core.documents.mail import page_lines
from ustav.core.documents.model import OBJECT, PICTURE, Block, Parts, one_line, remark, table_row
from ustav.core.documents.open_text import margins_of, spelled_out
from ustav.core.documents.package import MAX_WORD_XML, ZIP, Package
from ustav.core.documents.plain import page_text
from ustav.core.documents.word.numbering import BULLET, spelled
from ustav.core.documents.word.read import read_word
from ustav.core.notices.documents import DocumentLocked, MarginsNotRead, OnlyPictures, PartNotRead
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import digest

_FORMS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}
_RTF_MARGINS = re.compile(rb"\\(?:header[lrf]?|footer[lrf]?|annotation|shptxt)\b")


def _words(inlines: Sequence[anydoc.Inline] | None, with_marks: bool) -> str:
    def word(inline: anydoc.Inline) -> str:
        if inline.kind == "link" and inline.target:
            text, address = _words(inline.content, with_marks), inline.target.value
            return text + f" <{address}>" * (inline.target.kind == "external" and text not in address)
        if inline.kind in ("image", "note_ref"):
            return (f"[{PICTURE}]" if inline.kind == "image" else f"[note {inline.note_id}]") * with_marks
        if inline.kind in ("checkbox", "line_break"):
            return "\n" if inline.kind == "line_break" else "☐☒"[bool(inline.checked)]
        return (
            f"~~{inline.text}~~" if with_marks and inline.style and inline.style.strike else inline.text or ""
        )

    return "".join(map(word, inlines or ()))


def _blocks(
    blocks: Sequence[anydoc.Block] | None, label: str = "", start: str = "", depth: int = 0
) -> Iterator[Block]:
    """`label` is the number of the first of them, and `start` goes before each for a model."""
    for block in blocks or ():
        if items := block.list:
            for number, item in enumerate(items.items, items.start):
                own = (
                    BULLET
                    if items.marker == "bullet"
                    else f"{spelled(number, _FORMS.get(items.marker, ''))}."
                )
                yield from _blocks(item.blocks, one_line(item.marker_label or own), start, depth + 1)
        elif block.table:
            for slots in block.table.grid:
                cells = (_blocks(slot.cell.blocks if slot.cell else ()) for slot in slots)
                yield table_row(" ".join(inner.for_model for inner in cell) for cell in cells)
        elif block.blocks:
            yield from _blocks(block.blocks, label, start, depth + 1)
        else:
            views = ((block.text or _words(block.content, marks)).split("\n") for marks in (False, True))
            for text, marked in zip(*views, strict=True):
                shown = start + f"{label} " * bool(label) + one_line(marked)
                yield Block(one_line(text), shown, label=label, heading=block.level or 0, indent=depth)
                label = ""


def read_converted(data: bytes, path: Path) -> Parts:
    """The format is told by the bytes, since programs save RTF, DOCX and web pages under `.doc`."""
    margins: list[Block] = []
    if data.startswith(ZIP):
        package = Package(data, path, MAX_WORD_XML)
        if package.has("word/document.xml"):
            yield from read_word(data, path)
            return
        if package.has("META-INF/manifest.xml") and b"encryption-data" in package.read(
            "META-INF/manifest.xml"
        ):
            raise Problem(DocumentLocked(path=path))
        if package.has("content.xml"):
            if b"changed-region" in package.read("content.xml"):
                yield remark("It has tracked changes, which are shown as if accepted.")
            margins, data = list(margins_of(package)), spelled_out(package)
    elif has_ending(path.name, (".doc",)) and re.match(rb"(?i)\W{0,9}<(?:!doctype html|html)", data):
        yield from map(Block, page_lines(page_text(data)))
        return
    kind = anydoc.format_from_bytes(data)
    if kind in ("doc", "rtf"):
        more = ", a raised digit runs into its number, and tracked deletions show as text" * (kind == "doc")
        yield remark(
            f"In this format, headers, comments and text boxes may be missing, «а)» reads as «1)»{more}."
        )
    if kind == "doc" or (kind == "rtf" and _RTF_MARGINS.search(data)):
        yield MarginsNotRead(path=path)
    if kind == "rtf" and b"\\deleted" in data:
        yield remark("It has tracked changes. Deleted text is shown as ~~struck~~.")
        data = re.sub(rb"(?<!\\)\\deleted(?![a-z])", rb"\\strike", data)
    if kind == "rtf" and re.search(rb"(?<!\\)\\v(?![a-z0])", data):
        yield remark("It has hidden text, which is not marked as hidden.")
    if kind == "rtf":
        data = re.sub(rb"(?<!\\)\\super(?![a-z])((?:\s*\\[a-z]+-?\d*)*?\s+)(?=\d)", rb"\\super\1^", data)
    try:
        document = anydoc.to_document(data)  # This call, unlike others, has no way to upload the file.
    except anydoc.EncryptedError as error:
        raise Problem(DocumentLocked(path=path)) from error
    blocks = list(_blocks(document.blocks))
    for note in document.notes:
        blocks += _blocks(note.blocks, start=f"[note {note.id}]: ")
    yield from (*blocks, *margins)
    for asset in (asset for asset in document.assets if not asset.media_type.startswith("image/")):
        yield from (remark(f"{OBJECT}, not read"), PartNotRead(path=path, detail=digest(asset.data)))
    if document.assets and not any(block.text for block in blocks):
        yield OnlyPictures(path=path)
