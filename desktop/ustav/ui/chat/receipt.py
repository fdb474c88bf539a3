"""The receipt under an answer: which rules were sent and why, and which were not and why."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ustav.core.history.entries import Answer, Asked, Judged, Report, Summary, UserMessage, turn_entries
from ustav.core.notices.notice import Problem
from ustav.core.request.build import ReceiptLine
from ustav.ui.chat.messages import message_tools
from ustav.ui.kit.controls import RowButton, button, more_link
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, TextBlock, heading, hint
from ustav.ui.kit.layout import STRETCH, Flow, column, discard, framed, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, number, tr, trn
from ustav.wording.notices import word
from ustav.wording.rules import describe_check, describe_outcome, rule_title

PAGE_ROWS, CHECK_LETTERS = 20, 120


def inspect_link(steps: Sequence[Asked], state: AppState) -> QWidget:
    title, recorder = tr("What the model saw"), state.conversation.chat.recorder
    fetches = [partial(recorder.request, step.id) for step in steps]
    return button(title, lambda: state.intents.inspect.emit(title, fetches), "link")


class SummaryView(QWidget):
    def __init__(self, summary: Summary, state: AppState) -> None:
        super().__init__()

        def details() -> QWidget:
            about = hint(tr("From here on, the model gets this in the place of the older messages."))
            link = inspect_link(summary.requests, state)
            return framed(column(about, TextBlock(summary.text), link, margins=12), "card")

        title, body = tr("Earlier messages were compressed into a summary"), Folded(details)
        head = RowButton(
            title, row(Glyph("fold-vertical", "accent"), Line(title, "muted"), STRETCH, spacing=7, margins=2)
        )
        head.clicked.connect(body.toggle)
        self.setLayout(column(head, body, spacing=4))


class ReceiptView(QWidget):
    """Rules only gather during a turn, so the last step's receipt is the whole turn's."""

    def __init__(self, turn: int, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks, self._recorder = state, Tasks(self), state.conversation.chat.recorder
        history = state.conversation.chat.history
        message, entries = history[turn], turn_entries(history, turn)
        assert isinstance(message, UserMessage)
        self._steps = [entry for entry in entries if isinstance(entry, Asked)]
        answers = [entry for entry in entries if isinstance(entry, Answer)]
        theirs = [inner for entry in entries if isinstance(entry, Report) for inner in entry.entries]
        usages = [entry.usage for entry in (*entries, *theirs) if isinstance(entry, Answer) and entry.usage]
        self._tokens = sum(usage.prompt_tokens + usage.completion_tokens for usage in usages)
        self._requests = len(self._steps) + sum(isinstance(entry, Asked) for entry in theirs)
        answer = next((a.text.strip() for a in reversed(answers) if a.text.strip()), "")
        self._body, last = Folded(self._details), self._steps[-1]
        summary = (
            trn("{n} rule sent", "{n} rules sent", last.rules_sent)
            if last.rules_sent
            else tr("No rules sent")
        )
        if last.rules_unsent:
            summary = tr("{sent}, {n} not sent", sent=summary, n=number(last.rules_unsent))
        # A turn that was stopped after the agent was sent back has no verdict.
        judged = next((entry for entry in reversed(entries) if isinstance(entry, Judged)), Judged(()))
        self._checks, glyph = () if judged.text else judged.checks, Glyph("receipt-text")
        if broken := sum(bool(checked.broken) for checked in self._checks):
            summary = trn("{n} check failed", "{n} checks failed", broken) + f" · {summary}"
            glyph.set("shield-alert", "danger")
        elif self._checks:
            summary += " · " + tr("checks held")
            glyph.set("shield-check", "accent")
        self._chevron = Glyph("chevron-right")
        parts = (glyph, Line(summary, "muted", SMALL), self._chevron)
        head = RowButton(summary, row(*parts, spacing=6, margins=2))
        head.clicked.connect(self._toggle)
        again = button(
            tr("Answer again"), partial(state.conversation.resend, turn, message), "quiet", "refresh-cw"
        )
        tools = framed(row(again, *(message_tools(answer, state.intents) if answer else []), spacing=0))
        inspect = inspect_link(self._steps, state)
        self.setLayout(
            column(Flow(head, inspect, tools, spacing=6), self._body, spacing=4, margins=(0, 0, 0, 6))
        )

    def _toggle(self) -> None:
        self._body.toggle()
        self._chevron.set("chevron-down" if self._body.is_open else "chevron-right")

    def _details(self) -> QWidget:
        self._tasks.start(self._fill(layout := column(spacing=6, margins=12)))
        return framed(layout, "card")

    async def _fill(self, layout: QVBoxLayout) -> None:
        try:
            receipt = (await self._recorder.request(self._steps[-1].id)).receipt
        except Problem as problem:
            layout.addWidget(hint(word(problem.notice)))
            return
        values = {line.rule.title: line.rule.checks.named for line in receipt if line.rule.checks}
        if self._checks:
            layout.addWidget(heading(tr("Checks")))
        for checked in sorted(self._checks, key=lambda checked: not checked.broken)[: 2 * PAGE_ROWS]:
            outcome = describe_outcome(checked, self._state.session.workspace)
            what = describe_check(checked.check, values.get(checked.rule, {}).get(checked.check, ()))
            text = hint(f"{checked.rule} · {clipped(what, CHECK_LETTERS)}. {outcome}")
            glyph = Glyph("shield-alert", "danger") if checked.broken else Glyph("shield-check", "good")
            layout.addLayout(row(glyph, text, spacing=6, grow=text))
        for title, sent in ((tr("Sent"), True), (tr("Not sent"), False)):
            lines = [line for line in receipt if line.sent == sent]
            if lines:
                layout.addWidget(heading(title))
                layout.addLayout(rows := column(spacing=2))
                self._add_page(rows, lines)
        usage = trn("{n} request to the model", "{n} requests to the model", self._requests)
        if self._tokens:
            usage += " · " + trn("{n} token used", "{n} tokens used", self._tokens)
        layout.addWidget(hint(usage))

    def _add_page(self, rows: QVBoxLayout, lines: Sequence[ReceiptLine]) -> None:
        workspace = self._state.session.workspace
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
            more = more_link(len(rest), lambda: self._add_page(rows, rest))
            more.clicked.connect(lambda: discard(more))
            rows.addLayout(row(more, STRETCH))
