"""Every tool is listed here, and those of one turn are chosen by its mode, its settings and its model."""

import pkgutil
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct

from ustav.core.history.entries import Entry, UserMessage, files_met
from ustav.core.request.modes import Mode
from ustav.core.settings.schema import Settings
from ustav.core.skills.activate_skill import ACTIVATE_SKILL
from ustav.core.skills.library import Library, usable
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.tools.tool import Tool
from ustav.core.tools.update_plan import UPDATE_PLAN

# The model is told of them in this order.
_REGISTERED = (
    "tools.files.list_directory:LIST_DIRECTORY",
    "tools.files.read_file:READ_FILE",
    "tools.files.read_many_files:READ_MANY",
    "tools.files.glob:GLOB",
    "tools.files.search_file_content:SEARCH",
    "tools.files.replace:REPLACE",
    "tools.files.append_to_file:APPEND",
    "tools.files.write_file:WRITE_FILE",
    "tools.tables.edit_cells:EDIT_CELLS",
    "tools.tables.query_tables:QUERY_TABLES",
    "tools.files.move_files:MOVE_FILES",
    "tools.files.delete_files:DELETE_FILES",
    "tools.run_shell_command:RUN_COMMAND",
    "web.web_fetch:WEB_FETCH",
    "web.web_search:WEB_SEARCH",
    "web.docs_search:DOCS_SEARCH",
    "tools.save_memory:SAVE_MEMORY",
    "skills.activate_skill:ACTIVATE_SKILL",
    "tools.update_plan:UPDATE_PLAN",
    "tools.run_subagent:RUN_SUBAGENT",
)
TOOLS: tuple[Tool, ...] = tuple(pkgutil.resolve_name(f"ustav.core.{name}") for name in _REGISTERED)
# A subagent may have these.
READING_TOOLS = tuple(
    t for t in TOOLS if t.is_read_only and not t.asks and t not in (UPDATE_PLAN, RUN_SUBAGENT)
)
WEB_TOOLS = tuple(tool for tool in TOOLS if tool.online)


class Toolbox(Struct, frozen=True):
    """A turn may call all of `tools`. A small model is told of a few, since with more it calls none."""

    tools: tuple[Tool, ...] = ()
    library: Library = Library()
    # A subagent has one, which may be empty.
    role: str | None = None
    untold: tuple[Tool, ...] = ()

    @property
    def offered(self) -> tuple[Tool, ...]:
        return tuple(tool for tool in self.tools if tool not in self.untold)

    def told(self, history: Sequence[Entry]) -> list[Tool]:
        """Return the tools as the model is told of them, by the files and the messages of the chat so far."""
        said = (f"{entry.text}\n{entry.file_list}" for entry in history if isinstance(entry, UserMessage))
        text = "\n".join((*said, *(path.name for path in files_met(history))))
        is_in_view = cache(lambda topic: bool(topic.search(text)))
        return [tool.as_told(is_in_view) for tool in self.offered if not tool.topic or is_in_view(tool.topic)]


def toolbox_for(
    mode: Mode, settings: Settings, library: Library, said: Sequence[str], of_servers: Iterable[Tool] = ()
) -> Toolbox:
    """`said` has the user's messages in the chat."""
    tools = tuple(tool for tool in (*TOOLS, *of_servers) if not mode.why_not(tool, settings))

    def is_told(tool: Tool) -> bool:
        if tool is ACTIVATE_SKILL:
            return bool(usable(library.skills))
        if tool.for_small_models or (tool is UPDATE_PLAN and mode is Mode.PLAN):
            return True
        return any(tool.name in text or (tool.cue and tool.cue.search(text)) for text in said)

    is_small = settings.model and settings.model.is_small
    return Toolbox(tools, library, untold=tuple(tool for tool in tools if is_small and not is_told(tool)))
