"""A tool's result has a text for the model, and one of a few kinds of block for the screen."""

from pathlib import Path
from typing import ClassVar, Literal

from msgspec import Struct, field

from ustav.core.changes.diff import FileDiff
from ustav.core.notices.notice import Notice
from ustav.core.shell.runner import Ending
from ustav.core.tools.effects import Command
from ustav.core.workspace.pictures import Picture


class Stored(Struct, frozen=True, tag_field="type", omit_defaults=True):
    """Chats keep these by the tags and the field names that are spelled out, never by Python's names."""


class CallSummary(Notice):
    """This says in a few words what a call did. Its `path` or its `subject` is shown after them."""

    # This is the name of a Lucide icon.
    icon: ClassVar[str] = "wrench"
    failed: ClassVar[bool] = False
    subject_is_prose: ClassVar[bool] = False
    subject: str = ""


class Done(Stored, frozen=True, tag="done"):
    """This serves every tool that needs no block of its own. `summary` is a `CallSummary`."""

    summary: Notice = field(name="summary")


class Edited(Stored, frozen=True, tag="edited"):
    diffs: tuple[FileDiff, ...] = field(name="diffs")
    remarks: tuple[Notice, ...] = field(default=(), name="remarks")


class CommandRun(Stored, frozen=True, tag="command"):
    command: Command = field(name="command")
    ending: Ending = field(name="ending")
    exit_code: int = field(name="exit_code")
    output: str = field(name="output")

    @property
    def succeeded(self) -> bool:
        return self.ending == "exit" and not self.exit_code


class PlanStep(Struct, frozen=True):
    step: str = field(name="step")
    status: Literal["pending", "in_progress", "completed"] = field(name="status")


class Plan(Stored, frozen=True, tag="plan"):
    steps: tuple[PlanStep, ...] = field(default=(), name="steps")
    explanation: str = field(default="", name="explanation")


class Link(Struct, frozen=True):
    title: str = field(name="title")
    address: str = field(name="address")
    text: str = field(default="", name="text")


class WebFound(Stored, frozen=True, tag="links"):
    query: str = field(name="query")
    links: tuple[Link, ...] = field(name="links")
    in_docs: bool = field(default=False, name="in_docs")


class SkillLoaded(Stored, frozen=True, tag="skill"):
    name: str = field(name="name")
    directory: Path = field(name="directory")
    digest: str = field(name="digest")
    # It was active already, so this result does not hold its text.
    again: bool = field(default=False, name="again")


TaskState = Literal["waiting", "running", "done", "failed", "timeout", "stopped"]


class Delegated(Stored, frozen=True, tag="subagent"):
    task_id: str = field(name="task_id")
    description: str = field(name="description")
    state: TaskState = field(name="state")
    only_asked: bool = field(default=False, name="only_asked")


class Refusal(Stored, frozen=True, tag="refusal"):
    why: Notice = field(name="why")
    edit: bool = field(default=False, name="edit")
    # An edit was meant for these files, as far as that is known.
    paths: tuple[Path, ...] = field(default=(), name="paths")


Shown = Done | Edited | CommandRun | Plan | WebFound | SkillLoaded | Delegated | Refusal


class FileRead(Struct, frozen=True):
    path: Path = field(name="path")
    # It is empty unless the file is text that could be edited.
    digest: str = field(default="", name="digest")
    first_line: int = field(default=0, name="first_line")
    # The model has not had the text from this line on. It is None if the read came to the file's end.
    end_line: int | None = field(default=None, name="end_line")


class ToolResult(Struct, frozen=True, omit_defaults=True):
    text: str = field(name="text")
    shown: Shown = field(name="shown")
    reads: tuple[FileRead, ...] = field(default=(), name="reads")
    pictures: tuple[Picture, ...] = field(default=(), name="pictures")
