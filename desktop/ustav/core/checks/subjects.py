"""These are the things that a check is given to examine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.notice import Notice
from ustav.core.privacy.mask import Sent
from ustav.core.shell.parser import Dialect

Extract = tuple[str, Sequence[Notice]]


@dataclass
class ChangedFile:
    """A move is given as two files: one that is deleted, and one that is created."""

    path: Path
    created: bool
    deleted: bool
    # It is False before an edit, which a broken verdict then refuses, and True after the turn.
    landed: bool
    # The same content was in scope before, here or under another name.
    same_content: bool
    # This tells whether the file, under any of its names, matches patterns that start at the rule's folder.
    matches: Callable[[Sequence[str]], bool]
    was_moved: bool
    # It had some content in scope before, and has another now.
    had_content: bool
    # It was moved under the name that it had, or it is an empty folder.
    keeps_name: bool
    # This tells whether it holds rules or settings, of which nobody means what they say of documents.
    is_service: Callable[[], bool]
    # These give a Word file's text with all tracked changes rejected, before and after.
    untracked_texts: Callable[[], tuple[str, str]]
    # These give a text, and what was left out of it.
    _old: Callable[[], Extract]
    _new: Callable[[], Extract]
    # The runner learns from these that the check did not see all of the text.
    left_out: Sequence[Notice] = ()

    @property
    def old_text(self) -> str:
        """It is empty for a new file. A document gives its text too. Letters are composed (NFC)."""
        return self._old()[0]

    @property
    def new_text(self) -> str:
        text, left_out = self._new()
        # A part whose checksum is as it was has had nothing added to it.
        self.left_out = [one for one in left_out if not (one.detail and one in self._old()[1])]
        return text


class StoredFile(Struct, frozen=True):
    """This is a file as it is. `text` raises `Problem` if it cannot be read."""

    path: Path
    is_service: bool
    text: Callable[[], str]


class Finding(Struct, frozen=True):
    """`start` is its place in the text, unless it is about all of the file."""

    why: Notice
    found: str = ""
    start: int | None = None


class CommandLine(Struct, frozen=True):
    line: str
    dialect: Dialect


class CommandOutcome(Struct, frozen=True):
    ran: bool
    succeeded: bool = False
    output: str = ""


class FinishedTurn(Struct, frozen=True):
    answer: str
    # These are the files that changed in the check's scope, and those that changed anywhere.
    files: Sequence[ChangedFile]
    all_files: Sequence[ChangedFile]
    # This tells whether the turn changed a file or ran anything that could.
    acted: bool
    # A command changed these files of the check's `guard`, and they could not be put back.
    not_put_back: Sequence[Path]
    # The check's `command_to_run` has one for each folder in which it was due.
    outcomes: Sequence[CommandOutcome]
    # A subagent's answer is read only by the model.
    is_for_user: bool
    # This is what the turn's requests had, if it has made any.
    sent: Sent | None
