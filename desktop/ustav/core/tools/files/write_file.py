"""`write_file` creates a file, or overwrites all of it."""

from msgspec import Struct

from ustav.core.changes.change import ChangeSet
from ustav.core.notices.files import FileChanged
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.needs import SeenFiles
from ustav.core.tools.tool import Tool
from ustav.core.workspace.files import digest


class WriteArguments(Struct):
    file_path: PathArgument
    content: str


def prepare(arguments: WriteArguments, files: FileAccess, seen: SeenFiles) -> ChangeSet:
    before, text = files.editable_text(arguments.file_path)
    if before is not None and seen.get(text.path, digest(before)) != digest(before):
        raise Problem(FileChanged(path=text.path))
    # A model that copies a file's text drops the end of its last line.
    lost_ending = text.content.endswith("\n") and arguments.content[-1:] not in ("", "\n", "\r")
    return text_change(before, text, text.rewritten(arguments.content + "\n" * lost_ending))


WRITE_FILE = Tool(
    "write_file",
    marked("Create or overwrite a file"),
    "Create a file, or overwrite all of it.",
    prepare,
    edits=True,
    for_small_models=True,
)
