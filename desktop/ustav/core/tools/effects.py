"""A tool says what a call would do by these effects, and the pipeline decides on them."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from ustav.core.changes.change import ChangeSet
from ustav.core.notices.notice import Notice
from ustav.core.shell.risks import Risk


class Read(Struct, frozen=True):
    """The model looks into these directories, which brings their instructions."""

    directories: tuple[Path, ...]


class Edit(Struct, frozen=True):
    """The pipeline applies these changes. A tool never writes to the user's files itself."""

    changes: ChangeSet
    # It replaces all of a file that the model has not read.
    is_blind: bool = False
    # The user and the model are told these besides what changes.
    remarks: tuple[Notice, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for change in self.changes for path in (change.source, change.path) if path)


class Command(Struct, frozen=True):
    line: str = field(name="line")
    description: str = field(name="description")
    directory: Path = field(name="directory")
    risks: tuple[Risk, ...] = field(name="risks")
    sandboxed: bool = field(name="sandboxed")


class ExternalCall(Struct, frozen=True):
    """The call reaches past the project's files."""

    kind: Literal["page", "search", "docs", "memory", "skill", "mcp"]
    # This is the address, query, fact, skill or tool, and `party` is the host or server that gets it.
    what: str
    party: str = ""
    # This is a skill's description, or the arguments of a server's tool.
    detail: str = ""
    # It goes to this computer or its local network.
    private: bool = False
    redirected_from: str = ""

    @property
    def allowance(self) -> tuple[object, ...]:
        """This is what “for this chat” then lets through."""
        return self.kind, self.party, self.private, self.what if self.kind in ("skill", "mcp") else ""


Effect = Read | Edit | Command | ExternalCall


def may_change_any_file(effect: Effect) -> bool:
    return isinstance(effect, Command) or (isinstance(effect, ExternalCall) and effect.kind == "mcp")
