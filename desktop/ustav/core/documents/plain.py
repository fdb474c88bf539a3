"""Text of any size, a block at a time."""

import io
import threading
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

from ustav.core.notices.calls import CallStopped
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import explained, size_of
from ustav.core.workspace.text import BOM, SAMPLE_BYTES, codec_of, decode_mixed

BLOCK_LETTERS = 1 << 18
Blocks = Generator[str, None, None]


def text_blocks(path: Path, surely_text: bool = False) -> Blocks:
    """With LF endings. A block ends with a line, unless that line is longer than a block."""
    size_of(path)
    with explained(path), path.open("rb") as file:
        codec = "utf-8" if surely_text else codec_of(file.read(SAMPLE_BYTES))
        if codec is None:
            raise Problem(FileNotText(path=path))
        file.seek(0)
        wide = codec.startswith("utf-16")
        # Latin-1 maps bytes to letters one to one, so lines can be found before their encoding is known.
        with io.TextIOWrapper(file, codec if wide else "latin-1", "replace") as reader:
            while block := reader.read(BLOCK_LETTERS) + reader.readline(BLOCK_LETTERS):
                yield (block if wide else decode_mixed(block.encode("latin-1"))).removeprefix(BOM)


def lines_of(blocks: Iterable[str], skip: int, stop: threading.Event) -> Iterator[str]:
    """The lines after the first `skip`. Of a line longer than a block, only the start is kept."""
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
