"""A rule's condition is built from pickers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleUnfinishedCondition
from ustav.core.rules.edit.clauses import Clause, Clauses, Test, clauses_of
from ustav.ui.kit.controls import Combo, Menu, Picker, button, line_edit
from ustav.ui.kit.labels import SMALL, hint, label
from ustav.ui.kit.layout import STRETCH, column, discard, row
from ustav.ui.rules.pattern_field import kinds_of_files
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

_FILE_TESTS = (Test.FILE_READ, Test.FILE_NOT_READ)


class _ClauseRow(QWidget):
    def __init__(self, clause: Clause, state: AppState, remove: "Callable[[_ClauseRow], None]") -> None:
        super().__init__()
        self._state = state
        names = {
            Test.FILE_READ: tr("The chat has read files"),
            Test.FILE_NOT_READ: tr("The chat has not read files"),
            Test.MODEL_HAS: tr("The model's name has"),
            Test.MODEL_LACKS: tr("The model's name lacks"),
            Test.MODEL_IS: tr("The model is"),
            Test.MODEL_IS_NOT: tr("The model is not"),
        }
        self._test = Combo(tr("Kind of condition"), {test.name: name for test, name in names.items()})
        self._test.choose(clause.test.name)
        self._value = line_edit(tr("Value"), clause.value)
        drop = button(tr("Remove the condition"), lambda: remove(self), "quiet", "x")
        value = row(self._value, Picker(tr("Pick"), self._fill_values, "plain"))
        fields = column(self._test, value, spacing=4)
        self.setLayout(row(fields, drop, spacing=4, margins=(0, 0, 0, 6), grow=fields))
        self.setFocusProxy(self._value)
        self._test.currentIndexChanged.connect(self._show_example)
        self._show_example()

    @property
    def clause(self) -> Clause:
        return Clause(Test[self._test.currentData()], self._value.text().strip())

    def _show_example(self) -> None:
        about_files = self.clause.test in _FILE_TESTS
        self._value.setPlaceholderText(tr("Which files?") if about_files else tr("Which model?"))

    def _fill_values(self, menu: Menu) -> None:
        models = {model.model: model.model for model in self._state.settings.current.models}
        for name, value in (kinds_of_files() if self.clause.test in _FILE_TESTS else models).items():
            menu.add(name, partial(self._value.setText, value), about=value)


class ConditionBuilder(QWidget):
    """A condition that the pickers cannot express is edited as text."""

    grew = Signal()

    def __init__(self, condition: str, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._original, self._parsed = condition, clauses_of(condition)
        self._rows: list[_ClauseRow] = []
        self._list = column(spacing=4)
        title = label(tr("Only if"), scale=SMALL, bold=True)
        if self._parsed is None:
            self._typed = line_edit(tr("Condition"), condition)
            about = hint(tr("This condition was written by hand. Clear it to have none."))
            self.setLayout(column(title, self._typed, about, spacing=4))
            return
        self._join = Combo(
            tr("How conditions combine"), {"all": tr("All of these hold"), "any": tr("Any of these holds")}
        )
        self._join.choose("any" if self._parsed.any_of else "all")
        add = button(tr("Add a condition"), lambda: self._add(Clause(Test.FILE_READ, "")).setFocus(), "link")
        add.clicked.connect(self.grew)
        self.setLayout(column(title, self._join, self._list, row(add, STRETCH), spacing=4))
        self._join.hide()
        for clause in self._parsed.items:
            self._add(clause)

    def condition(self) -> str:
        if self._parsed is None:
            return self._typed.text().strip()
        items = tuple(line.clause for line in self._rows)
        if not all(clause.value for clause in items):
            raise Problem(RuleUnfinishedCondition())
        built = Clauses(items, len(items) > 1 and self._join.currentData() == "any")
        # An unchanged condition keeps its own spelling.
        return self._original if built == self._parsed else str(built)

    def _add(self, clause: Clause) -> QWidget:
        self._rows.append(line := _ClauseRow(clause, self._state, self._remove))
        self._list.addWidget(line)
        self._join.setHidden(len(self._rows) < 2)
        return line

    def _remove(self, line: _ClauseRow) -> None:
        self._rows.remove(line)
        discard(line)
        self._join.setHidden(len(self._rows) < 2)
