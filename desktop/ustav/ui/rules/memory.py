"""What the agent remembers is shown with one fact in each row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.settings.memory import facts_in, memory_path
from ustav.ui.kit.controls import button, field, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import TextBlock
from ustav.ui.kit.layout import STRETCH, clear, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.group import NEXT_PAGE, Group
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class _FactForm(Dialog):
    def __init__(self, parent: QWidget, state: AppState, fact: str) -> None:
        super().__init__(parent, tr("Memory"))
        self._changes, self._fact, self._tasks, self._note = state.rule_changes, fact, Tasks(self), Note()
        self._text = text_edit(tr("Fact"), fact, tr("For example: my name is Olga, and I am an accountant"))
        entry = field(self._text, tr("The agent gets it in every chat and every project."))
        save = button(tr("Save"), lambda: self._tasks.replace("save", self._save()), "primary")
        buttons = row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save)
        self.setLayout(column(entry, self._note, buttons, spacing=12, margins=20, grow=entry))
        self.resize(460, 240)

    async def _save(self) -> None:
        try:
            if (text := typed_text(self._text).strip()) or self._fact:
                await self._changes.change_fact(self._fact, text)
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self.accept()


class Memory(Group):
    def __init__(self, state: AppState) -> None:
        super().__init__(tr("Memory"), self._show_more)
        self._state, self._wanted = state, ""
        self._drawn: object = None
        self.explain(tr("Facts that you ask the agent to remember."), tr("Add a fact"), self._edit)

    def show_facts(self, wanted: str) -> None:
        self._wanted, path = wanted, memory_path()
        file = next((rule for rule in self._state.rules.all if rule.path == path), None)
        if self._drawn == (file, wanted, self.limit):
            return
        self._drawn = file, wanted, self.limit
        facts = [fact for fact in facts_in(file.text if file else "") if wanted in fact.casefold()]
        clear(self.rows)
        for fact in facts[: self.limit]:
            self.rows.addWidget(self._row(fact, bool(file and file.active)))
        if facts and not wanted:
            self.rows.addLayout(
                row(button(tr("Add a fact"), self._edit, "link"), STRETCH, margins=(8, 0, 0, 0))
            )
        self.offer_rest(len(facts))
        self.empty.setHidden(bool(facts))
        self.setHidden(bool(wanted) and not facts)

    def _row(self, fact: str, in_use: bool) -> QWidget:
        changes, short = self._state.rule_changes, fact[:60]
        text = TextBlock(fact, "" if in_use else "muted")
        edit = button(tr("Edit “{name}”", name=short), lambda: self._edit(fact), "quiet", "pencil")
        remove = button(
            tr("Forget “{name}”", name=short),
            lambda: changes.attempt(changes.change_fact(fact, "")),
            "quiet",
            "trash-2",
        )
        layout = row(text, edit, remove, spacing=0, margins=(8, 2, 2, 2), grow=text)
        for tool in (edit, remove):
            layout.setAlignment(tool, Qt.AlignmentFlag.AlignTop)
        return framed(layout)

    def _edit(self, fact: str = "") -> None:
        _FactForm(self, self._state, fact).open()

    def _show_more(self) -> None:
        self.limit += NEXT_PAGE
        self.show_facts(self._wanted)
