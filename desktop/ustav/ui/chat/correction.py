"""Under a message that corrects the agent for good, one click makes it a rule."""

import asyncio
import re

from PySide6.QtWidgets import QWidget

from ustav.core.checks.check import Checks
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Trigger
from ustav.core.workspace.patterns import pattern_for
from ustav.ui.kit.controls import button
from ustav.ui.kit.labels import SMALL, Line, tip
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.rules import describe_checks

_OBJECTION = re.compile(r"(?i)^\W*(?:нет|no)[,.!]\s+")


def _is_standing(text: str) -> bool:
    from ustav.core.rules.edit.proposals import is_standing_order

    return is_standing_order(text)


class Correction(QWidget):
    def __init__(self, message: str, state: AppState) -> None:
        super().__init__()
        text = _OBJECTION.sub("", message).strip()
        self._text, self._state, self._tasks = text[:1].upper() + text[1:], state, Tasks(self)
        self.hide()
        self._tasks.start(self._offer())

    async def _offer(self) -> None:
        if not await asyncio.to_thread(_is_standing, self._text):
            return
        checks, folder = await self._state.advisor.read_checks(self._text)
        keep = button(tr("Keep this as a rule"), lambda: self._keep(checks, folder), "link")
        places = [tr("Only in the folder “{name}”", name=folder)] * bool(folder)
        about = Line(text := "; ".join((*describe_checks(checks), *places)), "muted", SMALL)
        about.setToolTip(tip(text))
        self.setLayout(
            column(row(STRETCH, keep), *[row(STRETCH, about)] * bool(checks), spacing=0, margins=(0, 2, 4, 0))
        )
        self._state.rules.changed.connect(self._show_unless_kept)
        self._show_unless_kept()

    def _show_unless_kept(self) -> None:
        self.setHidden(any(rule.text.strip() == self._text for rule in self._state.rules.all))

    def _keep(self, checks: Checks, folder: str) -> None:
        place, changes = next(iter(self._state.folders.workspace.folders), None), self._state.rule_changes
        patterns = (pattern_for([folder], directory=True),) * bool(folder)
        trigger = Trigger.PATTERN if folder else Trigger.ALWAYS
        self.hide()
        changes.attempt(changes.create(Draft("", self._text, place, trigger, patterns, checks=checks)))
