"""The chat shows the steps of the present plan, and only the title of an earlier one."""

from PySide6.QtWidgets import QWidget

from ustav.core.history.entries import current_plan
from ustav.core.history.events import CallFinished, Event
from ustav.core.tools.results import Plan
from ustav.ui.kit.controls import button
from ustav.ui.kit.layout import Flow, column, framed
from ustav.ui.kit.steps import edit_steps, step_row
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class PlanSteps(QWidget):
    def __init__(self, plan: Plan, state: AppState) -> None:
        super().__init__()
        self._plan, self._conversation = plan, state.conversation
        if current_plan(state.conversation.history) is not plan:
            self.hide()
            return
        change = button(
            tr("Change the steps"), lambda: edit_steps(self, plan, state.conversation.change_plan), "link"
        )
        self._start = button(tr("Start the work"), state.conversation.carry_out_plan, "link")
        self._actions = framed(Flow(self._start, change, spacing=12))
        self.setLayout(column(*map(step_row, plan.steps), self._actions, spacing=4, margins=(26, 0, 0, 0)))
        state.conversation.happened.connect(self._on_event)
        state.conversation.controls_changed.connect(self._offer_actions)
        self._offer_actions()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, CallFinished) and isinstance(shown := event.record.result.shown, Plan):
            self.setHidden(shown is not self._plan)

    def _offer_actions(self) -> None:
        statuses = {step.status for step in self._plan.steps}
        self._actions.setHidden(self._conversation.busy or statuses <= {"completed"})
        self._start.setHidden(statuses != {"pending"})
