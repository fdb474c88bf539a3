"""A page is a stretch of the chat. It turns events, live or replayed, into what is seen."""

from PySide6.QtWidgets import QWidget

from ustav.core.checks.verdict import Outcome
from ustav.core.history import events
from ustav.core.history.entries import Answer, Asked, CallRecord, Judged, turn_entries
from ustav.core.history.undo import turn_changes
from ustav.core.models.messages import Progress, ReasoningDelta, TextDelta, ToolCall
from ustav.core.models.retries import Retrying
from ustav.core.notices.calls import CallStopped
from ustav.core.tools.results import Delegated, Refusal, ToolResult
from ustav.ui.chat.answer import AnswerView
from ustav.ui.chat.approval import ApprovalCard
from ustav.ui.chat.calls import CallCard
from ustav.ui.chat.changes import ChangesCard
from ustav.ui.chat.commands import RunningCard
from ustav.ui.chat.failure import explain_failure
from ustav.ui.chat.messages import Activity, Reasoning, UserBubble
from ustav.ui.chat.receipt import ReceiptView, SummaryView
from ustav.ui.kit.controls import button
from ustav.ui.kit.keyboard import announce, has_focus_within
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import column, discard
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_retry, describe_waiting, describe_warning
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_failures


class Page(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._conversation = state, state.conversation
        self._items, self._activity = column(spacing=10), Activity()
        self.setLayout(column(self._items, self._activity, spacing=10))
        self._activity.hide()
        self._answer: AnswerView | None = None
        self._reasoning: Reasoning | None = None
        # A card that stands only until the call's next event.
        self._passing: ApprovalCard | RunningCard | None = None
        self._failures: list[Note] = []
        self._failed_summary: Note | None = None
        self._go_on: list[QWidget] = []
        self._turn = 0

    def close_off(self) -> None:
        """The chat goes on elsewhere, so a failure here can no longer be taken up."""
        self._activity.hide()
        self._failed_summary = None
        while self._go_on:
            discard(self._go_on.pop())
        while self._failures:
            self._failures.pop().withdraw_buttons()

    def take(self, event: events.Event) -> None:
        match event:
            case events.TurnStarted():
                self.close_off()
                self._turn = event.turn
                if event.message:
                    self._items.addWidget(UserBubble(event.message, event.turn, self._state))
                self._activity.show_waiting()
            case events.StepStarted():
                self._activity.show_waiting()
            case Progress():
                self._activity.show_progress(event)
            case Retrying():
                self._activity.say(describe_retry(event))
            case events.Compacting():
                if self._failed_summary:
                    self._failures.remove(self._failed_summary)
                    discard(self._failed_summary)
                self._failed_summary = None
                self._activity.say(tr("Compressing earlier messages into a summary…"))
            case events.Compacted():
                self._items.addWidget(SummaryView(event.summary, self._state))
            case ReasoningDelta():
                if self._reasoning is None:
                    self._reasoning = Reasoning()
                    self._items.addWidget(self._reasoning)
                self._reasoning.append(event.text)
                self._activity.show_waiting()
            case TextDelta():
                self._add_text(event.text)
            case events.StepAnswered():
                self._end_answer()
            case events.AnswerDropped():
                for widget in filter(None, (self._answer, self._reasoning)):
                    discard(widget)
                self._answer = self._reasoning = None
            case events.ApprovalAsked():
                self._pass_to(ApprovalCard(event, self._conversation, self._state.folders.workspace))
            case events.ApprovalClosed():
                self._pass_to(None)
            case events.CommandProgress():
                if not isinstance(card := self._passing, RunningCard):
                    self._pass_to(card := RunningCard(event.command))
                card.show_output(event.output)
            case events.Waiting():
                self._activity.say(describe_waiting(event))
            case events.Warned():
                self._items.addWidget(note := Note())
                cure = {tr("Open the settings"): lambda: self._state.intents.open_settings.emit("mcp")}
                note.say(
                    describe_warning(event),
                    "warning",
                    cure if event.of_server else None,
                    event.problem.detail,
                )
            case events.Reported(report=report) if report.text:
                told = ToolResult(report.text, Delegated(report.task_id, report.description, report.state))
                self._items.addWidget(CallCard(CallRecord(ToolCall("", "", ""), told), self._state))
            case events.CallFinished():
                self._pass_to(None)
                shown = event.record.result.shown
                # “Stopped.” follows anyway; only an edit needs the word that nothing changed.
                if not (isinstance(shown, Refusal) and isinstance(shown.why, CallStopped) and not shown.edit):
                    self._items.addWidget(CallCard(event.record, self._state))
                if not (isinstance(shown, Delegated) and shown.state != "waiting"):  # Others may still work.
                    self._activity.show_waiting()
            case events.Reminded(entry=reminder) if reminder.why:
                self._items.addWidget(hint(word(reminder.why)))
            case events.TurnJudged(entry=judged):
                for outcome, text in describe_failures(judged, self._state.folders.workspace):
                    self._items.addWidget(note := Note())
                    ended = "danger" if outcome is Outcome.BROKEN else "warning"
                    note.say(text, "accent" if judged.text else ended)
            case events.TurnEnded():
                self._end_turn(event)

    def _pass_to(self, card: ApprovalCard | RunningCard | None) -> None:
        if self._passing:
            if has_focus_within(self._passing):
                self._state.intents.focus_message.emit()
            discard(self._passing)
        self._passing = card
        if card:
            self._activity.hide()
            self._items.addWidget(card)

    def _add_text(self, text: str) -> None:
        if self._answer is None and text.strip():
            self._answer = AnswerView(self._state)
            self._items.addWidget(self._answer)
        if self._answer:
            self._answer.append(text)
            self._activity.hide()

    def _end_answer(self) -> None:
        if self._answer:
            self._answer.finish()
            if self._conversation.busy and self.isVisible():
                announce(self._answer, self._answer.source)
        self._answer = self._reasoning = None

    def _end_turn(self, event: events.TurnEnded) -> None:
        self._end_answer()
        self._activity.hide()
        history = self._conversation.history
        if event.stopped:
            self._items.addWidget(hint(tr("Stopped.")))
        if event.stopped and not event.aside:
            self._go_on.append(button(tr("Continue"), self._conversation.retry, "link"))
            self._items.addWidget(self._go_on[-1])
        if not event.aside and turn_changes(history, self._turn):
            self._items.addWidget(ChangesCard(self._turn, self._state))
        if event.problem:
            self._failures.append(note := Note())
            self._failed_summary = note if event.aside else None
            self._items.addWidget(note)
            explain_failure(note, event.problem, self._state, event.aside)
        kinds = set() if event.aside else set(map(type, turn_entries(history, self._turn)))
        # With no word from the model, nothing shows that the request ever arrived.
        if (Asked in kinds and (Answer in kinds or not event.problem)) or (
            Judged in kinds and Answer in kinds
        ):
            self._items.addWidget(ReceiptView(self._turn, self._state))
