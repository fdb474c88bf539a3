"""What a tool is. A tool only prepares: it says what it would do, and the pipeline decides."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from ustav.core.notice import Code, Problem
from ustav.core.tools.results import FileChange, ToolResult
from ustav.core.workspace.folders import Workspace, real
from ustav.core.workspace.ignore import IgnoreFilter

MAX_RESULT_LINES = 2000
MAX_RESULT_BYTES = 50 * 1024
MIN_RESULT_BYTES = 4 * 1024

PathArgument = Annotated[str, Meta(description="May be relative to the open folder")]


@dataclass(frozen=True)
class Room:
    """How large a result may be."""

    lines: int = MAX_RESULT_LINES
    size: int = MAX_RESULT_BYTES

    @classmethod
    def for_context(cls, tokens: int) -> "Room":
        # At about four bytes to a token, one result takes at most a quarter of the context.
        return cls(size=max(MIN_RESULT_BYTES, min(MAX_RESULT_BYTES, tokens))) if tokens else cls()

    def less(self, text: str) -> "Room":
        return Room(self.lines - text.count("\n") - 1, self.size - len(text.encode(errors="replace")) - 1)


@dataclass(frozen=True)
class Read:
    """`directories` are those that the model looks into: through a link there are two."""

    directories: tuple[Path, ...]


@dataclass(frozen=True)
class Write:
    path: Path


Effect = Read | Write


@dataclass(frozen=True)
class Prepared:
    effects: tuple[Effect, ...]
    action: Callable[[Room], ToolResult]
    preview: FileChange | None = None


@dataclass(frozen=True)
class Target:
    """A path with its links resolved, and the directory entry that was named to reach it."""

    path: Path
    entry: Path


@dataclass(frozen=True)
class ToolContext:
    workspace: Workspace
    ignore: IgnoreFilter
    # The digest of each file as the model last read or wrote it.
    seen: Mapping[Path, str]
    is_rule_file: Callable[[Path], bool]

    def locate(self, typed: str) -> Target:
        self.workspace.require_present()
        path = self.workspace.absolute(typed)
        return Target(real(path), real(path) if path.name == ".." else real(path.parent) / path.name)

    def require_inside(self, target: Target) -> None:
        if self.workspace.folder_of(target.path) is None:
            raise Problem(Code.OUTSIDE_FOLDER, self._suggestion(target.entry), path=target.entry)

    def _suggestion(self, wrong: Path) -> str:
        """Small models put made-up directories before a name that does exist."""
        for start in range(1, len(wrong.parts)):
            guess = self.workspace.folders[0].joinpath(*wrong.parts[start:])
            if real(guess) == guess and os.path.lexists(guess) and not self.ignore.why_hidden(guess):
                return f'Try again with "{self.workspace.for_model(guess)}".'
        return "Use a path relative to the folder."

    def require_visible(self, target: Target, is_directory: bool = False) -> None:
        self.require_inside(target)
        for path in (target.path, target.entry):
            if self.workspace.folder_of(path) and (why := self.ignore.why_hidden(path, is_directory)):
                raise Problem(why.code, why.detail, path=target.entry, **why.values)


@dataclass(frozen=True)
class Tool:
    """`arguments` is a msgspec struct. `prepare` and its action run on a worker thread."""

    name: str
    description: str
    arguments: type
    prepare: Callable[[Any, ToolContext], Prepared]
    changes_files: bool = False
