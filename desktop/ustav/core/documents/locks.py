"""A document that is open elsewhere, or that has a signature beside it, has to stay as it is."""

import os
from pathlib import Path

from ustav.core.documents.formats import DELIMITED, WORD, has_ending, is_document
from ustav.core.notices.documents import DocumentOpen, DocumentSigned
from ustav.core.notices.notice import Problem

_SIGNATURES = (".sig", ".sgn", ".p7s")


def require_closed(path: Path) -> None:
    """The program that has it open would save its own version over the change, or refuse to save."""
    if not (is_document(path.name) or has_ending(path.name, DELIMITED)) or not os.path.lexists(path):
        return
    marks = [f"~${path.name}", f".~lock.{path.name}#"]
    if has_ending(path.name, WORD):  # Word puts its two signs over the first letters of a longer name.
        marks.append(f"~${path.name[min(2, max(0, len(path.stem) - 6)) :]}")
    if mark := next((mark for mark in marks if os.path.lexists(path.with_name(mark))), ""):
        raise Problem(DocumentOpen(path=path, mark=mark))


def require_no_signature_beside(path: Path) -> None:
    if any(os.path.lexists(path.with_name(path.name + ending)) for ending in _SIGNATURES):
        raise Problem(DocumentSigned(path=path))
