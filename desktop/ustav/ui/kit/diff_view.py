"""This view shows the difference between two versions of a file in colour."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame

from ustav.core.workspace.line_diff import WORD, DiffLine, align
from ustav.ui.kit.code import ThemedBlock
from ustav.ui.kit.controls import button
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.theme import colour
from ustav.wording.language import tr, trn

DIFF_HEIGHT = 240
PAGE_LINES, PAGE_LETTERS = 400, 40_000
MAX_COMPARED_LETTERS = 2000
_LOOKS = {"added": ("+", "good"), "removed": ("−", "danger"), "gap": ("⋯", ""), "same": (" ", "")}

# A line in pieces, each with whether it differs from the line's other version.
Pieces = list[tuple[str, bool]]


def _changed_words(lines: Sequence[DiffLine]) -> dict[int, Pieces]:
    """Where as many lines were added as removed, each is compared with its counterpart word by word."""
    runs = [list(run) for _, run in groupby(range(len(lines)), lambda index: lines[index].kind)]
    pieces: dict[int, Pieces] = {}
    for removed, added in pairwise(runs):
        if (lines[removed[0]].kind, lines[added[0]].kind, len(removed)) != ("removed", "added", len(added)):
            continue
        for before, after in zip(removed, added, strict=True):
            if len(lines[before].text + lines[after].text) <= MAX_COMPARED_LETTERS:
                old, new = (WORD.findall(lines[n].text) for n in (before, after))
                spans = align(old, new)
                pieces[before] = [("".join(old[a:b]), tag != "equal") for tag, a, b, _, _ in spans]
                pieces[after] = [("".join(new[a:b]), tag != "equal") for tag, _, _, a, b in spans]
    return pieces


class PagedView(QFrame):
    """Text wraps, so that nothing that is being approved lies out of sight to the right.

    `sizes` has the number of letters in each item. A subclass sets its own fields before it calls this.
    """

    def __init__(self, sizes: Sequence[int], mono: bool = False, page: int = PAGE_LINES) -> None:
        super().__init__()
        self._sizes, self._page, self._shown = sizes, page, 0
        self._view = ThemedBlock(mono=mono)
        self._view.setAccessibleName(tr("Changes"))
        self._view.limit_height(DIFF_HEIGHT)
        self._view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._view.theme_changed.connect(self._redraw)
        self._more = button("", self._show_more, "link")
        self.setLayout(column(self._view, row(self._more, STRETCH, margins=(12, 0, 0, 0)), spacing=2))
        self._show_more()

    def _redraw(self) -> None:
        self._view.clear()
        self._append(0, self._shown)

    def _show_more(self) -> None:
        start, letters = self._shown, 0
        while self._shown < min(len(self._sizes), start + self._page) and letters < PAGE_LETTERS:
            letters += self._sizes[self._shown]
            self._shown += 1
        self._append(start, self._shown)
        left = len(self._sizes) - self._shown
        self._more.setText(trn("Show {n} more line", "Show {n} more lines", left))
        self._more.setHidden(not left)

    def _append(self, start: int, end: int) -> None:
        cursor = QTextCursor(self._view.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        self._write(cursor, start, end)
        cursor.endEditBlock()
        if not start:  # The view's own cursor has been pushed to the end, and the view would follow it.
            self._view.moveCursor(QTextCursor.MoveOperation.Start)

    def _write(self, cursor: QTextCursor, start: int, end: int) -> None:
        raise NotImplementedError


class DiffView(PagedView):
    def __init__(self, lines: Sequence[DiffLine]) -> None:
        self._lines = lines
        super().__init__([len(line.text) for line in lines], mono=True)

    def _write(self, cursor: QTextCursor, start: int, end: int) -> None:
        digits = len(str(max((line.number for line in self._lines), default=0)))
        page, marked = self._lines[start:end], _changed_words(self._lines[start:end])
        gutter = QFontMetricsF(self._view.font()).horizontalAdvance(" " * (digits + 4))
        for index, line in enumerate(page):
            sign, tone = _LOOKS[line.kind]
            block, letters = QTextBlockFormat(), QTextCharFormat()
            block.setBackground(colour(f"{tone}_soft" if tone else "code"))
            block.setLeftMargin(gutter)  # A wrapped line goes on under its text, not under the number.
            block.setTextIndent(-gutter)
            (cursor.insertBlock if start + index else cursor.setBlockFormat)(block)
            letters.setForeground(colour("muted"))
            cursor.insertText(f" {line.number or '':>{digits}} {sign} ", letters)
            letters.setForeground(colour("text" if tone else "muted"))
            text = line.text[:PAGE_LETTERS]
            if rest := len(line.text) - len(text):
                text += " " + trn("[and {n} more character]", "[and {n} more characters]", rest)
            for piece, differs in marked.get(index, [(text, False)]):
                letters.setBackground(colour(f"{tone}_mark") if differs else Qt.GlobalColor.transparent)
                cursor.insertText(piece, letters)
