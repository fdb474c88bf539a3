"""Only one thread of one Ustav changes files at a time, so what it compares is what it then replaces."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ustav.core.workspace.files import SPARE_NAME
from ustav.core.workspace.places import data_directory


def _note() -> Path:
    """It names the directories that are being written in. If it outlives its writer, that was killed."""
    return data_directory() / "writing.json"


@contextmanager
def write_lock(directories: Iterable[Path] = ()) -> Iterator[None]:
    """A thread may take it again. With no data directory, changes are made without it."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):
            data_directory().mkdir(parents=True, exist_ok=True)
            stack.enter_context(
                FileLock(data_directory() / "writing.lock", is_singleton=True).acquire(poll_interval=0.002)
            )
            _sweep()
            if names := sorted(map(str, set(directories))):
                stack.callback(_note().unlink, missing_ok=True)
                _note().write_text(json.dumps(names), encoding="ascii")
        yield


def sweep_after_kill() -> None:
    """Remove the temporary files that a killed Ustav left beside the user's."""
    if _note().exists():
        with write_lock():
            pass


def _sweep() -> None:
    with suppress(FileNotFoundError, ValueError):
        for directory in json.loads(_note().read_bytes()):
            for spare in Path(directory).glob(SPARE_NAME.format("?" * 12)):
                spare.unlink()
        _note().unlink()
