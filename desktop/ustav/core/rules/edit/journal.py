"""The changes made to rules by mouse, kept between runs so that each can be undone and redone."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from ustav.core.changes.change import Change, FileEdit
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoConflict
from ustav.core.settings.reader import parse_yaml
from ustav.core.settings.writer import config_change
from ustav.core.workspace.files import PRIVATE, read_bytes, read_if_present, write_bytes
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.places import config_path, data_directory
from ustav.core.workspace.text import decode

FORMAT_VERSION = 1
MAX_ENTRIES = 200


class Done(msgspec.Struct, frozen=True):
    """`edits` are the latest move: the change itself, its undo or its redo."""

    id: str
    time: float
    sentence: str
    edits: tuple[tuple[str, bytes | None, bytes | None], ...]
    # The projects that it is about; none for a rule for all of them.
    folders: tuple[str, ...]
    undone: bool = False

    @classmethod
    def now(cls, change: Change, sentence: str, workspace: Workspace) -> "Done":
        about = any(workspace.folder_of(edit.path) for edit in change.edits)
        folders = tuple(map(str, workspace.folders if about else ()))
        return cls(
            f"{time.time_ns()}-{secrets.token_hex(3)}", time.time(), sentence, _stored(change), folders
        )

    @property
    def change(self) -> Change:
        return Change(tuple(FileEdit(Path(path), before, after) for path, before, after in self.edits))

    def reversed_by(self, change: Change) -> "Done":
        return msgspec.structs.replace(self, edits=_stored(change), undone=not self.undone)


def _stored(change: Change) -> tuple[tuple[str, bytes | None, bytes | None], ...]:
    return tuple((str(edit.path), edit.before, edit.after) for edit in change.edits)


def _directory() -> Path:
    return data_directory() / "rule-history" / str(FORMAT_VERSION)


def save_done(done: Done) -> None:
    """One file each, so that two windows never write the same one."""
    with suppress(Problem, OSError, UnicodeError):  # It can still be undone until Ustav closes.
        write_bytes(_directory() / f"{done.id}.json", msgspec.json.encode(done), PRIVATE)
        for path in sorted(_directory().glob("*.json"))[:-MAX_ENTRIES]:
            path.unlink()


def load_done() -> list[Done]:
    """The oldest first."""
    entries = []
    for path in sorted(_directory().glob("*.json")):
        with suppress(Problem, msgspec.DecodeError, UnicodeError):
            entries.append(msgspec.json.decode(read_bytes(path), type=Done))
    return entries


def reversal(done: Done, overwrite: bool) -> Change:
    return Change(tuple(_from_present(edit, overwrite) for edit in done.change.inverse().edits))


def _from_present(edit: FileEdit, overwrite: bool) -> FileEdit:
    present = read_if_present(edit.path)
    if present in (edit.before, edit.after):
        return FileEdit(edit.path, present, edit.after)
    if edit.path == config_path():
        # The file holds other settings too, which have nothing to do with this change.
        if overwrite or _rules(present) == _rules(edit.before):
            return config_change(edit.path, lambda data: data.update(rules=_rules(edit.after))).edits[0]
    elif overwrite:
        return FileEdit(edit.path, present, edit.after)
    raise Problem(UndoConflict(path=edit.path, count=1, detail=str(edit.path)))


def _rules(data: bytes | None) -> object:
    path = config_path()
    return (parse_yaml(decode(data, path).content, path).get("rules") if data else None) or []
