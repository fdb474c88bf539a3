"""A document is the text of a file of any format, as blocks that are made only as far as they are read."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from ustav.core.notices.files import FileTooLarge
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.files import MAX_FILE_BYTES, MIB


class Block(Struct, frozen=True):
    """`text` is the file's own, with LF endings. `location` is put before it to say where it stands."""

    text: str
    location: str = ""


# A format's reader gives blocks, and a notice for each part that it leaves out.
Parts = Generator[Block | Notice, None, None]
Reader = Callable[[BinaryIO, Path], Parts]


class Document:
    """It can be read once. `left_out` is complete when it has been read to its end."""

    def __init__(self, path: Path, parts: Parts) -> None:
        self._path, self._parts = path, parts
        self.left_out: list[Notice] = []

    def blocks(self) -> Generator[Block, None, None]:
        with closing(self._parts):
            for part in self._parts:
                if isinstance(part, Notice):
                    self.left_out.append(part)
                else:
                    yield part

    def located(self) -> Generator[str, None, None]:
        """Give the blocks as a model reads them, each after its location."""
        with closing(self.blocks()) as blocks:
            yield from (block.location + block.text for block in blocks)

    def whole(self, with_locations: bool = False) -> str:
        texts, size = [], 0
        with closing(self.blocks()) as blocks:
            for block in blocks:
                texts.append(block.location + block.text if with_locations else block.text)
                if (size := size + len(block.text)) > MAX_FILE_BYTES:
                    raise Problem(FileTooLarge(path=self._path, mebibytes=MAX_FILE_BYTES // MIB))
        return "".join(texts)


def table_row(cells: Iterable[object]) -> str:
    return " | ".join("" if cell is None else " ".join(str(cell).split()) for cell in cells).rstrip(" |")
