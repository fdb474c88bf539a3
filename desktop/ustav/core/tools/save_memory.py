"""`save_memory` keeps a fact for all later chats."""

import re

from msgspec import Struct

from ustav.core.changes.apply import apply_changes
from ustav.core.changes.write_lock import write_lock
from ustav.core.notices.calls import BadArguments
from ustav.core.notices.notice import Problem, marked
from ustav.core.settings.memory import as_fact, memory_change
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool


class MemoryArguments(Struct):
    fact: str


class Remembered(CallSummary, tag="remembered"):
    says = marked("Remembered")
    icon = "brain"
    subject_is_prose = True


def prepare(arguments: MemoryArguments) -> Action:
    if not (fact := as_fact(arguments.fact)):
        raise Problem(BadArguments(detail="the fact is empty"))
    memory_change(new=fact)  # Nobody is asked about a fact that the file cannot take.

    def run(_: SizeLimit) -> ToolResult:
        with write_lock():  # Another chat may be saving a fact too.
            apply_changes(memory_change(new=fact))
        return ToolResult("Saved.", Done(Remembered(subject=fact, detail=fact)))

    return Action((ExternalCall("memory", fact),), run)


SAVE_MEMORY = Tool(
    "save_memory",
    marked("Remember a fact"),
    "Keep one self-contained fact about the user for all later chats, when asked to remember it.",
    prepare,
    acts=True,
    cue=re.compile(r"(?i)\b(remember|запомни)"),
)
