"""Changes made to rules by mouse, and the way back from each."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from ustav.core.notice import Code, Problem
from ustav.core.rules import editing
from ustav.core.rules.editing import Draft
from ustav.core.rules.rule import Rule, RuleKey
from ustav.core.workspace.change import Change
from ustav.core.workspace.files import read_if_present
from ustav.ui.kit.tasks import Work
from ustav.ui.state.session import Session
from ustav.wording.language import tr
from ustav.wording.rules import rule_title


@dataclass(frozen=True)
class Done:
    change: Change
    sentence: str


class RuleChanges(QObject):
    """Its coroutines raise Problem; `attempt` reports one through `failed` instead."""

    changed = Signal(str)  # what was done
    failed = Signal(object)  # Notice

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.history: list[Done] = []
        self._last_switch: dict[RuleKey, tuple[bool, Change]] = {}

    def attempt(self, work: Work) -> None:
        async def reporting() -> None:
            try:
                await work
            except Problem as problem:
                self.failed.emit(problem.notice)
                self._session.refresh()

        self._session.tasks.start(reporting())

    async def make(self, prepare: Callable[[], Change], sentence: str) -> Change:
        change = await self._session.apply(prepare)
        if any(edit.before != edit.after for edit in change.edits):
            self.history.append(Done(change, sentence))
            self.changed.emit(sentence)
        return change

    async def create(self, draft: Draft) -> None:
        await self.make(lambda: editing.create(draft), tr("The rule was added."))

    async def update(self, rule: Rule, draft: Draft, overwrite: bool) -> None:
        workspace = self._session.workspace
        await self.make(lambda: editing.update(rule, draft, workspace, overwrite), tr("The rule was saved."))

    async def delete(self, rule: Rule) -> None:
        workspace, sentence = self._session.workspace, tr("“{name}” was deleted.", name=rule_title(rule))
        await self.make(lambda: editing.delete(rule, workspace), sentence)

    async def move(self, rule: Rule, places: int) -> None:
        await self.make(lambda: editing.move(rule, places), tr("“{name}” was moved.", name=rule_title(rule)))

    async def switch(self, rule: Rule, on: bool) -> None:
        workspace, last = self._session.workspace, self._last_switch.get(rule.key)

        def prepare() -> Change:
            # Only the earlier change knows whether the file, or the key in it, was there before.
            if last and last[0] != on and all(read_if_present(e.path) == e.after for e in last[1].edits):
                return last[1].inverse()
            return editing.switch(rule, on, workspace)

        sentence = tr("“{name}” is on.", name=rule.title) if on else tr("“{name}” is off.", name=rule.title)
        change = await self.make(prepare, sentence)
        if change.edits:
            self._last_switch[rule.key] = (on, change)

    async def undo(self) -> None:
        if not self.history:
            return
        done = self.history.pop()
        try:
            await self._session.apply(done.change.inverse)
        except Problem as problem:
            # A locked file can be tried again; one that was changed since never can.
            if problem.code is not Code.FILE_CHANGED:
                self.history.append(done)
            raise
        self.changed.emit(tr("Undone: {what}", what=done.sentence))
