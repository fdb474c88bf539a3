"""One file's tab holds its text, a preview for Markdown, and Save."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QTextEdit, QWidget

from ustav.core.documents.formats import has_ending
from ustav.core.notices.files import FileChanged
from ustav.core.rules.sources.table import KODARULES
from ustav.ui.editor.findings import Findings
from ustav.ui.kit.controls import Action, button
from ustav.ui.kit.document_diff import PROSE
from ustav.ui.kit.labels import SMALL, Line
from ustav.ui.kit.layout import STRETCH, clear, column, row, scrolling
from ustav.ui.kit.markdown import MarkdownView
from ustav.ui.kit.note import Note
from ustav.ui.kit.theme import colour, font
from ustav.ui.state.application import AppState
from ustav.ui.state.documents import Document
from ustav.wording.language import clipped, tr

# The preview is drawn in one go.
MAX_PREVIEW_LETTERS = 100_000


class _TextArea(QPlainTextEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.InsertLineSeparator):
            self.insertPlainText("\n")  # Qt would put U+2028 into the file.
        elif event.key() == Qt.Key.Key_Escape:  # Tab is a letter here.
            self.window().focusNextPrevChild(False)
        else:
            super().keyPressEvent(event)


class Editor(QWidget):
    def __init__(self, state: AppState, document: Document) -> None:
        super().__init__()
        self.document, self._state = document, state
        path, self._note = document.path, Note()
        self._text = _TextArea()
        self._text.setProperty("look", "bare")
        self._text.setAccessibleName(path.name)
        self._text.setDocument(document.buffer)
        self._text.setFont(letters := font(mono=not has_ending(path.name, (*PROSE, KODARULES))))
        document.buffer.setDefaultFont(letters)
        self._text.setTabStopDistance(4 * self._text.fontMetrics().horizontalAdvance(" "))
        if path.name == KODARULES:
            self._text.setPlaceholderText(tr("Write the project's rules here in plain words, one to a line."))
        self._rendered = column()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._text)
        self._pages.addWidget(scrolling(column(self._rendered, STRETCH, margins=(4, 4, 12, 4))))
        self._preview = button(tr("Preview"), self._show_page, "flat", "book-open")
        self._preview.setCheckable(True)
        self._save = button(tr("Save"), self._start_saving, "primary")
        name = Line(state.folders.workspace.short(path), "muted", SMALL)
        bar = row(name, STRETCH, self._preview, self._save)
        self.setLayout(
            column(
                bar,
                self._note,
                self._pages,
                Findings(state, document),
                margins=(14, 8, 10, 6),
                grow=self._pages,
            )
        )
        self._preview.setHidden(path.suffix.lower() not in (".md", ".mdc", ".markdown"))
        self.setFocusProxy(self._text)
        saving = QShortcut(QKeySequence.StandardKey.Save, self, self._start_saving)
        saving.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        document.changed.connect(self._show_state)
        document.line_wanted.connect(self._go_to)
        self._show_state()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.document.highlighter.refresh()

    def _start_saving(self) -> None:
        self.document.tasks.start(self.document.save())

    def _go_to(self, line: int) -> None:
        block = self.document.buffer.findBlockByNumber(min(line, self.document.buffer.blockCount()) - 1)
        cursor = QTextCursor(block)
        self._text.setTextCursor(cursor)
        marked = QTextEdit.ExtraSelection()
        marked.cursor = cursor
        marked.format.setBackground(colour("danger_soft"))
        marked.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self._text.setExtraSelections([marked])

    def _show_page(self) -> None:
        clear(self._rendered)
        if self._preview.isChecked():
            self._rendered.addWidget(view := MarkdownView())
            content = self.document.content
            view.append(clipped(content, MAX_PREVIEW_LETTERS))
        self._pages.setCurrentIndex(int(self._preview.isChecked()))

    def _show_state(self) -> None:
        document, problem = self.document, self.document.problem
        self._save.setEnabled(document.unsaved)
        if not document.unsaved:
            self._text.setExtraSelections([])
        self._show_page()
        if problem is None:
            self._note.hide()
        elif isinstance(problem, FileChanged):
            cures: dict[str, Action] = {
                tr("Load that version"): lambda: document.tasks.start(
                    document.follow_disk(discard_edits=True)
                ),
                tr("Save mine over it"): lambda: document.tasks.start(document.save(overwrite=True)),
            }
            self._note.say(
                tr("Another program changed this file while you were editing it."), "warning", cures
            )
        else:
            self._note.complain(problem, workspace=self._state.folders.workspace)
