"""The text of PDF, Word and Excel files, made only as far as it is read."""

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ustav.core.documents.plain import Blocks
from ustav.core.notices.files import DocumentDamaged, DocumentLocked, DocumentTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, explained, require_within
from ustav.core.workspace.text import with_lf

MAX_DOCUMENT_BYTES = 200 * MIB
# Unpacked. A Word file is parsed whole, at about ten times this size; a sheet is read row by row.
MAX_WORD_XML, MAX_EXCEL_XML = 32 * MIB, 100 * MIB
MAX_PARTS = 10_000
# Office wraps a file with a password in its old container format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# PDFium may not be entered from two threads at once, even for two files.
_PDFIUM = threading.Lock()


def is_document(name: str) -> bool:
    return name.lower().endswith((".pdf", ".docx", ".xlsx"))


def document_blocks(path: Path) -> Blocks:
    require_within(path, MAX_DOCUMENT_BYTES)
    read = {"pdf": _pdf, "docx": _word, "xlsx": _excel}[path.name.lower().rpartition(".")[2]]
    with explained(path), path.open("rb") as file:
        if file.read(4) == _OLD_CONTAINER:
            raise Problem(DocumentLocked(path=path))
    try:
        with closing(read(path)) as blocks:
            yield from (with_lf(block) + "\n" for block in blocks)
    except Problem:
        raise
    except Exception as error:  # These parsers raise errors of every kind on a damaged file.
        raise Problem(DocumentDamaged(path=path, detail=str(error))) from error


def _pdf(path: Path) -> Blocks:
    import pypdfium2

    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(path)
            count = len(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Problem(DocumentLocked(path=path)) from error
        raise
    try:
        for number in range(count):
            with _PDFIUM, closing(document[number]) as page, closing(page.get_textpage()) as letters:
                text = letters.get_text_bounded().strip()
            yield f"[Page {number + 1} of {count}]\n{text or '[No text: the page may be a scan.]'}"
    finally:
        with _PDFIUM:
            document.close()


def _without_media(path: Path, limit: int) -> io.BytesIO:
    """The archive's XML parts alone. They are unpacked here, since an archive may lie about its sizes."""
    copy, left = io.BytesIO(), limit
    with ZipFile(path) as archive, ZipFile(copy, "w") as plain:
        parts = {part.filename: part for part in archive.infolist()}
        xml = {name for name in parts if name.lower().endswith((".xml", ".rels"))}
        if len(parts) > MAX_PARTS or sum(parts[name].file_size for name in xml) > limit:
            raise Problem(DocumentTooLarge(path=path, mebibytes=limit // MIB))
        for name, part in parts.items():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others are unpacked without a bound.
                raise BadZipFile("unknown compression")
            with archive.open(part) as source:
                data = source.read(left) if name in xml else b""
            left -= len(data)
            plain.writestr(name, data)
    return copy


def _table_row(cells: Iterable[object]) -> str:
    return " | ".join("" if cell is None else " ".join(str(cell).split()) for cell in cells).rstrip(" |")


def _word(path: Path) -> Blocks:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(_without_media(path, MAX_WORD_XML))
    yield from _word_lines(document.element.body)
    for part in document.part.package.iter_parts():
        kind = part.content_type.rpartition(".")[2].removesuffix("+xml")
        if kind in ("header", "footer", "footnotes", "endnotes", "comments"):
            lines = list(filter(None, _word_lines(parse_xml(part.blob))))
            yield from [f"[{kind}]", *lines] if lines else ()


def _word_lines(element: Any) -> Iterator[str]:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    from docx.oxml.ns import qn

    for child in element:
        if child.tag == qn("w:tr"):
            yield _table_row(" ".join(_word_lines(cell)) for cell in child if cell.tag != qn("w:trPr"))
        elif child.tag == qn("w:p"):
            runs = child.xpath(
                ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
            )
            yield "- " * bool(child.xpath("w:pPr/w:numPr")) + "".join(run.text for run in runs)
        else:
            yield from _word_lines(child)


def _excel(path: Path) -> Blocks:
    from openpyxl import load_workbook

    archive = _without_media(path, MAX_EXCEL_XML)
    # A file that a program wrote has formulas with no saved results.
    with (
        closing(load_workbook(archive, read_only=True, data_only=True)) as results,
        closing(load_workbook(archive, read_only=True)) as formulas,
    ):
        for sheets in zip(results.worksheets, formulas.worksheets, strict=True):
            yield f"[Sheet {sheets[0].title}. Each row starts with its number.]"
            for number, (values, written) in enumerate(zip(*map(_rows, sheets), strict=True), 1):
                cells = (formula if v is None else v for v, formula in zip(values, written, strict=True))
                if row := _table_row(getattr(cell, "text", cell) for cell in cells):
                    yield f"{number}: {row}"


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Programs often state a wrong size.
    return sheet.iter_rows(values_only=True)
