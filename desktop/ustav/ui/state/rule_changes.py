"""This module handles changes made to rules by mouse, and the way back from each."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ustav.core.changes.change import ChangeSet, invert
from ustav.core.notices.files import OutsideFolder
from ustav.core.notices.notice import Problem
from ustav.core.rules.edit import operations
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.journal import Done, load_done, reversal, save_done
from ustav.core.rules.edit.templates import hands_off
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.settings.memory import as_fact, memory_change
from ustav.core.workspace.files import read_if_present
from ustav.ui.kit.tasks import Tasks, Work
from ustav.ui.state.folders import Folders
from ustav.ui.state.rules import Rules
from ustav.ui.state.writer import Writer
from ustav.wording.language import language, tr
from ustav.wording.rules import rule_title


class RuleChanges(QObject):
    """Its coroutines raise Problem; `attempt` reports one through `failed` instead."""

    changed = Signal(str)  # what was done
    failed = Signal(object)  # Notice

    def __init__(self, folders: Folders, rules: Rules, writer: Writer, tasks: Tasks) -> None:
        super().__init__(folders.parent())
        self._folders, self._rules, self._writer, self._tasks = folders, rules, writer, tasks
        # Of this run, the oldest first.
        self.history: list[Done] = []
        self._last_switch: dict[RuleKey, tuple[bool, ChangeSet]] = {}

    def attempt(self, work: Work) -> None:
        async def reporting() -> None:
            try:
                await work
            except Problem as problem:
                self.failed.emit(problem.notice)
                self._rules.refresh()

        self._tasks.start(reporting())

    async def make(self, prepare: Callable[[], ChangeSet], sentence: str) -> ChangeSet:
        change = await self._writer.apply(prepare)
        if any(edit.is_real for edit in change):
            self.history.append(done := Done.now(change, sentence, self._folders.workspace))
            self.changed.emit(sentence)
            self._tasks.start(asyncio.to_thread(save_done, done))
        return change

    async def create(self, draft: Draft) -> None:
        await self.make(lambda: operations.create(draft), tr("The rule was added."))

    async def protect(self, path: Path) -> None:
        if not (folder := self._folders.workspace.folder_of(path)):
            raise Problem(OutsideFolder(path=path))
        await self.create(await asyncio.to_thread(hands_off, language(), folder, path))

    async def update(self, rule: Rule, draft: Draft, overwrite: bool) -> None:
        workspace = self._folders.workspace
        update, saved = (
            partial(operations.update, rule, draft, workspace, overwrite),
            tr("The rule was saved."),
        )
        if operations.keeps_id(rule, draft):
            await self.make(update, saved)
        else:
            await self._make_and_remove_exports(rule, update, saved)

    async def _make_and_remove_exports(
        self, rule: Rule, prepare: Callable[[], ChangeSet], sentence: str
    ) -> None:
        from ustav.core.rules.travel.export import exports_removed

        if removed := await asyncio.to_thread(exports_removed, rule, self._rules.all):
            sentence += " " + tr("Its copies for other agents were removed.")
        await self.make(lambda: (*prepare(), *removed), sentence)

    async def delete(self, rule: Rule) -> None:
        workspace, sentence = self._folders.workspace, tr("“{name}” was deleted.", name=rule_title(rule))
        await self._make_and_remove_exports(rule, lambda: operations.delete(rule, workspace), sentence)

    async def move(self, rule: Rule, places: int) -> None:
        await self.make(
            lambda: operations.move(rule, places), tr("“{name}” was moved.", name=rule_title(rule))
        )

    async def change_fact(self, old: str, new: str) -> None:
        """Either may be empty."""
        sentence = tr("The fact was saved.") if (fact := as_fact(new)) else tr("The fact was removed.")
        await self.make(lambda: memory_change(old, fact), sentence)

    async def switch(self, rule: Rule, on: bool) -> None:
        workspace, last = self._folders.workspace, self._last_switch.get(rule.key)

        def prepare() -> ChangeSet:
            # Only the earlier change knows whether the file, or the key in it, was there before.
            if last and last[0] != on and all(read_if_present(e.path) == e.new_data for e in last[1]):
                return invert(last[1])
            return operations.switch(rule, on, workspace)

        sentence = tr("“{name}” is on.", name=rule.title) if on else tr("“{name}” is off.", name=rule.title)
        change = await self.make(prepare, sentence)
        if change:
            self._last_switch[rule.key] = (on, change)

    async def switch_all(self, rules: Sequence[Rule], on: bool) -> None:
        workspace, count = self._folders.workspace, len(rules)
        sentence = tr("Rules switched on: {n}.", n=count) if on else tr("Rules switched off: {n}.", n=count)
        await self.make(lambda: operations.switch_all(rules, on, workspace), sentence)

    @property
    def last_undoable(self) -> Done | None:
        return next((done for done in reversed(self.history) if not done.undone), None)

    async def everything(self) -> list[Done]:
        """Return the changes, newest first, with those of earlier runs for this project or for all."""
        known = {done.id: done for done in (*await asyncio.to_thread(load_done), *self.history)}
        folders = set(map(str, self._folders.workspace.folders))
        here = (done for done in known.values() if not done.folders or folders.intersection(done.folders))
        return sorted(here, key=lambda done: done.id, reverse=True)

    async def reverse(self, done: Done, overwrite: bool = False) -> None:
        """Undo it or, if it is undone, redo it."""
        moved = done.reversed_by(await self._writer.apply(lambda: reversal(done, overwrite)))
        self.history = [moved if other.id == done.id else other for other in self.history]
        self.changed.emit(tr("Undone: {what}", what=done.sentence) if moved.undone else done.sentence)
        await asyncio.to_thread(save_done, moved)
