"""The policy says which effects are forbidden, and which need the user's word."""

from collections.abc import Collection, Iterable
from enum import IntEnum, auto
from pathlib import Path
from typing import assert_never

from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.changes.diff import FileDiff
from ustav.core.mcp.tools import PREFIX
from ustav.core.notices.calls import CommandForbidden
from ustav.core.notices.notice import Problem
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.rule import Rule
from ustav.core.settings.allowed_commands import is_allowed_in
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import (
    banned_prefix,
    forbidding,
    hides_its_program,
    is_allowed,
    names_tool,
)
from ustav.core.shell.parser import Dialect
from ustav.core.tools.effects import Command, Edit, Effect, ExternalCall, Read


class Need(IntEnum):
    """This is the lowest approval level at which a call goes through unasked."""

    NOTHING = auto()
    EDITS = auto()
    ALL = auto()
    ALWAYS_ASKS = auto()


def forbidden_commands(settings: Settings) -> dict[str, str]:
    """Return the entries of `excludeTools` that name no tool, each with the words that it forbids."""
    return {
        entry: banned_prefix(entry)
        for entry in settings.exclude_tools
        if not entry.startswith(PREFIX) and not any(names_tool([entry], tool.name) for tool in TOOLS)
    }


def need_of_call(
    tool: str, effects: Iterable[Effect], settings: Settings, dialect: Dialect, least: Need
) -> Need:
    """Return the strictest need of all the effects. A guarded file or a check may raise `least`."""
    listed = names_tool(settings.allow_tools, tool)

    def need_of(effect: Effect) -> Need:
        match effect:
            case Read():
                return Need.NOTHING
            case Edit(is_blind=True):
                return Need.ALL
            case Edit():
                return Need.NOTHING if listed else Need.EDITS
            case ExternalCall():
                return Need.NOTHING if listed else Need.ALL
            case Command(line=line):
                if prefix := forbidding(line, settings.exclude_tools, dialect):
                    raise Problem(CommandForbidden(prefix=prefix, detail=line))
                if forbidden_commands(settings) and hides_its_program(line, dialect):
                    return Need.ALWAYS_ASKS
                return Need.NOTHING if listed or is_allowed(line, settings.allow_tools, dialect) else Need.ALL
            case _:
                assert_never(effect)

    return max([least, *map(need_of, effects)])


def need_of_files(paths: Collection[Path], diffs: Iterable[FileDiff], guarded: GuardedFiles) -> Need:
    """Return the least that an edit needs for the files that it touches, whatever is allowed otherwise."""
    if any(map(guarded.always_asks, paths)) or any(diff.empties or diff.trashed for diff in diffs):
        return Need.ALWAYS_ASKS
    return Need.ALL if any(map(guarded.is_rule_file, paths)) else Need.NOTHING


def need_of_rule_command(rule: Rule, command: Command, usual: Need) -> Need:
    """A project may have come from anyone, so no approval level lets its command through."""
    trusted = not rule.folder or is_allowed_in(command.directory, command.line)
    return Need.NOTHING if trusted or usual is Need.NOTHING else Need.ALWAYS_ASKS
