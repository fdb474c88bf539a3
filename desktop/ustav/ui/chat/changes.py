"""The files that a turn changed are shown with their differences, undo and redo."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from ustav.core.changes.diff import diff_of
from ustav.core.documents.formats import EXCEL, WORD, has_ending, read_document
from ustav.core.documents.saving import save_markdown
from ustav.core.history.events import Event, FilesRestored
from ustav.core.history.undo import Restoration, TurnChange, turn_changes, worth_listing
from ustav.core.notices.documents import DocumentDamaged, DocumentLocked
from ustav.core.notices.files import FileNotText, FileTooLarge
from ustav.core.notices.notice import Problem
from ustav.ui.kit.controls import Action, RowButton, button, more_link
from ustav.ui.kit.dialogs import (
    is_safe_to_launch,
    name_of_opening,
    open_in_own_program,
    pick_new_file,
    show_in_file_manager,
)
from ustav.ui.kit.document_diff import PROSE, difference_view
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, hint, label
from ustav.ui.kit.layout import STRETCH, Flow, clear, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.overwrite_question import restore_asking
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn
from ustav.wording.notices import word

FIRST_PAGE, NEXT_PAGE = 6, 25


async def restore(parent: QWidget, wanted: Restoration, state: AppState) -> None:
    async def attempt(overwrite: bool) -> None:
        await state.conversation.restore(replace(wanted, overwrite=overwrite))

    await restore_asking(parent, attempt, state.folders.workspace)


def _what_happened(change: TurnChange) -> tuple[str, str, str]:
    """Return an icon, its tone and a word for the change."""
    made, kind = change.made, "folder" if change.made.is_directory else "file"
    if change.undone:
        return "undo-2", "faint", tr("undone")
    if made.source:
        return f"{kind}-input", "muted", tr("moved")
    if made.before is None:
        return f"{kind}-plus", "good", tr("created")
    return (
        (f"{kind}-x", "danger", tr("deleted")) if made.after is None else ("file-pen", "muted", tr("edited"))
    )


class _Difference(QWidget):
    def __init__(self, change: TurnChange, state: AppState) -> None:
        super().__init__()
        self._layout, self._tasks = column(), Tasks(self)
        self.setLayout(self._layout)
        self._tasks.start(self._load(change, state))

    async def _load(self, change: TurnChange, state: AppState) -> None:
        try:
            diff = await asyncio.to_thread(diff_of, change.made)
        except Problem as problem:
            unlike_text = isinstance(
                problem.notice, FileNotText | FileTooLarge | DocumentDamaged | DocumentLocked
            )
            why = tr("This file cannot be compared line by line.")
            self._layout.addWidget(
                hint(why if unlike_text else word(problem.notice, state.folders.workspace))
            )
        else:
            self._layout.addWidget(difference_view(diff))


class ChangesCard(QFrame):
    def __init__(self, turn: int, state: AppState) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._turn, self._state, self._limit = turn, state, FIRST_PAGE
        self._tasks, self._note, self._content = Tasks(self), Note(closable=True), column(spacing=2)
        self._buttons: list[QPushButton] = []
        self.setLayout(column(self._content, self._note, margins=(10, 8, 10, 8)))
        state.conversation.happened.connect(self._on_event)
        state.conversation.controls_changed.connect(self._enable)
        self._show()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, FilesRestored) and event.entry.turn == self._turn:
            self._show()

    def _show(self) -> None:
        changes = worth_listing(turn_changes(self._state.conversation.history, self._turn))
        clear(self._content)
        self._buttons = []
        are_new = all(one.made.before is None and not one.made.source for one in changes)
        created = trn("{n} file created", "{n} files created", len(changes))
        title = Line(
            created if are_new else trn("{n} file changed", "{n} files changed", len(changes)), bold=True
        )
        undo = any(not (one.undone or one.made.lacks_copy) for one in changes) or not any(
            one.undone for one in changes
        )
        name, icon_name = (tr("Undo all"), "undo-2") if undo else (tr("Redo all"), "redo-2")
        self._buttons.append(
            button(name, partial(self._restore, Restoration(self._turn, undo)), "flat", icon_name)
        )
        self._content.addLayout(row(title, STRETCH, self._buttons[0], margins=(3, 0, 0, 0)))
        for change in changes[: self._limit]:
            self._add_row(change)
        if len(changes) > self._limit:
            self._content.addWidget(more_link(len(changes) - self._limit, self._show_more))
        self._enable()

    def _add_row(self, change: TurnChange) -> None:
        path = self._state.folders.workspace.short(change.path)
        if source := change.made.source:
            path = f"{self._state.folders.workspace.short(source)} → {path}"
        icon_name, tone, what = _what_happened(change)
        parts = (
            Glyph(icon_name, tone),
            Line(path, "faint" * change.undone),
            label(what, "muted", SMALL),
        )
        head = RowButton(f"{path}: {what}", row(*parts, STRETCH, spacing=7, margins=2))
        body = Folded(partial(_Difference, change, self._state))
        head.clicked.connect(body.toggle)
        wanted = Restoration(self._turn, not change.undone, (change.path,))
        one = button(tr("Redo") if change.undone else tr("Undo"), partial(self._restore, wanted), "link")
        one.setAccessibleName(f"{one.text()}: {path}")
        self._buttons.append(one)
        self._content.addLayout(row(head, one, margins=(0, 0, 8, 0), grow=head))
        self._content.addWidget(body)
        if change.made.after and not (change.undone or change.made.is_directory or change.made.source):
            self._content.addLayout(
                row(framed(Flow(*self._ways_out(change.path), spacing=12)), margins=(24, 0, 0, 2))
            )

    def _ways_out(self, path: Path) -> list[QPushButton]:
        actions: dict[str, Action] = {tr("Open here"): partial(self._state.documents.open, path)}
        if has_ending(path.name, (*WORD, *EXCEL)):
            actions[name_of_opening(path)] = partial(self._launch, path)
        elif has_ending(path.name, PROSE):
            actions[tr("Save for Word…")] = partial(self._choose_word_file, path)
        actions[tr("Show in folder")] = partial(show_in_file_manager, path.parent)
        if is_safe_to_launch(path):
            actions[tr("Print")] = lambda: self._tasks.replace("print", self._print(path))
        links = [button(name, action, "link") for name, action in actions.items()]
        for link in links:
            link.setAccessibleDescription(path.name)
        return links

    def _launch(self, path: Path) -> None:
        if not open_in_own_program(path):
            self._note.say(tr("No program on this computer opens such a file."), "warning")

    def _choose_word_file(self, path: Path) -> None:
        async def convert(target: Path) -> None:
            try:
                await asyncio.to_thread(lambda: save_markdown(target, read_document(path).whole()))
            except Problem as problem:
                self._note.complain(problem.notice, workspace=self._state.folders.workspace)
            else:
                saved = tr("Saved as {path}", path=self._state.folders.workspace.short(target))
                self._note.say(saved, "good", {tr("Open in Word"): partial(self._launch, target)})

        pick_new_file(
            self,
            tr("Save for Word"),
            f"{path.stem}.docx",
            lambda to: self._tasks.start(convert(to)),
            path.parent,
        )

    async def _print(self, path: Path) -> None:
        from ustav.ui.viewer.paper import print_file

        await print_file(path, self._note, self._state.folders.workspace)

    def _show_more(self) -> None:
        self._limit += NEXT_PAGE
        self._show()

    def _enable(self) -> None:
        for one in self._buttons:
            one.setEnabled(not self._state.conversation.busy)

    def _restore(self, wanted: Restoration) -> None:
        async def attempt() -> None:
            self._note.hide()
            try:
                await restore(self, wanted, self._state)
            except Problem as problem:
                self._note.complain(problem.notice, workspace=self._state.folders.workspace)

        self._tasks.start(attempt())
