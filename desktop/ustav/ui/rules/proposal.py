"""Under a rule's text, this note offers the checks that its wording asks for."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace as amended
from PySide6.QtCore import Signal

from ustav.core.checks.check import Checks
from ustav.core.checks.text_check import BOTH, FILES, TextCheck
from ustav.core.notices.notice import Problem
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr
from ustav.wording.rules import describe_checks

PAUSE_SECONDS, SHOWN_LETTERS = 0.25, 240


class Proposal(Note):
    accepted = Signal(object, str)  # Checks, and the folder that they are for, if any

    def __init__(self, state: AppState, ticked: Callable[[], Checks]) -> None:
        super().__init__()
        self._advisor, self._ticked, self._tasks = state.advisor, ticked, Tasks(self)

    def follow(self, text: str, may_narrow: bool, is_for_files: bool) -> None:
        self._tasks.replace("propose", self._propose(text, may_narrow, is_for_files))

    async def _propose(self, text: str, may_narrow: bool, is_for_files: bool) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        checks, folder = await self._advisor.read_checks(text)
        if is_for_files:  # A check on answers would hold outside the rule's folder too.
            checks = tuple(
                amended(one, where=FILES) if isinstance(one, TextCheck) and one.where == BOTH else one
                for one in checks
            )
        try:
            ticked = {check.key: check for check in self._ticked()}
        except Problem:  # The user is in the middle of filling one in.
            self.hide()
            return
        if not (
            new := tuple(one for one in checks if not (one.key in ticked and ticked[one.key].includes(one)))
        ):
            self.hide()
            return
        folder *= may_narrow
        lines = [clipped(line, SHOWN_LETTERS) for line in describe_checks(new)]
        lines += [tr("Only in the folder “{name}”", name=folder)] * bool(folder)
        self.say(
            "\n".join([tr("Ustav can enforce this:"), *lines]),
            cures={tr("Enforce it"): lambda: self._accept(new, folder)},
        )

    def _accept(self, checks: Checks, folder: str) -> None:
        self.hide()
        self.accepted.emit(checks, folder)
