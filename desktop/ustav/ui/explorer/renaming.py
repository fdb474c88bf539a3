"""A file gets another name from the tree."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.changes.change import move_change
from ustav.core.notices.notice import Problem
from ustav.ui.kit.controls import button, field, line_edit
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

# A name with one of these would not reach a colleague who has Windows.
_NOT_IN_NAMES = '<>:"/\\|?*'


class RenameDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, path: Path) -> None:
        super().__init__(parent, tr("Rename"))
        self._state, self._path, self._note, tasks = state, path, Note(), Tasks(self)
        # The ending stays, since without it no program would open the file.
        self._name = line_edit(tr("New name"), path.stem)
        self._name.selectAll()
        save = button(tr("Rename"), lambda: tasks.replace("rename", self._rename()), "primary")
        save.setDefault(True)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save)
        self.setLayout(column(field(self._name), self._note, buttons, spacing=12, margins=18))
        self.setMinimumWidth(420)

    async def _rename(self) -> None:
        path, typed = self._path, self._name.text().strip().removesuffix(self._path.suffix)
        if not typed.strip(".") or set(_NOT_IN_NAMES) & set(typed):
            self._note.say(
                tr("Type a name without these signs: {signs}", signs=" ".join(_NOT_IN_NAMES)), "warning"
            )
            return
        target = path.with_name(typed + path.suffix)
        try:
            await self._state.writer.apply(lambda: (move_change(path, target),) * (typed != path.stem))
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._state.folders.workspace)
        else:
            self.accept()
