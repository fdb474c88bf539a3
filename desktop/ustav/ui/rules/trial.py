"""A trial answers one question with a rule and without it, and shows the answers side by side."""

from PySide6.QtWidgets import QFrame, QWidget

from ustav.core.history import events
from ustav.core.models.messages import TextDelta
from ustav.core.models.retries import Retrying
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule
from ustav.ui.kit.controls import button, line_edit
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import Spinner, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, discard, row, scrolling
from ustav.ui.kit.markdown import MarkdownView
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_call, describe_retry
from ustav.wording.language import tr
from ustav.wording.rules import describe_failures, rule_title


class _Side(QFrame):
    def __init__(self, title: str, state: AppState) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName(title)
        self._workspace, self._items = state.folders.workspace, column()
        self._answer: MarkdownView | None = None
        self.spinner, self.note = Spinner(), Note()
        area = scrolling(column(self._items, self.note, STRETCH))
        self.setLayout(
            column(row(label(title, bold=True), self.spinner, STRETCH), area, margins=12, grow=area)
        )
        self.spinner.hide()

    def start_over(self) -> None:
        clear(self._items)
        self._answer = None
        self.note.hide()

    def take(self, event: events.Event) -> None:
        remarks = []
        match event:
            case TextDelta():
                if not self._answer:
                    self._answer = MarkdownView()
                    self._items.addWidget(self._answer)
                self._answer.append(event.text)
            case events.StepAnswered() | events.AnswerDropped() if self._answer:
                self._answer.flush() if isinstance(event, events.StepAnswered) else discard(self._answer)
                self._answer = None
            case Retrying():
                remarks = [describe_retry(event)]
            case events.CallFinished():
                remarks = [" ".join(describe_call(event.record.result.shown, self._workspace))]
            case events.TurnJudged(entry=judged):
                remarks = [text for _, text in describe_failures(judged, self._workspace)]
        for remark in remarks:
            self._items.addWidget(hint(remark))


class TrialDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, rule: Rule) -> None:
        super().__init__(parent, tr("Try “{name}”", name=rule_title(rule)))
        self._state, self._rule, self._tasks = state, rule, Tasks(self)
        self._question = line_edit(tr("Question"), example=tr("Ask something that this rule should affect"))
        self._ask = button(tr("Compare"), self._start, "primary")
        self._ask.setDefault(True)
        self._stop = button(tr("Stop"), self._give_up)
        self._sides = {True: _Side(tr("With the rule"), state), False: _Side(tr("Without it"), state)}
        sides = row(spacing=12)
        for side in self._sides.values():
            sides.addWidget(side, 1)
        about = hint(
            tr(
                "The agent may read files, and changes nothing. "
                "Answers also vary by chance, so try more than once."
            )
        )
        footer = row(about, button(tr("Close"), self.accept), spacing=12, grow=about)
        head = row(self._question, self._ask, self._stop)
        self.setLayout(column(head, sides, footer, spacing=12, margins=16, grow=sides))
        self._stop.hide()
        self.resize(860, 540)
        self._question.setFocus()

    def _start(self) -> None:
        if (question := self._question.text().strip()) and not self._tasks.busy("trial"):
            self._tasks.replace("trial", self._compare(question))

    def _give_up(self) -> None:
        self._tasks.cancel("trial")
        self._show_busy(None)

    def _show_busy(self, side: _Side | None) -> None:
        self._ask.setHidden(bool(side))
        self._stop.setHidden(not side)
        for other in self._sides.values():
            other.spinner.setHidden(other is not side)

    async def _compare(self, question: str) -> None:
        """Get one answer after the other: a model on this computer answers one request at a time."""
        state = self._state
        mode = Mode.CHAT if self._state.conversation.mode is Mode.CHAT else Mode.AGENT
        for side in self._sides.values():
            side.start_over()
        for with_it, side in self._sides.items():
            self._show_busy(side)
            try:
                await state.advisor.answer_in_trial(self._rule, with_it, question, mode, side.take)
            except Problem as problem:
                side.note.complain(problem.notice, workspace=state.folders.workspace)
                break
        self._show_busy(None)
