"""A file of any format is read as blocks, with a notice for each part that is left out."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from enum import IntFlag, auto
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.files import FileTooLarge
from ustav.core.notices.notice import Notice, Problem, marked
from ustav.core.workspace.files import MAX_FILE_BYTES, MIB

# This stands between the cells of a row. In a cell's own text it is shown as `BAR`.
JOINT, BAR = " | ", "¦"
# A block's `original` ends with this if it had no end of its own, and ran on into the next.
NO_END = "\0"
# A model reads these words in brackets, and the window translates them.
PICTURE, CHART, OBJECT = marked("picture"), marked("chart"), marked("embedded object")
TEXT_BOX, MARGINS = marked("text box"), (marked("header"), marked("footer"))


class Look(IntFlag):
    BOLD = auto()
    ITALIC = auto()
    UNDERLINED = auto()
    RAISED = auto()
    LOWERED = auto()
    STRUCK = auto()
    HIDDEN = auto()
    INSERTED = auto()
    DELETED = auto()
    # The text names a thing that is not text, such as "picture".
    OBJECT = auto()


PLAIN = Look(0)


class Span(Struct, frozen=True, gc=False):
    text: str
    look: Look = PLAIN


class Box(Struct, frozen=True):
    """This is a cell of a table in a text."""

    spans: tuple[Span, ...]
    columns: int = 1


class Block(Struct, frozen=True):
    """A reader gives one for each line. Plain text comes in blocks of many lines, with `text` alone."""

    # These are the words themselves, with all changes accepted. Checks and differences go by them.
    text: str
    # A model reads this, if it differs: with numbers, addresses, and marks for what plain text cannot show.
    marked: str | None = None
    # This is the text with all tracked changes rejected, if that differs.
    original: str | None = None
    # This is the number of a clause, and the part that is not the main text, such as "header".
    label: str = ""
    part: str = ""
    # A page, sheet or slide of this name starts here.
    section: str = ""
    # Only the window needs the rest. A table's row has `boxes` in the place of `spans`.
    spans: tuple[Span, ...] = ()
    boxes: tuple[Box, ...] = ()
    heading: int = 0
    indent: int = 0
    align: str = ""

    @property
    def for_model(self) -> str:
        return self.text if self.marked is None else self.marked


Parts = Generator[Block | Notice, None, None]
Reader = Callable[[bytes, Path], Parts]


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

    def for_model(self) -> Generator[str, None, None]:
        with closing(self.blocks()) as blocks:
            yield from (block.for_model for block in blocks)

    def whole(self, for_model: bool = False) -> str:
        texts, size = [], 0
        with closing(self.blocks()) as blocks:
            for block in blocks:
                texts.append(block.for_model if for_model else block.text)
                if (size := size + len(block.text)) > MAX_FILE_BYTES:
                    raise Problem(FileTooLarge(path=self._path, mebibytes=MAX_FILE_BYTES // MIB))
        return "".join(texts)


def one_line(text: str) -> str:
    return " ".join(text.splitlines()).strip()


def remark(text: str, section: str = "") -> Block:
    """Make a line of Ustav's own, which only a model reads."""
    return Block("", f"[{text}]", section=section)


def table_row(cells: Iterable[str]) -> Block:
    texts = [one_line(text).replace("|", BAR) for text in cells]
    return Block(JOINT.join(texts), boxes=tuple(Box((Span(text),)) for text in texts))
