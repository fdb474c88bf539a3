"""This module gathers what a turn works with: the model, rules, skills, servers' tools and subagents."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.calls.approvals import Level
from ustav.core.calls.step import CallServices
from ustav.core.changes.snapshots import Snapshots
from ustav.core.changes.write_lock import sweep_after_kill
from ustav.core.chat.subagents import Subagents, Task
from ustav.core.chat.turn import Turn
from ustav.core.history.entries import Entry, UserMessage
from ustav.core.history.events import CallFinished, Emit, Event, StepAnswered, TaskChanged, Waiting, Warned
from ustav.core.history.requests import SentRequest
from ustav.core.mcp.servers import Servers
from ustav.core.mcp.tools import server_tools
from ustav.core.models.providers import Providers
from ustav.core.notices.mcp import McpStillStarting
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import NoSubagentModel
from ustav.core.privacy.mask import Mask
from ustav.core.request.masking import require_readable
from ustav.core.request.modes import Mode
from ustav.core.request.toolbox import READING_TOOLS, WEB_TOOLS, Toolbox, toolbox_for
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import names_tool
from ustav.core.skills.library import Library, read_library
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace

# Saves the chat, and a request that it or the named subagent is about to send.
SaveFor = Callable[[str, tuple[str, SentRequest] | None], Awaitable[None]]


class Services(Struct, frozen=True):
    """All chats of the program share these. `settings` is asked at the start of each turn."""

    settings: Callable[[], Awaitable[Settings]]
    providers: Providers
    snapshots: Snapshots
    database: Database
    servers: Servers
    language: Callable[[], str]


async def gather_toolbox(
    servers: Servers,
    workspace: Workspace,
    settings: Settings,
    mode: Mode,
    history: Sequence[Entry],
    emit: Emit,
) -> Toolbox:
    library = await asyncio.to_thread(read_library, workspace, settings) if mode.reads_project else Library()
    said = [entry.text for entry in history if isinstance(entry, UserMessage)]
    if mode is not Mode.AGENT:
        return toolbox_for(mode, settings, library, said)
    if any(status.state == "starting" for status in servers.statuses(settings).values()):
        emit(Waiting("servers"))
    statuses = await servers.follow(settings)
    for name, status in statuses.items():
        if status.problem or status.state == "starting":
            emit(Warned(status.problem or McpStillStarting(name=name), of_server=True))
    return toolbox_for(mode, settings, library, said, server_tools(servers, statuses))


def _tidy_folders(workspace: Workspace) -> None:
    workspace.require_present()
    sweep_after_kill()


async def bare_turn(
    services: Services,
    catalogue: Catalogue,
    history: list[Entry],
    mode: Mode,
    for_calls: CallServices,
    save: SaveFor,
) -> Turn:
    """Make a turn that has a model and rules, and no tools."""
    settings = await services.settings()
    await asyncio.to_thread(_tidy_folders, catalogue.workspace)
    client = await services.providers.client(settings.require_model())
    await client.learn()
    rules = await asyncio.to_thread(catalogue.snapshot, settings)
    await asyncio.to_thread(require_readable, rules)
    return Turn(history, settings, rules, mode, client, for_calls, partial(save, ""), Toolbox(), Mask())


async def new_turn(
    services: Services,
    catalogue: Catalogue,
    history: list[Entry],
    mode: Mode,
    for_calls: CallServices,
    save: SaveFor,
) -> Turn:
    turn = await bare_turn(services, catalogue, history, mode, for_calls, save)
    settings = turn.settings
    toolbox = await gather_toolbox(
        services.servers, catalogue.workspace, settings, mode, history, for_calls.emit
    )
    turn = replace(turn, toolbox=toolbox)
    converse = partial(_run_subagent, turn, services.providers, save)
    return replace(
        turn,
        subagents=Subagents(history, settings.subagents, toolbox.library.roles, converse, for_calls.emit),
    )


async def _run_subagent(parent: Turn, providers: Providers, save: SaveFor, task: Task, role: str) -> None:
    settings, client, wanted = parent.settings, parent.client, parent.settings.subagents
    if wanted.model:
        if all(model.name != wanted.model for model in settings.models):
            raise Problem(NoSubagentModel(name=wanted.model))
        settings = amended(settings, default_model=wanted.model)
        client = await providers.client(settings.require_model())
        await client.learn()
    trusted = parent.services.approvals.level is Level.ALL
    unasked = (tool for tool in WEB_TOOLS if trusted or names_tool(settings.allow_tools, tool.name))
    tools = (
        t
        for t in (*READING_TOOLS, *unasked)
        if names_tool(wanted.tools, t.name) and t in parent.toolbox.tools
    )

    def emit(event: Event) -> None:
        if isinstance(event, StepAnswered | CallFinished):
            parent.services.emit(TaskChanged(task.id))

    for_calls, toolbox = amended(parent.services, emit=emit), Toolbox(tuple(tools), role=role)
    await Turn(
        task.history,
        settings,
        parent.rules,
        parent.mode,
        client,
        for_calls,
        partial(save, task.id),
        toolbox,
        parent.mask,
    ).run()
