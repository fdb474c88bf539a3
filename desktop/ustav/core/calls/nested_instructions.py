"""Nested instructions on their way to the model, and the guard that waits for them."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ustav.core.notices.calls import RulesNotSeen
from ustav.core.notices.notice import Problem
from ustav.core.request.build import Receipt
from ustav.core.rules.blocks import rule_block
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.precedence import lines_that_fit
from ustav.core.rules.rule import Rule, RuleKey, Trigger
from ustav.core.tools.results import FileRead, ToolResult
from ustav.core.tools.tool import SizeLimit

# However long the instructions are, the tool's own result gets this much.
_LEFT_FOR_RESULT = SizeLimit(lines=30, size=1500)


def instructions_due(
    rules: RuleSet, directories: Iterable[Path], loaded: Collection[RuleKey], room: SizeLimit
) -> tuple[tuple[Rule, ...], SizeLimit]:
    """The instructions that a look into these directories brings, cut to fit, and the room left over."""
    on_the_way = {rule.key: rule for directory in directories for rule in rules.on_the_way(directory)}
    due = [rule for key, rule in on_the_way.items() if key not in loaded]
    for rule in due:  # Each is sure of its label and its mark, even if none of its text fits.
        room = room.less(rule_block(replace(rule, kept_lines=10**6, text=""), rules.workspace) + "\n")
    fitted = []
    for rule in reversed(due):  # The deepest is the most particular, so it is served first.
        lines, size = room.lines - _LEFT_FOR_RESULT.lines, room.size - _LEFT_FOR_RESULT.size
        fitted.append(replace(rule, kept_lines=lines_that_fit(rule.text, size, max(0, lines))))
        room = room.less(fitted[-1].sent_text)
    return tuple(reversed(fitted)), room


def without_repeat(result: ToolResult, instructions: Iterable[Rule]) -> ToolResult:
    """Reading an instruction file delivers it, and its text should not stand twice in one result."""
    read = result.shown
    for rule in instructions:
        same = isinstance(read, FileRead) and (read.path, read.digest) == (rule.real_path, rule.digest)
        if same and isinstance(read, FileRead) and (rule.kept_lines is None or not read.first_line):
            return replace(result, text="[This file is an instruction file: its text is given above.]")
    return result


def guard_edit(rules: RuleSet, receipt: Receipt, path: Path) -> None:
    """Refuse an edit unless the request that led to it held every folder and pattern rule for the file."""
    governing = (*rules.on_the_way(path.parent), *rules.by_pattern(path))
    missing = [rule for rule in governing if rule.key not in receipt or receipt[rule.key].owed]
    if not missing:
        return
    files = [rules.workspace.for_model(rule.path) for rule in missing if rule.trigger is Trigger.FOLDER]
    advice = [f"First read {', '.join(files)}."] if files else []
    if len(files) < len(missing):
        advice.append("Follow the rules that come after this result.")
    raise Problem(RulesNotSeen(path=path, rules=", ".join(r.title for r in missing), detail=" ".join(advice)))
