"""A model may overwrite only what it knows. This works out how much of each file it has had."""

from collections.abc import Sequence
from pathlib import Path

from ustav.core.history.entries import CallRecord, Entry, in_view
from ustav.core.tools.files.write_file import WRITE_FILE
from ustav.core.tools.results import FileRead


def known_files(history: Sequence[Entry]) -> dict[Path, bool]:
    """Tell of each file that the model still has in view whether it has had all of it."""
    pages: dict[Path, list[FileRead]] = {}
    digests: dict[Path, str] = {}
    for record in (entry for entry in in_view(history) if isinstance(entry, CallRecord)):
        for read in record.result.reads:
            # Pages of an older text tell nothing of this one.
            is_same = digests.get(read.path, read.digest) == read.digest
            pages[read.path] = [*pages.get(read.path, ()), read] if is_same else [read]
            digests[read.path] = read.digest
        for change in record.changes:
            digests.pop(change.path, None)
            if change.source in pages:
                pages[change.path] = pages.pop(change.source)
            elif record.call.name == WRITE_FILE.name:
                pages[change.path] = [FileRead(change.path)]
    return {path: _is_whole(reads) for path, reads in pages.items()}


def own_files(history: Sequence[Entry]) -> dict[Path, str]:
    writes = (
        entry for entry in history if isinstance(entry, CallRecord) and entry.call.name == WRITE_FILE.name
    )
    return {
        change.path: change.after.content for record in writes for change in record.changes if change.after
    }


def _is_whole(reads: Sequence[FileRead]) -> bool:
    reached = 0
    for read in sorted(reads, key=lambda read: read.first_line):
        if read.first_line > reached:
            break
        if read.end_line is None:
            return True
        reached = max(reached, read.end_line)
    return False
