"""A change is shown to a person as the lines that differ."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from ustav.core.changes.change import Change, Version, are_alike
from ustav.core.changes.copies import Copies, version_at
from ustav.core.documents.formats import read_document
from ustav.core.documents.model import Document
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoCopyGone
from ustav.core.workspace.line_diff import DiffLine, diff_lines
from ustav.core.workspace.text import split_lines

MAX_DELETED_SHOWN = 10


class FileDiff(Struct, frozen=True, omit_defaults=True):
    path: Path = field(name="path")
    lines: tuple[DiffLine, ...] = field(default=(), name="lines")
    created: bool = field(default=False, name="created")
    deleted: bool = field(default=False, name="deleted")
    source: Path | None = field(default=None, name="from")
    # No copy is kept, and the file goes to the system's trash.
    trashed: bool = field(default=False, name="trashed")
    # A file that had text is left with none.
    empties: bool = field(default=False, name="empties")

    def count(self, kind: Literal["added", "removed"]) -> int:
        return sum(line.kind == kind for line in self.lines)


def document_of(version: Version | None, path: Path) -> Document:
    """Return the text that a file has in this version. A link's text is where it leads."""
    if version and version.data is not None:
        return read_document(path, version.data, version.codec)
    if version and version.kind == "file":
        # A file that is about to be deleted has no copy yet.
        is_there = not (version.is_unread or Copies().has(version)) and are_alike(version_at(path), version)
        return read_document(path, path if is_there else Copies().place_of(version, path), version.codec)
    return read_document(Path(), version.content.encode(errors="replace") if version else b"")


def changed_lines(change: Change) -> tuple[DiffLine, ...]:
    if change.source:
        return ()
    texts = (document_of(one, change.path).whole(True) for one in (change.before, change.after))
    return diff_lines(*map(split_lines, texts))


def _empties(change: Change, lines: Sequence[DiffLine]) -> bool:
    with_text = {line.kind for line in lines if line.text.strip()}
    return (
        bool(change.after)
        and with_text == {"removed"}
        and not document_of(change.after, change.path).whole().strip()
    )


def diffs_of(changes: Sequence[Change]) -> tuple[FileDiff, ...]:
    """A file with no text gets no lines. A directory goes without saying if a file in it is listed."""

    def diff(change: Change) -> FileDiff:
        try:
            # The text of a thousand deleted files would be of no use to anyone.
            lines = changed_lines(change) if change.after or len(changes) <= MAX_DELETED_SHOWN else ()
        except Problem as problem:
            if isinstance(problem.notice, UndoCopyGone):
                raise
            lines = ()
        return FileDiff(
            change.path,
            lines,
            change.before is None,
            change.after is None,
            change.source,
            change.goes_to_trash,
            bool(lines) and _empties(change, lines),
        )

    parents = {change.path.parent for change in changes}
    return tuple(diff(one) for one in changes if one.source or not (one.is_directory and one.path in parents))
