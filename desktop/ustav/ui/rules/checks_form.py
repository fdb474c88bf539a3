"""The rule form's “what to enforce” has a tick box for each check, and shows the model's proposals."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from ustav.core.checks.check import Check, Checks
from ustav.core.checks.parameters import Parameter, parameters_of
from ustav.core.checks.registry import KINDS, read_checks
from ustav.core.notices.checks import CheckUnfilled
from ustav.core.notices.notice import Problem
from ustav.core.workspace.patterns import split_patterns
from ustav.ui.kit.controls import Action, Combo, button, field, line_edit, text_edit, typed_text
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import column, framed, scroll_into_view
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.state.application import AppState
from ustav.wording.language import language, tr
from ustav.wording.rules import describe_checks


class _Field:
    """This is the input of one parameter of a check."""

    def __init__(self, parameter: Parameter, name: str, state: AppState) -> None:
        self.parameter, example = parameter, parameter.input.example
        self.input: PatternField | Combo | QLineEdit | QPlainTextEdit
        if parameter.shape == "patterns":
            self.input = PatternField(state, (), name)
        elif parameter.shape == "choice":
            self.input = Combo(name, {value: tr(title) for value, title in parameter.input.choices})
            self.input.setCurrentIndex(max(0, self.input.findData(language())))
        elif parameter.shape == "lines":
            self.input = text_edit(name, example=example)
            self.input.setFixedHeight(62)
        else:
            self.input = line_edit(name, example=example)
        # An input cannot hold every value, such as one of two lines, so one that is left alone keeps its own.
        self._shown: tuple[list[str], Sequence[str]] = [], ()

    def show_values(self, values: Sequence[str]) -> None:
        if isinstance(self.input, PatternField):
            self.input.show_patterns(values)
        elif isinstance(self.input, Combo):
            self.input.choose(values[0])
        elif isinstance(self.input, QLineEdit):
            self.input.setText(values[0])
        else:
            self.input.setPlainText("\n".join(values))
        self._shown = self._typed, values

    @property
    def values(self) -> list[str]:
        return list(self._shown[1]) if self._typed == self._shown[0] else self._typed

    @property
    def _typed(self) -> list[str]:
        if isinstance(self.input, Combo):
            return [self.input.currentData()]
        if isinstance(self.input, QPlainTextEdit):
            return [line.strip() for line in typed_text(self.input).split("\n") if line.strip()]
        if isinstance(self.input, PatternField):
            return split_patterns(self.input.text) if self.input.text.strip() else []
        return [text] if (text := self.input.text().strip()) else []


class _CheckBox(QWidget):
    """All that it shows comes from the declaration of its kind of check."""

    def __init__(self, kind: type[Check], state: AppState) -> None:
        super().__init__()
        self.box = QCheckBox(title := tr(kind.title))
        self.fields = [
            _Field(one, tr(one.input.label) if one.input.label else title, state)
            for one in parameters_of(kind)
        ]
        scope = tr("It is about the files chosen under When or, with none, all files.")
        about = hint(" ".join([tr(kind.hint), *[scope] * kind.scoped]))
        inputs = (field(one.input) if one.parameter.input.label else one.input for one in self.fields)
        body = framed(column(*inputs, about, spacing=4, margins=(24, 0, 0, 6)))
        self.setLayout(column(self.box, body, spacing=2))
        body.hide()
        self.box.toggled.connect(body.setVisible)
        self.box.clicked.connect(self._invite)

    def add(self, check: Check) -> None:
        """Show the check. A list gains its values, and keeps those that it has."""
        for one in self.fields:
            kept = one.values if one.parameter.is_list and self.box.isChecked() else ()
            one.show_values(tuple(dict.fromkeys((*kept, *check.values[one.parameter.key]))))
        self.box.setChecked(True)

    def _invite(self, ticked: bool) -> None:
        if ticked:
            self.fields[0].input.setFocus()
            scroll_into_view(self)


class ChecksForm(QWidget):
    ticked = Signal(int)  # how many

    def __init__(self, state: AppState, checks: Checks, rule_text: Callable[[], str]) -> None:
        super().__init__()
        self._state, self._rule_text, self._tasks = state, rule_text, Tasks(self)
        self._checks = {key: _CheckBox(kind, state) for key, kind in KINDS.items()}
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
    def typed(self) -> dict[str, dict[str, list[str]]]:
        ticked = ((key, check) for key, check in self._checks.items() if check.box.isChecked())
        return {
            key: {one.parameter.key: one.values for one in check.fields if one.values}
            for key, check in ticked
        }

    def checks(self) -> Checks:
        for key, typed in self.typed.items():
            if any(one.required and one.key not in typed for one in parameters_of(KINDS[key])):
                raise Problem(CheckUnfilled(name=tr(KINDS[key].title)))
        return read_checks(self.typed)

    def look_in(self, folder: Path | None) -> None:
        for one in (one for check in self._checks.values() for one in check.fields):
            if isinstance(one.input, PatternField):
                one.input.look_in(folder)

    def _add(self, checks: Checks) -> None:
        for check in checks:
            self._checks[check.key].add(check)
        self._note.hide()

    def _count(self) -> None:
        self.ticked.emit(len(self.typed))

    def _start_proposing(self) -> None:
        self._tasks.replace("propose", self._propose())
        scroll_into_view(self._note)

    def _give_up(self) -> None:
        self._tasks.cancel("propose")
        self._note.hide()

    async def _propose(self) -> None:
        if not (text := self._rule_text().strip()):
            self._note.say(tr("Write the rule first."))
            return
        self._note.say(tr("Asking the model…"), cures={tr("Stop"): self._give_up})
        try:
            checks = await self._state.advisor.propose_checks(text)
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
