"""A note shows a plain sentence with the buttons that lead to its cure, and details on demand."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from ustav.core.notices.notice import Notice
from ustav.core.workspace.folders import Workspace
from ustav.ui.kit.controls import Action, button
from ustav.ui.kit.keyboard import announce
from ustav.ui.kit.labels import SMALL, Glyph, TextBlock, set_style
from ustav.ui.kit.layout import Flow, clear, column, framed, row, scroll_into_view
from ustav.wording.language import tr
from ustav.wording.notices import word

_ICONS = {"danger": "circle-alert", "warning": "triangle-alert", "good": "circle-check", "accent": "info"}


class Note(QFrame):
    """A note is hidden until it has something to say."""

    def __init__(self, closable: bool = False, under_form: bool = False) -> None:
        super().__init__()
        self._under_form = under_form
        self._glyph, self._text = Glyph("info"), TextBlock()
        self._detail = TextBlock(tone="muted", scale=SMALL, mono=True)
        self._buttons = Flow(spacing=12)
        self._button_row = framed(self._buttons)
        body = column(self._text, self._button_row, self._detail, spacing=4)
        layout = row(self._glyph, body, margins=(10, 8, 8, 8), grow=body)
        layout.setAlignment(self._glyph, Qt.AlignmentFlag.AlignTop)
        if closable:
            close = button(tr("Dismiss"), self.hide, "quiet", "x")
            layout.addWidget(close, 0, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.hide()

    def say(
        self, text: str, tone: str = "accent", cures: Mapping[str, Action] | None = None, detail: str = ""
    ) -> None:
        set_style(self, "look", f"note-{tone}")
        self.setAccessibleName(text)
        self._glyph.set(_ICONS[tone], tone)
        self._text.setPlainText(text)
        self._detail.setPlainText(detail)
        self._detail.hide()
        clear(self._buttons)
        actions = {**(cures or {}), **({tr("Details"): self._toggle_detail} if detail else {})}
        for name, action in actions.items():
            self._buttons.addWidget(button(name, action, "link"))
        self._button_row.setVisible(bool(actions))
        self.show()
        if self.isVisible():
            announce(self, text)
        if self._under_form:
            scroll_into_view(self)

    def complain(
        self, problem: Notice, cures: Mapping[str, Action] | None = None, workspace: Workspace | None = None
    ) -> None:
        self.say(word(problem, workspace), "danger", cures, problem.detail)

    def withdraw_buttons(self) -> None:
        self._button_row.hide()

    def _toggle_detail(self) -> None:
        self._detail.setVisible(self._detail.isHidden())
