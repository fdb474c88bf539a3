"""`replace` changes exact text in a text file or a Word file."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.documents.formats import WORD, damage_explained, has_ending
from ustav.core.notices.calls import NothingToChange, TextCountDiffers, TextNotFound
from ustav.core.notices.files import FileMissing, FileTooLarge
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools import topics
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.files.near_text import lines_with, nearest_lines, respelled
from ustav.core.tools.needs import Tracking
from ustav.core.tools.tool import Extra, Tool
from ustav.core.workspace.files import MAX_FILE_BYTES, MIB
from ustav.core.workspace.text import with_lf


class ReplaceArguments(Struct):
    file_path: PathArgument
    old_string: Annotated[str, Meta(min_length=1, description="Exact text, unique in the file")]
    new_string: str
    expected_replacements: Annotated[int, Meta(ge=1)] = 1
    tracked: Annotated[bool, Meta(description="In a .docx, as tracked changes")] = False


def _as_in(content: str, arguments: ReplaceArguments) -> tuple[str, str]:
    return respelled(content, with_lf(arguments.old_string), with_lf(arguments.new_string))


def _found(content: str, arguments: ReplaceArguments, path: Path) -> tuple[str, str]:
    """Return the old text and the new, or say why the old is not there as often as expected."""
    (old, new), expected = _as_in(content, arguments), arguments.expected_replacements
    if not (found := content.count(old)):
        near = nearest_lines(content, old)
        raise Problem(TextNotFound(path=path, detail=f"The nearest text is:\n{near}" * bool(near)))
    if found != expected:
        raise Problem(
            TextCountDiffers(path=path, found=found, expected=expected, detail=lines_with(content, old))
        )
    if found * len(new) > MAX_FILE_BYTES:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_FILE_BYTES // MIB))
    return old, new


def _in_word_file(arguments: ReplaceArguments, files: FileAccess, tracking: Tracking) -> ChangeSet:
    from ustav.core.documents.word.edit import MARKED, VIEWS, WordEditor

    path, before = files.editable_document(arguments.file_path)
    with damage_explained(path):
        editor = WordEditor(before, path, arguments.tracked or tracking.is_due(path))
    view = next((n for n in VIEWS if _as_in(text := editor.text(n), arguments)[0] in text), MARKED)
    old, new = _found(editor.text(view), arguments, path)
    if old == new or (after := editor.replace(view, old, new)) is None:
        raise Problem(NothingToChange(path=path))
    return (file_change(path, before, after),)


def prepare(arguments: ReplaceArguments, files: FileAccess, tracking: Tracking) -> ChangeSet:
    if has_ending(files.locate(arguments.file_path).path.name, WORD):
        return _in_word_file(arguments, files, tracking)
    before, text = files.editable_text(arguments.file_path)
    if before is None:
        raise Problem(FileMissing(path=text.path))
    return text_change(before, text, text.encoded(text.replaced(*_found(text.content, arguments, text.path))))


REPLACE = Tool(
    "replace",
    marked("Change a file's text"),
    "Replace exact text in a file.",
    prepare,
    edits=True,
    for_small_models=True,
    extras=(
        Extra(
            topics.WORD_FILES,
            "A .docx keeps its formatting, and a new line makes a new paragraph or table row.",
            ("tracked",),
        ),
    ),
)
