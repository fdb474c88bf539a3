"""`read_file` gives a page of a file's text, or a picture."""

import threading
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import (
    MAX_DOCUMENT_BYTES,
    damage_explained,
    extract_of,
    is_document,
    read_document,
)
from ustav.core.documents.plain import MIXED, lines_of
from ustav.core.notices.documents import PageWithoutText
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
from ustav.core.workspace.pictures import LONGEST_SIDE, Picture, is_picture, picture_of, read_picture
from ustav.core.workspace.places import outputs_directory

MAX_SCANS = 4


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
    # The edit guard and a cut instruction both send the model to a rule's file, wherever that is.
    if not (rules.holds(path) or _is_saved_output(path) or files.is_in_skill(path, skills)):
        files.named_file(arguments.absolute_path, attached)

    def run(limit: SizeLimit) -> ToolResult:
        if not is_picture(path.name):
            sees = settings.require_model().vision
            return read_page(path, arguments.offset, arguments.limit, limit, files.stop, sees)
        picture, model = read_picture(path), settings.require_model()
        if not model.vision:
            raise Problem(NoVision(path=path, model=model.name))
        return ToolResult("[The image follows.]", Done(FileWasRead(path=path)), (FileRead(path),), (picture,))

    return Action((Read((location.entry.parent, path.parent)),), run)


def _is_saved_output(path: Path) -> bool:
    return path.parent == real(outputs_directory())


def _scans(path: Path, pages: list[int]) -> tuple[Picture, ...]:
    from ustav.core.documents.pdf.library import Pdf

    with damage_explained(path), closing(Pdf(read_bytes(path, MAX_DOCUMENT_BYTES), path)) as pdf:
        return tuple(picture_of(pdf.picture(page, LONGEST_SIDE)) for page in pages)


def _of_document(
    path: Path, start: int, count: int, limit: SizeLimit, stop: threading.Event, sees: bool
) -> ToolResult:
    size_of(path)
    extract = extract_of(path, stop=stop)
    lines, section = extract.marked.split("\n")[:-1], extract.section_of(start)
    heading = f"[In {section}]\n" if section and section == extract.section_of(start - 1) else ""
    end = start + min(count or MAX_RESULT_LINES, MAX_RESULT_LINES)
    # Each page that is a scan has the line that says so last.
    ends = [line for line, _ in extract.sections[1:]] + [len(lines)]
    blank = (one.page for one in extract.left_out(path) if isinstance(one, PageWithoutText) and sees)
    scans = [page for page in blank if start < ends[page - 1] <= end]
    end = ends[scans[MAX_SCANS - 1] - 1] if len(scans) > MAX_SCANS else end
    kept = limit.less(heading).fit(f"{line}\n" for line in lines[start:end])[0]
    end = start + len(kept)
    text = (
        heading + "".join(kept)
        if kept
        else f"[The file has only {len(lines)} lines.]"
        if lines
        else "[There is no text here.]"
    )
    if scans := [page for page in scans if ends[page - 1] <= end]:
        text += f"[Page {', '.join(map(str, scans))}: the pictures follow.]"
    text += f"[Lines {start + 1}-{end} of {len(lines)}. Go on with offset={end}.]" * (end < len(lines))
    read = FileRead(path, "", start, end if end < len(lines) else None)
    return ToolResult(text, Done(FileWasRead(path=path)), (read,), _scans(path, scans) if scans else ())


def read_page(
    path: Path, start: int, count: int, limit: SizeLimit, stop: threading.Event, sees: bool = False
) -> ToolResult:
    """A model that `sees` gets the pages that are scans as pictures."""
    if is_document(path.name):
        return _of_document(path, start, count, limit, stop, sees)
    codec = MIXED if _is_saved_output(path) else ""
    is_editable = not codec and size_of(path) <= MAX_FILE_BYTES
    data = read_bytes(path) if is_editable else None
    with closing(read_document(path, data, codec).for_model()) as blocks:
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
    "Read a text file, document, workbook or image.",
    prepare,
    for_small_models=True,
)
