"""This module shows the rules that apply to the selected file."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame

from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Rule, Trigger
from ustav.core.workspace.folders import is_directory
from ustav.ui.kit.controls import RowButton, more_link
from ustav.ui.kit.labels import SMALL, Line, TwoLines
from ustav.ui.kit.layout import STRETCH, clear, column, row, scrolling
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.rules import folder_of_rule, rule_in_words, rule_title, when_it_applies

VISIBLE_ROWS, PAGE_ROWS = 3, 20
WHEN_WIDTH = 60


class ApplyingRules(QFrame):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.setProperty("look", "divided")
        self._state, self._tasks = state, Tasks(self)
        self._title, self._rows = Line(bold=True), column(spacing=0)
        self._area = scrolling(column(self._rows, STRETCH, spacing=0, margins=(8, 0, 6, 0)))
        self.setLayout(
            column(row(self._title, margins=(14, 10, 12, 0)), self._area, spacing=4, margins=(0, 0, 0, 6))
        )
        self.hide()

    def show_for(self, path: Path | None) -> None:
        if path is None:
            self._tasks.cancel("find")
            self.hide()
        else:
            self._tasks.replace("find", self._find(path))

    async def _find(self, path: Path) -> None:
        rules, workspace = self._state.rules.all, self._state.folders.workspace
        is_folder = await asyncio.to_thread(is_directory, path)
        # A folder's rules are those that a file in it gets, whatever its name.
        file = path / "_" if is_folder else path
        found = await asyncio.to_thread(lambda: [r for r in rules if r.active and covers(r, file, workspace)])
        self._title.setText(tr("Rules for {name}", name=path.name))
        # Those that are about this file in particular are what the user is looking for.
        found.sort(key=lambda rule: rule.trigger not in (Trigger.PATTERN, Trigger.FOLDER))
        self._show_rules(found, PAGE_ROWS)
        self.show()

    def _show_rules(self, rules: list[Rule], limit: int) -> None:
        clear(self._rows)
        height = 2 * self.fontMetrics().height() + 4
        for rule in rules[:limit]:
            when = Line(when_it_applies(rule) * (not folder_of_rule(rule)), "muted", SMALL)
            # Beside a long title, a single word such as "always" would otherwise be cut too.
            when.setMinimumWidth(min(when.sizeHint().width(), WHEN_WIDTH))
            words = rule_in_words(rule).removeprefix(f"{folder_of_rule(rule)}: ")
            line = RowButton(
                rule_title(rule), row(TwoLines(words[:200]), STRETCH, when, margins=(6, 0, 6, 0))
            )
            line.setFixedHeight(height)
            line.clicked.connect(partial(self._reveal, rule))
            self._rows.addWidget(line)
        if len(rules) > limit:
            more = partial(self._show_rules, rules, limit + PAGE_ROWS)
            self._rows.addWidget(more_link(len(rules) - limit, more))
        if not rules:
            self._rows.addLayout(row(Line(tr("No rule applies here."), "muted", SMALL), margins=(6, 0, 0, 0)))
        self._area.setFixedHeight(height * max(1, min(VISIBLE_ROWS, len(rules))))

    def _reveal(self, rule: Rule, _checked: bool = False) -> None:
        self._state.intents.reveal_rule.emit(rule)
