"""`run_shell_command` runs a command line."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.files import FileMissing, NotAFolder
from ustav.core.notices.notice import Problem, marked
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import SHELL_TOOL
from ustav.core.shell.output import END_BYTES, MAX_SAVED_BYTES, Output, legible
from ustav.core.shell.parser import NATIVE, Dialect
from ustav.core.shell.risks import risks_of
from ustav.core.tools.effects import Command
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.needs import Terminal
from ustav.core.tools.results import CommandRun, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.files import MIB
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.text import split_lines

# What a variable can hold on Windows, less a margin.
MAX_COMMAND_LENGTH = 30_000


class CommandArguments(Struct):
    command: Annotated[str, Meta(min_length=1, max_length=MAX_COMMAND_LENGTH)]
    description: Annotated[str, Meta(description="What it does, in plain words in the user's language")] = ""
    directory: str = ""


def _both_ends(output: Output, limit: SizeLimit) -> str:
    head = split_lines(legible(output.head))
    kept, more = limit.fit(head)
    if output.size <= END_BYTES and not more and kept == head:
        output.keep_file(False)
        return "".join(kept)
    path = output.keep_file(True)
    extent = (
        f"Its first {MAX_SAVED_BYTES // MIB} MiB are" if output.size > MAX_SAVED_BYTES else "All of it is"
    )
    note = f"[Cut: the output has {output.size} bytes." + (
        f" {extent} in {path} for read_file.]" if path else "]"
    )
    start = "".join(SizeLimit(limit.lines // 3, limit.size // 3).fit(head)[0])
    limit = limit.less(start + note + "\n")
    end = legible(output.tail).encode()[-limit.size :].decode(errors="ignore")
    lines = split_lines(end)
    return f"{start.rstrip()}\n{note}\n{''.join(lines[len(lines) > 1 :][-limit.lines :])}"


def prepare(arguments: CommandArguments, files: FileAccess, terminal: Terminal, settings: Settings) -> Action:
    line, target = arguments.command, files.locate(arguments.directory or ".")
    if "\0" in line or not line.strip():
        raise Problem(BadArguments(detail="the command is empty or holds a NUL"))
    files.require_inside(target)
    if not is_directory(target.path):
        raise Problem((NotAFolder if target.path.exists() else FileMissing)(path=target.entry))
    launch = terminal.runner.plan(line, target.path, settings, terminal.opened_folders)
    risks = risks_of(line, terminal.runner.dialect)
    command = Command(
        line, " ".join(arguments.description.split())[:300], target.path, risks, settings.sandbox
    )

    def run(limit: SizeLimit) -> ToolResult:
        outcome = terminal.runner.run(launch, files.stop, terminal.show_output)
        status = {
            "exit": f"Exit code: {outcome.exit_code}.",
            "timeout": f"Ended after the limit of {settings.shell_timeout_seconds} s.",
            "stop": "The user stopped it.",
        }[outcome.ending] + " A process goes on in the background." * outcome.left_running
        output = _both_ends(outcome.output, limit.less(status + "\n").less_a_remark())
        shown = CommandRun(command, outcome.ending, outcome.exit_code, output)
        return ToolResult(f"{status}\n{output or '[No output.]'}", shown)

    return Action((command,), run)


RUN_COMMAND = Tool(
    SHELL_TOOL,
    marked("Run a command"),
    f"Run a {NATIVE} command. It gets no input."
    + " Join commands with ; and never &&." * (NATIVE is Dialect.POWERSHELL),
    prepare,
    acts=True,
    cue=re.compile(
        r"(?i)\b(run|execut|command|install|build|test|git\b|запус[тк]|выполн|команд|установи|собери|тест)"
    ),
)
