"""run_shell_command."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.files import FileMissing, NotAFolder
from ustav.core.notices.notice import Problem
from ustav.core.shell.command_lists import SHELL_TOOL
from ustav.core.shell.output import END_BYTES, MAX_SAVED_BYTES, Output, legible
from ustav.core.shell.parser import NATIVE
from ustav.core.shell.risks import risks_of
from ustav.core.tools.results import Command, CommandRun, ToolResult
from ustav.core.tools.tool import Prepared, Run, SizeLimit, Tool, ToolContext
from ustav.core.workspace.files import MIB
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.text import split_lines

# What a variable can hold on Windows, less a margin.
MAX_COMMAND_LENGTH = 30_000


class CommandArguments(Struct):
    command: Annotated[str, Meta(min_length=1, max_length=MAX_COMMAND_LENGTH)]
    description: Annotated[str, Meta(description="What it does, in plain words in the user's language")]
    directory: str = ""


def _both_ends(output: Output, room: SizeLimit) -> str:
    head = split_lines(legible(output.head))
    kept, more = room.fit(head)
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
    start = "".join(SizeLimit(room.lines // 3, room.size // 3).fit(head)[0])
    room = room.less(start + note + "\n")
    end = legible(output.tail).encode()[-room.size :].decode(errors="ignore")
    lines = split_lines(end)
    return f"{start.rstrip()}\n{note}\n{''.join(lines[len(lines) > 1 :][-room.lines :])}"


def _prepare_command(arguments: CommandArguments, context: ToolContext) -> Prepared:
    line, target, settings = arguments.command, context.locate(arguments.directory or "."), context.settings
    if "\0" in line or not line.strip():
        raise Problem(BadArguments(detail="the command is empty or holds a NUL"))
    context.require_inside(target)
    if not is_directory(target.path):
        raise Problem((NotAFolder if target.path.exists() else FileMissing)(path=target.entry))
    launch = context.runner.plan(line, target.path, settings, context.opened)
    risks = risks_of(line, context.runner.dialect)
    command = Command(
        line, " ".join(arguments.description.split())[:300], target.path, risks, settings.sandbox
    )

    def action(room: SizeLimit) -> ToolResult:
        outcome = context.runner.run(launch, context.stop, context.show_output)
        status = {
            "exit": f"Exit code: {outcome.exit_code}.",
            "timeout": f"Ended after the limit of {settings.shell_timeout_seconds} s.",
            "stop": "The user stopped it.",
        }[outcome.ending] + " A process goes on in the background." * outcome.left_running
        output = _both_ends(outcome.output, room.less(status + "\n").less_a_remark())
        run = CommandRun(command, outcome.ending, outcome.exit_code, output)
        return ToolResult(f"{status}\n{output or '[No output.]'}", run)

    return Prepared((Run(line, target.path),), action, command)


RUN_COMMAND = Tool(
    SHELL_TOOL, f"Run a {NATIVE} command. It gets no input.", CommandArguments, _prepare_command, acts=True
)
