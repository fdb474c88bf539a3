"""This module keeps the commands from projects' rules that the user has allowed, each for one folder."""

import json
from contextlib import suppress
from pathlib import Path

from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import digest, write_bytes
from ustav.core.workspace.places import data_directory

FORMAT_VERSION = 1


def _mark(folder: Path, line: str) -> Path:
    name = digest(json.dumps([str(folder), line]).encode())
    return data_directory() / "allowed-commands" / str(FORMAT_VERSION) / name


def is_allowed_in(folder: Path, line: str) -> bool:
    return _mark(folder, line).exists()


def allow_in(folder: Path, line: str) -> None:
    with suppress(Problem):  # It then asks again.
        write_bytes(_mark(folder, line), b"")
