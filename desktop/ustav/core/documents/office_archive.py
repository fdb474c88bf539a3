"""Word and Excel files are zip archives of XML parts."""

import io
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ustav.core.notices.files import DocumentTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB

MAX_PARTS = 10_000


def without_media(file: BinaryIO, path: Path, limit: int) -> io.BytesIO:
    """Return the XML parts alone. They are unpacked here, since an archive may lie about its sizes."""
    copy, left = io.BytesIO(), limit
    with ZipFile(file) as archive, ZipFile(copy, "w") as plain:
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
