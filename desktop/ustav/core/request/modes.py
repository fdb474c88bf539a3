"""A mode decides which tools and rules the model gets."""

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
from ustav.core.tools.tool import Tool

_NEED_TOOLS = (Trigger.EACH_TOOL_CALL, Trigger.ON_REQUEST)


class Mode(StrEnum):
    CHAT = "chat"
    PLAN = "plan"
    AGENT = "agent"

    def why_not(self, tool: Tool, settings: Settings) -> Notice | None:
        if self is Mode.CHAT:
            return UnusedInMode()
        if self is Mode.PLAN and not tool.is_read_only:
            return NotWhilePlanning(name=tool.name)
        if tool.online and settings.sandbox and not settings.sandbox_network:
            return NoNetworkInSandbox(name=tool.name)
        return ToolForbidden(name=tool.name) if names_tool(settings.exclude_tools, tool.name) else None

    @property
    def reads_project(self) -> bool:
        return self is not Mode.CHAT

    def uses(self, rule: Rule) -> bool:
        return self.reads_project or not (rule.block is Block.PROJECT or rule.trigger in _NEED_TOOLS)


@cache
def prompt(name: str) -> str:
    return (files("ustav_resources") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
