"""`write_file` makes a Word, Excel or PDF file from Markdown here."""

import re
from pathlib import Path

from ustav.core.changes.change import file_change
from ustav.core.documents.formats import MAX_DOCUMENT_BYTES, WORD, damage_explained, ending_of, has_ending
from ustav.core.documents.markdown import as_typed, require_whole_rows
from ustav.core.notices.documents import (
    BadTemplate,
    DocumentNotEditable,
    FormulasKeptAsText,
    WouldBeFlattened,
)
from ustav.core.notices.files import FileTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.tools.effects import Edit
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.needs import OwnFiles
from ustav.core.workspace.files import MIB, digest, read_bytes, read_if_present
from ustav.core.workspace.own_process import run_job

MAX_MARKDOWN_LETTERS = 2 * MIB
_INSTEAD = {
    ".docx": "Change it with replace.",
    ".xlsx": "Change it with edit_cells.",
    ".pdf": "A PDF cannot be changed. Write a new file under another name.",
}


def new_document(path: Path, markdown: str, template: Path | None, files: FileAccess, own: OwnFiles) -> Edit:
    if (ending := ending_of(path.name)) not in _INSTEAD:
        raise Problem(DocumentNotEditable(path=path))
    # One that the model wrote itself, and that nobody has touched since, has nothing to lose.
    if (before := read_if_present(path, MAX_DOCUMENT_BYTES)) and own.get(path) != digest(before):
        raise Problem(WouldBeFlattened(path=path, detail=_INSTEAD[ending]))
    if template and not (ending == ".docx" and has_ending(template.name, WORD)):
        raise Problem(BadTemplate(path=template))
    if len(markdown) > MAX_MARKDOWN_LETTERS:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_MARKDOWN_LETTERS // MIB))
    if fenced := re.fullmatch(r"\s*```(?:markdown|md|csv)\n(.*)\n```\s*", markdown, re.DOTALL):
        markdown = fenced[1]
    require_whole_rows(markdown)
    if ending == ".xlsx":
        from ustav.core.documents.excel.create import workbook_file

        remarks = (FormulasKeptAsText(),) * bool(re.search(r"\|\s*=\w", markdown))
        return Edit((file_change(path, before, workbook_file(markdown)),), remarks=remarks)
    if ending == ".pdf":
        return Edit((file_change(path, before, run_job("pdf", as_typed(markdown), bytes, files.stop)),))
    from ustav.core.documents.word.create import word_file

    letterhead = read_bytes(template, MAX_DOCUMENT_BYTES) if template else None
    with damage_explained(template or path):
        return Edit((file_change(path, before, word_file(markdown, letterhead, template or path)),))
