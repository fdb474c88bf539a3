"""A change to the user's files that can be taken back."""

from pathlib import Path

from msgspec import Struct

from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import swap


class FileEdit(Struct, frozen=True):
    """None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


class Change(Struct, frozen=True):
    edits: tuple[FileEdit, ...]

    def inverse(self) -> "Change":
        return Change(tuple(FileEdit(edit.path, edit.after, edit.before) for edit in reversed(self.edits)))

    def apply(self) -> None:
        """Make all of the edits or none."""
        for done, edit in enumerate(self.edits):
            try:
                if edit.before != edit.after:
                    swap(edit.path, edit.before, edit.after)
            except Problem:
                Change(self.edits[:done]).inverse().apply()
                raise
