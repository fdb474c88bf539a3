"""save_memory."""

from msgspec import Struct

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.notice import Problem
from ustav.core.settings.memory import as_fact, memory_change
from ustav.core.tools.results import ExternalCall, Remembered, ToolResult
from ustav.core.tools.tool import Prepared, SizeLimit, Tool, ToolContext


class MemoryArguments(Struct):
    fact: str


def _prepare_memory(arguments: MemoryArguments, context: ToolContext) -> Prepared:
    if not (fact := as_fact(arguments.fact)):
        raise Problem(BadArguments(detail="the fact is empty"))
    memory_change(new=fact)  # Nobody is asked about a fact that the file cannot take.

    def action(_: SizeLimit) -> ToolResult:
        memory_change(new=fact).apply()
        return ToolResult("Saved.", Remembered(fact))

    external = ExternalCall("memory", fact)
    return Prepared((external,), action, external)


SAVE_MEMORY = Tool(
    "save_memory",
    "Keep one self-contained fact about the user for all later chats, when asked to remember it.",
    MemoryArguments,
    _prepare_memory,
    acts=True,
)
