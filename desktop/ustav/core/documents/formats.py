"""This is the one source of a file's text, for reading, search, checks, differences and the window."""

import io
import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ustav.core.documents import cache
from ustav.core.documents.cache import Extract
from ustav.core.documents.model import Block, Document, Parts, Reader
from ustav.core.documents.plain import read_plain
from ustav.core.notices.documents import DocumentDamaged
from ustav.core.notices.files import FileTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, explained, read_bytes, size_of

MAX_DOCUMENT_BYTES = 200 * MIB
WORD, EXCEL, PDF = (".docx", ".docm", ".dotx"), (".xlsx", ".xlsm"), (".pdf",)
WORKBOOKS = (*EXCEL, ".xltx", ".xls", ".xlsb", ".ods")
DELIMITED = (".csv", ".tsv")
# A reader is loaded when it is first needed. A file with any other ending is plain text.
_READERS = {
    WORD: "word.read:read_word",
    WORKBOOKS: "excel.text:read_workbook",
    PDF: "pdf.read:read_pdf",
    (".doc", ".rtf", ".odt", ".ppt", ".pptx", ".ppsx", ".odp"): "converted:read_converted",
    (".eml", ".msg"): "mail:read_mail",
}
FORMATS = {ending: name for endings, name in _READERS.items() for ending in endings}
_ENDINGS = tuple(FORMATS)


def has_ending(name: str, endings: tuple[str, ...]) -> bool:
    return name.lower().endswith(endings)


def ending_of(name: str) -> str:
    return "." + name.lower().rpartition(".")[2]


def is_document(name: str) -> bool:
    """Office marks an open file with one of its own, which starts with `~$` and has the same ending."""
    return name.lower().endswith(_ENDINGS) and not ("~$" in name and Path(name).name.startswith("~$"))


@contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (Problem, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Parsers raise errors of every kind, and a panic in Rust is no Exception.
        raise Problem(DocumentDamaged(path=path, detail=str(error)[:300])) from error


def document_parts(path: Path, data: bytes) -> Parts:
    """Read a document afresh, with all that the window shows of it."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_DOCUMENT_BYTES // MIB))
    reader: Reader = pkgutil.resolve_name(f"ustav.core.documents.{FORMATS[ending_of(path.name)]}")
    # Windows makes an empty file for "New > Word document".
    if data or has_ending(path.name, PDF):
        with damage_explained(path):
            yield from reader(data, path)


def extract_of(
    path: Path, source: Path | bytes | None = None, stop: threading.Event | None = None
) -> Extract:
    """`path` tells the format. Its bytes are those of `source`, such as a copy, if that is given."""
    if source is None or source == path:
        with explained(path):
            return extract_of_file(str(path), stop)
    data = source if isinstance(source, bytes) else read_bytes(source, MAX_DOCUMENT_BYTES)
    return cache.of_bytes(
        data, ending_of(path.name), lambda data: cache.extracted(document_parts(path, data), stop)
    )


def extract_of_file(path: str, stop: threading.Event | None) -> Extract:
    """For a file that is known, making a `Path` would take longer than all the rest."""
    return cache.of_file(
        path,
        ending_of(path),
        lambda: read_bytes(Path(path), MAX_DOCUMENT_BYTES),
        lambda data: cache.extracted(document_parts(Path(path), data), stop),
    )


def read_document(path: Path, source: Path | bytes | None = None, codec: str = "") -> Document:
    """Read a file of any format, plain text too."""
    return Document(path, _parts(path, path if source is None else source, codec))


def _parts(path: Path, source: Path | bytes, codec: str) -> Parts:
    if is_document(path.name):
        extract = extract_of(path, source)
        yield Block(extract.text, extract.marked)
        yield from extract.left_out(path)
        return
    size = size_of(source) if isinstance(source, Path) else len(source)
    with explained(path), source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        yield from read_plain(file, path, size, codec)
