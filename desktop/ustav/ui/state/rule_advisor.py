"""The questions about rules are asked through here, most of them of a model."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ustav.core.chat.rule_advice import Contradiction, find_contradictions, propose_checks
from ustav.core.chat.rule_trial import answer_in_trial
from ustav.core.checks.check import Checks
from ustav.core.checks.text_check import FILES
from ustav.core.history.events import Emit
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import Rule
from ustav.core.workspace.directories import list_entries
from ustav.ui.state.core import Core


class RuleAdvisor:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def read_checks(self, text: str) -> tuple[Checks, str]:
        """Return the checks that the wording asks for, and the folder at the top that it speaks of."""
        from ustav.core.rules.edit.proposals import proposed_checks, proposed_folder

        checks, folder = await asyncio.to_thread(proposed_checks, text), ""
        # A rule for one folder is not sent until the agent comes to it, which suits no other check.
        if checks and all(
            check.is_about_files and getattr(check, "where", FILES) == FILES for check in checks
        ):
            with suppress(Problem):
                names = [name[:-1] for name in await self._names_at_top() if name.endswith("/")]
                folder = await asyncio.to_thread(proposed_folder, text, names)
        return checks, folder

    async def propose_checks(self, text: str) -> Checks:
        return await propose_checks(
            self._core.services, self._core.catalogue, text, await self._names_at_top()
        )

    async def _names_at_top(self) -> list[str]:
        workspace = self._core.catalogue.workspace
        ignore = (await self._core.services.settings()).ignore_filter(workspace)

        def names_at_top() -> list[str]:
            entries = (entry for folder in workspace.folders for entry in list_entries(folder, ignore))
            return [entry.name + "/" * entry.is_directory for entry in entries if not entry.hidden]

        return await asyncio.to_thread(names_at_top)

    async def find_contradictions(self, rules: Sequence[Rule]) -> tuple[list[Contradiction], bool]:
        return await find_contradictions(self._core.services, self._core.catalogue, rules)

    async def answer_in_trial(self, rule: Rule, with_it: bool, question: str, mode: Mode, emit: Emit) -> None:
        await answer_in_trial(self._core.services, self._core.catalogue, rule, with_it, question, mode, emit)
