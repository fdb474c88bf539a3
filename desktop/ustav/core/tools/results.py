"""A tool's result has a part for the model and a part for the screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ustav.core.notice import Notice
from ustav.core.workspace.diff import DiffLine


@dataclass(frozen=True)
class FileRead:
    path: Path
    digest: str
    first_line: int
    line_count: int
    total_lines: int


@dataclass(frozen=True)
class Listing:
    path: Path


@dataclass(frozen=True)
class FileChange:
    path: Path
    digest: str
    created: bool
    lines: tuple[DiffLine, ...]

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


Shown = FileRead | Listing | FileChange | Plan | Refusal


@dataclass(frozen=True)
class ToolResult:
    text: str
    shown: Shown
