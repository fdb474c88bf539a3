"""`read_file` gives a page of a file's text, or a picture."""

import threading
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import is_document, read_document
from ustav.core.documents.plain import MIXED, lines_of
from ustav.core.notices.files import NoVision
from ustav.core.notices.notice import Problem, marked
from ustav.core.settings.schema import Settings
from ustav.core.tools.effects import Read
from ustav.core.tools.files.access import FileAccess, PathArgument
from ustav.core.tools.needs import ActiveSkills, AttachedFiles, RuleFiles
from ustav.core.tools.results import CallSummary, Done, FileRead, ToolResult
from ustav.core.tools.size_limit import CLIPPED, MAX_RESULT_LINES, SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.files import MAX_FILE_BYTES, digest, read_bytes, size_of
from ustav.core.workspace.folders import real
from ustav.core.workspace.pictures import is_picture, read_picture
from ustav.core.workspace.places import outputs_directory


class ReadArguments(Struct):
    absolute_path: PathArgument
    offset: Annotated[int, Meta(ge=0, description="First line, from 0")] = 0
    limit: Annotated[int, Meta(ge=0, description="Number of lines")] = 0


class FileWasRead(CallSummary, tag="read"):
    path: Path
    says = marked("Read")
    icon = "file-search"


def prepare(
    arguments: ReadArguments,
    files: FileAccess,
    attached: AttachedFiles,
    rules: RuleFiles,
    skills: ActiveSkills,
    settings: Settings,
) -> Action:
    path = (location := files.locate(arguments.absolute_path)).path
    if path in attached and not files.workspace.folder_of(path):
        if why := files.ignore.why_private(path.parts[-1:], ""):
            raise Problem(why.but(path=path))
    # The edit guard and a cut instruction both send the model to a rule's file, wherever that is.
    elif not (rules.holds(path) or _is_saved_output(path) or files.is_in_skill(path, skills)):
        files.require_visible(location)

    def run(limit: SizeLimit) -> ToolResult:
        if not is_picture(path.name):
            return read_page(path, arguments.offset, arguments.limit, limit, files.stop)
        picture, model = read_picture(path), settings.require_model()
        if not model.vision:
            raise Problem(NoVision(path=path, model=model.name))
        return ToolResult("[The image follows.]", Done(FileWasRead(path=path)), (FileRead(path),), (picture,))

    return Action((Read((location.entry.parent, path.parent)),), run)


def _is_saved_output(path: Path) -> bool:
    return path.parent == real(outputs_directory())


def read_page(path: Path, start: int, count: int, limit: SizeLimit, stop: threading.Event) -> ToolResult:
    codec = MIXED if _is_saved_output(path) else ""
    is_editable = not (codec or is_document(path.name)) and size_of(path) <= MAX_FILE_BYTES
    data = read_bytes(path) if is_editable else None
    with closing(read_document(path, data, codec).located()) as blocks:
        whole = "".join(blocks) if is_editable else ""
        lines = lines_of([whole] if is_editable else blocks, start, stop)
        kept, more = limit.fit(islice(lines, min(count, MAX_RESULT_LINES) or None))
        more = more or next(lines, None) is not None
    text, end, total = "".join(kept), start + len(kept), whole.count("\n") + bool(whole.rpartition("\n")[2])
    if not kept:
        text = f"[The file has only {total} lines.]" if total else "[There is no text here.]"
    elif more:
        text += f"[Lines {start + 1}-{end}{f' of {total}' * bool(total)}. Go on with offset={end}.]"
    is_clipped = bool(kept) and kept[0].endswith(CLIPPED)
    read = FileRead(path, digest(data), start, start if is_clipped else end if more else None)
    return ToolResult(text, Done(FileWasRead(path=path)), (read,))


READ_FILE = Tool(
    "read_file",
    marked("Read a file"),
    "Read a text file, PDF, DOCX, XLSX or image.",
    prepare,
    for_small_models=True,
)
