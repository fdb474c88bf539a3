"""The calls of one answer of the model are a step. This is what they work with."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from msgspec import Struct

from ustav.core.calls.approvals import Approvals
from ustav.core.calls.nested_instructions import instructions_due
from ustav.core.changes.snapshots import Snapshots
from ustav.core.history.entries import CallRecord, Entry
from ustav.core.history.events import Emit
from ustav.core.history.requests import RuleLines
from ustav.core.request.inputs import Inputs
from ustav.core.rules.rule import Rule
from ustav.core.settings.keychain import Keychain
from ustav.core.shell.runner import Runner
from ustav.core.tools.needs import Delegator
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Tool


class CallServices(Struct, frozen=True):
    """These last as long as the chat."""

    approvals: Approvals
    runner: Runner
    snapshots: Snapshots
    keychain: Keychain
    emit: Emit


class Step(Struct, frozen=True):
    """`inputs` and `rule_lines` are those of the request that produced the calls."""

    tools: tuple[Tool, ...]
    inputs: Inputs
    rule_lines: RuleLines
    services: CallServices
    limit: SizeLimit
    history: list[Entry]
    record: Callable[[CallRecord], None]
    save: Callable[[], Awaitable[None]]
    delegator: Delegator

    def instructions_for(self, directories: Iterable[Path]) -> tuple[tuple[Rule, ...], SizeLimit]:
        """Return the instructions that these directories bring, and what they leave of the limit."""
        loaded = {key for key, line in self.rule_lines.items() if line.sent}
        for entry in self.history[len(self.inputs.history) :]:  # These are the earlier calls of this step.
            loaded.update(
                given.rule.key for given in (entry.instructions if isinstance(entry, CallRecord) else ())
            )
        looked_into = directories if self.inputs.mode.reads_project else ()
        return instructions_due(self.inputs.rules, looked_into, loaded, self.limit)

    def instructions_fit(self, directories: Iterable[Path]) -> bool:
        instructions, limit = self.instructions_for(directories)
        return limit.size >= self.limit.size // 3 and all(rule.kept_lines is None for rule in instructions)
