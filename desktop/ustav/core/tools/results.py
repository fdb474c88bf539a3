"""A tool's result has a part for the model and a part for the screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ustav.core.notice import Notice
from ustav.core.shell.risks import Risk
from ustav.core.shell.running import Ending
from ustav.core.workspace.diff import DiffLine
from ustav.core.workspace.pictures import Picture


@dataclass(frozen=True)
class FileRead:
    path: Path
    digest: str
    first_line: int
    line_count: int
    # 0 where the file was not read to its end.
    total_lines: int


@dataclass(frozen=True)
class FilesRead:
    files: tuple[FileRead, ...]


@dataclass(frozen=True)
class Found:
    """Files found by name, or lines found by their text."""

    what: Literal["files", "lines"]
    pattern: str
    count: int
    more: bool


@dataclass(frozen=True)
class Command:
    line: str
    description: str
    directory: Path
    risks: tuple[Risk, ...]
    sandboxed: bool


@dataclass(frozen=True)
class CommandRun:
    command: Command
    ending: Ending
    exit_code: int
    output: str
    # False if it may have changed files that undo does not know of.
    covered: bool = True


@dataclass(frozen=True)
class Listing:
    path: Path


@dataclass(frozen=True)
class FileChange:
    path: Path
    digest: str
    created: bool
    lines: tuple[DiffLine, ...]
    deleted: bool = False

    def count(self, kind: Literal["added", "removed"]) -> int:
        return sum(line.kind == kind for line in self.lines)


class PlanStep(Struct, frozen=True):
    step: str
    status: Literal["pending", "in_progress", "completed"]


@dataclass(frozen=True)
class Plan:
    steps: tuple[PlanStep, ...] = ()
    explanation: str = ""


@dataclass(frozen=True)
class Refusal:
    why: Notice
    edit: bool = False
    # The file that an edit was meant for, where that is known.
    path: Path | None = None


Shown = FileRead | FilesRead | Listing | Found | FileChange | CommandRun | Plan | Refusal


@dataclass(frozen=True)
class ToolResult:
    text: str
    shown: Shown
    pictures: tuple[Picture, ...] = ()

    @property
    def reads(self) -> tuple[FileRead, ...]:
        if isinstance(self.shown, FilesRead):
            return self.shown.files
        return (self.shown,) if isinstance(self.shown, FileRead) else ()
