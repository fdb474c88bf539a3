"""Turns the chat's events into what is seen. A rebuilt window replays the same events."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ustav.core.agent import events
from ustav.core.agent.undo import turn_changes
from ustav.core.models.messages import Progress, ReasoningDelta, TextDelta
from ustav.core.notice import Code
from ustav.core.tools.results import Refusal
from ustav.ui.chat.approval import ApprovalCard
from ustav.ui.chat.calls import CallCard
from ustav.ui.chat.changes import ChangesCard
from ustav.ui.chat.commands import RunningCard
from ustav.ui.chat.failure import explain_failure
from ustav.ui.chat.messages import Activity, Greeting, Reasoning, UserBubble
from ustav.ui.chat.receipt import ReceiptView
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, clear, column, discard, framed, row, scrolling
from ustav.ui.kit.markdown import MarkdownView
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

COLUMN_WIDTH = 760
# This close to the end still counts as being at the bottom.
FOLLOW_PIXELS = 8


class Transcript(QWidget):
    suggested = Signal(str)

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._conversation = state, state.conversation
        self._items, self._activity, self._greeting = column(spacing=10), Activity(), Greeting()
        self._greeting.suggested.connect(self.suggested)
        page = framed(
            column(self._greeting, self._items, self._activity, STRETCH, spacing=10, grow=self._greeting)
        )
        page.setMaximumWidth(COLUMN_WIDTH)
        area = scrolling(row(page, margins=(20, 18, 20, 10), grow=page))
        self.setLayout(column(area))
        self._bar = area.verticalScrollBar()
        self._bar.valueChanged.connect(self._note_position)
        self._bar.rangeChanged.connect(self._keep_position)
        state.conversation.happened.connect(self._on_event)
        state.conversation.restarted.connect(self._replay)
        self._replay()

    def follow(self) -> None:
        self._following = True
        self._keep_position()

    def _note_position(self) -> None:
        self._following = self._bar.value() >= self._bar.maximum() - FOLLOW_PIXELS

    def _keep_position(self) -> None:
        if self._following:
            self._bar.setValue(self._bar.maximum())

    def _replay(self) -> None:
        clear(self._items)
        self._following = True
        self._answer: MarkdownView | None = None
        self._reasoning: Reasoning | None = None
        self._question: ApprovalCard | None = None
        self._running: RunningCard | None = None
        self._changes: dict[int, ChangesCard] = {}
        self._failure: Note | None = None
        self._steps: list[events.StepStarted] = []
        self._tokens, self._said = 0, ""
        self._activity.hide()
        self._greeting.show()
        for event in self._conversation.events:
            self._on_event(event)

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.TurnStarted():
                self._start_turn(event)
            case events.StepStarted():
                self._steps.append(event)
                self._activity.show_waiting()
            case Progress():
                self._activity.show_progress(event)
            case ReasoningDelta():
                if self._reasoning is None:
                    self._reasoning = Reasoning()
                    self._items.addWidget(self._reasoning)
                self._reasoning.append(event.text)
            case TextDelta():
                self._add_text(event.text)
            case events.StepAnswered():
                self._tokens += (
                    event.usage.prompt_tokens + event.usage.completion_tokens if event.usage else 0
                )
                self._end_answer()
            case events.AnswerDropped():
                for widget in filter(None, (self._answer, self._reasoning)):
                    discard(widget)
                self._answer = self._reasoning = None
            case events.ApprovalAsked():
                self._activity.hide()
                self._end_command()
                self._question = ApprovalCard(event, self._conversation, self._state.session.workspace)
                self._items.addWidget(self._question)
            case events.ApprovalClosed():
                if self._question:
                    discard(self._question)
                self._question = None
            case events.CommandProgress():
                if self._running is None:
                    self._running = RunningCard(event.command)
                    self._items.addWidget(self._running)
                self._activity.hide()
                self._running.show_output(event.output)
            case events.CallFinished():
                self._end_command()
                shown = event.record.result.shown
                # “Stopped.” follows anyway; only an edit needs the word that nothing changed.
                if not (isinstance(shown, Refusal) and shown.why.code is Code.STOPPED and not shown.edit):
                    self._items.addWidget(CallCard(event.record, self._state))
                self._activity.show_waiting()
            case events.TurnEnded():
                self._end_turn(event)

    def _start_turn(self, event: events.TurnStarted) -> None:
        self._greeting.hide()
        self._turn = event.turn
        if self._failure and event.text is None:
            discard(self._failure)
        elif self._failure:
            self._failure.withdraw_buttons()
        self._failure, self._steps, self._tokens, self._said = None, [], 0, ""
        if event.text:
            self._items.addWidget(UserBubble(event.text, self._state.intents))
        self._activity.show_waiting()

    def _end_command(self) -> None:
        if self._running:
            discard(self._running)
        self._running = None

    def _add_text(self, text: str) -> None:
        if self._answer is None and text.strip():
            self._answer = MarkdownView()
            self._items.addWidget(self._answer)
        if self._answer:
            self._answer.append(text)
            self._activity.hide()

    def _end_answer(self) -> None:
        if self._answer:
            self._answer.flush()
            self._said = self._answer.source.strip()
        self._answer = self._reasoning = None

    def _end_turn(self, event: events.TurnEnded) -> None:
        self._end_answer()
        self._activity.hide()
        if event.stopped:
            self._items.addWidget(hint(tr("Stopped.")))
        if earlier := self._changes.pop(self._turn, None):  # The turn was taken up again.
            discard(earlier)
        if turn_changes(self._conversation.chat.history, self._turn):
            self._changes[self._turn] = ChangesCard(self._turn, self._state)
            self._items.addWidget(self._changes[self._turn])
        if event.problem:
            self._failure = Note()
            self._items.addWidget(self._failure)
            explain_failure(self._failure, event.problem, self._state)
        # With no word from the model, nothing shows that the request ever arrived.
        if self._steps and (self._said or self._tokens or len(self._steps) > 1 or not event.problem):
            self._items.addWidget(ReceiptView(self._steps, self._tokens, self._said, self._state))
