"""The doctor's findings in a rule file are shown as the file is being typed."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.doctor.fixes import can_fix
from ustav.core.rules.rule import Kind, Rule
from ustav.core.rules.sources.reader import instruction_names
from ustav.core.rules.sources.table import KODARULES
from ustav.ui.kit.controls import Action
from ustav.ui.kit.findings import finding_view
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import clear, column
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.documents import Document
from ustav.wording.language import number, tr
from ustav.wording.rules import word_finding

PAUSE_MILLISECONDS, MAX_SHOWN = 400, 3
_OF_CONFIGURATION = (Kind.CONFIG, Kind.FOREIGN_CONFIG)


class Findings(QFrame):
    def __init__(self, state: AppState, document: Document) -> None:
        super().__init__()
        self.setProperty("look", "divided")
        self._state, self._document, self._tasks = state, document, Tasks(self)
        self._layout = column(spacing=4, margins=(0, 6, 0, 0))
        self.setLayout(self._layout)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._examine_soon)
        document.buffer.contentsChanged.connect(self._pause.start)
        document.changed.connect(self._pause.start)
        state.rules.changed.connect(self._examine_soon)
        self.hide()
        self._examine_soon()

    def _examine_soon(self) -> None:
        self._tasks.coalesce("examine", self._examine)

    async def _examine(self) -> None:
        state, document, path = self._state, self._document, self._document.path
        rules = [rule for rule in state.rules.all if rule.path == path]
        is_rule = any(rule.kind not in _OF_CONFIGURATION for rule in rules) or path.name in (
            KODARULES,
            *instruction_names(state.settings.current),
        )
        if document.unsaved and is_rule:
            try:
                rules = await state.rules.if_saved(path, partial(document.as_bytes, document.content))
            except Problem:  # Saving will say what its encoding cannot hold.
                return
        found = [(rule, finding) for rule in rules for finding in rule.problems]
        clear(self._layout)
        for rule, finding in found[:MAX_SHOWN]:
            self._layout.addWidget(
                finding_view(word_finding(finding, state.folders.workspace), self._actions(rule, finding))
            )
        if rest := len(found[MAX_SHOWN:]):
            self._layout.addWidget(hint(tr("{n} more", n=number(rest))))
        self.setHidden(not found)

    def _actions(self, rule: Rule, finding: Notice) -> dict[str, Action]:
        actions: dict[str, Action] = {}
        if can_fix(rule, finding) and not self._document.unsaved:
            actions[tr("Fix…")] = partial(self._state.intents.fix_rule.emit, rule, finding)
        if line := int(finding.values.get("line", 0)):
            actions[tr("Show the line")] = partial(self._document.line_wanted.emit, line)
        return actions
