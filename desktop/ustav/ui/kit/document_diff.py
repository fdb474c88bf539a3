"""A change to a document is shown as a reader would mark it: words in their paragraph, cells by name."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor, QTextLength, QTextTableFormat
from PySide6.QtWidgets import QWidget

from ustav.core.changes.diff import FileDiff
from ustav.core.documents.cell_change import CellChange
from ustav.core.documents.formats import has_ending, is_document
from ustav.core.workspace.line_diff import DiffLine, word_changes
from ustav.core.workspace.pairing import paired_by_likeness
from ustav.ui.kit.diff_view import DiffView, PagedView
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import column, framed
from ustav.ui.kit.theme import colour
from ustav.wording.documents import describe_part, local_number
from ustav.wording.language import tr, trn

PAGE_ITEMS, CONTEXT_LETTERS, MAX_PAIRED = 60, 220, 60
PROSE = (".txt", ".md")
_TONES = {"removed": "danger", "added": "good"}


def _letters(kind: str = "") -> QTextCharFormat:
    """`kind` is removed, added, or the name of a colour."""
    letters = QTextCharFormat()
    letters.setForeground(colour("text" if kind in _TONES else kind or "text"))
    if kind in _TONES:
        letters.setBackground(colour(f"{_TONES[kind]}_mark"))
        letters.setFontStrikeOut(kind == "removed")
    return letters


def _pairs(lines: Sequence[DiffLine]) -> Iterator[tuple[DiffLine | None, DiffLine | None]]:
    for _, run in groupby(lines, lambda line: line.kind in ("gap", "same")):
        changed = list(run)
        old, new = ([line for line in changed if line.kind == kind] for kind in ("removed", "added"))
        if len(old) == len(new):
            yield from zip(old, new, strict=True)
        elif len(old) * len(new) > MAX_PAIRED**2:
            yield from (*((line, None) for line in old), *((None, line) for line in new))
        else:
            for n, m in paired_by_likeness([line.text for line in old], [line.text for line in new]):
                yield None if n is None else old[n], None if m is None else new[m]


def _shortened(text: str, is_first: bool, is_last: bool) -> str:
    """A change must not be out of sight at the end of a long paragraph."""
    if len(text) <= 3 * CONTEXT_LETTERS:
        return text
    start, end = text[:CONTEXT_LETTERS].rpartition(" ")[0], text[-CONTEXT_LETTERS:].partition(" ")[2]
    return f"{start * (not is_first)} … {end * (not is_last)}"


class ProseDiff(PagedView):
    def __init__(self, diff: FileDiff) -> None:
        self._pairs, self._is_new = list(_pairs(diff.lines)), diff.created
        super().__init__(
            [sum(len(line.text) for line in pair if line) for pair in self._pairs], page=PAGE_ITEMS
        )

    def _write(self, cursor: QTextCursor, start: int, end: int) -> None:
        block = QTextBlockFormat()
        block.setBottomMargin(6)
        for place, (old, new) in enumerate(self._pairs[start:end], start):
            (cursor.insertBlock if place else cursor.setBlockFormat)(block)
            line, kept = new or old or DiffLine("gap"), 0
            where = f"{describe_part(line.part)}: " * bool(line.part) + f"{line.label} " * bool(line.label)
            cursor.insertText(where, _letters("muted"))
            if not (old and new):
                cursor.insertText(line.text, _letters("" if self._is_new else line.kind))
                continue
            for left, right, words in word_changes(old.text, new.text):
                cursor.insertText(_shortened(old.text[kept:left], not kept, False), _letters())
                cursor.insertText(old.text[left:right], _letters("removed"))
                cursor.insertText(words, _letters("added"))
                kept = right
            cursor.insertText(_shortened(old.text[kept:], False, True), _letters())


class CellsDiff(PagedView):
    def __init__(self, cells: Sequence[CellChange]) -> None:
        self._cells = sorted(cells, key=lambda cell: cell.is_recalculated)
        self._has_sheets = len({cell.sheet for cell in cells}) > 1
        super().__init__([len(cell.old + cell.new) for cell in self._cells], page=PAGE_ITEMS)

    def _write(self, cursor: QTextCursor, start: int, end: int) -> None:
        look = QTextTableFormat()
        look.setBorder(0)
        look.setCellSpacing(0)
        look.setCellPadding(3)
        look.setColumnWidthConstraints(
            [QTextLength(QTextLength.Type.PercentageLength, n) for n in (11, 41, 24, 24)]
        )
        first = self._cells[0].sheet
        heading = ("", tr("Sheet “{name}”", name=first) * (not self._has_sheets), tr("Was"), tr("Becomes"))
        rows = [[(text, "muted") for text in heading]] * (not start) + list(
            map(self._row, self._cells[start:end])
        )
        table = cursor.insertTable(len(rows), 4, look)
        for number, texts in enumerate(rows):
            for place, (text, kind) in enumerate(texts):
                table.cellAt(number, place).firstCursorPosition().insertText(text, _letters(kind))

    def _row(self, cell: CellChange) -> list[tuple[str, str]]:
        names = (cell.sheet * self._has_sheets, cell.row, cell.column)
        about = " · ".join(filter(None, (*names, tr("recalculated") * cell.is_recalculated)))
        old, new = (
            " ".join(
                filter(None, (local_number(text) if cell.is_number else text, formula and f"(={formula})"))
            )
            for text, formula in ((cell.old, cell.old_formula), (cell.new, cell.new_formula))
        )
        if cell.is_recalculated:
            return [(cell.address, "muted"), (about, "muted"), (old, "muted"), (new, "")]
        return [(cell.address, "muted"), (about, ""), (old, "removed"), (new, "added")]


def difference_view(diff: FileDiff) -> QWidget:
    if not (diff.lines or diff.cells):
        return framed(column(hint(tr("No line of text differs.")), margins=(12, 0, 12, 0)))
    # In prose, a change of spacing alone would not be seen, and nor would an emptied line.
    texts = [" ".join(line.text.split()) for line in diff.lines if line.kind in ("added", "removed")]
    is_prose = (
        has_ending(diff.path.name, PROSE) and any(texts) and (diff.created or len(set(texts)) == len(texts))
    )
    is_paragraphs = is_document(diff.path.name) and all(line.kind != "same" for line in diff.lines)
    if not (is_prose or is_paragraphs):
        return DiffView(diff.lines)
    layout = column(
        CellsDiff(diff.cells) if diff.cells else ProseDiff(diff), spacing=2, margins=(12, 0, 12, 0)
    )
    if diff.is_tracked:
        layout.addWidget(hint(tr("These are tracked changes, which you accept or reject in Word.")))
    if diff.more:
        layout.addWidget(
            hint(trn("{n} more change is not listed.", "{n} more changes are not listed.", diff.more))
        )
    return framed(layout)
