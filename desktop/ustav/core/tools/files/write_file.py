"""`write_file` creates a file, or overwrites all of it."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.documents.formats import is_document
from ustav.core.notices.documents import BadTemplate
from ustav.core.notices.files import FileChanged
from ustav.core.notices.notice import AboutPath, Problem, marked
from ustav.core.tools import topics
from ustav.core.tools.effects import Edit
from ustav.core.tools.files.access import FileAccess, PathArgument, text_change
from ustav.core.tools.files.new_documents import new_document
from ustav.core.tools.needs import AttachedFiles, KnownFiles, OwnFiles, SeenFiles
from ustav.core.tools.tool import Extra, Tool
from ustav.core.workspace.files import digest
from ustav.core.workspace.text import with_lf

_THE_REST = (
    r"остальн\w*(?: \w+){0,3} (?:без изменени|не меня|не измен|оста[её]|остаю|как было|как раньше|так же)"
    r"|(?:далее|дальше|текст|код) без изменени|(?:прежн|существующ|предыдущ)\w+ (?:текст|код|содерж)"
    r"|(?:rest|remainder) of (?:the )?(?:file|code|text|document|content|list|table|lines|rows)"
    r"|(?:existing|previous|original|remaining|other) (?:code|text|content|lines|rows)"
    r"|(?:rest|everything else) (?:\w+ ){0,2}(?:unchanged|same)"
)
# Such words are ordinary prose unless dots, brackets or a comment set them off.
_PLACEHOLDER = re.compile(
    rf"^[^\w\n]{{0,40}}?(?:…|\.\.\.|[(\[<]|#|//|/\*)[^\w\n]{{0,9}}(?:\w+ ){{0,2}}"
    rf"(?:{_THE_REST}|без изменений|unchanged|остальные (?:строки|пункты|записи|разделы)).{{0,60}}$"
    rf"|^.{{0,200}}(?:…|\.\.\.) ?[(\[] ?(?:{_THE_REST}).{{0,60}}$"
    r"|^остальное без изменений[.!]?$|^[ \t]*[(\[]?(?:…|\.\.\.)[)\]]?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)


class WriteArguments(Struct):
    file_path: PathArgument
    content: str
    template: Annotated[str, Meta(description="A .docx letterhead for a new .docx")] = ""


class ReadInPart(AboutPath, tag="read_in_part"):
    says = marked("The agent has read only a part of {path}, so it may not overwrite all of it.")
    advice = "You have read only a part of {path}, and the rest would be lost. Change it with replace."


class PlaceholderWritten(AboutPath, tag="placeholder_written"):
    says = marked("The agent put a placeholder where a part of {path} stood, and that part would be lost.")
    advice = "The line {detail!r} would erase the text that it stands for. Change the file with replace."


def _placeholder(old: str, new: str) -> str:
    """Return a new line that stands for old ones that are gone."""
    old_lines, new_lines = ({line.strip() for line in text.split("\n")} for text in (old, new))
    found = (match[0].strip() for match in _PLACEHOLDER.finditer(new) if old_lines - new_lines)
    # A bare `...` is also a statement in Python, so it counts only where the text has shrunk.
    shrunk = len(new) < 0.8 * len(old)
    return next((line for line in found if line not in old_lines and (shrunk or len(line) > 5)), "")


def prepare(
    arguments: WriteArguments,
    files: FileAccess,
    seen: SeenFiles,
    known: KnownFiles,
    own: OwnFiles,
    attached: AttachedFiles,
) -> Edit:
    template = files.named_file(arguments.template, attached).path if arguments.template.strip() else None
    if is_document((path := files.writable(arguments.file_path)).name):
        return new_document(path, with_lf(arguments.content), template, files, own)
    if template:
        raise Problem(BadTemplate(path=template))
    before, text = files.editable_text(arguments.file_path)
    if before is not None and seen.get(text.path, digest(before)) != digest(before):
        raise Problem(FileChanged(path=text.path))
    if before and known.get(text.path) is False:
        raise Problem(ReadInPart(path=text.path))
    if before and (line := _placeholder(text.content, with_lf(arguments.content))):
        raise Problem(PlaceholderWritten(path=text.path, detail=line))
    # A model that copies a file's text drops the end of its last line.
    lost_ending = text.content.endswith("\n") and arguments.content[-1:] not in ("", "\n", "\r")
    changes = text_change(before, text, text.rewritten(arguments.content + "\n" * lost_ending))
    return Edit(changes, is_blind=bool(text.content.strip()) and text.path not in known)


WRITE_FILE = Tool(
    "write_file",
    marked("Create or overwrite a file"),
    "Create a file, or overwrite all of it.",
    prepare,
    edits=True,
    for_small_models=True,
    extras=(
        Extra(
            topics.DOCUMENTS, "A new .docx or .pdf is made from Markdown, and an .xlsx from Markdown tables."
        ),
        Extra(topics.WORD_FILES, arguments=("template",)),
    ),
)
