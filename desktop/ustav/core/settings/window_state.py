"""The window remembers this state between runs. Losing it costs only convenience."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import read_bytes, write_bytes
from ustav.core.workspace.places import data_directory

FORMAT_VERSION = 1


class WindowState(msgspec.Struct):
    version: int = FORMAT_VERSION
    folders: list[str] = []
    recent: list[str] = []
    chat: str = ""
    draft: str = ""
    draft_files: list[str] = []
    # These are the drafts of the chats that are not open, by their IDs.
    drafts: dict[str, str] = {}
    text_percent: int = 100
    shows_chats: bool = False
    shows_service_files: bool = False
    mode: str = "agent"
    approvals: str = "none"
    geometry: bytes = b""
    docks: bytes = b""


class _Versioned(msgspec.Struct):
    version: int


def _path() -> Path:
    return data_directory() / "window.json"


def load_state() -> WindowState:
    with suppress(Problem, msgspec.DecodeError, UnicodeError):
        data = read_bytes(_path())
        version = msgspec.json.decode(data, type=_Versioned).version
        return (
            WindowState(version) if version > FORMAT_VERSION else msgspec.json.decode(data, type=WindowState)
        )
    return WindowState()


def save_state(state: WindowState) -> None:
    """A newer Ustav's file is not written to."""
    if state.version <= FORMAT_VERSION:
        with suppress(Problem, UnicodeError):
            write_bytes(_path(), msgspec.json.encode(state))
