"""A look into a directory brings its instruction files, and an edit waits until the model has had them."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.history.requests import RuleLines
from ustav.core.notices.calls import RulesNotSeen
from ustav.core.notices.notice import Problem
from ustav.core.request.delivery import is_owed
from ustav.core.rules.blocks import rule_block
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.precedence import lines_that_fit
from ustav.core.rules.rule import Rule, RuleKey, Trigger
from ustav.core.tools.results import ToolResult
from ustav.core.tools.size_limit import SizeLimit

# However long the instructions are, the tool's own result gets this much.
_LEFT_FOR_RESULT = SizeLimit(lines=30, size=1500)


def instructions_due(
    rules: RuleSet, directories: Iterable[Path], loaded: Collection[RuleKey], limit: SizeLimit
) -> tuple[tuple[Rule, ...], SizeLimit]:
    """Return the instructions that a look into these directories brings, cut to fit, and the room left."""
    on_the_way = {rule.key: rule for directory in directories for rule in rules.on_the_way(directory)}
    due = [rule for key, rule in on_the_way.items() if key not in loaded]
    for rule in due:  # Each is sure of its label and its mark, even if none of its text fits.
        limit = limit.less(rule_block(replace(rule, kept_lines=10**6, text=""), rules.workspace) + "\n")
    fitted = []
    for rule in reversed(due):  # The deepest is the most particular, so it is served first.
        lines, size = limit.lines - _LEFT_FOR_RESULT.lines, limit.size - _LEFT_FOR_RESULT.size
        fitted.append(replace(rule, kept_lines=lines_that_fit(rule.text, size, max(0, lines))))
        limit = limit.less(fitted[-1].sent_text)
    return tuple(reversed(fitted)), limit


def without_repeat(result: ToolResult, instructions: Iterable[Rule]) -> ToolResult:
    """Reading an instruction file delivers it, and its text should not stand twice in one result."""
    for read, rule in product(result.reads if len(result.reads) == 1 else (), instructions):
        if (read.path, read.digest) == (rule.real_path, rule.digest) and (
            rule.kept_lines is None or not read.first_line
        ):
            return amended(result, text="[This file is an instruction file: its text is given above.]")
    return result


def guard_edit(rules: RuleSet, lines: RuleLines, paths: Iterable[Path]) -> None:
    """Refuse an edit unless the request that led to it held every folder and pattern rule for its files."""
    missing: dict[RuleKey, tuple[Rule, Path]] = {}
    for path in paths:
        for rule in (*rules.on_the_way(path.parent), *rules.by_pattern(path)):
            if rule.key not in lines or is_owed(lines[rule.key]):
                missing.setdefault(rule.key, (rule, path))
    if not missing:
        return
    unseen, governed = zip(*missing.values(), strict=True)
    files = [rules.workspace.for_model(rule.path) for rule in unseen if rule.trigger is Trigger.FOLDER]
    advice = [f"First read {', '.join(files)}."] if files else []
    if len(files) < len(unseen):
        advice.append("Follow the rules that come after this result.")
    path = next((path for rule, path in missing.values() if rule.trigger is not Trigger.FOLDER), governed[0])
    raise Problem(RulesNotSeen(path=path, rules=", ".join(r.title for r in unseen), detail=" ".join(advice)))
