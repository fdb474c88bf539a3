"""A change is shown to a person as the lines that differ."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from ustav.core.changes.change import Change, Version
from ustav.core.changes.copies import Copies
from ustav.core.documents.formats import read_document
from ustav.core.documents.model import Document
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoCopyGone
from ustav.core.workspace.line_diff import DiffLine, diff_lines
from ustav.core.workspace.text import split_lines


class FileDiff(Struct, frozen=True, omit_defaults=True):
    path: Path = field(name="path")
    lines: tuple[DiffLine, ...] = field(default=(), name="lines")
    created: bool = field(default=False, name="created")
    deleted: bool = field(default=False, name="deleted")
    source: Path | None = field(default=None, name="from")

    def count(self, kind: Literal["added", "removed"]) -> int:
        return sum(line.kind == kind for line in self.lines)


def document_of(version: Version | None, path: Path) -> Document:
    """Return the text that a file has in this version. A link's text is where it leads."""
    if version and version.data is not None:
        return read_document(path, version.data, version.codec)
    if version and version.kind == "file":
        return read_document(path, Copies().place_of(version, path), version.codec)
    return read_document(Path(), version.content.encode(errors="replace") if version else b"")


def changed_lines(change: Change) -> tuple[DiffLine, ...]:
    if change.source:
        return ()
    texts = (document_of(one, change.path).whole(True) for one in (change.before, change.after))
    return diff_lines(*map(split_lines, texts))


def diffs_of(changes: Iterable[Change]) -> tuple[FileDiff, ...]:
    """A file that has no text to compare gets no lines. A directory is listed only if it is moved."""

    def diff(change: Change) -> FileDiff:
        try:
            lines = changed_lines(change)
        except Problem as problem:
            if isinstance(problem.notice, UndoCopyGone):
                raise
            lines = ()
        return FileDiff(change.path, lines, change.before is None, change.after is None, change.source)

    return tuple(diff(change) for change in changes if change.source or not change.is_directory)
