"""Which effects are forbidden, and which need the user's word."""

from enum import Enum, auto
from pathlib import Path

from ustav.core.calls.guarded_files import Enforcer
from ustav.core.changes.snapshots import Scope
from ustav.core.mcp.tools import PREFIX
from ustav.core.notices.calls import CommandForbidden
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import TOOLS
from ustav.core.rules.rule import Rule
from ustav.core.rules.sources.table import SWITCHES_FILE
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import (
    banned_prefix,
    forbidding,
    hides_its_program,
    is_allowed,
    names_tool,
)
from ustav.core.tools.results import ExternalCall
from ustav.core.tools.tool import Effect, Run, ToolContext, Write
from ustav.core.workspace.folders import find_root, real, way_down
from ustav.core.workspace.ignore import GIT_IGNORE, KODA_IGNORE
from ustav.core.workspace.places import config_path

IGNORE_FILES = (GIT_IGNORE, KODA_IGNORE)
_SETTINGS_FILES = (SWITCHES_FILE, ".koda/config.yaml", ".ustav/config.yaml", ".git/info/exclude")


class Need(Enum):
    """The lowest approval level at which a call goes through unasked."""

    NOTHING = auto()
    EDITS = auto()
    ALL = auto()
    ALWAYS_ASKS = auto()


def always_asks(path: Path) -> bool:
    """These files decide what the agent may see and do, so it cannot change them unasked."""
    endings = tuple(f"/{ending}" for ending in (*IGNORE_FILES, *_SETTINGS_FILES))
    return path.as_posix().casefold().endswith(endings) or path == real(config_path())


def forbidden_commands(settings: Settings) -> dict[str, str]:
    """The entries of `excludeTools` that name no tool, each with the words that it forbids."""
    return {
        entry: banned_prefix(entry)
        for entry in settings.exclude_tools
        if not entry.startswith(PREFIX) and not any(names_tool([entry], tool.name) for tool in TOOLS)
    }


def judge(tool: str, effects: tuple[Effect, ...], context: ToolContext, enforcer: Enforcer) -> Need:
    settings, dialect = context.settings, context.runner.dialect
    listed = names_tool(settings.allow_tools, tool)
    for effect in effects:
        if isinstance(effect, Run):
            if prefix := forbidding(effect.line, settings.exclude_tools, dialect):
                raise Problem(CommandForbidden(prefix=prefix, detail=effect.line))
            if (forbidden_commands(settings) or enforcer.forbids_commands) and hides_its_program(
                effect.line, dialect
            ):
                return Need.ALWAYS_ASKS
            return (
                Need.NOTHING if listed or is_allowed(effect.line, settings.allow_tools, dialect) else Need.ALL
            )
        if isinstance(effect, ExternalCall):
            return Need.NOTHING if listed else Need.ALL
        if isinstance(effect, Write):
            # One of those files may be a link to this one.
            if (
                always_asks(effect.path)
                or effect.path in _guarded_paths(context)
                or rule_that_asks(effects, enforcer)
            ):
                return Need.ALWAYS_ASKS
            return Need.NOTHING if listed else Need.EDITS
    return Need.NOTHING


def rule_that_asks(effects: tuple[Effect, ...], enforcer: Enforcer) -> Rule | None:
    paths = (path for effect in effects if isinstance(effect, Write) for path in enforcer.names_of(effect))
    return next(filter(None, map(enforcer.asking, paths)), None)


def _guarded_paths(context: ToolContext) -> set[Path]:
    paths = [Path.home() / name for name in _SETTINGS_FILES]
    for folder in context.opened:
        for directory in way_down(find_root(folder, context.settings.project_root_markers), folder):
            paths += (directory / name for name in (*IGNORE_FILES, SWITCHES_FILE, ".git/info/exclude"))
    return {spelling for path in paths for spelling in (real(path), real(path.parent) / path.name)}


def command_scope(context: ToolContext, enforcer: Enforcer) -> Scope:
    names = frozenset(Path(name).name for name in (*IGNORE_FILES, *_SETTINGS_FILES))
    ignore = context.settings.ignore_filter(context.workspace)
    paths = (*_guarded_paths(context), *enforcer.own_files())
    return Scope(context.opened, ignore, paths, names, always_asks, enforcer.watched_files)
