"""A card shows the protected files that a command changed.

The change may have been the user's own, so it can be had back.
"""

import asyncio
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from ustav.core.changes.diff import diffs_of
from ustav.core.history.entries import Protected
from ustav.core.notices.notice import Problem
from ustav.ui.kit.controls import Action
from ustav.ui.kit.document_diff import difference_view
from ustav.ui.kit.labels import SMALL, Line
from ustav.ui.kit.layout import clear, column
from ustav.ui.kit.note import Note
from ustav.ui.kit.overwrite_question import restore_asking
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_protected
from ustav.wording.language import tr, trn

MAX_SHOWN = 5


class ProtectedCard(QWidget):
    def __init__(self, protected: Sequence[Protected], state: AppState) -> None:
        super().__init__()
        self._state, self._tasks = state, Tasks(self)
        # Several rules may guard one file.
        self._protected = list({one.change.path: one for one in protected}.values())
        self._changes = [one.change for one in self._protected if one.put_back]
        self._note, self._diffs = Note(), column(spacing=4)
        self.setLayout(column(self._note, self._diffs, spacing=4))
        self._show(changed=False)

    def _show(self, changed: bool) -> None:
        first = min(self._protected, key=lambda one: one.put_back)
        text = describe_protected(first, self._state.folders.workspace)
        if rest := len(self._protected) - 1:
            text += " " + trn("It changed {n} more such file.", "It changed {n} more such files.", rest)
        move = tr("Put it back again") if changed else tr("Take the changed version")
        cures: dict[str, Action] = {
            tr("Show the change"): lambda: self._tasks.replace("diffs", self._toggle_diffs()),
            move: lambda: self._tasks.start(self._move(not changed)),
        }
        text = tr("The changed version is in place.") if changed else text
        self._note.say(text, "accent" if first.put_back else "danger", cures if self._changes else None)

    async def _toggle_diffs(self) -> None:
        if self._diffs.count():
            clear(self._diffs)
            return
        try:
            for change in await asyncio.to_thread(diffs_of, self._changes[:MAX_SHOWN]):
                self._diffs.addWidget(
                    Line(self._state.folders.workspace.short(change.path), "muted", SMALL, mono=True)
                )
                self._diffs.addWidget(difference_view(change))
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)

    async def _move(self, changed: bool) -> None:
        wanted = [change if changed else change.inverse() for change in self._changes]

        async def attempt(overwrite: bool) -> None:
            done, failure = await self._state.writer.restore(wanted, overwrite)
            self._changes = [change if changed else change.inverse() for change in done]
            self._show(changed)
            if failure:
                raise Problem(failure)

        try:
            await restore_asking(self, attempt, self._state.folders.workspace)
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)
