"""The questions about rules that only a model can answer are asked through here."""

import asyncio
from collections.abc import Sequence

from ustav.core.chat.rule_advice import Contradiction, find_contradictions, propose_checks
from ustav.core.chat.rule_trial import answer_in_trial
from ustav.core.checks.check import Checks
from ustav.core.history.events import Emit
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule
from ustav.core.workspace.directories import list_entries
from ustav.ui.state.core import Core


class RuleAdvisor:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def propose_checks(self, text: str) -> Checks:
        workspace = self._core.catalogue.workspace
        ignore = (await self._core.services.settings()).ignore_filter(workspace)

        def names_at_top() -> list[str]:
            entries = (entry for folder in workspace.folders for entry in list_entries(folder, ignore))
            return [entry.name + "/" * entry.is_directory for entry in entries if not entry.hidden]

        return await propose_checks(self._core.services, text, await asyncio.to_thread(names_at_top))

    async def find_contradictions(self, rules: Sequence[Rule]) -> tuple[list[Contradiction], bool]:
        return await find_contradictions(self._core.services, rules)

    async def answer_in_trial(self, rule: Rule, with_it: bool, question: str, mode: Mode, emit: Emit) -> None:
        await answer_in_trial(self._core.services, self._core.catalogue, rule, with_it, question, mode, emit)
