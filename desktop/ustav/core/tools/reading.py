"""list_directory and read_file."""

import fnmatch
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notice import Code, Problem
from ustav.core.tools.results import FileRead, Listing, ToolResult
from ustav.core.tools.tool import PathArgument, Prepared, Read, Room, Tool, ToolContext
from ustav.core.workspace.files import digest, read_bytes
from ustav.core.workspace.listing import list_entries
from ustav.core.workspace.text import decode, split_lines

# Kept free for the note that says how to go on.
_NOTE = "\n" + " " * 200


def _fitting(lines: Sequence[str], room: Room) -> list[str]:
    """The first lines that fit. A line too long for any result is clipped, so that paging gets past it."""
    room = room.less(_NOTE)
    kept, size = [], room.size
    for line in lines[: room.lines]:
        size -= len(line.encode(errors="replace"))
        if size < 0:
            break
        kept.append(line)
    if lines and not kept:
        start = lines[0].encode(errors="replace")[: max(0, room.size)].decode(errors="ignore")
        return [f"{start}… [line clipped]\n"]
    return kept


class ListArguments(Struct):
    path: PathArgument
    ignore: Annotated[tuple[str, ...], Meta(description="Glob patterns to leave out")] = ()
    respect_ignore_files: bool = True


def _prepare_listing(arguments: ListArguments, context: ToolContext) -> Prepared:
    target = context.locate(arguments.path)
    try:
        context.require_visible(target, is_directory=True)
    except Problem as problem:
        if arguments.respect_ignore_files or problem.code is not Code.IGNORED:
            raise

    def action(room: Room) -> ToolResult:
        entries = list_entries(target.path, context.ignore)
        patterns = [pattern.removeprefix("**/").rstrip("/") for pattern in arguments.ignore]
        lines = [
            entry.name + ("/\n" if entry.is_directory else "\n")
            for entry in entries
            if not (entry.hidden and arguments.respect_ignore_files)
            and not any(fnmatch.fnmatchcase(entry.name, pattern) for pattern in patterns)
        ]
        kept = _fitting(lines, room)
        text = "".join(kept) or "[Nothing to list.]\n"
        if len(kept) < len(lines):
            text += f"[{len(lines) - len(kept)} more not shown. Narrow the list with `ignore`.]"
        elif len(lines) < len(entries):
            text += f"[{len(entries) - len(lines)} ignored]"
        return ToolResult(text, Listing(target.path))

    return Prepared((Read((target.path,)),), action)


class ReadArguments(Struct):
    absolute_path: PathArgument
    offset: Annotated[int, Meta(ge=0, description="First line, from 0")] = 0
    limit: Annotated[int, Meta(ge=0, description="Number of lines")] = 0


def _prepare_read(arguments: ReadArguments, context: ToolContext) -> Prepared:
    target = context.locate(arguments.absolute_path)
    # The edit guard and a cut instruction both send the model to a rule's file, wherever that is.
    if not context.is_rule_file(target.path):
        context.require_visible(target)

    def action(room: Room) -> ToolResult:
        data = read_bytes(target.path)
        lines, start = split_lines(decode(data, target.path).content), arguments.offset
        kept = _fitting(lines[start : start + (arguments.limit or len(lines))], room)
        text, end = "".join(kept), start + len(kept)
        if not kept:
            text = f"[The file has only {len(lines)} lines.]" if lines else "[The file is empty.]"
        elif end < len(lines):
            text += f"[Lines {start + 1}-{end} of {len(lines)}. Go on with offset={end}.]"
        return ToolResult(text, FileRead(target.path, digest(data), start, len(kept), len(lines)))

    return Prepared((Read((target.entry.parent, target.path.parent)),), action)


LIST_DIRECTORY = Tool("list_directory", "List a directory.", ListArguments, _prepare_listing)
READ_FILE = Tool("read_file", "Read a text file.", ReadArguments, _prepare_read)
