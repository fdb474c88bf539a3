"""A change is shown to a person as the lines, the paragraphs or the cells that differ."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace as amended

from ustav.core.changes.change import Change, Version, are_alike
from ustav.core.changes.copies import Copies, version_at
from ustav.core.documents.cache import Extract
from ustav.core.documents.cell_change import CellChange
from ustav.core.documents.formats import (
    MAX_DOCUMENT_BYTES,
    WORKBOOKS,
    extract_of,
    has_ending,
    is_document,
    read_document,
)
from ustav.core.documents.model import Document
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoCopyGone
from ustav.core.workspace.files import read_bytes
from ustav.core.workspace.line_diff import DiffLine, diff_lines
from ustav.core.workspace.text import split_lines

MAX_DELETED_SHOWN = 10
# The chat stores these, and nobody reads more.
MAX_CELLS, MAX_PARAGRAPHS = 2000, 5000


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
    # A workbook that is changed has these in the place of lines.
    cells: tuple[CellChange, ...] = field(default=(), name="cells")
    # This many more cells or paragraphs differ.
    more: int = field(default=0, name="more")
    # Rejecting the tracked changes of a Word file would give the text that it had.
    is_tracked: bool = field(default=False, name="tracked")

    def count(self, kind: Literal["added", "removed"]) -> int:
        return sum(line.kind == kind for line in self.lines)


def _source_of(version: Version, path: Path) -> Path | bytes:
    if version.data is not None:
        return version.data
    # A file that is about to be deleted has no copy yet.
    is_there = not (version.is_unread or Copies().has(version)) and are_alike(version_at(path), version)
    return path if is_there else Copies().place_of(version, path)


def document_of(version: Version | None, path: Path) -> Document:
    """Return the text that a file has in this version. A link's text is where it leads."""
    if version and (version.data is not None or version.kind == "file"):
        return read_document(path, _source_of(version, path), version.codec)
    return read_document(Path(), version.content.encode(errors="replace") if version else b"")


def extract_in(version: Version, path: Path) -> Extract:
    return extract_of(path, _source_of(version, path))


def changed_lines(change: Change) -> tuple[DiffLine, ...]:
    if change.source:
        return ()
    old, new = (split_lines(document_of(one, change.path).whole()) for one in (change.before, change.after))
    return diff_lines(old, new)


def _paragraphs(old: Extract, new: Extract) -> Iterator[DiffLine]:
    """Clause numbers are no part of what is compared, or a new clause would change all that follow it."""
    sides = [[(n, text) for n, text in enumerate(one.text.split("\n")) if text.strip()] for one in (old, new)]
    was, now = ([text for _, text in side] for side in sides)
    for line in diff_lines(was, now, context=0):
        if line.kind == "gap":
            yield line
            continue
        extract, side = (old, sides[0]) if line.kind == "removed" else (new, sides[1])
        label, part = extract.labels.get(place := side[line.number - 1][0], ("", ""))
        yield amended(line, number=place + 1, label=label, part=part)


def _of_document(change: Change, bare: FileDiff) -> FileDiff:
    path = change.path
    sources = [_source_of(version, path) if version else b"" for version in (change.before, change.after)]
    if has_ending(path.name, WORKBOOKS) and all(sources):
        from ustav.core.documents.excel.differences import cell_changes
        from ustav.core.documents.excel.text import open_book

        contents = (one if isinstance(one, bytes) else read_bytes(one, MAX_DOCUMENT_BYTES) for one in sources)
        old, new = (open_book(data, path) for data in contents)
        cells = cell_changes(old, new)
        has_cells = [any(sheet.rows for sheet in book.sheets) for book in (old, new)]
        kept = tuple(islice(cells, MAX_CELLS))
        return amended(bare, cells=kept, more=sum(1 for _ in cells), empties=has_cells == [True, False])
    was, now = (
        extract_of(path, source) if source else Extract("", "", None, {}, [], []) for source in sources
    )
    lines = tuple(_paragraphs(was, now))
    return amended(
        bare,
        lines=lines[:MAX_PARAGRAPHS],
        more=max(0, len(lines) - MAX_PARAGRAPHS),
        empties=bool(change.after and was.text.strip()) and not now.text.strip(),
        is_tracked=bool(lines) and now.is_tracked_edit_of(was),
    )


def _without_content(change: Change) -> FileDiff:
    return FileDiff(
        change.path, (), change.before is None, change.after is None, change.source, change.goes_to_trash
    )


def diff_of(change: Change) -> FileDiff:
    bare, versions = _without_content(change), filter(None, (change.before, change.after))
    if is_document(change.path.name) and not change.source and all(one.kind == "file" for one in versions):
        return _of_document(change, bare)
    lines = changed_lines(change)
    only_loses = change.after and {line.kind for line in lines if line.text.strip()} == {"removed"}
    return amended(
        bare,
        lines=lines,
        empties=bool(only_loses) and not document_of(change.after, change.path).whole().strip(),
    )


def diffs_of(changes: Sequence[Change]) -> tuple[FileDiff, ...]:
    """A file with no text gets no lines. A directory goes without saying if a file in it is listed."""

    def diff(change: Change) -> FileDiff:
        try:
            # The text of a thousand deleted files would be of no use to anyone.
            return (
                diff_of(change)
                if change.after or len(changes) <= MAX_DELETED_SHOWN
                else _without_content(change)
            )
        except Problem as problem:
            if isinstance(problem.notice, UndoCopyGone):
                raise
            return _without_content(change)

    parents = {change.path.parent for change in changes}
    return tuple(diff(one) for one in changes if one.source or not (one.is_directory and one.path in parents))
