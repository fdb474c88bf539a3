"""The highlighter gives syntax colours to any text document. The lexing is done on a worker thread."""

import asyncio
from collections import defaultdict

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import token

# Colouring more than this would hold up the interface.
MAX_HIGHLIGHTED = 60_000

# For each line's number: start, length and colour, counted in UTF-16 units as Qt does.
Spans = dict[int, list[tuple[int, int, str]]]


def lex(text: str, language: str, style_name: str) -> Spans:
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.styles import get_style_by_name
    from pygments.util import ClassNotFound

    try:
        find = get_lexer_for_filename if "." in language else get_lexer_by_name
        lexer = find(language, stripnl=False)
    except ClassNotFound:
        return {}
    style = get_style_by_name(style_name)
    spans: Spans = defaultdict(list)
    line = position = 0
    for kind, value in lexer.get_tokens(text):
        while not style.styles_token(kind) and kind.parent:
            kind = kind.parent
        shade = style.style_for_token(kind)["color"]
        for index, piece in enumerate(value.split("\n")):
            if index:
                line, position = line + 1, 0
            length = len(piece.encode("utf-16-le", "replace")) // 2
            if shade and piece.strip():
                spans[line].append((position, length, f"#{shade}"))
            position += length
    return spans


class Highlighter(QSyntaxHighlighter):
    """`language` is a name such as `python`, or a file's name."""

    def __init__(self, document: QTextDocument, language: str) -> None:
        super().__init__(document)
        self.language = language
        self._document = document
        self._spans: Spans = {}
        self._lexed: tuple[str, str, str] | None = None
        self._tasks = Tasks(self)
        self._timer = QTimer(self, singleShot=True, interval=150)
        self._timer.timeout.connect(self.refresh)
        document.contentsChanged.connect(self._timer.start)
        self.refresh()

    def refresh(self) -> None:
        self._tasks.coalesce("lex", self._recolour)

    def highlightBlock(self, text: str) -> None:
        for start, length, shade in self._spans.get(self.currentBlock().blockNumber(), ()):
            style = QTextCharFormat()
            style.setForeground(QColor(shade))
            self.setFormat(start, length, style)

    async def _recolour(self) -> None:
        if not self.language or self._document.characterCount() > MAX_HIGHLIGHTED:
            self._spans = {}
            return
        wanted = (self._document.toPlainText(), self.language, token("highlighting"))
        if wanted != self._lexed:
            self._lexed, self._spans = wanted, await asyncio.to_thread(lex, *wanted)
            self.rehighlight()
