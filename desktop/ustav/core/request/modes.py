"""What each mode offers the model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from importlib.resources import files

from ustav.core.notices.calls import NotWhilePlanning, ToolForbidden
from ustav.core.notices.notice import Notice
from ustav.core.notices.rules import UnusedInMode
from ustav.core.notices.web import NoNetworkInSandbox
from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import names_tool
from ustav.core.skills.activate_skill import skill_tool
from ustav.core.skills.library import Library
from ustav.core.tools.files.read_file import LIST_DIRECTORY, READ_FILE
from ustav.core.tools.files.read_many_files import READ_MANY
from ustav.core.tools.files.replace import REPLACE, WRITE_FILE
from ustav.core.tools.files.search_file_content import GLOB, SEARCH
from ustav.core.tools.run_shell_command import RUN_COMMAND
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.tools.save_memory import SAVE_MEMORY
from ustav.core.tools.tool import Tool
from ustav.core.tools.update_plan import UPDATE_PLAN
from ustav.core.web.web_fetch import WEB_FETCH
from ustav.core.web.web_search import DOCS_SEARCH, WEB_SEARCH

READING_TOOLS = (LIST_DIRECTORY, READ_FILE, READ_MANY, GLOB, SEARCH)
WEB_TOOLS = (WEB_FETCH, WEB_SEARCH, DOCS_SEARCH)
ACTIVATE_SKILL = skill_tool()
TOOLS = (
    *READING_TOOLS,
    REPLACE,
    WRITE_FILE,
    RUN_COMMAND,
    *WEB_TOOLS,
    SAVE_MEMORY,
    ACTIVATE_SKILL,
    UPDATE_PLAN,
    RUN_SUBAGENT,
)


@dataclass(frozen=True)
class Toolbox:
    """What one turn has to work with, besides its rules."""

    tools: tuple[Tool, ...]
    library: Library = field(default_factory=Library)
    # A subagent has one, which may be empty.
    role: str | None = None

    def offers(self, tool: Tool) -> bool:
        return any(offered.name == tool.name for offered in self.tools)


class Mode(StrEnum):
    CHAT = "chat"
    PLAN = "plan"
    AGENT = "agent"

    def why_not(self, tool: Tool, settings: Settings) -> Notice | None:
        if self is Mode.CHAT:
            return UnusedInMode()
        if self is Mode.PLAN and tool.acts:
            return NotWhilePlanning(name=tool.name)
        if tool.online and settings.sandbox and not settings.sandbox_network:
            return NoNetworkInSandbox(name=tool.name)
        return ToolForbidden(name=tool.name) if names_tool(settings.exclude_tools, tool.name) else None

    def toolbox(self, settings: Settings, library: Library, of_servers: Iterable[Tool] = ()) -> Toolbox:
        own = (skill_tool(library.skills) if tool is ACTIVATE_SKILL else tool for tool in TOOLS)
        return Toolbox(
            tuple(tool for tool in (*own, *of_servers) if not self.why_not(tool, settings)), library
        )

    @property
    def reads_project(self) -> bool:
        return self is not Mode.CHAT

    def uses(self, rule: Rule) -> bool:
        needs_tools = rule.trigger in (Trigger.EACH_TOOL_CALL, Trigger.ON_REQUEST)
        return self.reads_project or not (rule.block is Block.PROJECT or needs_tools)


@cache
def prompt(name: str) -> str:
    return (files("ustav_resources") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
