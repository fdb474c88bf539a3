"""A tool reaches the user's files through this, which keeps it inside the folders and off hidden files."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.documents.formats import EXCEL, MAX_DOCUMENT_BYTES, has_ending, is_document
from ustav.core.documents.locks import require_closed, require_no_signature_beside
from ustav.core.notices.calls import NothingToChange
from ustav.core.notices.documents import DocumentNotEditable, WorkbookNotText
from ustav.core.notices.files import (
    FileMissing,
    FileNotText,
    FileTooLarge,
    FolderIsOpen,
    GitDirectory,
    IgnoredFile,
    OutsideFolder,
    SecretFile,
)
from ustav.core.notices.notice import Notice, Problem
from ustav.core.tools.needs import ActiveSkills, AttachedFiles
from ustav.core.workspace.directories import list_entries
from ustav.core.workspace.files import (
    MAX_FILE_BYTES,
    MIB,
    explained,
    read_bytes,
    read_text,
    require_writable,
    size_of,
)
from ustav.core.workspace.folders import Workspace, is_directory, real
from ustav.core.workspace.ignore import IgnoreFilter
from ustav.core.workspace.path_suggestions import near_paths
from ustav.core.workspace.pictures import is_picture
from ustav.core.workspace.text import Text

PathArgument = Annotated[str, Meta(description="May be relative to the open folder")]


class Location(Struct, frozen=True):
    """`path` has its links resolved, and `entry` is the directory entry that was named to reach it."""

    path: Path
    entry: Path


class FileAccess:
    """It serves one call."""

    def __init__(self, workspace: Workspace, ignore: IgnoreFilter, stop: threading.Event) -> None:
        self.workspace, self.ignore, self.stop = workspace, ignore, stop
        # Checks hold for the name that led to a file too.
        self.entries: dict[Path, Path] = {}

    def locate(self, typed: str) -> Location:
        self.workspace.require_present()
        path = self.workspace.absolute(typed)
        location = Location(real(path), real(path) if path.name == ".." else real(path.parent) / path.name)
        self.entries[location.path] = location.entry
        return location

    def readable(self, typed: str) -> Path:
        """Return the path that the model named, or raise the reason why it may not be read."""
        self.require_visible(location := self.locate(typed), is_directory(location.path))
        return location.path

    def writable(self, typed: str) -> Path:
        """Return the path that the model named, or raise the reason why it may not be changed."""
        self.require_changeable(location := self.locate(typed))
        require_writable(location.path)
        return location.path

    def existing_entry(self, typed: str) -> Path:
        """Return what the model named, to be moved or deleted. A link stands for itself."""
        entry = (location := self.locate(typed)).entry
        del self.entries[location.path]
        self.entries[entry] = entry
        self.require_visible(Location(entry, entry), is_directory(entry))
        if not os.path.lexists(entry):
            raise Problem(FileMissing(path=entry))
        if any(folder.is_relative_to(entry) for folder in self.workspace.folders):
            raise Problem(FolderIsOpen(path=entry))
        return entry

    def hidden_below(self, top: Path) -> Iterator[tuple[Path, Notice]]:
        """Give what is hidden in a directory, without going into what is hidden itself."""
        waiting = [top] if is_directory(top) and not top.is_symlink() else []
        while waiting:
            if os.path.lexists((directory := waiting.pop()) / ".git"):
                yield directory / ".git", GitDirectory()
            for entry in list_entries(directory, self.ignore):
                if entry.hidden:
                    yield directory / entry.name, entry.hidden
                elif entry.is_directory and not (directory / entry.name).is_symlink():
                    waiting.append(directory / entry.name)

    def editable_text(self, typed: str) -> tuple[bytes | None, Text]:
        """Return the bytes and the text of a file that may be changed. A missing one has no bytes."""
        path = self.writable(typed)
        if is_document(path.name):
            size_of(path)  # A wrong name is answered with the near one.
            raise Problem(
                (WorkbookNotText if has_ending(path.name, EXCEL) else DocumentNotEditable)(path=path)
            )
        if is_picture(path.name):  # Text under such a name opens nowhere.
            raise Problem(FileNotText(path=path))
        return read_text(path)

    def editable_document(self, typed: str) -> tuple[Path, bytes]:
        require_closed(path := self.writable(typed))
        require_no_signature_beside(path)
        return path, read_bytes(path, MAX_DOCUMENT_BYTES)

    def named_file(self, typed: str, attached: AttachedFiles) -> Location:
        """Return a file that may be read. One that the user attached may be from outside the folders."""
        path = (location := self.locate(typed)).path
        if path not in attached or self.workspace.folder_of(path):
            self.require_visible(location)
        elif why := self.ignore.why_private(path.parts[-1:], ""):
            raise Problem(why.but(path=path))
        return location

    def is_visible(self, path: Path) -> bool:
        with suppress(Problem):
            self.require_visible(Location(real(path), path))
            return True
        return False

    def require_inside(self, location: Location) -> None:
        if self.workspace.folder_of(location.path) is None:
            raise Problem(OutsideFolder(path=location.entry))

    def require_visible(self, location: Location, is_directory: bool = False) -> None:
        self.require_inside(location)
        for path in (location.path, location.entry):
            if self.workspace.folder_of(path) and (why := self.ignore.why_hidden(path, is_directory)):
                raise Problem(why.but(path=location.entry))

    def require_changeable(self, location: Location) -> None:
        """An ignored file may be created: that shows the model nothing and destroys nothing."""
        try:
            self.require_visible(location, is_directory(location.path))
        except Problem as problem:
            in_git = any(part.casefold() == ".git" for part in location.path.parts)
            if not isinstance(problem.notice, IgnoredFile | SecretFile) or in_git or location.path.exists():
                raise

    def is_in_skill(self, path: Path, skills: ActiveSkills) -> bool:
        """An active skill's own files can be read wherever they are, but for secrets."""
        return any(
            path.is_relative_to(skill.directory)
            and not self.ignore.is_private(path.relative_to(skill.directory).parts)
            for skill in skills.values()
        )

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """Turn the system's errors into problems, and answer a wrong path with what may have been meant."""
        try:
            with explained(self.workspace.start):
                yield
        except Problem as problem:
            if not isinstance(wrong := problem.notice, FileMissing | OutsideFolder):
                raise
            near = near_paths(wrong.path, self.workspace, self.ignore, self.stop)
            names = " or ".join(f'"{self.workspace.for_model(path)}"' for path in near if path != wrong.path)
            otherwise = "Use a path relative to the folder, as list_directory gives it."
            raise Problem(wrong.but(detail=f"Try again with {names}." if names else otherwise)) from problem


def text_change(before: bytes | None, text: Text, after: bytes) -> ChangeSet:
    """Make the change that gives a text file these bytes."""
    if after == before:
        raise Problem(NothingToChange(path=text.path))
    if len(after) > MAX_FILE_BYTES:
        raise Problem(FileTooLarge(path=text.path, mebibytes=MAX_FILE_BYTES // MIB))
    return (file_change(text.path, before, after, text.codec),)
