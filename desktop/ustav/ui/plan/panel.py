"""This panel shows the agent's plan, step by step."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow

from ustav.core.history.entries import current_plan
from ustav.core.history.events import CallFinished, Event
from ustav.core.tools.results import Plan
from ustav.ui.kit.controls import button, progress_bar
from ustav.ui.kit.labels import SMALL, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, framed, row, scrolling
from ustav.ui.kit.panel import Panel
from ustav.ui.kit.steps import edit_steps, step_row
from ustav.ui.plan.subagents import SubagentList
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class PlanPanel(Panel):
    def __init__(self, state: AppState) -> None:
        self._count = label(tone="muted", scale=SMALL)
        super().__init__(tr("Plan"), self._count)
        self._conversation = state.conversation
        self._bar, self._steps = progress_bar(tr("Plan")), column(spacing=7)
        self._subagents = SubagentList(state)
        self._content = column(self._bar, self._steps, self._subagents, STRETCH, margins=(14, 2, 12, 8))
        self._begin = button(tr("Start the work"), state.conversation.carry_out_plan, "primary", "play")
        self._go_on = button(tr("Continue"), state.conversation.carry_out_plan, "primary", "play")
        change = button(tr("Change the steps"), self._edit_steps, "icon", "pencil")
        self._start = framed(row(self._begin, self._go_on, change, STRETCH, margins=(14, 4, 12, 10)))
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
            self._steps.addWidget(step_row(step))
        self._unfinished = done < total
        is_new = all(step.status == "pending" for step in plan.steps)
        self._begin.setVisible(is_new)
        self._go_on.setHidden(is_new)
        self._offer_start()

    def _offer_start(self) -> None:
        self._start.setHidden(not self._unfinished or self._conversation.busy)

    def _edit_steps(self) -> None:
        edit_steps(self, current_plan(self._conversation.history), self._conversation.change_plan)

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
