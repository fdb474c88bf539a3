"""`delete_files` deletes files and directories so that undo or the system's trash can bring them back."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import Change, ChangeSet, Version
from ustav.core.changes.copies import version_at
from ustav.core.notices.notice import AboutPath, Notice, Problem, marked
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.tool import Tool
from ustav.core.workspace.folders import is_directory

MAX_PATHS, MAX_DELETED_FILES = 5000, 20_000
MAX_COPIED_BYTES = 500 * 10**6


class DeleteArguments(Struct):
    paths: Annotated[tuple[Annotated[str, Meta(min_length=1)], ...], Meta(min_length=1, max_length=MAX_PATHS)]


class HoldsHiddenFiles(AboutPath, tag="holds_hidden_files"):
    says = marked("{path} holds files that are hidden from the agent, so it was not deleted.")
    advice = "{path} holds hidden files, which you may not delete. Name the other files, or tell the user."


class TooManyToDelete(Notice, tag="too_many_to_delete"):
    limit: int
    says = marked("The agent can delete up to {limit} files and folders at once.")
    advice = "That is over the limit of {limit} files and folders. Delete fewer at once."


def _with_contents(path: Path) -> Iterator[Path]:
    yield path
    for directory, directories, names in () if path.is_symlink() else os.walk(path):
        yield from (Path(directory, name) for name in (*directories, *names))


def prepare(arguments: DeleteArguments, files: FileAccess) -> ChangeSet:
    tops = list(map(files.existing_entry, arguments.paths))
    paths = set(islice(chain.from_iterable(map(_with_contents, tops)), MAX_DELETED_FILES + 1))
    if len(paths) > MAX_DELETED_FILES:
        raise Problem(TooManyToDelete(limit=MAX_DELETED_FILES))
    for top in tops:
        if next(files.hidden_below(top), None):
            raise Problem(HoldsHiddenFiles(path=top))
    changes, size = [], 0
    # The smallest get the copies, and what there is no room to copy goes to the trash.
    for file_size, path in sorted((path.lstat().st_size, path) for path in paths):
        size += file_size
        is_copied = size <= MAX_COPIED_BYTES or path.is_symlink() or is_directory(path)
        changes.append(Change(path, version_at(path) if is_copied else Version("file"), None))
    return tuple(sorted(changes, key=lambda change: change.path.parts))


DELETE_FILES = Tool(
    "delete_files",
    marked("Delete files"),
    "Delete files and folders. The user can undo it.",
    prepare,
    edits=True,
    cue=re.compile(r"(?i)\b(delet|remov|eras|clean|удал|сотри|стереть|убер|убра|(по|о)чист)"),
)
