"""The rules panel's search box, with a choice of which rules to show."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ustav.core.rules.rule import Rule, Trigger
from ustav.core.workspace.words import folded
from ustav.ui.kit.controls import Combo, line_edit
from ustav.ui.kit.layout import column
from ustav.wording.language import tr
from ustav.wording.rules import rule_title


class RuleFilter(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._kinds: dict[str, Callable[[Rule], object]] = {
            tr("All rules"): lambda _: True,
            tr("Those that are on"): lambda rule: rule.active,
            tr("Those that are not"): lambda rule: not rule.active,
            tr("Those that are enforced"): lambda rule: rule.enforced,
            tr("Those for every message"): lambda rule: (
                rule.active and rule.trigger in (Trigger.ALWAYS, Trigger.EACH_MESSAGE)
            ),
            tr("Those with problems"): lambda rule: rule.problems,
        }
        self.words = line_edit(tr("Search the rules"), example=tr("Search the rules"))
        self._kind = Combo(tr("Which rules"), {name: name for name in self._kinds})
        # Folding megabytes of text at each letter typed would stall the window.
        self._texts: dict[object, tuple[str, str]] = {}
        self.setLayout(column(self.words, self._kind, spacing=4, margins=(12, 0, 12, 0)))
        self.setFocusProxy(self.words)
        self.words.textChanged.connect(self.changed)
        self._kind.currentIndexChanged.connect(self.changed)
        self.hide()

    @property
    def is_set(self) -> bool:
        return bool(self.words.text().strip() or self._kind.currentIndex())

    def clear(self) -> None:
        self.words.clear()
        self._kind.setCurrentIndex(0)

    def kept(self, rules: Iterable[Rule]) -> list[Rule]:
        wanted, suits = folded(self.words.text().strip()), self._kinds[self._kind.currentData()]
        return [rule for rule in rules if suits(rule) and (not wanted or wanted in self._text_of(rule))]

    def _text_of(self, rule: Rule) -> str:
        if (known := self._texts.get(rule.key)) is None or known[0] != rule.text:
            known = self._texts[rule.key] = rule.text, folded(f"{rule_title(rule)}\n{rule.id}\n{rule.text}")
        return known[1]
