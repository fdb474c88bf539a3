"""What each mode offers the model."""

from enum import StrEnum
from functools import cache
from importlib.resources import files

from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.settings.schema import Settings
from ustav.core.shell.lists import names_tool
from ustav.core.tools.commands import RUN_COMMAND
from ustav.core.tools.planning import UPDATE_PLAN
from ustav.core.tools.reading import LIST_DIRECTORY, READ_FILE
from ustav.core.tools.reading_many import READ_MANY
from ustav.core.tools.searching import GLOB, SEARCH
from ustav.core.tools.tool import Tool
from ustav.core.tools.writing import REPLACE, WRITE_FILE

TOOLS = (LIST_DIRECTORY, READ_FILE, READ_MANY, GLOB, SEARCH, REPLACE, WRITE_FILE, RUN_COMMAND, UPDATE_PLAN)


class Mode(StrEnum):
    CHAT = "chat"
    PLAN = "plan"
    AGENT = "agent"

    def tools(self, settings: Settings) -> tuple[Tool, ...]:
        allowed = (tool for tool in TOOLS if not names_tool(settings.exclude_tools, tool.name))
        return tuple(tool for tool in allowed if self is Mode.AGENT or (self is Mode.PLAN and not tool.acts))

    @property
    def reads_project(self) -> bool:
        return self is not Mode.CHAT

    def uses(self, rule: Rule) -> bool:
        needs_tools = rule.trigger is Trigger.EACH_TOOL_CALL
        return self.reads_project or not (rule.block is Block.PROJECT or needs_tools)


@cache
def prompt(name: str) -> str:
    return (files("ustav_resources") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
