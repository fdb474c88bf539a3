"""Rules leave Ustav through these dialogs: for a colleague, or for another agent."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.rules.rule import Rule
from ustav.core.rules.sources.table import FAMILIES, RULE_SET_ENDING
from ustav.core.rules.travel.export import TARGETS, Exported, exports
from ustav.core.rules.travel.sharing import can_be_shared, is_the_teams, packed
from ustav.core.workspace.files import write_bytes
from ustav.ui.kit.controls import Combo
from ustav.ui.kit.dialogs import pick_new_file
from ustav.ui.rules.ticked_list import TickedList
from ustav.ui.state.application import AppState
from ustav.ui.state.pacer import paced
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_checks, rule_title, when_it_applies

MAX_REMARKS = 4


class ShareDialog(TickedList):
    def __init__(self, parent: QWidget, state: AppState, rules: Sequence[Rule]) -> None:
        about = tr(
            "The ticked rules go into one file. A colleague adds them by dragging it onto Ustav's window."
        )
        super().__init__(parent, tr("Share rules"), about, tr("Save the file…"), self._choose_file)
        self._state, self._rules = state, [rule for rule in rules if rule.active and can_be_shared(rule)]
        self._fill(list(map(rule_title, self._rules)), list(map(is_the_teams, self._rules)))
        self._describe(
            [
                "\n\n".join((when_it_applies(r), r.text.strip(), *describe_checks(r.checks)))
                for r in self._rules
            ]
        )

    def _choose_file(self) -> None:
        if self._require_a_tick():
            pick_new_file(
                self,
                tr("Share rules"),
                tr("Rules") + RULE_SET_ENDING,
                lambda path: self._tasks.start(self._save(path)),
            )

    async def _save(self, path: Path) -> None:
        rules = [self._rules[place] for place in self._ticked]
        try:
            await asyncio.to_thread(lambda: write_bytes(path, packed(rules)))
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self._state.intents.announce.emit(tr("Saved as {path}", path=path))
            self.accept()


class ExportDialog(TickedList):
    def __init__(self, parent: QWidget, state: AppState, rules: Sequence[Rule]) -> None:
        agent = Combo(tr("Agent"), {family: name for family, name in FAMILIES.items() if family in TARGETS})
        about = tr("The ticked rules are written into this project, in the files that the other agent reads.")
        super().__init__(
            parent,
            tr("Export rules"),
            about,
            tr("Export these rules"),
            lambda: self._tasks.replace("export", self._export()),
            agent,
        )
        self._state, self._agent, self._folder = state, agent, state.folders.workspace.start
        self._rules = [rule for rule in rules if rule.active and rule.folder in (None, self._folder)]
        self._planned: list[Exported] = []
        self._fill(
            list(map(rule_title, self._rules)), [is_the_teams(r) and not r.family for r in self._rules]
        )
        agent.currentIndexChanged.connect(self._plan_soon)
        self._list.itemChanged.connect(lambda: self._tasks.replace("remarks", self._show_remarks()))
        self._plan_soon()

    def _plan_soon(self) -> None:
        self._do.setEnabled(False)
        self._tasks.replace("plan", self._plan())

    async def _plan(self) -> None:
        workspace = self._state.folders.workspace
        family = self._agent.currentData()

        def plan(rest: Callable[[], None]) -> tuple[list[Exported], list[str]]:
            planned, previews = exports(self._rules, family, self._folder, rest), []
            for one in planned:
                rest()
                name = workspace.short(one.change.path) if one.change else ""
                remarks = (word(why, workspace) for why in one.remarks)
                previews.append("\n\n".join(filter(None, (name, *remarks, one.content))))
            return planned, previews

        try:
            self._planned, previews = await paced(plan)
        except Problem as problem:
            self._note.complain(problem.notice, workspace=workspace)
            return
        self._describe(previews)
        self._do.setEnabled(True)
        await self._show_remarks()

    async def _show_remarks(self) -> None:
        chosen, workspace = (
            (self._planned[n] for n in self._ticked if n < len(self._planned)),
            self._state.folders.workspace,
        )
        counts = Counter(why for one in chosen for why in one.remarks)
        lines = [
            tr("{sentence} Rules: {n}.", sentence=word(why, workspace), n=count)
            for why, count in counts.most_common(MAX_REMARKS)
        ]
        self._remarks.say(
            "\n".join(lines) + "\n…" * (len(counts) > MAX_REMARKS), "warning"
        ) if lines else self._remarks.hide()

    async def _export(self) -> None:
        if not self._require_a_tick():
            return
        changes = tuple(change for place in self._ticked if (change := self._planned[place].change))
        try:
            await self._state.rule_changes.make(
                lambda: changes,
                tr("Rules exported for {name}: {n}.", name=self._agent.currentText(), n=len(changes)),
            )
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._state.folders.workspace)
        else:
            self.accept()
