"""Markdown can stream in. Raw HTML stays text, no image is loaded, and only web links and files open."""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QWidget

from ustav.core.workspace.text import with_lf
from ustav.ui.kit.code import CodeBlock, ThemedBlock
from ustav.ui.kit.labels import tip
from ustav.ui.kit.layout import column, discard
from ustav.ui.kit.theme import colour, markdown_sheet
from ustav.wording.language import tr

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PROSE_SCALE = 1.05
FILE_SCHEME = "mention"
# Prose is drawn in pieces of about this size, so that new text redraws only the last of them.
PIECE_LETTERS = 3000
REDRAW_MILLISECONDS = 40
_TASK = re.compile(r"(<li>\s*(?:<p>)?)\[([ xX])\](?= )")


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _is_relative(url: str) -> bool:
    return bool(re.match(r"[^:/\\#%][^:#]*\.\w{1,5}(?:[#:]|$)|(?:%[C-F]\w)[^:#]*\.\w{1,5}(?:[#:]|$)", url))


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def image_as_link(_: Any, tokens: Sequence["Token"], index: int, *__: Any) -> str:
        source = str(tokens[index].attrs["src"])
        return f'<a href="{html.escape(source)}">{html.escape(tokens[index].content or source)}</a>'

    def aligned_cell(_: Any, tokens: Sequence["Token"], index: int, *__: Any) -> str:
        # With a style of its own, a cell would lose the style sheet's.
        side = str(tokens[index].attrs.get("style", "left")).removeprefix("text-align:")
        return f'<{tokens[index].tag} class="cell" align="{side}">'

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    markdown.validateLink = lambda url: is_web_link(url) or _is_relative(url)  # type: ignore[method-assign]
    markdown.add_render_rule("image", image_as_link)
    markdown.add_render_rule("table_open", lambda *_: '<table cellspacing="0" cellpadding="5">')
    markdown.add_render_rule("th_open", aligned_cell)
    markdown.add_render_rule("td_open", aligned_cell)
    # Qt draws borders only on table cells.
    markdown.add_render_rule("blockquote_open", lambda *_: '<table><tr><td class="quote">')
    markdown.add_render_rule("blockquote_close", lambda *_: "</td></tr></table>")
    return markdown


class _Piece(Struct, frozen=True):
    first_line: int
    content: str
    # None for prose, whose content is HTML.
    language: str | None = None


def _pieces(source: str) -> list[_Piece]:
    markdown, lines = parser(), source.split("\n")
    pieces: list[_Piece] = []
    prose: list[Token] = []
    start = 0

    def end_prose() -> None:
        if prose:
            rendered = markdown.renderer.render(prose, markdown.options, {})
            pieces.append(_Piece(start, _TASK.sub(lambda box: box[1] + "☑☐"[box[2] == " "], rendered)))
            prose.clear()

    for item in markdown.parse(source):
        if item.level == 0 and item.map:
            if item.type == "fence":
                end_prose()
                language = next(iter(item.info.split()), "")
                pieces.append(_Piece(item.map[0], item.content.removesuffix("\n"), language))
                continue
            at_table = item.type == "table_open" or (prose and prose[-1].type == "table_close")
            if at_table or sum(map(len, lines[start : item.map[0]])) > PIECE_LETTERS:
                end_prose()
            start = start if prose else item.map[0]
        prose.append(item)
    end_prose()
    return pieces


class _Prose(ThemedBlock):
    file_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__(PROSE_SCALE)
        self._html = ""
        # Each is the start and the end of a file's name in the text, and where it leads.
        self._links: Sequence[tuple[int, int, str]] = ()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("Text"))
        self.theme_changed.connect(self._draw)
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._show_target)

    def show_html(self, rendered: str) -> None:
        if rendered != self._html:
            self._html = rendered
            self._draw()

    def _draw(self) -> None:
        self.document().setDefaultStyleSheet(markdown_sheet())
        self.document().setIndentWidth(22)
        # A table would break its words to fit; it scrolls sideways instead.
        table, modes = self._html.startswith("<table cellspacing"), QTextOption.WrapMode
        self.setWordWrapMode(modes.WordWrap if table else modes.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHtml(self._html)
        self.link(self._links)

    def link(self, links: Sequence[tuple[int, int, str]]) -> None:
        self._links, text = links, self.document().toRawText() if links else ""
        for start, end, target in links:
            cursor, letters = QTextCursor(self.document()), QTextCharFormat()
            # Qt counts an emoji as two.
            first, last = (len(text[:place].encode("utf-16-le")) // 2 for place in (start, end))
            cursor.setPosition(first)
            cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
            letters.setAnchor(True)
            letters.setAnchorHref(target)
            letters.setForeground(colour("accent"))
            letters.setFontUnderline(True)
            if not cursor.charFormat().isAnchor() or not is_web_link(cursor.charFormat().anchorHref()):
                cursor.mergeCharFormat(letters)

    def _show_target(self, url: QUrl) -> None:
        self.setToolTip(tip(url.toString() if url.scheme() != FILE_SCHEME else tr("Open the file")))

    def _open(self, url: QUrl) -> None:
        if is_web_link(url.toString()):
            QDesktopServices.openUrl(url)
        else:
            self.file_clicked.emit(url.toString(QUrl.ComponentFormattingOption.FullyEncoded))


class MarkdownView(QWidget):
    # It has the target of a link that is not to the web.
    file_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.source = ""
        self._layout = column(spacing=10)
        self.setLayout(self._layout)
        # All before `_open_from` is drawn for good; `_open` are the widgets after it.
        self._open_from = 0
        self._open: list[_Prose | CodeBlock] = []
        self._timer = QTimer(self, singleShot=True, interval=REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self.flush)

    def append(self, text: str) -> None:
        self.source += text
        if not self._timer.isActive():
            self._timer.start()

    def flush(self) -> None:
        self._timer.stop()
        self.source = self.source if self.source.endswith("\r") else with_lf(self.source)
        tail = self.source[self._open_from :]
        pieces = _pieces(tail)
        for index, piece in enumerate(pieces):
            if index < len(self._open) and isinstance(self._open[index], _Prose) != (piece.language is None):
                self._drop_from(index)
            if index == len(self._open):
                self._open.append(_Prose() if piece.language is None else CodeBlock())
                self._layout.addWidget(added := self._open[-1])
                if isinstance(added, _Prose):
                    added.file_clicked.connect(self.file_clicked)
            if isinstance(widget := self._open[index], _Prose):
                widget.show_html(piece.content)
            else:
                widget.show_code(piece.content, piece.language or "")
        self._drop_from(len(pieces))
        # More text can still turn the last piece into a part of the one before it, but no earlier one.
        if len(pieces) > 2:
            self._open_from += sum(len(line) + 1 for line in tail.split("\n")[: pieces[-2].first_line])
            del self._open[:-2]

    def passages(self) -> list[_Prose]:
        widgets = (item.widget() for n in range(self._layout.count()) if (item := self._layout.itemAt(n)))
        return [widget for widget in widgets if isinstance(widget, _Prose)]

    def _drop_from(self, index: int) -> None:
        for widget in self._open[index:]:
            discard(widget)
        del self._open[index:]
