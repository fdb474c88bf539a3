"""A tool's result has a part for the model and a part for the screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from ustav.core.notices.notice import Notice
from ustav.core.shell.risks import Risk
from ustav.core.shell.runner import Ending
from ustav.core.workspace.line_diff import DiffLine
from ustav.core.workspace.pictures import Picture


class Stored(Struct, frozen=True, tag=True, omit_defaults=True):
    """Chats keep these, and all that they hold, by the names of classes and fields. Names never change,
    and a new field needs a default."""


class FileRead(Stored, frozen=True):
    path: Path
    digest: str
    first_line: int
    line_count: int
    # 0 where the file was not read to its end.
    total_lines: int


class FilesRead(Stored, frozen=True):
    files: tuple[FileRead, ...]


class Found(Stored, frozen=True):
    """Files found by name, or lines found by their text."""

    what: Literal["files", "lines"]
    pattern: str
    count: int
    more: bool


class Command(Struct, frozen=True):
    line: str
    description: str
    directory: Path
    risks: tuple[Risk, ...]
    sandboxed: bool


class CommandRun(Stored, frozen=True):
    command: Command
    ending: Ending
    exit_code: int
    output: str
    # False if it may have changed files that undo does not know of.
    covered: bool = True


class Listing(Stored, frozen=True):
    path: Path


class FileChange(Stored, frozen=True):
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


class Plan(Stored, frozen=True):
    steps: tuple[PlanStep, ...] = ()
    explanation: str = ""


@dataclass(frozen=True)
class ExternalCall:
    """A call that reaches past the project's files, as the user is asked about it."""

    kind: Literal["page", "search", "docs", "memory", "skill", "mcp"]
    # The address, query, fact, skill or tool.
    what: str
    # The host or server that gets it.
    party: str = ""
    # A skill's description, or the arguments of a server's tool.
    detail: str = ""
    # It goes to this computer or its local network.
    private: bool = False
    redirected_from: str = ""

    @property
    def allowance(self) -> tuple[object, ...]:
        """What “for this chat” then lets through."""
        return self.kind, self.party, self.private, self.what if self.kind in ("skill", "mcp") else ""


@dataclass(frozen=True)
class Link:
    title: str
    address: str
    text: str = ""


class PageRead(Stored, frozen=True):
    link: Link


class WebFound(Stored, frozen=True):
    query: str
    links: tuple[Link, ...]
    in_docs: bool = False


class Remembered(Stored, frozen=True):
    fact: str


class SkillLoaded(Stored, frozen=True):
    name: str
    directory: Path
    digest: str
    # It was active already, so this result does not hold its text.
    again: bool = False


class ServerRun(Stored, frozen=True):
    """A call to a tool of an MCP server."""

    external: ExternalCall = field(name="errand")
    failed: bool
    covered: bool = True


TaskState = Literal["waiting", "running", "done", "failed", "timeout", "stopped"]


class Delegated(Stored, frozen=True):
    task_id: str
    description: str
    state: TaskState
    only_asked: bool = False


class Refusal(Stored, frozen=True):
    why: Notice
    edit: bool = False
    # The file that an edit was meant for, where that is known.
    path: Path | None = None


Shown = (
    FileRead
    | FilesRead
    | Listing
    | Found
    | FileChange
    | CommandRun
    | Plan
    | PageRead
    | WebFound
    | Remembered
    | SkillLoaded
    | ServerRun
    | Delegated
    | Refusal
)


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
