"""The lists of skills and roles in the system message."""

from collections.abc import Iterator, Sequence

from ustav.core.request.modes import ACTIVATE_SKILL, Toolbox
from ustav.core.rules.blocks import defused
from ustav.core.rules.rule import Rule
from ustav.core.skills.library import usable
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.workspace.folders import Workspace

# Of each list's descriptions together: a large collection must not crowd the chat out.
LIST_LETTERS, LEAST_LETTERS = 6000, 40


def listed_rules(rules: Sequence[Rule], workspace: Workspace) -> str:
    length = max(LEAST_LETTERS, LIST_LETTERS // len(rules))
    lines = (
        f"- {workspace.for_model(rule.path)}: {rule.description[:length]}".rstrip(": ") for rule in rules
    )
    return defused(
        "\n".join(
            ("More of the user's rules. Before a task that one suits, read its file and obey it:", *lines)
        )
    )


def listed_guides(toolbox: Toolbox) -> Iterator[str]:
    for tool, guides, heading in (
        (
            ACTIVATE_SKILL,
            toolbox.library.skills,
            "Skills. When one suits the task, activate it first and follow it:",
        ),
        (RUN_SUBAGENT, toolbox.library.roles, "Roles for run_subagent:"),
    ):
        if toolbox.offers(tool) and (offered := usable(guides)):
            fits = sum(len(guide.description) for guide in offered.values()) <= LIST_LETTERS
            length = None if fits else LIST_LETTERS // len(offered)
            lines = (f"- {name}: {guide.description[:length]}" for name, guide in offered.items())
            yield defused("\n".join((heading, *lines)))
