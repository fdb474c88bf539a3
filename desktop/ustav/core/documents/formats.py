"""This is the one source of a file's text, for reading, search, checks and diffs."""

import io
from pathlib import Path

from ustav.core.documents.excel import read_excel
from ustav.core.documents.model import Document, Parts, Reader
from ustav.core.documents.pdf import read_pdf
from ustav.core.documents.plain import read_plain
from ustav.core.documents.word import read_word
from ustav.core.notices.files import DocumentDamaged, DocumentLocked, FileTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, explained, size_of

MAX_DOCUMENT_BYTES = 200 * MIB
# A file with any other ending is plain text.
FORMATS: dict[str, Reader] = {".pdf": read_pdf, ".docx": read_word, ".xlsx": read_excel}
_ENDINGS = tuple(FORMATS)
# Office wraps a file with a password in its old container format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def is_document(name: str) -> bool:
    return name.lower().endswith(_ENDINGS)


def read_document(path: Path, source: Path | bytes | None = None, codec: str = "") -> Document:
    """`path` tells the format. Its bytes are those of `source`, such as a copy, if that is given."""
    return Document(path, _parts(path, path if source is None else source, codec))


def _parts(path: Path, source: Path | bytes, codec: str) -> Parts:
    size = size_of(source) if isinstance(source, Path) else len(source)
    with explained(path), source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        if not is_document(path.name):
            yield from read_plain(file, path, size, codec)
            return
        if size > MAX_DOCUMENT_BYTES:
            raise Problem(FileTooLarge(path=path, mebibytes=MAX_DOCUMENT_BYTES // MIB))
        if file.read(4) == _OLD_CONTAINER:
            raise Problem(DocumentLocked(path=path))
        file.seek(0)
        try:
            yield from FORMATS["." + path.name.lower().rpartition(".")[2]](file, path)
        except Problem:
            raise
        except Exception as error:  # These parsers raise errors of every kind on a damaged file.
            raise Problem(DocumentDamaged(path=path, detail=str(error))) from error
