"""The receipt under an answer: which rules were sent and why, and which were not and why."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ustav.core.agent.events import StepStarted
from ustav.core.agent.request import ReceiptLine
from ustav.ui.chat.messages import message_tools
from ustav.ui.kit.controls import RowButton, button
from ustav.ui.kit.folding import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, hint, label
from ustav.ui.kit.layout import STRETCH, Flow, column, discard, framed, row
from ustav.ui.state.application import AppState
from ustav.wording.language import number, tr, trn
from ustav.wording.notices import word
from ustav.wording.rules import rule_title

PAGE_ROWS = 20


class ReceiptView(QWidget):
    """Rules only gather during a turn, so the last step's receipt is the whole turn's."""

    def __init__(self, steps: Sequence[StepStarted], tokens: int, answer: str, state: AppState) -> None:
        super().__init__()
        self._steps, self._tokens, self._state = steps, tokens, state
        self._sent = [line for line in steps[-1].receipt.values() if line.sent]
        self._unsent = [line for line in steps[-1].receipt.values() if not line.sent]
        self._body = Folded(self._details)
        summary = (
            trn("{n} rule sent", "{n} rules sent", len(self._sent)) if self._sent else tr("No rules sent")
        )
        if self._unsent:
            summary = tr("{sent}, {n} not sent", sent=summary, n=number(len(self._unsent)))
        self._chevron = Glyph("chevron-right")
        parts = (Glyph("receipt-text"), Line(summary, "muted", SMALL), self._chevron)
        head = RowButton(summary, row(*parts, spacing=6, margins=2))
        head.clicked.connect(self._toggle)
        saw = tr("What the model saw")
        inspect = button(saw, lambda: state.intents.inspect.emit(saw, steps), "link")
        tools = framed(row(*(message_tools(answer, state.intents) if answer else []), spacing=0))
        self.setLayout(
            column(Flow(head, inspect, tools, spacing=6), self._body, spacing=4, margins=(0, 0, 0, 6))
        )

    def _toggle(self) -> None:
        self._body.toggle()
        self._chevron.set("chevron-down" if self._body.is_open else "chevron-right")

    def _details(self) -> QWidget:
        layout = column(spacing=6, margins=12)
        for title, lines in ((tr("Sent"), self._sent), (tr("Not sent"), self._unsent)):
            if lines:
                layout.addWidget(label(title.upper(), "muted", 0.85, bold=True))
                layout.addLayout(rows := column(spacing=2))
                self._add_page(rows, lines)
        usage = trn("{n} request to the model", "{n} requests to the model", len(self._steps))
        if self._tokens:
            usage += " · " + trn("{n} token used", "{n} tokens used", self._tokens)
        layout.addWidget(hint(usage))
        return framed(layout, "card")

    def _add_page(self, rows: QVBoxLayout, lines: Sequence[ReceiptLine]) -> None:
        workspace = self._steps[-1].inputs.rules.workspace
        for line in lines[:PAGE_ROWS]:
            title = button(
                rule_title(line.rule), partial(self._state.intents.reveal_rule.emit, line.rule), "link"
            )
            title.setMaximumWidth(260)
            reasons = [line.why, *(p for p in line.rule.problems if line.sent)]
            why = hint(" ".join(word(reason, workspace) for reason in reasons))
            glyph = Glyph("check", "good") if line.sent else Glyph("minus", "faint")
            rows.addLayout(row(glyph, title, why, spacing=6, grow=why))
        if rest := lines[PAGE_ROWS:]:
            more = button(tr("{n} more", n=number(len(rest))), None, "link")
            more.clicked.connect(lambda: discard(more))
            more.clicked.connect(lambda: self._add_page(rows, rest))
            rows.addLayout(row(more, STRETCH))
