"""A text that the user takes out of Ustav is saved here, in the format that its file's name asks for."""

import threading
from pathlib import Path

from ustav.core.documents.formats import PDF, WORD, has_ending
from ustav.core.documents.locks import require_closed
from ustav.core.documents.markdown import as_typed
from ustav.core.workspace.files import write_bytes
from ustav.core.workspace.own_process import run_job


def save_markdown(path: Path, markdown: str) -> None:
    require_closed(path)
    data = markdown.encode(errors="replace")
    if has_ending(path.name, WORD):
        from ustav.core.documents.word.create import word_file

        data = word_file(data.decode(), None, path)
    elif has_ending(path.name, PDF):
        data = run_job("pdf", as_typed(data.decode()), bytes, threading.Event())
    write_bytes(path, data)
