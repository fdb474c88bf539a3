"""A change to the user's files that can be taken back."""

from dataclasses import dataclass
from pathlib import Path

from ustav.core.notice import Problem
from ustav.core.workspace.files import swap


@dataclass(frozen=True)
class FileEdit:
    """None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class Change:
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
