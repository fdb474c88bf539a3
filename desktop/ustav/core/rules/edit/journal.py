"""The journal keeps the changes made to rules by mouse between runs, so each can be undone and redone."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import field

from ustav.core.changes.change import Change, ChangeSet, file_change, invert, version_of
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoConflict
from ustav.core.settings.reader import parse_yaml
from ustav.core.settings.writer import config_change
from ustav.core.workspace.files import PRIVATE, read_bytes, read_if_present, write_bytes
from ustav.core.workspace.folders import Workspace, real
from ustav.core.workspace.places import config_path, data_directory
from ustav.core.workspace.text import decode

FORMAT_VERSION = 1
MAX_ENTRIES = 200


# Each holds a file's path, and its bytes before and after.
_Edits = tuple[tuple[str, bytes | None, bytes | None], ...]


class Done(msgspec.Struct, frozen=True):
    """`edits` are the latest move: the change itself, its undo or its redo."""

    id: str = field(name="id")
    time: float = field(name="time")
    sentence: str = field(name="sentence")
    edits: _Edits = field(name="edits")
    # The projects that it is about; none for a rule for all of them.
    folders: tuple[str, ...] = field(name="folders")
    undone: bool = field(default=False, name="undone")

    @classmethod
    def now(cls, change: ChangeSet, sentence: str, workspace: Workspace) -> "Done":
        about = any(workspace.folder_of(edit.path) for edit in change)
        folders = tuple(map(str, workspace.folders if about else ()))
        return cls(
            f"{time.time_ns()}-{secrets.token_hex(3)}", time.time(), sentence, _stored(change), folders
        )

    @property
    def changes(self) -> ChangeSet:
        return tuple(Change(Path(path), version_of(old), version_of(new)) for path, old, new in self.edits)

    def reversed_by(self, change: ChangeSet) -> "Done":
        return msgspec.structs.replace(self, edits=_stored(change), undone=not self.undone)


def _stored(changes: ChangeSet) -> _Edits:
    return tuple((str(change.path), change.old_data, change.new_data) for change in changes)


def _directory() -> Path:
    return data_directory() / "rule-history" / str(FORMAT_VERSION)


def save_done(done: Done) -> None:
    """Save each change in a file of its own, so that two windows never write the same one."""
    with suppress(Problem, OSError, UnicodeError):  # It can still be undone until Ustav closes.
        write_bytes(_directory() / f"{done.id}.json", msgspec.json.encode(done), PRIVATE)
        for path in sorted(_directory().glob("*.json"))[:-MAX_ENTRIES]:
            path.unlink()


def load_done() -> list[Done]:
    """Return the saved changes, the oldest first."""
    entries = []
    for path in sorted(_directory().glob("*.json")):
        with suppress(Problem, msgspec.DecodeError, UnicodeError):
            entries.append(msgspec.json.decode(read_bytes(path), type=Done))
    return entries


def reversal(done: Done, overwrite: bool) -> ChangeSet:
    return tuple(_from_present(change, overwrite) for change in invert(done.changes))


def _from_present(change: Change, overwrite: bool) -> Change:
    path, present = change.path, read_if_present(change.path)
    expected = present in (change.old_data, change.new_data)
    if not expected and real(path) == real(config_path()):
        # The file holds other settings too, which have nothing to do with this change.
        if overwrite or _rules(present) == _rules(change.old_data):
            return config_change(path, lambda data: data.update(rules=_rules(change.new_data)))[0]
    elif expected or overwrite:
        return file_change(path, present, change.new_data)
    raise Problem(UndoConflict(path=path, count=1, detail=str(path)))


def _rules(data: bytes | None) -> object:
    path = config_path()
    return (parse_yaml(decode(data, path).content, path).get("rules") if data else None) or []
