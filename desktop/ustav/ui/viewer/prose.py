"""A Word file, a presentation or a message is shown as its text and its tables."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import groupby

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import (
    QFont,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
    QTextLength,
    QTextOption,
    QTextTableFormat,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from ustav.core.documents.mentions import Place
from ustav.core.documents.model import PLAIN, Block, Look, Span
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import colour, font, theme_name
from ustav.wording.documents import describe_part
from ustav.wording.language import tr

# This many paragraphs or rows are written at a time, so that the window stays free.
BATCH, INDENT = 30, 16
_HEADINGS = {1: 1.4, 2: 1.22}
_SIDES = {"center": Qt.AlignmentFlag.AlignHCenter, "right": Qt.AlignmentFlag.AlignRight}


def _letters(look: Look, block: Block) -> QTextCharFormat:
    letters = QTextCharFormat()
    size = _HEADINGS.get(block.heading, 0.95 if block.part else 1.05)
    letters.setFont(font(size))
    letters.setFontWeight(QFont.Weight.Bold if look & Look.BOLD or block.heading else QFont.Weight.Normal)
    letters.setFontItalic(bool(look & (Look.ITALIC | Look.OBJECT)))
    letters.setFontUnderline(bool(look & (Look.UNDERLINED | Look.INSERTED)))
    letters.setFontStrikeOut(bool(look & (Look.STRUCK | Look.DELETED)))
    letters.setForeground(colour("muted" if block.part or look & (Look.OBJECT | Look.HIDDEN) else "text"))
    if look & (Look.DELETED | Look.INSERTED):
        letters.setBackground(colour("danger_mark" if look & Look.DELETED else "good_mark"))
    if look & Look.HIDDEN:
        letters.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    if look & (Look.RAISED | Look.LOWERED):
        heights = QTextCharFormat.VerticalAlignment
        letters.setVerticalAlignment(
            heights.AlignSuperScript if look & Look.RAISED else heights.AlignSubScript
        )
    return letters


def _write(cursor: QTextCursor, spans: Sequence[Span], block: Block) -> None:
    for look, run in groupby(spans, lambda span: span.look):
        text = "".join(f"[{tr(span.text)}]" if look & Look.OBJECT else span.text for span in run)
        cursor.insertText(text, _letters(look, block))


class ProseView(QTextBrowser):
    def __init__(self, blocks: Sequence[Block]) -> None:
        super().__init__(openLinks=False)
        # A header is read last, and seen first.
        self._blocks = sorted(enumerate(blocks), key=lambda item: item[1].part != "header")
        self._tasks, self._theme = Tasks(self), theme_name()
        # This has where each line starts in the text that has been written so far.
        self._starts: dict[int, int] = {}
        self._wanted: tuple[int, bool] | None = None
        self._is_written = False
        self.setProperty("look", "paper")
        self.setAccessibleName(tr("Text"))
        self.setPlaceholderText(tr("There is no text here."))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setUndoRedoEnabled(False)
        self._tasks.replace("write", self._write_all())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and getattr(self, "_theme", theme_name()) != theme_name():
            self._theme, place = theme_name(), self.position
            self._starts, self._is_written = {}, False
            self.clear()
            self._tasks.replace("write", self._write_all())
            self.go_to(place, is_marked=False)

    @property
    def position(self) -> Place:
        top = self.cursorForPosition(QPoint(8, 8)).position()
        above = [line for line, start in self._starts.items() if start <= top]
        return Place(line=above[-1] + 1) if above and self.verticalScrollBar().value() else Place()

    def go_to(self, place: Place, is_marked: bool) -> None:
        def is_clause(block: Block) -> bool:
            return (block.label or block.text.strip().partition(" ")[0]).rstrip(".)") == place.clause

        found = (line for line, block in self._blocks if place.clause and is_clause(block))
        if (line := next(found, place.line - 1)) >= 0:
            self._wanted = line, is_marked
            self._show_wanted()

    def _show_wanted(self) -> None:
        if not self._wanted or self._wanted[0] not in self._starts or not self._is_written:
            return
        (line, is_marked), self._wanted = self._wanted, None
        cursor, marked = QTextCursor(self.document()), QTextEdit.ExtraSelection()
        cursor.setPosition(self._starts[line])
        self.setTextCursor(cursor)
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self.cursorRect().top() - 60 * is_marked)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        marked.cursor = cursor
        marked.format.setBackground(colour("accent_soft"))
        marked.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([marked] * is_marked)

    def _batches(self) -> Iterator[list[tuple[int, Block]]]:
        for _, run in groupby(self._blocks, lambda item: bool(item[1].boxes)):
            items = list(run)
            yield from (items[start : start + BATCH] for start in range(0, len(items), BATCH))

    async def _write_all(self) -> None:
        cursor, is_fresh = QTextCursor(self.document()), True
        for batch in self._batches():
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.beginEditBlock()
            if batch[0][1].boxes:
                self._table(cursor, batch)
            for line, block in (
                item
                for item in batch
                if not item[1].boxes and (item[1].text or not item[1].marked or item[1].spans)
            ):
                self._paragraph(cursor, line, block, is_fresh)
                is_fresh = False
            is_fresh |= bool(batch[0][1].boxes)
            cursor.endEditBlock()
            await asyncio.sleep(0.001)
        self._is_written = True
        self._show_wanted()

    def _paragraph(self, cursor: QTextCursor, line: int, block: Block, is_fresh: bool) -> None:
        layout = QTextBlockFormat()
        layout.setAlignment(_SIDES.get(block.align, Qt.AlignmentFlag.AlignLeft))
        layout.setLeftMargin(INDENT * (max(0, block.indent - 1) + bool(block.part)))
        layout.setTopMargin(10 if block.heading else 3)
        layout.setBottomMargin(3)
        (cursor.setBlockFormat if is_fresh else cursor.insertBlock)(layout)
        self._starts[line] = cursor.position()
        start = f"{describe_part(block.part)}: " * bool(block.part) + f"{block.label} " * bool(block.label)
        cursor.insertText(start, _letters(PLAIN, block))
        _write(cursor, block.spans or (Span(block.text),), block)

    def _table(self, cursor: QTextCursor, rows: Sequence[tuple[int, Block]]) -> None:
        look = QTextTableFormat()
        look.setBorder(1)
        look.setBorderCollapse(True)
        look.setBorderBrush(colour("outline"))
        look.setCellPadding(4)
        look.setTopMargin(6)
        look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        width = max(sum(box.columns for box in block.boxes) for _, block in rows)
        table = cursor.insertTable(len(rows), width, look)
        for number, (line, block) in enumerate(rows):
            self._starts[line], column = table.cellAt(number, 0).firstPosition(), 0
            for box in block.boxes:
                table.mergeCells(number, column, 1, box.columns)
                _write(table.cellAt(number, column).firstCursorPosition(), box.spans, block)
                column += box.columns
