"""A tool can ask for these, besides `FileAccess`, `Settings`, `Keychain`, `Library` and Stop's `Event`."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any, NewType

from msgspec import Struct

from ustav.core.shell.runner import Runner
from ustav.core.tools.results import SkillLoaded, ToolResult
from ustav.core.tools.size_limit import SizeLimit

# This has the digest of each file as the model last read or wrote it.
SeenFiles = NewType("SeenFiles", dict[Path, str])
# This tells of each file that the model has read whether it has had all of it.
KnownFiles = NewType("KnownFiles", dict[Path, bool])
# This has the digest of each file as the model last wrote all of it.
OwnFiles = NewType("OwnFiles", dict[Path, str])
# The user attached these, and they may be from outside the folders.
AttachedFiles = NewType("AttachedFiles", set[Path])
ActiveSkills = NewType("ActiveSkills", dict[str, SkillLoaded])


class RuleFiles(Struct, frozen=True):
    holds: Callable[[Path], bool]
    # This tells whether one result can bring the instructions of all these directories whole.
    fit: Callable[[Iterable[Path]], bool]


class Terminal(Struct, frozen=True):
    runner: Runner
    opened_folders: tuple[Path, ...]
    show_output: Callable[[str], None]


class Tracking(Struct, frozen=True):
    # This tells whether a rule wants the edits of a Word file tracked.
    is_due: Callable[[Path], bool]


class Planning(Struct, frozen=True):
    is_on: bool


class Delegator(Struct, frozen=True):
    """A subagent has no way to `delegate`."""

    delegate: Callable[[Any, SizeLimit], Awaitable[ToolResult]] | None
