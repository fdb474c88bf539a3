"""What a tool is. A tool only prepares: it says what it would do, and the pipeline decides."""

import os
import threading
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from ustav.core.notices.files import OutsideFolder
from ustav.core.notices.notice import Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.shell.runner import Runner
from ustav.core.tools.arguments import schema_of
from ustav.core.tools.results import Command, ExternalCall, FileChange, SkillLoaded, ToolResult
from ustav.core.workspace.folders import Workspace, real
from ustav.core.workspace.ignore import IgnoreFilter

MAX_RESULT_LINES = 2000
MAX_RESULT_BYTES = 50 * 1024
MIN_RESULT_BYTES = 4 * 1024

# Kept free for the note that says how to go on.
_NOTE = "\n" + " " * 200

PathArgument = Annotated[str, Meta(description="May be relative to the open folder")]


class SizeLimit(Struct, frozen=True):
    """How large a result may be."""

    lines: int = MAX_RESULT_LINES
    size: int = MAX_RESULT_BYTES

    @classmethod
    def for_context(cls, tokens: int) -> "SizeLimit":
        # At about four bytes to a token, one result takes at most a quarter of the context.
        return cls(size=max(MIN_RESULT_BYTES, min(MAX_RESULT_BYTES, tokens))) if tokens else cls()

    def less(self, text: str) -> "SizeLimit":
        return SizeLimit(
            self.lines - text.count("\n") - 1, self.size - len(text.encode(errors="replace")) - 1
        )

    def less_a_remark(self) -> "SizeLimit":
        """For a call that may change files: the pipeline may add a line on what it put back."""
        return self.less(" " * 500)

    def fit(self, lines: Iterable[str]) -> tuple[list[str], bool]:
        """The first lines that fit with a closing note, and whether there are more.

        A line too long for any result is clipped, so that paging gets past it.
        """
        room = self.less(_NOTE)
        kept: list[str] = []
        size = room.size
        for line in lines:
            size -= len(line.encode(errors="replace"))
            if kept and (size < 0 or len(kept) >= room.lines):
                return kept, True
            if size < 0:
                start = line.encode(errors="replace")[: max(0, room.size)].decode(errors="ignore")
                line = f"{start}… [line clipped]\n"
            kept.append(line)
        return kept, False


class Read(Struct, frozen=True):
    """`directories` are those that the model looks into: through a link there are two."""

    directories: tuple[Path, ...]


@dataclass(frozen=True)
class Write:
    """`entry` is the name that led to `path`, which may be a link's."""

    path: Path
    entry: Path
    old: str = field(repr=False)
    new: str = field(repr=False)


class Run(Struct, frozen=True):
    line: str
    directory: Path


Effect = Read | Write | Run | ExternalCall
Preview = FileChange | Command | ExternalCall


class Prepared(Struct, frozen=True):
    effects: tuple[Effect, ...]
    action: Callable[[SizeLimit], ToolResult]
    preview: Preview | None = None


Approve = Callable[[ExternalCall], Awaitable[None]]


class Awaited(Struct, frozen=True):
    """A call that changes nothing here and mostly waits. It runs on the event loop, and Stop cancels it.

    Its action is given the way to ask for more than `preview`, as after a redirect.
    """

    effects: tuple[Effect, ...]
    action: Callable[[SizeLimit, Approve], Awaitable[ToolResult]]
    preview: ExternalCall | None = None


class Target(Struct, frozen=True):
    """A path with its links resolved, and the directory entry that was named to reach it."""

    path: Path
    entry: Path


class ToolContext(Struct, frozen=True):
    """`workspace` is all that tools may reach, and `opened` the folders that the user opened."""

    workspace: Workspace
    opened: tuple[Path, ...]
    settings: Settings
    ignore: IgnoreFilter
    # The digest of each file as the model last read or wrote it.
    seen: Mapping[Path, str]
    is_rule_file: Callable[[Path], bool]
    # Whether one result can bring the instructions of all these directories whole.
    rules_fit: Callable[[Iterable[Path]], bool]
    # Files from elsewhere that the user attached.
    handed_over: Collection[Path]
    # The skills that this chat has activated.
    skills: Mapping[str, SkillLoaded]
    keychain: Keychain
    planning: bool
    runner: Runner
    stop: threading.Event
    show_output: Callable[[str], None]
    delegate: Callable[[Any, SizeLimit], Awaitable[ToolResult]] | None

    def locate(self, typed: str) -> Target:
        self.workspace.require_present()
        path = self.workspace.absolute(typed)
        return Target(real(path), real(path) if path.name == ".." else real(path.parent) / path.name)

    def is_visible(self, path: Path) -> bool:
        try:
            self.require_visible(Target(real(path), path))
        except Problem:
            return False
        return True

    def require_inside(self, target: Target) -> None:
        if self.workspace.folder_of(target.path) is None:
            raise Problem(OutsideFolder(path=target.entry, detail=self._suggestion(target.entry)))

    def _suggestion(self, wrong: Path) -> str:
        """Small models put made-up directories before a name that does exist."""
        for start in range(1, len(wrong.parts)):
            guess = self.workspace.folders[0].joinpath(*wrong.parts[start:])
            if real(guess) == guess and os.path.lexists(guess) and not self.ignore.why_hidden(guess):
                return f'Try again with "{self.workspace.for_model(guess)}".'
        return "Use a path relative to the folder."

    def is_skill_file(self, path: Path) -> bool:
        """An active skill's own files can be read wherever they are, but for secrets."""
        return any(
            path.is_relative_to(skill.directory)
            and not self.ignore.is_private(path.relative_to(skill.directory).parts)
            for skill in self.skills.values()
        )

    def require_visible(self, target: Target, is_directory: bool = False) -> None:
        self.require_inside(target)
        for path in (target.path, target.entry):
            if self.workspace.folder_of(path) and (why := self.ignore.why_hidden(path, is_directory)):
                raise Problem(why.but(path=target.entry))


@dataclass(frozen=True)
class Tool:
    """`arguments` is a msgspec struct, or `dict` for any. `prepare` runs on a worker thread."""

    name: str
    description: str
    arguments: type
    prepare: Callable[[Any, ToolContext], Prepared | Awaited]
    # Whether it can change anything, and whether it is an edit of one file.
    acts: bool = False
    edits: bool = False
    # Whether it uses the network, and whether it changes nothing and still needs approval.
    online: bool = False
    asks: bool = False
    # What the model is told in the place of the schema of `arguments`.
    schema: dict[str, Any] | None = field(default=None, hash=False)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.schema or schema_of(self.arguments)
