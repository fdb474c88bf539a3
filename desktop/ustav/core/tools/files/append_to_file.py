"""`append_to_file` adds lines to a file's end. Without it, a small model overwrites a list to add to it."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.documents.formats import WORD, damage_explained, has_ending
from ustav.core.notices.files import FileMissing
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools import topics
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.needs import Tracking
from ustav.core.tools.tool import Extra, Tool
from ustav.core.workspace.text import with_lf


class AppendArguments(Struct):
    file_path: PathArgument
    content: Annotated[str, Meta(min_length=1)]
    tracked: bool = False


def _to_word_file(arguments: AppendArguments, files: FileAccess, tracking: Tracking) -> ChangeSet:
    from ustav.core.documents.word.edit import WordEditor

    path, before = files.editable_document(arguments.file_path)
    with damage_explained(path):
        editor = WordEditor(before, path, arguments.tracked or tracking.is_due(path))
    return (file_change(path, before, editor.append(with_lf(arguments.content).strip("\n"))),)


def prepare(arguments: AppendArguments, files: FileAccess, tracking: Tracking) -> ChangeSet:
    if has_ending(files.locate(arguments.file_path).path.name, WORD):
        return _to_word_file(arguments, files, tracking)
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
    extras=(Extra(topics.WORD_FILES, arguments=("tracked",)),),
)
