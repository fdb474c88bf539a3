"""list_directory and read_file."""

import fnmatch
import threading
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import document_blocks, is_document
from ustav.core.documents.plain import lines_of, text_blocks
from ustav.core.notices.files import IgnoredFile, NoVision
from ustav.core.notices.notice import Problem
from ustav.core.tools.results import FileRead, Listing, ToolResult
from ustav.core.tools.tool import MAX_RESULT_LINES, PathArgument, Prepared, Read, SizeLimit, Tool, ToolContext
from ustav.core.workspace.directories import list_entries
from ustav.core.workspace.files import MAX_FILE_BYTES, digest, read_bytes, size_of
from ustav.core.workspace.folders import Workspace, real
from ustav.core.workspace.ignore import IgnoreFilter
from ustav.core.workspace.pictures import is_picture, read_picture
from ustav.core.workspace.places import outputs_directory
from ustav.core.workspace.text import decode


class ListArguments(Struct):
    path: PathArgument
    ignore: Annotated[tuple[str, ...], Meta(description="Glob patterns to leave out")] = ()
    respect_ignore_files: bool = True


def _prepare_listing(arguments: ListArguments, context: ToolContext) -> Prepared:
    target, ignore = context.locate(arguments.path), context.ignore
    try:
        context.require_visible(target, is_directory=True)
    except Problem as problem:
        if context.is_skill_file(target.path):
            ignore = IgnoreFilter(
                Workspace((target.path,)), (), context.settings.file_filtering.secrets, False
            )
        elif arguments.respect_ignore_files or not isinstance(problem.notice, IgnoredFile):
            raise

    def action(room: SizeLimit) -> ToolResult:
        entries = list_entries(target.path, ignore)
        patterns = [pattern.removeprefix("**/").rstrip("/") for pattern in arguments.ignore]
        lines = [
            entry.name + ("/\n" if entry.is_directory else "\n")
            for entry in entries
            if not (entry.hidden and arguments.respect_ignore_files)
            and not any(fnmatch.fnmatchcase(entry.name, pattern) for pattern in patterns)
        ]
        kept, more = room.fit(lines)
        text = "".join(kept) or "[Nothing to list.]\n"
        if more:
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
    path = target.path
    if path in context.handed_over and not context.workspace.folder_of(path):
        if why := context.ignore.why_private(path.parts[-1:], ""):
            raise Problem(why.but(path=path))
    # The edit guard and a cut instruction both send the model to a rule's file, wherever that is.
    elif not (context.is_rule_file(path) or _is_saved_output(path) or context.is_skill_file(path)):
        context.require_visible(target)

    def action(room: SizeLimit) -> ToolResult:
        if not is_picture(path.name):
            return read_page(path, arguments.offset, arguments.limit, room, context.stop)
        picture, model = read_picture(path), context.settings.require_model()
        if not model.vision:
            raise Problem(NoVision(path=path, model=model.name))
        return ToolResult("[The image follows.]", FileRead(path, "", 0, 0, 0), (picture,))

    return Prepared((Read((target.entry.parent, path.parent)),), action)


def _is_saved_output(path: Path) -> bool:
    return path.parent == real(outputs_directory())


def read_page(path: Path, start: int, limit: int, room: SizeLimit, stop: threading.Event) -> ToolResult:
    seen, total = "", 0
    if is_document(path.name):
        blocks = document_blocks(path)
    elif size_of(path) > MAX_FILE_BYTES or _is_saved_output(path):
        blocks = text_blocks(path, surely_text=_is_saved_output(path))
    else:
        data = read_bytes(path)
        content = decode(data, path).content if data else ""
        seen, total = digest(data), content.count("\n") + bool(content.rpartition("\n")[2])
        blocks = (block for block in [content])
    with closing(blocks):
        lines = lines_of(blocks, start, stop)
        kept, more = room.fit(islice(lines, min(limit, MAX_RESULT_LINES) or None))
        more = more or next(lines, None) is not None
    text, end = "".join(kept), start + len(kept)
    if not kept:
        text = f"[The file has only {total} lines.]" if total else "[There is no text here.]"
    elif more:
        text += f"[Lines {start + 1}-{end}{f' of {total}' * bool(total)}. Go on with offset={end}.]"
    return ToolResult(text, FileRead(path, seen, start, len(kept), total))


LIST_DIRECTORY = Tool("list_directory", "List a directory.", ListArguments, _prepare_listing)
READ_FILE = Tool("read_file", "Read a text file, PDF, DOCX, XLSX or image.", ReadArguments, _prepare_read)
