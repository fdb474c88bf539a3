"""A plan's step looks the same in the chat and in the dock, and both edit the steps in this dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ustav.core.tools.results import Plan, PlanStep
from ustav.core.tools.update_plan import MAX_PLAN_STEPS
from ustav.ui.kit.controls import button, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import Glyph, hint, label
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.wording.language import tr


def step_row(step: PlanStep) -> QWidget:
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


def edit_steps(parent: QWidget, plan: Plan, saved: Callable[[Plan], object]) -> None:
    done = tuple(step for step in plan.steps if step.status == "completed")
    dialog = Dialog(parent, tr("Change the steps"))
    text = text_edit(
        tr("Steps"), "\n".join(" ".join(step.step.split()) for step in plan.steps if step not in done)
    )

    def save() -> None:
        lines = filter(None, map(str.strip, typed_text(text).split("\n")))
        saved(
            Plan((*done, *(PlanStep(line, "pending") for line in lines))[:MAX_PLAN_STEPS], plan.explanation)
        )
        dialog.accept()

    buttons = row(STRETCH, button(tr("Cancel"), dialog.reject, "flat"), button(tr("Save"), save, "primary"))
    dialog.setLayout(
        column(hint(tr("One step to a line, in their order.")), text, buttons, spacing=10, margins=16)
    )
    dialog.resize(560, 340)
    dialog.open()
    text.setFocus()
