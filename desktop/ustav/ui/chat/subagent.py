"""A subagent's own chat is shown as it grows."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ustav.core.history.entries import Answer, Asked, CallRecord, Entry, Judged, UserMessage
from ustav.ui.chat.calls import CallCard
from ustav.ui.chat.receipt import inspect_link
from ustav.ui.kit.controls import Combo, button
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import TextBlock, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, framed, row, scrolling
from ustav.ui.kit.markdown import MarkdownView
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.calls import task_state
from ustav.wording.language import tr
from ustav.wording.rules import describe_failures

ENTRIES_AT_ONCE = 8


class SubagentDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, task_id: str) -> None:
        super().__init__(parent, tr("Subagent"))
        self._state, self._conversation = state, state.conversation
        self._which = Combo(
            tr("Subagent"), {task.id: task.description for task in self._conversation.subagents.values()}
        )
        self._which.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._which.choose(task_id)
        self._status, self._note = label(tone="muted"), Note()
        self._items, self._link, self._shown = column(spacing=10), row(), 0
        self._stop = button(
            tr("Stop the subagent"), lambda: self._conversation.stop_subagent(self._which.currentData())
        )
        area = scrolling(column(self._items, self._note, STRETCH, margins=(16, 4, 16, 12)))
        head = row(self._which, self._status, spacing=12, margins=(16, 16, 16, 8), grow=self._which)
        foot = row(self._link, STRETCH, self._stop, button(tr("Close"), self.accept), margins=12)
        self.setLayout(column(head, area, framed(foot, "divided"), spacing=0, grow=area))
        self.resize(700, 540)
        self._more = QTimer(self, singleShot=True, interval=5)
        self._more.timeout.connect(self._follow)
        self._which.currentIndexChanged.connect(self._start_over)
        state.conversation.task_changed.connect(self._follow)
        state.conversation.restarted.connect(self.accept)
        self._follow()

    def _start_over(self) -> None:
        clear(self._items)
        self._shown = 0
        self._follow()

    def _follow(self) -> None:
        if not (task := self._conversation.subagents.get(self._which.currentData())):
            return
        self._status.setText(" · ".join(filter(None, (task.role, task_state(task.state)))))
        self._stop.setHidden(not task.busy)
        for entry in task.history[self._shown : self._shown + ENTRIES_AT_ONCE]:
            self._shown += 1
            if widget := self._widget(entry):
                self._items.addWidget(widget)
        if self._shown < len(task.history):
            self._more.start()
        self._note.hide()
        if task.problem:
            self._note.complain(task.problem)
        clear(self._link)
        if steps := [entry for entry in task.history if isinstance(entry, Asked)]:
            self._link.addWidget(inspect_link(steps, self._state))

    def _widget(self, entry: Entry) -> QWidget | None:
        match entry:
            case UserMessage():
                return framed(column(TextBlock(entry.text), margins=(14, 9, 14, 9)), "bubble")
            case CallRecord():
                return CallCard(entry, self._state)
            case Judged() if failures := describe_failures(entry, self._state.folders.workspace):
                return hint("\n".join(text for _, text in failures))
            case Answer(text=text) if text.strip():
                answer = MarkdownView()
                answer.append(text)
                answer.flush()
                return answer
        return None
