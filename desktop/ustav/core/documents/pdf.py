"""A PDF file is read a page at a time."""

import threading
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from ustav.core.documents.model import Block, Parts
from ustav.core.notices.files import DocumentLocked, PageWithoutText
from ustav.core.notices.notice import Problem
from ustav.core.workspace.text import with_lf

# PDFium may not be entered from two threads at once, even for two files.
_PDFIUM = threading.Lock()


def read_pdf(file: BinaryIO, path: Path) -> Parts:
    import pypdfium2

    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(file)
            count = len(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Problem(DocumentLocked(path=path)) from error
        raise
    try:
        for number in range(1, count + 1):
            with _PDFIUM, closing(document[number - 1]) as page, closing(page.get_textpage()) as letters:
                text = with_lf(letters.get_text_bounded().strip())
            location = f"[Page {number} of {count}]\n"
            if not text:
                yield PageWithoutText(path=path, page=number)
            yield Block(f"{text}\n", location if text else f"{location}[No text: the page may be a scan.]")
    finally:
        with _PDFIUM:
            document.close()
