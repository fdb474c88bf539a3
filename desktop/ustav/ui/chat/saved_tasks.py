"""A request is saved as a task in one dialog, and its blanks are filled in another."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ustav.core.history.entries import UserMessage
from ustav.core.notices.notice import Problem
from ustav.core.rules.sources.fields import first_words
from ustav.core.rules.travel.saved_tasks import ARGUMENTS, SavedTask
from ustav.ui.kit.controls import button, field, line_edit, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, column, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr

TITLE_WORDS, SHOWN_LETTERS, MAX_BLANKS = 3, 20_000, 20


class _Saving(Dialog):
    def __init__(self, parent: QWidget, state: AppState, text: str) -> None:
        super().__init__(parent, tr("Save as a task"))
        self._state, self._tasks, self._note = state, Tasks(self), Note()
        self._name = line_edit(tr("Name"), " ".join(first_words(text).split()[:TITLE_WORDS]).strip(",.:"))
        self._text = text_edit(tr("Request"), text)
        about = hint(
            tr(
                "Select a word that differs each time, such as the month, "
                "and make it a blank. You fill it in when you start the task."
            )
        )
        save = button(tr("Save"), lambda: self._tasks.replace("save", self._save()), "primary")
        footer = row(
            button(tr("Make it a blank"), self._make_blank),
            STRETCH,
            button(tr("Cancel"), self.reject, "flat"),
            save,
        )
        self.setLayout(
            column(
                field(self._name),
                request := field(self._text),
                about,
                self._note,
                footer,
                spacing=10,
                margins=16,
                grow=request,
            )
        )
        self.resize(560, 380)

    def _make_blank(self) -> None:
        cursor = self._text.textCursor()
        chosen = cursor.selectedText()
        name = " ".join(chosen.replace("[", "").replace("]", "").split())[:60] or tr("blank")
        cursor.insertText(" " * chosen.startswith(" ") + f"[[{name}]]" + " " * chosen.endswith(" "))
        self._text.setFocus()

    async def _save(self) -> None:
        if not (self._name.text().strip() and typed_text(self._text).strip()):
            self._note.say(tr("A task needs a name and a request."), "warning")
            return
        try:
            await self._state.saved_tasks.save(self._name.text().strip(), typed_text(self._text))
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self.accept()


class _Starting(Dialog):
    def __init__(self, parent: QWidget, state: AppState, task: SavedTask, rest: str) -> None:
        super().__init__(parent, task.title)
        self._state, self._task, self._note, given = state, task, Note(), task.values_in(rest)
        names = {one: tr("Details") if one == ARGUMENTS else one for one in task.blanks[:MAX_BLANKS]}
        self._blanks = {one: line_edit(name, given.get(one, "")) for one, name in names.items()}
        self._preview = text_edit(tr("Request"))
        self._preview.setReadOnly(True)
        for edit in self._blanks.values():
            edit.textChanged.connect(self._show_request)
        (start := button(tr("Start"), self._start, "primary")).setDefault(True)
        own = [
            button(tr("Edit"), self._edit, "link"),
            *[button(tr("Delete"), self._delete, "link")] * (not task.family),
        ]
        footer = row(*own, STRETCH, button(tr("Cancel"), self.reject, "flat"), start, spacing=12)
        body = scrolling(
            column(
                *map(field, self._blanks.values()), request := field(self._preview), spacing=10, grow=request
            )
        )
        self.setLayout(column(body, self._note, footer, spacing=10, margins=16, grow=body))
        self.resize(560, 440)
        self._show_request()
        next(iter(self._blanks.values()), start).setFocus()

    def _request(self) -> str:
        values = {name: edit.text().strip() for name, edit in self._blanks.items()}
        return self._task.filled({name: text for name, text in values.items() if text or name == ARGUMENTS})

    def _show_request(self) -> None:
        self._preview.setPlainText(clipped(self._request(), SHOWN_LETTERS))

    def _start(self) -> None:
        if any(not edit.text().strip() for name, edit in self._blanks.items() if not name.startswith("$")):
            self._note.say(tr("Fill in every blank."), "warning")
            return
        self._state.conversation.send(UserMessage(self._request()))
        self.accept()

    def _edit(self) -> None:
        self._state.documents.open(self._task.path)
        self.reject()

    def _delete(self) -> None:
        self._state.saved_tasks.delete(self._task)
        self.reject()


class TaskStarter(QObject):
    def __init__(self, owner: QWidget, state: AppState) -> None:
        super().__init__(owner)
        self._owner, self._state = owner, state
        state.intents.save_task.connect(self._save)
        state.intents.start_task.connect(self._start)

    def _save(self, text: str) -> None:
        _Saving(self._owner, self._state, text).open()

    def _start(self, task: SavedTask, rest: str) -> None:
        """A task that was typed with all that it needs starts at once."""
        if task.problem:
            self._state.intents.complain.emit(task.problem)
        elif rest and task.values_in(rest).keys() >= {one for one in task.blanks if not one.startswith("$")}:
            self._state.conversation.send(UserMessage(task.request(rest)))
        else:
            _Starting(self._owner, self._state, task, rest).open()
