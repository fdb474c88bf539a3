"""Each of the chat's subagents is shown with its state, the way to its transcript, and Stop."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ustav.core.chat.subagents import Task
from ustav.ui.kit.controls import RowButton, button
from ustav.ui.kit.labels import SMALL, Glyph, Line, Spinner, heading, tip
from ustav.ui.kit.layout import column, discard, row
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_call, task_state
from ustav.wording.language import tr

# Of those that have ended. Their cards in the chat lead to the older ones.
MAX_ENDED = 6
_GLYPHS = {
    "waiting": ("clock", "muted"),
    "done": ("circle-check", "good"),
    "failed": ("circle-alert", "danger"),
    "timeout": ("timer-off", "warning"),
    "stopped": ("ban", "muted"),
}


class _Row(QWidget):
    def __init__(self, task: Task, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._glyph, self._spinner, self._about = Glyph("clock"), Spinner(), Line(tone="muted", scale=SMALL)
        names = column(Line(task.description), self._about, spacing=0)
        self._head = RowButton(
            task.description, row(self._glyph, self._spinner, names, margins=(0, 2, 2, 2), grow=names)
        )
        self._head.setToolTip(tip(tr("Show its transcript")))
        self._head.clicked.connect(lambda: state.intents.show_task.emit(task.id))
        stop = tr("Stop “{name}”", name=task.description)
        self._stop = button(stop, lambda: state.conversation.stop_subagent(task.id), "icon", "circle-stop")
        self.setLayout(row(self._head, self._stop, spacing=2, grow=self._head))

    def show_task(self, task: Task) -> None:
        about, running = task_state(task.state), task.state == "running"
        if running and (records := task.records):
            about += " · " + " ".join(describe_call(records[-1].result.shown, self._state.folders.workspace))
        self._about.setText(" ".join(about.split()))
        self._head.setAccessibleDescription(about)
        self._spinner.setHidden(not running)
        self._glyph.setHidden(running)
        if not running:
            self._glyph.set(*_GLYPHS[task.state])
        self._stop.setHidden(not task.busy)


class SubagentList(QWidget):
    resized = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.rows: dict[str, _Row] = {}
        self._layout = column(heading(tr("Subagents")), spacing=2)
        self.setLayout(self._layout)
        state.conversation.task_changed.connect(self.show_tasks)
        state.conversation.rewritten.connect(self._start_over)

    def _start_over(self) -> None:
        while self.rows:
            discard(self.rows.popitem()[1])
        self.show_tasks()

    def show_tasks(self) -> None:
        tasks, before = self._state.conversation.subagents, list(self.rows)
        old = [name for name, task in tasks.items() if not task.busy][:-MAX_ENDED]
        for name, task in tasks.items():
            if name not in old:
                if name not in self.rows:
                    self.rows[name] = _Row(task, self._state)
                    self._layout.addWidget(self.rows[name])
                self.rows[name].show_task(task)
            elif name in self.rows:
                discard(self.rows.pop(name))
        self.setHidden(not self.rows)
        if list(self.rows) != before:
            self.resized.emit()
