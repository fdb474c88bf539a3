"""replace and write_file."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import is_document
from ustav.core.notices.calls import NothingToChange, TextCountDiffers, TextNotFound
from ustav.core.notices.files import (
    FileChanged,
    FileMissing,
    FileNotText,
    FileTooLarge,
    IgnoredFile,
    SecretFile,
)
from ustav.core.notices.notice import Problem
from ustav.core.tools.results import FileChange, ToolResult
from ustav.core.tools.tool import PathArgument, Prepared, SizeLimit, Target, Tool, ToolContext, Write
from ustav.core.workspace.files import MAX_FILE_BYTES, MIB, digest, read_text, require_writable, swap
from ustav.core.workspace.folders import real
from ustav.core.workspace.line_diff import diff_lines
from ustav.core.workspace.pictures import is_picture
from ustav.core.workspace.text import Text, split_lines, with_lf


def _writable_target(typed: str, context: ToolContext) -> Target:
    target = context.locate(typed)
    try:
        context.require_visible(target)
    except Problem as problem:
        # An ignored file may be created: that shows the model nothing and destroys nothing.
        in_git = any(part.casefold() == ".git" for part in target.path.parts)
        if not isinstance(problem.notice, IgnoredFile | SecretFile) or in_git or target.path.exists():
            raise
    require_writable(target.path)
    if is_document(target.path.name) or is_picture(target.path.name):  # Text under such a name opens nowhere.
        raise Problem(FileNotText(path=target.path))
    return target


def _prepared(
    target: Target, old: Text, before: bytes | None, content: str, after: bytes, context: ToolContext
) -> Prepared:
    path, content = target.path, with_lf(content)
    if after == before:
        raise Problem(NothingToChange(path=path))
    if len(after) > MAX_FILE_BYTES:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_FILE_BYTES // MIB))
    lines = diff_lines(split_lines(old.content), split_lines(content))
    change = FileChange(path, digest(after), before is None, lines)

    def action(_: SizeLimit) -> ToolResult:
        # The approval may have taken hours, in which the folder may have moved or become a link.
        context.workspace.require_present()
        if real(path) != path:
            raise Problem(FileChanged(path=path))
        swap(path, before, after)
        verb = "Created" if change.created else "Changed"
        return ToolResult(f"{verb} {context.workspace.for_model(path)}.", change)

    return Prepared((Write(path, target.entry, old.content, content),), action, change)


class ReplaceArguments(Struct):
    file_path: PathArgument
    old_string: Annotated[str, Meta(min_length=1, description="Exact text, unique in the file")]
    new_string: str
    expected_replacements: Annotated[int, Meta(ge=1)] = 1


def _prepare_replace(arguments: ReplaceArguments, context: ToolContext) -> Prepared:
    path = (target := _writable_target(arguments.file_path, context)).path
    before, text = read_text(path)
    if before is None:
        raise Problem(FileMissing(path=path))
    expected = arguments.expected_replacements
    found = text.content.count(with_lf(arguments.old_string))
    if found != expected:
        differs = TextCountDiffers(path=path, found=found, expected=expected)
        raise Problem(differs if found else TextNotFound(path=path))
    if found * len(arguments.new_string) > MAX_FILE_BYTES:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_FILE_BYTES // MIB))
    exact = text.replaced(arguments.old_string, arguments.new_string)
    return _prepared(target, text, before, exact, text.encoded(exact), context)


class WriteArguments(Struct):
    file_path: PathArgument
    content: str


def _prepare_write(arguments: WriteArguments, context: ToolContext) -> Prepared:
    path = (target := _writable_target(arguments.file_path, context)).path
    before, text = read_text(path)
    if before is not None and context.seen.get(path, digest(before)) != digest(before):
        raise Problem(FileChanged(path=path))
    return _prepared(target, text, before, arguments.content, text.rewritten(arguments.content), context)


REPLACE = Tool(
    "replace", "Replace exact text in a file.", ReplaceArguments, _prepare_replace, acts=True, edits=True
)
WRITE_FILE = Tool(
    "write_file",
    "Create a file, or overwrite all of it.",
    WriteArguments,
    _prepare_write,
    acts=True,
    edits=True,
)
