"""A Word file is read a paragraph or a table's row at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ustav.core.documents.model import Block, Parts, table_row
from ustav.core.documents.office_archive import without_media
from ustav.core.workspace.files import MIB
from ustav.core.workspace.text import with_lf

# This is the unpacked size. The file is parsed whole, which takes about ten times as much memory.
MAX_WORD_XML = 32 * MIB


def read_word(file: BinaryIO, path: Path) -> Parts:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(without_media(file, path, MAX_WORD_XML))
    yield from (Block(f"{with_lf(line)}\n") for line in _word_lines(document.element.body))
    for part in document.part.package.iter_parts():
        kind = part.content_type.rpartition(".")[2].removesuffix("+xml")
        beside = kind in ("header", "footer", "footnotes", "endnotes", "comments")
        if beside and (text := "\n".join(filter(None, _word_lines(parse_xml(part.blob))))):
            yield Block(f"{with_lf(text)}\n", f"[{kind}]\n")


def _word_lines(element: Any) -> Iterator[str]:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    from docx.oxml.ns import qn

    for child in element:
        if child.tag == qn("w:tr"):
            yield table_row(" ".join(_word_lines(cell)) for cell in child if cell.tag != qn("w:trPr"))
        elif child.tag == qn("w:p"):
            runs = child.xpath(
                ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
            )
            yield "- " * bool(child.xpath("w:pPr/w:numPr")) + "".join(run.text for run in runs)
        else:
            yield from _word_lines(child)
