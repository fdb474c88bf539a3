"""Plain text of any size is read a block at a time."""

import io
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ustav.core.documents.model import Block, Parts
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MAX_FILE_BYTES
from ustav.core.workspace.text import BOM, SAMPLE_BYTES, codec_of, decode_mixed, with_lf

BLOCK_LETTERS = 1 << 18
# This stands for the encoding of what commands have printed, which may differ from line to line.
MIXED = "mixed"


def plain_text(data: bytes, codec: str | None = "") -> str | None:
    """Return the text of a whole file, for reading only, or None if it is not text."""
    codec = codec or codec_of(data)
    return codec and with_lf(data.decode(codec, "replace").removeprefix(BOM))


def read_plain(file: BinaryIO, path: Path, size: int, codec: str | None) -> Parts:
    """A block ends with a line, unless that line is longer than a block."""
    is_whole = size <= MAX_FILE_BYTES and codec != MIXED
    start = file.read() if is_whole else file.read(SAMPLE_BYTES)
    if not (codec := codec or codec_of(start)):
        raise Problem(FileNotText(path=path))
    if is_whole:
        yield Block(plain_text(start, codec) or "")
        return
    file.seek(0)
    wide = codec.startswith("utf-16")
    # Latin-1 maps bytes to letters one to one, so lines can be found before their encoding is known.
    with io.TextIOWrapper(file, codec if wide else "latin-1", "replace") as reader:
        while block := reader.read(BLOCK_LETTERS) + reader.readline(BLOCK_LETTERS):
            yield Block((block if wide else decode_mixed(block.encode("latin-1"))).removeprefix(BOM))


def lines_of(blocks: Iterable[str], skip: int, stop: threading.Event) -> Iterator[str]:
    """Give the lines after the first `skip`. Of a line longer than a block, only the start is kept."""
    unfinished = ""
    for block in blocks:
        if stop.is_set():
            raise Problem(CallStopped())
        if skip > (count := block.count("\n")):
            skip -= count
            continue
        *lines, unfinished = (unfinished[:BLOCK_LETTERS] + block).split("\n")
        yield from (f"{line}\n" for line in lines[skip:])
        skip = 0
    if unfinished:
        yield unfinished


def page_text(data: bytes) -> str:
    """A web page may state its encoding."""
    from bs4.dammit import EncodingDetector

    stated = EncodingDetector.find_declared_encoding(data, is_html=True)
    try:
        return plain_text(data, stated or "") or ""
    except LookupError:
        return plain_text(data) or ""
