"""The rule form's “what to enforce” has a tick box for each check, and shows the model's proposals."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from ustav.core.checks.check import Check, Checks
from ustav.core.checks.parameters import Parameter, parameters_of
from ustav.core.checks.registry import KINDS, read_checks
from ustav.core.notices.checks import CheckUnfilled
from ustav.core.notices.notice import Problem
from ustav.ui.kit.controls import Action, button
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import column, framed, row, scroll_into_view
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.check_inputs import PatternsInput, input_for
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_checks

MAX_EXPLAINED = 12


class _Field(QWidget):
    """This is the input of one parameter of a check, with what Ustav makes of the values."""

    def __init__(self, parameter: Parameter, title: str, state: AppState) -> None:
        super().__init__()
        self.parameter, self._tasks, name = parameter, Tasks(self), tr(parameter.input.label)
        self.input, self._explanation = (
            input_for(parameter, f"{title}: {name}" if name else title, state),
            hint(),
        )
        self._explanation.hide()
        line = row(label(name, "muted"), self.input, grow=self.input) if name else self.input
        self.setLayout(column(line, self._explanation, spacing=4))
        # An input cannot hold every value, such as one of two lines, so one that is left alone keeps its own.
        self._shown: tuple[list[str], Sequence[str]] = [], ()
        if parameter.input.explain:
            self.input.edited.connect(self._start_explaining)

    def show_values(self, values: Sequence[str]) -> None:
        self.input.show_values(values)
        self._shown = self.input.typed(), values

    @property
    def values(self) -> list[str]:
        return list(self._shown[1]) if (typed := self.input.typed()) == self._shown[0] else typed

    def _start_explaining(self) -> None:
        self._tasks.coalesce("explain", self._explain)

    async def _explain(self) -> None:
        values, explain = tuple(self.input.typed()[-MAX_EXPLAINED:]), self.parameter.input.explain
        try:
            notices = (
                await asyncio.to_thread(explain, self.parameter.cleaned(values)) if explain and values else []
            )
        except Problem as problem:
            notices = [problem.notice]
        self._explanation.setText("\n".join(map(word, notices)))
        self._explanation.setHidden(not notices)


class _CheckBox(QWidget):
    """All that it shows comes from the declaration of its kind of check."""

    def __init__(self, kind: type[Check], state: AppState) -> None:
        super().__init__()
        self.box = QCheckBox(title := tr(kind.title))
        self.fields = [_Field(one, title, state) for one in parameters_of(kind)]
        scope = tr("It is about the files chosen under “Where and when” or, with none, all files.")
        about = hint(" ".join([tr(kind.hint), *[scope] * kind.scoped]))
        body = framed(column(*self.fields, about, spacing=4, margins=(24, 0, 0, 6)))
        self.setLayout(column(self.box, body, spacing=2))
        body.hide()
        self.box.toggled.connect(body.setVisible)
        self.box.clicked.connect(self._invite)

    def add(self, check: Check) -> None:
        """Show the check. A list gains its values, and keeps those that it has."""
        for one in self.fields:
            kept = one.values if one.parameter.is_list and self.box.isChecked() else ()
            one.show_values(
                tuple(
                    dict.fromkeys((*kept, *check.values.get(one.parameter.key, [str(one.parameter.default)])))
                )
            )
        self.box.setChecked(True)

    def _invite(self, ticked: bool) -> None:
        if ticked:
            (self.fields[0].input if self.fields else self.box).setFocus()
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
        usual = [box for key, box in self._checks.items() if not KINDS[key].is_for_programmers]
        self._technical = framed(
            column(*(box for box in self._checks.values() if box not in usual), spacing=4)
        )
        self._technical.hide()
        self._unfold = button(tr("Checks for programmers"), self._show_technical, "link")
        self.setLayout(
            column(about, *usual, self._unfold, self._technical, 4, suggest, self._note, spacing=4)
        )
        for check in self._checks.values():
            check.box.toggled.connect(self._count)
        self.add(checks)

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
            if isinstance(one.input, PatternsInput):
                one.input.field.look_in(folder)

    def add(self, checks: Checks) -> None:
        for check in checks:
            self._checks[check.key].add(check)
            if check.is_for_programmers:
                self._show_technical()
        self._note.hide()

    def _show_technical(self) -> None:
        self._technical.show()
        self._unfold.hide()

    def reveal(self, check: Check) -> None:
        scroll_into_view(self._checks[check.key])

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
                tr("Accept"): partial(self.add, checks),
                tr("No, thanks"): self._give_up,
            }
            if checks:
                self._note.say("\n".join([tr("The model suggests:"), *describe_checks(checks)]), cures=cures)
            else:
                self._note.say(tr("The model sees nothing here that Ustav can check. The rule stays advice."))
        scroll_into_view(self._note)
