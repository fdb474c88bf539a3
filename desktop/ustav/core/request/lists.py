"""The system message has these lists: of rules on request, of skills, of roles and of files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from ustav.core.notices.notice import Problem
from ustav.core.request.toolbox import Toolbox
from ustav.core.rules.blocks import defused
from ustav.core.rules.rule import Rule
from ustav.core.skills.activate_skill import ACTIVATE_SKILL
from ustav.core.skills.library import usable
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.workspace.directories import list_entries
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.ignore import IgnoreFilter

# Of each list's descriptions together: a large collection must not crowd the chat out.
LIST_LETTERS, LEAST_LETTERS, MAX_FOLDERS = 6000, 40, 5
# A processor reads about 80 bytes of a request a second.
FILE_LIST_BYTES = 2000


def listed_rules(rules: Sequence[Rule], workspace: Workspace, letters: int | None) -> tuple[str, int]:
    """Return the list, and how many of the rules it names. The rest are told by their folders."""
    length = max(LEAST_LETTERS, min(letters or LIST_LETTERS, LIST_LETTERS) // len(rules))
    lines = [
        f"- {workspace.for_model(rule.path)}: {rule.description[:length]}".rstrip(": ") for rule in rules
    ]
    count = sum(letters is None or size <= letters for size in accumulate(map(len, lines)))
    folders = list(dict.fromkeys(workspace.for_model(rule.path.parent) for rule in rules[count:]))
    more = [f"And {len(rules) - count} more in {', '.join(folders[:MAX_FOLDERS])}."] * bool(folders)
    head = "More of the user's rules. Before a task that one suits, read its file and obey it:"
    return defused("\n".join((head, *lines[:count], *more))), count


def listed_guides(toolbox: Toolbox) -> Iterator[str]:
    yield from map(defused, dict.fromkeys(tool.guidance for tool in toolbox.offered if tool.guidance))
    for tool, guides, heading in (
        (
            ACTIVATE_SKILL,
            toolbox.library.skills,
            "Skills. When one suits the task, activate it first and follow it:",
        ),
        (RUN_SUBAGENT, toolbox.library.roles, "Roles for run_subagent:"),
    ):
        if tool in toolbox.offered and (offered := usable(guides)):
            fits = sum(len(guide.description) for guide in offered.values()) <= LIST_LETTERS
            length = None if fits else LIST_LETTERS // len(offered)
            lines = (f"- {name}: {guide.description[:length]}" for name, guide in offered.items())
            yield defused("\n".join((heading, *lines)))


def listed_files(workspace: Workspace, ignore: IgnoreFilter) -> str:
    """Name the visible files, the shallowest first, and the directories that there was no room to open."""
    names: list[str] = []
    waiting, size = list(workspace.folders), 0
    while waiting and size < FILE_LIST_BYTES:
        with suppress(Problem):
            for entry in list_entries(directory := waiting.pop(0), ignore):
                if not (entry.hidden or entry.name.startswith(".")):
                    size += len(
                        (name := workspace.for_model(directory / entry.name)).encode(errors="replace")
                    )
                    if size >= FILE_LIST_BYTES:
                        break
                    if entry.is_directory and not (directory / entry.name).is_symlink():
                        waiting.append(directory / entry.name)
                    else:
                        names.append(name + "/" * entry.is_directory)
    names += (f"{workspace.for_model(directory)}/" for directory in waiting)
    more = ["There are more. Use list_directory."] * (size >= FILE_LIST_BYTES)
    return defused("\n".join(["Files in the folder:", *(sorted(names) or ["(none)"]), *more]))
