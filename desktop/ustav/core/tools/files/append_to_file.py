"""`append_to_file` adds lines to a file's end. Without it, a small model overwrites a list to add to it."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import ChangeSet
from ustav.core.notices.files import FileMissing
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.tool import Tool
from ustav.core.workspace.text import with_lf


class AppendArguments(Struct):
    file_path: PathArgument
    content: Annotated[str, Meta(min_length=1)]


def prepare(arguments: AppendArguments, files: FileAccess) -> ChangeSet:
    before, text = files.editable_text(arguments.file_path)
    if before is None:
        raise Problem(FileMissing(path=text.path))
    old, lines = text.content, with_lf(arguments.content).rstrip("\n")
    content = f"{old}{lines}\n" if old.endswith("\n") or not old else f"{old}\n{lines}"
    return text_change(before, text, text.rewritten(content))


APPEND = Tool(
    "append_to_file",
    marked("Add to a file's end"),
    "Add lines to the end of a file.",
    prepare,
    edits=True,
    for_small_models=True,
)
