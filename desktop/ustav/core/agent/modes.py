"""What each mode offers the model."""

from enum import StrEnum
from functools import cache
from importlib.resources import files

from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.tools.planning import UPDATE_PLAN
from ustav.core.tools.reading import LIST_DIRECTORY, READ_FILE
from ustav.core.tools.tool import Tool
from ustav.core.tools.writing import REPLACE, WRITE_FILE


class Mode(StrEnum):
    CHAT = "chat"
    AGENT = "agent"

    @property
    def tools(self) -> tuple[Tool, ...]:
        return () if self is Mode.CHAT else (LIST_DIRECTORY, READ_FILE, REPLACE, WRITE_FILE, UPDATE_PLAN)

    @property
    def reads_project(self) -> bool:
        return self is not Mode.CHAT

    def uses(self, rule: Rule) -> bool:
        needs_tools = rule.trigger is Trigger.EACH_TOOL_CALL
        return self.reads_project or not (rule.block is Block.PROJECT or needs_tools)


@cache
def base_message(mode: Mode) -> str:
    return (files("ustav_resources") / "prompts" / f"{mode}.md").read_text(encoding="utf-8").strip()
