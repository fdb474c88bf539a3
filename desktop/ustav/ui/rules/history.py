"""The history lists every change made to rules by mouse, each with its difference and its way back."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ustav.core.changes.change import invert
from ustav.core.changes.diff import changed_lines
from ustav.core.notices.notice import Problem
from ustav.core.rules.edit.journal import Done
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.diff_view import DiffView
from ustav.ui.kit.icons import icon
from ustav.ui.kit.labels import SMALL, Line, hint
from ustav.ui.kit.layout import STRETCH, clear, column, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.overwrite_question import restore_asking
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import moment, tr


class RuleHistory(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, tr("History of rules"))
        self._changes, self._workspace = state.rule_changes, state.folders.workspace
        self._tasks, self._note, self._details = Tasks(self), Note(), column()
        self._entries: list[Done] = []
        self._list = QListWidget()
        self._list.setWordWrap(True)
        self._list.setAccessibleName(tr("Changes"))
        self._list.setFixedWidth(280)
        self._list.currentRowChanged.connect(self._select)
        self._reverse = button("", lambda: self._tasks.start(self._reverse_chosen()), "primary")
        self._reverse.hide()
        details = scrolling(column(self._details, STRETCH))
        body = row(self._list, details, spacing=14, grow=details)
        footer = row(STRETCH, button(tr("Close"), self.accept), self._reverse)
        self.setLayout(column(body, self._note, footer, spacing=12, margins=16, grow=body))
        self.resize(820, 460)
        self._tasks.start(self._load(0))

    async def _load(self, chosen: int) -> None:
        entries = await self._changes.everything()
        self._list.clear()
        self._entries = entries
        for done in entries:
            when = tr("{when}, undone", when=moment(done.time)) if done.undone else moment(done.time)
            mark = icon("undo-2" if done.undone else "pencil", "muted")
            self._list.addItem(QListWidgetItem(mark, f"{done.sentence}\n{when}"))
        self._list.setCurrentRow(chosen)
        if not entries:
            self._details.addWidget(
                hint(tr("Changes that you make to rules in this window are listed here."))
            )

    def _select(self, index: int) -> None:
        if index >= 0:
            done = self._entries[index]
            self._reverse.setText(tr("Redo this change") if done.undone else tr("Undo this change"))
            self._reverse.setAccessibleName(self._reverse.text())
            self._reverse.show()
            self._tasks.replace("show", self._show(done))

    async def _show(self, done: Done) -> None:
        clear(self._details)
        for edit in invert(done.changes) if done.undone else done.changes:
            self._details.addWidget(Line(self._workspace.short(edit.path), "muted", SMALL, mono=True))
            try:
                lines = await asyncio.to_thread(changed_lines, edit)
            except Problem:
                continue
            self._details.addWidget(DiffView(lines))

    async def _reverse_chosen(self) -> None:
        chosen = self._list.currentRow()
        self._note.hide()
        self._reverse.setEnabled(False)
        try:
            await restore_asking(self, partial(self._changes.reverse, self._entries[chosen]), self._workspace)
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._workspace)
        await self._load(chosen)
        self._reverse.setEnabled(True)
