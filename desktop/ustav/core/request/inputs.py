"""A request is made from these inputs and from nothing else."""

from dataclasses import dataclass, field
from functools import cached_property

from ustav.core.checks.check import Check
from ustav.core.history.entries import Entry, files_read, records_after, turn_start
from ustav.core.privacy.mask import Mask
from ustav.core.request.modes import Mode
from ustav.core.request.question import Question
from ustav.core.request.toolbox import Toolbox
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.condition import Facts, holds, parse_condition
from ustav.core.rules.rule import Rule
from ustav.core.settings.schema import ModelSettings, Settings


@dataclass(frozen=True)
class Inputs:
    history: tuple[Entry, ...]
    rules: RuleSet
    mode: Mode
    settings: Settings
    toolbox: Toolbox
    # The model has just given an empty answer.
    was_silent: bool = False
    question: Question | None = None
    # It is 0 where the model's context is not known.
    context_length: int = 0
    mask: Mask = field(default_factory=Mask)

    @cached_property
    def facts(self) -> Facts:
        """Conditions are judged by what had been read when the turn began, so they hold all through it."""
        start, workspace = turn_start(self.history), self.rules.workspace
        read = files_read((*self.history[:start], *records_after(self.history, start)))
        placed = ((path, workspace.folder_of(path)) for path in read)
        return Facts(
            self.model.model, [path.relative_to(folder).as_posix() for path, folder in placed if folder]
        )

    def meets_condition(self, rule: Rule) -> bool:
        return not rule.condition or holds(parse_condition(rule.condition), self.facts)

    @property
    def enforced(self) -> list[tuple[Rule, Check]]:
        return [(rule, check) for rule, check in self.rules.enforced if self.meets_condition(rule)]

    @property
    def model(self) -> ModelSettings:
        return self.settings.require_model()
