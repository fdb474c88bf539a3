"""This panel shows the agent's plan, step by step."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from ustav.core.history.entries import UserMessage, current_plan
from ustav.core.history.events import CallFinished, Event
from ustav.core.request.modes import Mode
from ustav.core.tools.results import Plan, PlanStep
from ustav.ui.kit.controls import button, progress_bar
from ustav.ui.kit.labels import SMALL, Glyph, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, framed, row, scrolling
from ustav.ui.kit.panel import Panel
from ustav.ui.plan.subagents import SubagentList
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


def _step_row(step: PlanStep) -> QWidget:
    icon_name, tone, status = {
        "completed": ("circle-check", "good", tr("Done")),
        "in_progress": ("circle-dot", "accent", tr("In progress")),
        "pending": ("circle", "muted", tr("Not started")),
    }[step.status]
    glyph = Glyph(icon_name, tone)
    glyph.setToolTip(status)
    text = label(step.step, "muted" if tone == "good" else "", bold=tone == "accent", wrap=True)
    layout = row(glyph, text, grow=text)
    layout.setAlignment(glyph, Qt.AlignmentFlag.AlignTop)
    widget = framed(layout)
    widget.setAccessibleName(f"{status}: {step.step}")
    return widget


class PlanPanel(Panel):
    def __init__(self, state: AppState) -> None:
        self._count = label(tone="muted", scale=SMALL)
        super().__init__(tr("Plan"), self._count)
        self._conversation, self._intents = state.conversation, state.intents
        self._bar, self._steps = progress_bar(tr("Plan")), column(spacing=7)
        self._subagents = SubagentList(state)
        self._content = column(self._bar, self._steps, self._subagents, STRETCH, margins=(14, 2, 12, 8))
        self._start = framed(
            row(
                button(tr("Start the work"), self._start_work, "primary", "play"),
                STRETCH,
                margins=(14, 4, 12, 10),
            )
        )
        self.setLayout(column(scrolling(self._content), self._start, spacing=0))
        state.conversation.controls_changed.connect(self._offer_start)
        state.conversation.happened.connect(self._on_event)
        state.conversation.rewritten.connect(self._show_stored_plan)
        self._subagents.resized.connect(self._show_stored_plan)
        self._subagents.show_tasks()
        self._show_plan()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, CallFinished) and isinstance(event.record.result.shown, Plan):
            self._show_stored_plan()

    def _show_stored_plan(self) -> None:
        self._show_plan()
        QTimer.singleShot(50, self, self._make_room)  # New rows have a size only once they are shown.

    def _show_plan(self) -> None:
        plan = current_plan(self._conversation.history)
        done, total = sum(step.status == "completed" for step in plan.steps), len(plan.steps)
        self._count.setText(tr("{done} of {total}", done=done, total=total) if total else "")
        self._bar.setHidden(not total)
        self._bar.setRange(0, max(1, total))
        self._bar.setValue(done)
        clear(self._steps)
        empty = tr("When a task takes several steps, the agent lists them here and ticks them off.")
        if about := plan.explanation if total or self._subagents.rows else empty:
            self._steps.addWidget(hint(about))
        for step in plan.steps:
            self._steps.addWidget(_step_row(step))
        self._unfinished = done < total
        self._offer_start()

    def _offer_start(self) -> None:
        self._start.setHidden(not (self._unfinished and self._conversation.mode is Mode.PLAN))
        self._start.setEnabled(not self._conversation.busy)

    def _start_work(self) -> None:
        self._intents.focus_message.emit()
        self._conversation.set_mode(Mode.AGENT)
        self._conversation.send(UserMessage(tr("Carry out the plan.")))

    def _make_room(self) -> None:
        """Grow to show the whole plan, up to two fifths of the window. The dock never shrinks by itself."""
        dock, window = self.parentWidget(), self.window()
        if isinstance(dock, QDockWidget) and isinstance(window, QMainWindow):
            wraps = self._content.hasHeightForWidth()
            needed = (
                self._content.totalHeightForWidth(self.width())
                if wraps
                else self._content.sizeHint().height()
            )
            needed += self.header.height() + 8
            needed += 0 if self._start.isHidden() else self._start.sizeHint().height()
            wanted = min(needed, window.height() * 2 // 5)
            if wanted > dock.height():
                window.resizeDocks([dock], [wanted], Qt.Orientation.Vertical)
