"""The receipt under an answer shows each check's verdict, and which rules were sent and which were not."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import Answer, Asked, Summary, UserMessage, turn_entries
from ustav.core.history.receipt import Receipt, receipt_of
from ustav.core.history.requests import RuleLine
from ustav.core.notices.notice import Problem
from ustav.ui.chat.messages import message_tools
from ustav.ui.kit.controls import RowButton, button, more_link
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, TextBlock, TwoLines, heading, hint, tip
from ustav.ui.kit.layout import STRETCH, Flow, column, discard, framed, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, number, tr, trn
from ustav.wording.notices import word
from ustav.wording.rules import describe_check, describe_verdict, rule_title

PAGE_ROWS, CHECK_LETTERS = 20, 120
# Each has a shape of its own, so that colour is never the only sign.
_GLYPHS = {
    Outcome.BROKEN: ("shield-alert", "danger"),
    Outcome.UNCHECKED: ("shield-question-mark", "warning"),
    Outcome.HELD: ("shield-check", "good"),
    Outcome.IDLE: ("shield-minus", "faint"),
}


def inspect_link(steps: Sequence[Asked], state: AppState) -> QWidget:
    title, fetches = (
        tr("What the model saw"),
        [partial(state.conversation.sent_request, step) for step in steps],
    )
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


def _rules_sent(last: Asked) -> str:
    if not last.rules_sent:
        unsent = trn("{n} rule not sent", "{n} rules not sent", last.rules_unsent)
        return unsent if last.rules_unsent else tr("No rules sent")
    sent = trn("{n} rule sent", "{n} rules sent", last.rules_sent)
    return tr("{sent}, {n} not sent", sent=sent, n=number(last.rules_unsent)) if last.rules_unsent else sent


def _headline(receipt: Receipt) -> str:
    broken, unchecked = receipt.count(Outcome.BROKEN), receipt.count(Outcome.UNCHECKED)
    rules = _rules_sent(receipt.requests[-1]) if receipt.requests else tr("Answered without the model")
    failures = [trn("{n} check failed", "{n} checks failed", broken)] * bool(broken)
    failures += [trn("{n} check was not made", "{n} checks were not made", unchecked)] * bool(unchecked)
    passed = tr("checks held") if receipt.count(Outcome.HELD) else tr("nothing to check")
    missed = len(receipt.not_changed)
    files = [trn("{n} edit never landed", "{n} edits never landed", missed)] * bool(missed)
    files = files or [tr("No file was changed")] * receipt.only_talked
    return " · ".join((*failures, *files, rules, *[passed] * bool(receipt.checks and not failures)))


class ReceiptView(QWidget):
    def __init__(self, turn: int, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks, history = state, Tasks(self), state.conversation.history
        message, self._receipt = history[turn], receipt_of(history, turn)
        assert isinstance(message, UserMessage)
        answers = (e.text.strip() for e in reversed(turn_entries(history, turn)) if isinstance(e, Answer))
        answer, summary, checks = (
            next(filter(None, answers), ""),
            _headline(self._receipt),
            self._receipt.checks,
        )
        glyph = Glyph(*_GLYPHS[checks[0].verdict.outcome]) if checks else Glyph("receipt-text")
        self._body = Folded(self._details)
        self._chevron = Glyph("chevron-right")
        parts = (glyph, TwoLines(summary, "muted", SMALL), self._chevron)
        head = RowButton(summary, row(*parts, spacing=6, margins=2))
        head.clicked.connect(self._toggle)
        again = button(
            tr("Answer again"), partial(state.conversation.resend, turn, message), "quiet", "refresh-cw"
        )
        tools = framed(row(again, *(message_tools(answer, state.intents) if answer else []), spacing=0))
        inspect = [inspect_link(self._receipt.requests, state)] if self._receipt.requests else []
        self.setLayout(
            column(Flow(head, *inspect, tools, spacing=6), self._body, spacing=4, margins=(0, 0, 0, 6))
        )

    def _toggle(self) -> None:
        self._body.toggle()
        self._chevron.set("chevron-down" if self._body.is_open else "chevron-right")

    def _details(self) -> QWidget:
        self._tasks.start(self._fill(layout := column(spacing=6, margins=12)))
        return framed(layout, "card")

    async def _fill(self, layout: QVBoxLayout) -> None:
        receipt, workspace = self._receipt, self._state.folders.workspace
        if receipt.checks:
            layout.addWidget(heading(tr("Checks")))
        for result in receipt.checks[: 2 * PAGE_ROWS]:
            outcome = result.verdict.outcome
            what = clipped(describe_check(result.check, result.values), CHECK_LETTERS)
            named = {Outcome.BROKEN: tr("Broken."), Outcome.UNCHECKED: tr("Not checked.")}.get(outcome)
            verdict = " ".join(filter(None, (named, describe_verdict(result, workspace))))
            text = hint(f"{result.rule.title} · {what}. {verdict}")
            layout.addLayout(row(Glyph(*_GLYPHS[outcome]), text, spacing=6, grow=text))
        if receipt.not_changed:
            layout.addWidget(heading(tr("Edits that never landed")))
            layout.addWidget(hint(clipped(", ".join(map(workspace.short, receipt.not_changed)), 1000)))
        try:
            rule_lines = await self._state.conversation.rule_lines(receipt)
        except Problem as problem:
            layout.addWidget(hint(word(problem.notice)))
            return
        for title, sent in ((tr("Sent"), True), (tr("Not sent"), False)):
            if lines := [line for line in rule_lines if line.sent == sent]:
                layout.addWidget(heading(title))
                layout.addLayout(rows := column(spacing=2))
                self._add_page(rows, lines)
        usage = trn("{n} request to the model", "{n} requests to the model", receipt.request_count)
        layout.addWidget(line := hint(usage))
        line.setToolTip(tip(trn("{n} token used", "{n} tokens used", receipt.tokens) * bool(receipt.tokens)))

    def _add_page(self, rows: QVBoxLayout, lines: Sequence[RuleLine]) -> None:
        workspace = self._state.folders.workspace
        for line in lines[:PAGE_ROWS]:
            title = button(
                rule_title(line.rule), partial(self._state.intents.reveal_rule.emit, line.rule), "link"
            )
            title.setMinimumWidth(1)  # Else the chat's heights are worked out for the whole title's width.
            reasons = [line.why, *line.problems]
            why = hint(" ".join(word(reason, workspace) for reason in reasons))
            glyph = Glyph("check", "good") if line.sent else Glyph("minus", "faint")
            rows.addLayout(row(glyph, title, STRETCH, spacing=6))
            rows.addLayout(row(why, margins=(24, 0, 0, 4), grow=why))
        if rest := lines[PAGE_ROWS:]:
            more = more_link(len(rest), lambda: self._add_page(rows, rest))
            more.clicked.connect(lambda: discard(more))
            rows.addLayout(row(more, STRETCH))
