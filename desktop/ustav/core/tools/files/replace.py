"""`replace` changes exact text in a file."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import ChangeSet
from ustav.core.notices.calls import TextCountDiffers, TextNotFound
from ustav.core.notices.files import FileMissing, FileTooLarge
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.files.near_text import lines_with, nearest_lines, respelled
from ustav.core.tools.tool import Tool
from ustav.core.workspace.files import MAX_FILE_BYTES, MIB
from ustav.core.workspace.text import with_lf


class ReplaceArguments(Struct):
    file_path: PathArgument
    old_string: Annotated[str, Meta(min_length=1, description="Exact text, unique in the file")]
    new_string: str
    expected_replacements: Annotated[int, Meta(ge=1)] = 1


def prepare(arguments: ReplaceArguments, files: FileAccess) -> ChangeSet:
    before, text = files.editable_text(arguments.file_path)
    if before is None:
        raise Problem(FileMissing(path=text.path))
    content, expected = text.content, arguments.expected_replacements
    old, new = respelled(content, with_lf(arguments.old_string), with_lf(arguments.new_string))
    if not (found := content.count(old)):
        near = nearest_lines(content, old)
        raise Problem(TextNotFound(path=text.path, detail=f"The nearest text is:\n{near}" * bool(near)))
    if found != expected:
        where = lines_with(content, old)
        raise Problem(TextCountDiffers(path=text.path, found=found, expected=expected, detail=where))
    if found * len(new) > MAX_FILE_BYTES:
        raise Problem(FileTooLarge(path=text.path, mebibytes=MAX_FILE_BYTES // MIB))
    return text_change(before, text, text.encoded(text.replaced(old, new)))


REPLACE = Tool(
    "replace",
    marked("Change a file's text"),
    "Replace exact text in a file.",
    prepare,
    edits=True,
    for_small_models=True,
)
