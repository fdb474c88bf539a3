"""What a tool call did, in a line."""

import math
from collections.abc import Iterable
from pathlib import Path

from ustav.core.agent.approvals import Level
from ustav.core.agent.slash import Slash
from ustav.core.models.retrying import Retrying
from ustav.core.notice import Code
from ustav.core.shell.risks import Risk
from ustav.core.tools.results import (
    CommandRun,
    FileChange,
    FileRead,
    FilesRead,
    Found,
    Listing,
    Plan,
    Refusal,
    Shown,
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
        case Refusal():
            sentence = word(shown.why, workspace)
            return f"{sentence} {tr('The file was not changed.')}" if shown.edit else sentence, ""


def describe_taken_back(paths: Iterable[Path], workspace: Workspace) -> str:
    names = ", ".join(map(workspace.short, paths))
    return tr("The command's changes to {names} were not approved, and have been taken back.", names=names)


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
        "update_plan": tr("Keep a plan"),
    }[name]


def describe_slash(command: Slash) -> str:
    return {
        Slash.UNDO: tr("Undo the latest changes to files"),
        Slash.COMPRESS: tr("Compress the chat into a summary"),
        Slash.NEW: tr("New chat"),
    }[command]


def describe_level(level: Level) -> str:
    return {
        Level.NONE: tr("Ask before each edit and command"),
        Level.EDITS: tr("Edit files freely, ask before commands"),
        Level.ALL: tr("Edit and run commands without asking"),
    }[level]


def describe_retry(retry: Retrying) -> str:
    why = {
        Code.SERVER_BUSY: tr("The server is busy."),
        Code.SERVER_DROPPED: tr("The connection broke."),
        Code.SERVER_SILENT: tr("The server fell silent."),
    }.get(retry.why.code, tr("The server reported an error."))
    counts = {"attempt": retry.attempt, "attempts": retry.attempts, "seconds": math.ceil(retry.seconds)}
    return f"{why} " + tr("Try {attempt} of {attempts} in {seconds} s…", **counts)
