"""A colleague's set of rules is shown before any of it is added."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.travel.sharing import added, placed, unpacked
from ustav.ui.rules.ticked_list import TickedList
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.rules import describe_checks, describe_patterns


def _described(draft: Draft) -> str:
    place = tr("This project") if draft.folder else tr("All projects")
    files = [describe_patterns(draft.patterns)] * bool(draft.patterns)
    return "\n\n".join(
        (
            " · ".join((place, *files, *[draft.condition] * bool(draft.condition))),
            *describe_checks(draft.checks),
            draft.text,
        )
    )


class ReceiveDialog(TickedList):
    def __init__(self, parent: QWidget, state: AppState, path: Path) -> None:
        about = tr(
            "These rules are in {name}. Read them before you add them: the agent will follow them.",
            name=path.name,
        )
        super().__init__(
            parent,
            tr("Add rules"),
            about,
            tr("Add these rules"),
            lambda: self._tasks.replace("add", self._add()),
        )
        self._state, self._drafts = state, list[Draft]()
        self._do.setEnabled(False)
        self._tasks.start(self._read(path))

    async def _read(self, path: Path) -> None:
        present, folder = self._state.rules.all, next(iter(self._state.folders.workspace.folders), None)
        try:
            given = await asyncio.to_thread(unpacked, path)
        except Problem as problem:
            self._note.complain(problem.notice)
            return
        self._drafts, texts = list(placed(given, folder, present)), {rule.text.strip() for rule in present}
        self._fill(
            [draft.name for draft in self._drafts],
            [draft.text.strip() not in texts for draft in self._drafts],
        )
        self._describe(list(map(_described, self._drafts)))
        self._do.setEnabled(True)
        if any(check.command_to_run for draft in given for check in draft.checks):
            asks = tr(
                "Some of them run a command. In a project, Ustav asks you before it "
                "first does; a rule for all projects is added without its command."
            )
            self._remarks.say(asks, "warning")

    async def _add(self) -> None:
        if not self._require_a_tick():
            return
        drafts = [self._drafts[place] for place in self._ticked]
        try:
            await self._state.rule_changes.make(lambda: added(drafts), tr("Rules added: {n}.", n=len(drafts)))
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._state.folders.workspace)
        else:
            self.accept()
