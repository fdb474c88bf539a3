"""This module says in a line what a tool call did."""

import math
from collections.abc import Iterable
from pathlib import Path

from ustav.core.calls.approvals import Level
from ustav.core.changes.diff import FileDiff
from ustav.core.chat.slash_commands import Slash
from ustav.core.history.entries import Protected
from ustav.core.history.events import Waiting, Warned
from ustav.core.models.retries import Retrying
from ustav.core.notices.checks import Breach
from ustav.core.notices.models import ServerBusy, ServerDropped, ServerSilent
from ustav.core.shell.risks import Risk
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import (
    CommandRun,
    Delegated,
    Done,
    Edited,
    Plan,
    Refusal,
    Shown,
    SkillLoaded,
    TaskState,
    WebFound,
)
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import tr, trn
from ustav.wording.notices import word


def describe_call(shown: Shown, workspace: Workspace) -> tuple[str, str]:
    """Return the words, and the path or command that follows them."""
    match shown:
        case Done(summary=summary):
            path = summary.values.get("path")
            subject = workspace.short(Path(str(path))) if path else str(summary.values["subject"])
            return word(summary, workspace), subject
        case Edited(diffs=[diff]):
            return describe_diff(diff, workspace)
        case Edited():
            return trn("{n} file changed", "{n} files changed", len(shown.diffs)), ""
        case CommandRun():
            words = {"exit": tr("Ran"), "timeout": tr("Timed out"), "stop": tr("Stopped")}[shown.ending]
            return tr("Failed") if shown.ending == "exit" and shown.exit_code else words, shown.command.line
        case Plan():
            return tr("Updated the plan"), ""
        case WebFound():
            on_web, in_docs = tr("Found on the web: {count}"), tr("Found in documentation: {count}")
            return (in_docs if shown.in_docs else on_web).format(count=len(shown.links)) + " ·", shown.query
        case SkillLoaded():
            return tr("Took up the skill"), shown.name
        case Delegated():
            started = shown.state == "waiting" and not shown.only_asked
            words = (
                tr("Started a subagent")
                if started
                else tr("Subagent: {state}", state=task_state(shown.state))
            )
            return f"{words} ·", shown.description
        case Refusal():
            sentence = word(shown.why, workspace)
            if isinstance(why := shown.why, Breach) and "{rule}" not in "".join(why.says):
                sentence = tr("The rule “{name}” stopped this.", name=why.rule) + f" {sentence}"
            return f"{sentence} " + tr("The file was not changed.") if shown.edit else sentence, ""


def describe_diff(diff: FileDiff, workspace: Workspace) -> tuple[str, str]:
    path = workspace.short(diff.path)
    if diff.source:
        return tr("Moved"), f"{workspace.short(diff.source)} → {path}"
    return tr("Created") if diff.created else tr("Deleted") if diff.deleted else tr("Changed"), path


def task_state(state: TaskState) -> str:
    return {
        "waiting": tr("waiting its turn"),
        "running": tr("working"),
        "done": tr("finished"),
        "failed": tr("failed"),
        "timeout": tr("out of time"),
        "stopped": tr("stopped"),
    }[state]


def describe_waiting(waiting: Waiting) -> str:
    if not isinstance(external := waiting.on, ExternalCall):
        return tr("Subagents are working…") if external == "subagents" else tr("Starting MCP servers…")
    return {
        "page": tr("Opening {address}…", address=external.party),
        "search": tr("Searching the web…"),
        "docs": tr("Searching documentation…"),
        "mcp": tr("Waiting for the server “{name}”…", name=external.party),
    }.get(external.kind, tr("The model is thinking…"))


def describe_warning(warning: Warned) -> str:
    return " ".join(
        [word(warning.problem), *[tr("The agent goes on without its tools.")] * warning.of_server]
    )


def describe_kept(directory: Path) -> str:
    return tr("What it had put there is kept in {path}.", path=directory)


def describe_taken_back(paths: Iterable[Path], workspace: Workspace) -> str:
    names = ", ".join(map(workspace.short, paths))
    return tr("The command's changes to {names} were not approved, and have been taken back.", names=names)


def describe_protected(protected: Protected, workspace: Workspace) -> str:
    put_back = tr(
        "The command changed {path}, which the rule “{name}” protects. Ustav put it back as it was."
    )
    lost = tr("The command changed {path}, which the rule “{name}” protects. Ustav could not put it back.")
    return (put_back if protected.put_back else lost).format(
        path=workspace.short(protected.change.path), name=protected.rule.title
    )


def describe_risk(risk: Risk) -> str:
    return {
        Risk.DELETES: tr("deletes files"),
        Risk.WRITES: tr("changes files"),
        Risk.NETWORK: tr("uses the internet"),
        Risk.INSTALLS: tr("installs programs"),
        Risk.ADMINISTRATOR: tr("acts as the administrator"),
        Risk.ENDS_PROGRAMS: tr("closes programs"),
        Risk.CHANGES_GIT: tr("changes git's history"),
        Risk.RUNS_CODE: tr("runs a script"),
    }[risk]


def describe_slash(command: Slash) -> str:
    return {
        Slash.DESCRIBE: tr("Describe this project for the agent"),
        Slash.RULES: tr("Show the rules"),
        Slash.TOOLS: tr("Show the tools"),
        Slash.SKILLS: tr("Show the skills"),
        Slash.SUBAGENTS: tr("Show the subagents"),
        Slash.MEMORY: tr("Show what the agent remembers"),
        Slash.HELP: tr("Show the chat's commands"),
        Slash.UNDO: tr("Undo the latest changes to files"),
        Slash.COMPRESS: tr("Compress the chat into a summary"),
        Slash.NEW: tr("New chat"),
    }[command]


def describe_level(level: Level) -> str:
    return {
        Level.NONE: tr("Ask before each edit, command and web request"),
        Level.EDITS: tr("Edit files freely, ask before all else"),
        Level.ALL: tr("Do everything without asking"),
    }[level]


def describe_retry(retry: Retrying) -> str:
    why = {
        ServerBusy: tr("The server is busy."),
        ServerDropped: tr("The connection broke."),
        ServerSilent: tr("The server fell silent."),
    }.get(type(retry.why), tr("The server reported an error."))
    counts = {"attempt": retry.attempt, "attempts": retry.attempts, "seconds": math.ceil(retry.seconds)}
    return f"{why} " + tr("Try {attempt} of {attempts} in {seconds} s…", **counts)
