"""PDFium opens a PDF file and draws its pages."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pypdfium2

from ustav.core.notices.documents import DocumentLocked
from ustav.core.notices.notice import Problem

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium may not be entered from two threads at once, even for two files.
_PDFIUM = threading.RLock()


class Pdf:
    """Close it when done: the collector of garbage would enter PDFium from any thread."""

    def __init__(self, data: bytes, path: Path) -> None:
        try:
            with _PDFIUM:
                self.document = pypdfium2.PdfDocument(data)
                self.document.init_forms()
                self.count, self.attachments = len(self.document), self.document.count_attachments()
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise Problem(DocumentLocked(path=path)) from error
            raise

    @contextmanager
    def page(self, number: int) -> Iterator[Any]:
        with _PDFIUM, closing(self.document[number - 1]) as page:
            yield page

    def sizes(self) -> list[tuple[float, float]]:
        with _PDFIUM:
            return [self.document.get_page_size(place) for place in range(self.count)]

    def picture(self, number: int, longest_side: int) -> "Image":
        with self.page(number) as page, closing(page.render(longest_side / max(page.get_size()))) as drawn:
            picture: Image = drawn.to_pil().convert("RGB").copy()
            return picture

    def close(self) -> None:
        with _PDFIUM:
            self.document.close()
