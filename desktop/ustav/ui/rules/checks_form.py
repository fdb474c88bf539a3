"""The rule form's “what to enforce”: a tick box for each check, and the model's proposals."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from ustav.core.chat.rule_advice import propose_checks
from ustav.core.notices.checks import CheckUnfilled
from ustav.core.notices.notice import Problem
from ustav.core.rules.checks import NAMES, OF_FILES, SINGLE, Checks, Values, read_checks
from ustav.core.workspace.directories import list_entries
from ustav.ui.kit.controls import Action, Combo, button, line_edit, text_edit, typed_text
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import column, framed, scroll_into_view
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.state.session import Session
from ustav.wording.language import LANGUAGES, language, tr
from ustav.wording.rules import check_title, describe_checks

_EXAMPLES = {
    "forbidCommand": "git push",
    "forbidText": "TODO",
    "forbidRegex": r"\d{16}",
    "runAfterEdit": "pytest -q",
}


def _about(name: str) -> str:
    scope = tr("It is about the files chosen under When or, with none, all files.")
    edits = tr("One to a line. An edit is refused; after a command, the agent is sent back.")
    return {
        "protect": tr("Edits are refused. What a command changes is put back."),
        "askBefore": tr("Ustav asks you even when edits are allowed."),
        "forbidCommand": tr("The first words of each, one to a line. Ustav does not look inside scripts."),
        "answerLanguage": tr("An answer in another language goes back to the model, twice at most."),
        "forbidText": f"{edits} {scope}",
        "forbidRegex": f"{edits} {scope}",
        "changeTogether": f"{tr('Otherwise the agent is sent back, twice at most.')} {scope}",
        "runAfterEdit": f"{tr('Otherwise the agent is sent back, twice at most.')} {scope}",
    }[name]


class _Check(QWidget):
    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self._name, title = name, check_title(name)
        self.box = QCheckBox(title)
        self.input: PatternField | Combo | QLineEdit | QPlainTextEdit
        if name in OF_FILES:
            self.input = PatternField(session, (), title)
        elif name == "answerLanguage":
            self.input = Combo(title, LANGUAGES)
            self.input.choose(language())
        elif name in SINGLE:
            self.input = line_edit(title, example=_EXAMPLES[name])
        else:
            self.input = text_edit(title, example=_EXAMPLES[name])
            self.input.setFixedHeight(62)
        body = framed(column(self.input, hint(_about(name)), spacing=4, margins=(24, 0, 0, 6)))
        self.setLayout(column(self.box, body, spacing=2))
        body.hide()
        self.box.toggled.connect(body.setVisible)
        self.box.clicked.connect(self._invite)

    def _invite(self, ticked: bool) -> None:
        if ticked:
            self.input.setFocus()
            scroll_into_view(self)

    def show_values(self, values: Values) -> None:
        self.box.setChecked(True)
        if isinstance(self.input, PatternField):
            self.input.show_patterns(values)
        elif isinstance(self.input, Combo):
            self.input.choose(values[0])
        elif isinstance(self.input, QLineEdit):
            self.input.setText(values[0])
        else:
            self.input.setPlainText("\n".join(values))

    @property
    def typed(self) -> list[str]:
        if isinstance(self.input, Combo):
            return [self.input.currentData()]
        if isinstance(self.input, QPlainTextEdit):
            return [line.strip() for line in typed_text(self.input).split("\n") if line.strip()]
        text = self.input.text if isinstance(self.input, PatternField) else self.input.text()
        return [text.strip()] if text.strip() else []


class ChecksForm(QWidget):
    ticked = Signal(int)  # how many

    def __init__(self, session: Session, checks: Checks | None, rule_text: Callable[[], str]) -> None:
        super().__init__()
        self._session, self._rule_text, self._tasks = session, rule_text, Tasks(self)
        self._checks = {name: _Check(name, session) for name in NAMES}
        # A field cannot hold every value, such as one of two lines, so one that is left alone keeps its own.
        self._shown: dict[str, tuple[list[str], Values]] = {}
        self._note = Note()
        about = hint(
            tr("The text is advice, which a model can ignore. What you tick here, Ustav enforces itself.")
        )
        suggest = button(tr("Suggest from the text"), self._start_proposing, icon_name="sparkles")
        self.setLayout(column(about, *self._checks.values(), 4, suggest, self._note, spacing=4))
        for check in self._checks.values():
            check.box.toggled.connect(self._count)
        self._add(checks)

    @property
    def typed(self) -> dict[str, list[str]]:
        return {name: check.typed for name, check in self._checks.items() if check.box.isChecked()}

    def checks(self) -> Checks | None:
        if empty := next((name for name, typed in self.typed.items() if not typed), None):
            raise Problem(CheckUnfilled(name=check_title(empty)))
        return read_checks({name: self._values(name) for name in self.typed})

    def look_in(self, folder: Path | None) -> None:
        for check in self._checks.values():
            if isinstance(check.input, PatternField):
                check.input.look_in(folder)

    def _values(self, name: str) -> list[str]:
        typed, (shown, values) = self.typed.get(name, []), self._shown.get(name, ([], ()))
        return list(values) if typed and typed == shown else typed

    def _add(self, checks: Checks | None) -> None:
        for name, values in checks.named.items() if checks else ():
            values = values if name in SINGLE else tuple(dict.fromkeys((*self._values(name), *values)))
            self._checks[name].show_values(values)
            self._shown[name] = self._checks[name].typed, values
        self._note.hide()

    def _count(self) -> None:
        self.ticked.emit(len(self.typed))

    def _start_proposing(self) -> None:
        self._tasks.replace("propose", self._propose())
        scroll_into_view(self._note)

    def _give_up(self) -> None:
        self._tasks.cancel("propose")
        self._note.hide()

    def _names_at_top(self) -> list[str]:
        workspace = self._session.workspace
        ignore = self._session.settings.ignore_filter(workspace)
        entries = (entry for folder in workspace.folders for entry in list_entries(folder, ignore))
        return [entry.name + "/" * entry.is_directory for entry in entries if not entry.hidden]

    async def _propose(self) -> None:
        if not (text := self._rule_text().strip()):
            self._note.say(tr("Write the rule first."))
            return
        self._note.say(tr("Asking the model…"), cures={tr("Stop"): self._give_up})
        try:
            checks = await propose_checks(
                self._session.services, text, await asyncio.to_thread(self._names_at_top)
            )
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            cures: dict[str, Action] = {
                tr("Accept"): partial(self._add, checks),
                tr("No, thanks"): self._give_up,
            }
            if checks:
                self._note.say("\n".join([tr("The model suggests:"), *describe_checks(checks)]), cures=cures)
            else:
                self._note.say(tr("The model sees nothing here that Ustav can check. The rule stays advice."))
        scroll_into_view(self._note)
