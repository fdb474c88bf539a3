"""This module words what the listing commands say, as plain text."""

from collections.abc import Iterable

from ustav.core.chat.slash_commands import SPELLINGS, Slash
from ustav.core.chat.subagents import Task
from ustav.core.history.entries import Answer
from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.skills.library import Guide
from ustav.core.tools.tool import Tool
from ustav.core.workspace.folders import Workspace
from ustav.wording.calls import describe_slash, task_state
from ustav.wording.language import tr
from ustav.wording.notices import word


def help_listing() -> str:
    lines = [
        (", ".join(s for s, c in SPELLINGS.items() if c is command), describe_slash(command))
        for command in Slash
    ]
    lines.insert(list(Slash).index(Slash.MEMORY) + 1, ("/memory add …", tr("Remember a fact")))
    lines.insert(list(Slash).index(Slash.MEMORY) + 2, ("/memory refresh", tr("Read the instructions again")))
    return "\n".join(f"{spelling:17}{about}" for spelling, about in lines)


def tools_listing(tools: Iterable[Tool]) -> str:
    lines = (f"{tool.name:20} {tr(tool.title)}" for tool in tools)
    return "\n".join(lines) or tr("There are no tools in this mode.")


def guides_listing(guides: Iterable[Guide], workspace: Workspace) -> str:
    return "\n".join(
        f"{guide.name} [{workspace.short(guide.path)}]\n"
        f"  {word(guide.reason, workspace) if guide.reason else guide.description}"
        for guide in guides
    )


def subagents_listing(tasks: Iterable[Task], roles: Iterable[Guide], workspace: Workspace) -> str:
    blocks = []
    for task in tasks:
        answers = (e.text.strip() for e in reversed(task.history) if isinstance(e, Answer) and e.text.strip())
        result = word(task.problem, workspace) if task.problem else next(answers, "")
        blocks.append(f"{task.id} · {task.description} · {task_state(task.state)}\n{result}".strip())
    listed = guides_listing(roles, workspace)
    blocks = blocks or [tr("No subagent has run in this chat.")]
    return "\n\n".join(blocks + [tr("Roles") + f":\n{listed}"] * bool(listed))


def memory_listing(rules: Iterable[Rule]) -> str:
    standing = (
        r for r in rules if r.active and r.block is not Block.IMPORTANT and r.trigger is Trigger.ALWAYS
    )
    text = "\n\n".join(f"── {rule.title} ──\n{rule.sent_text.strip()}" for rule in standing)
    return text or tr("The agent remembers nothing yet, and this project has no instructions.")
