"""Each shape of a check's parameter has an input here. All of them give and take texts."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from ustav.core.checks.parameters import ARROW, Parameter
from ustav.core.workspace.patterns import split_patterns
from ustav.ui.kit.controls import Combo, button, line_edit, text_edit, typed_text
from ustav.ui.kit.labels import label
from ustav.ui.kit.layout import Flow, column, row
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.state.application import AppState
from ustav.wording.language import language, tr

LINES_HEIGHT = 62


class CheckInput(QWidget):
    edited = Signal()

    def typed(self) -> list[str]:
        raise NotImplementedError

    def show_values(self, values: Sequence[str]) -> None:
        raise NotImplementedError

    def _hold(self, inner: QWidget) -> None:
        self.setLayout(column(inner))
        self.setFocusProxy(inner)


class PatternsInput(CheckInput):
    def __init__(self, name: str, state: AppState) -> None:
        super().__init__()
        self.field = PatternField(state, (), name)
        self._hold(self.field)

    def typed(self) -> list[str]:
        return split_patterns(self.field.text) if self.field.text.strip() else []

    def show_values(self, values: Sequence[str]) -> None:
        self.field.show_patterns(values)


class _Choice(CheckInput):
    def __init__(self, name: str, parameter: Parameter) -> None:
        super().__init__()
        self._combo = Combo(name, {value: tr(title) for value, title in parameter.input.choices})
        self._combo.setCurrentIndex(max(0, self._combo.findData(language())))
        self._hold(self._combo)

    def typed(self) -> list[str]:
        return [self._combo.currentData()]

    def show_values(self, values: Sequence[str]) -> None:
        self._combo.choose(values[0])


class _Line(CheckInput):
    def __init__(self, name: str, parameter: Parameter) -> None:
        super().__init__()
        self._edit = line_edit(name, example=parameter.input.example)
        self._hold(self._edit)

    def typed(self) -> list[str]:
        return [text] if (text := self._edit.text().strip()) else []

    def show_values(self, values: Sequence[str]) -> None:
        self._edit.setText(values[0])


class _Lines(CheckInput):
    def __init__(self, name: str, parameter: Parameter) -> None:
        super().__init__()
        self._edit = text_edit(name, example=tr(parameter.input.example))
        self._edit.setFixedHeight(LINES_HEIGHT)
        self._edit.textChanged.connect(self.edited)
        offers = [button(text, partial(self._add, text), "link") for text in map(tr, parameter.input.offers)]
        self.setLayout(column(self._edit, *[Flow(*offers, spacing=12)] * bool(offers), spacing=4))
        self.setFocusProxy(self._edit)

    def _add(self, text: str) -> None:
        self.show_values(list(dict.fromkeys((*self.typed(), text))))

    def typed(self) -> list[str]:
        return [line.strip() for line in typed_text(self._edit).split("\n") if line.strip()]

    def show_values(self, values: Sequence[str]) -> None:
        self._edit.setPlainText("\n".join(values))


class _Ticks(CheckInput):
    """Values that have no box of their own are typed below the boxes."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self._boxes = {value: QCheckBox(tr(title)) for value, title in parameter.input.choices}
        self._others, grid = _Lines(tr(parameter.input.example), parameter), QGridLayout()
        for place, box in enumerate(self._boxes.values()):
            box.setChecked(True)
            grid.addWidget(box, *divmod(place, 2))
        self.setLayout(column(grid, self._others, spacing=6))

    def typed(self) -> list[str]:
        names = (text.title() if text.islower() else text for text in self._others.typed())
        return [*(value for value, box in self._boxes.items() if box.isChecked()), *names]

    def show_values(self, values: Sequence[str]) -> None:
        for value, box in self._boxes.items():
            box.setChecked(value in values)
        self._others.show_values([value for value in values if value not in self._boxes])


class _Pairs(CheckInput):
    """There is always one empty row at the end."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[QLineEdit, QLineEdit]] = []
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        self._grow()
        self.setFocusProxy(self._rows[0][0])

    def _grow(self) -> None:
        if not self._rows or self._rows[-1][0].text().strip():
            pair = tuple(line_edit(name, example=name) for name in (tr("Word or phrase"), tr("Use instead")))
            self._rows.append((pair[0], pair[1]))
            self._layout.addLayout(row(pair[0], label("→", "muted"), pair[1], spacing=4))
            if len(self._rows) > 1:
                self.setTabOrder(self._rows[-2][1], pair[0])
                self.setTabOrder(*pair)
            for edit in pair:
                edit.textChanged.connect(self._grow)
        self.edited.emit()

    def typed(self) -> list[str]:
        pairs = ((word.text().strip(), use.text().strip()) for word, use in self._rows)
        return [word + f"{ARROW}{use}" * bool(use) for word, use in pairs if word]

    def show_values(self, values: Sequence[str]) -> None:
        for place in range(max(len(values), len(self._rows))):
            word, _, use = (values[place] if place < len(values) else "").partition(ARROW)
            self._rows[place][0].setText(word)
            self._rows[place][1].setText(use)


def input_for(parameter: Parameter, name: str, state: AppState) -> CheckInput:
    match parameter.shape:
        case "patterns":
            return PatternsInput(name, state)
        case "pairs":
            return _Pairs()
        case "ticks":
            return _Ticks(parameter)
        case "choice":
            return _Choice(name, parameter)
        case "lines":
            return _Lines(name, parameter)
    return _Line(name, parameter)
