"""What a tool call did, in a line."""

import math
from collections.abc import Iterable
from pathlib import Path

from ustav.core.calls.approvals import Level
from ustav.core.chat.slash_commands import Slash
from ustav.core.history.entries import Protected
from ustav.core.history.events import Waiting, Warned
from ustav.core.models.retries import Retrying
from ustav.core.notices.models import ServerBusy, ServerDropped, ServerSilent
from ustav.core.shell.risks import Risk
from ustav.core.tools.results import (
    CommandRun,
    Delegated,
    ExternalCall,
    FileChange,
    FileRead,
    FilesRead,
    Found,
    Listing,
    PageRead,
    Plan,
    Refusal,
    Remembered,
    ServerRun,
    Shown,
    SkillLoaded,
    TaskState,
    WebFound,
)
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import number, tr, trn
from ustav.wording.notices import word


def describe_call(shown: Shown, workspace: Workspace) -> tuple[str, str]:
    """The words, and the path or command that follows them."""
    match shown:
        case FileRead():
            return tr("Read"), workspace.short(shown.path)
        case FilesRead():
            return trn("Read {n} file", "Read {n} files", len(shown.files)), ""
        case Found():
            count = number(shown.count) + "+" * shown.more
            by_name, by_text = tr("Files found by name: {count}"), tr("Lines found: {count}")
            return (by_name if shown.what == "files" else by_text).format(count=count) + " ·", shown.pattern
        case CommandRun():
            words = {"exit": tr("Ran"), "timeout": tr("Timed out"), "stop": tr("Stopped")}[shown.ending]
            return tr("Failed") if shown.ending == "exit" and shown.exit_code else words, shown.command.line
        case Listing():
            return tr("Looked into"), workspace.short(shown.path)
        case FileChange():
            return tr("Created") if shown.created else tr("Changed"), workspace.short(shown.path)
        case Plan():
            return tr("Updated the plan"), ""
        case PageRead():
            return tr("Read the page"), shown.link.address
        case WebFound():
            on_web, in_docs = tr("Found on the web: {count}"), tr("Found in documentation: {count}")
            return (in_docs if shown.in_docs else on_web).format(count=len(shown.links)) + " ·", shown.query
        case Remembered():
            return tr("Remembered"), shown.fact
        case SkillLoaded():
            return tr("Took up the skill"), shown.name
        case ServerRun():
            return tr("Failed") if shown.failed else tr(
                "Used"
            ), f"{shown.external.party} · {shown.external.what}"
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
            return f"{sentence} {tr('The file was not changed.')}" if shown.edit else sentence, ""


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
    return f"{word(warning.problem)} {tr('The agent goes on without its tools.')}"


def describe_taken_back(paths: Iterable[Path], workspace: Workspace) -> str:
    names = ", ".join(map(workspace.short, paths))
    return tr("The command's changes to {names} were not approved, and have been taken back.", names=names)


def describe_protected(protected: Protected, workspace: Workspace) -> str:
    put_back = tr(
        "The command changed {path}, which the rule “{name}” protects. Ustav put it back as it was."
    )
    lost = tr("The command changed {path}, which the rule “{name}” protects. Ustav could not put it back.")
    return (put_back if protected.put_back else lost).format(
        path=workspace.short(protected.change.path), name=protected.rule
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


def tool_title(name: str) -> str:
    return {
        "list_directory": tr("Look into a folder"),
        "read_file": tr("Read a file"),
        "read_many_files": tr("Read several files"),
        "glob": tr("Find files by name"),
        "search_file_content": tr("Search in files"),
        "replace": tr("Change a file's text"),
        "write_file": tr("Create or overwrite a file"),
        "run_shell_command": tr("Run a command"),
        "web_fetch": tr("Read a web page"),
        "google_web_search": tr("Search the web"),
        "docs_search": tr("Search documentation"),
        "save_memory": tr("Remember a fact"),
        "activate_skill": tr("Take up a skill"),
        "update_plan": tr("Keep a plan"),
        "run_subagent": tr("Start a subagent"),
    }[name]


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
