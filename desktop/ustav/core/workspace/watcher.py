"""The watcher reports changes in a chosen set of directories."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from ustav.core.workspace.folders import is_directory

# Each watch costs a thread, and the system has only so many for all programs.
MAX_WATCHES = 96

_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


def _nearest_present(directory: Path) -> Path:
    return next((path for path in (directory, *directory.parents) if is_directory(path)), directory)


class DirectoryWatcher(events.FileSystemEventHandler):
    """It never recurses: that blocks for seconds on a large tree and can use up the system's watches.

    `changed` is called on another thread. A watch that cannot be had is left out.
    """

    def __init__(self, changed: Callable[[Path], object]) -> None:
        self._changed = changed
        self._observer = Observer()
        self._watches: dict[Path, ObservedWatch] = {}
        self._replaced: set[Path] = set()
        self._lock = threading.Lock()
        self._closed = False
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            path = Path(str(name))
            if event.is_directory:  # The watches on it and below it went with the old directory.
                self._replaced.update(old for old in list(self._watches) if old.is_relative_to(path))
            self._changed(path)

    def watch(self, directories: Sequence[Path], rest: Callable[[], None] = lambda: None) -> bool:
        """Watch these directories, the first ones foremost, and tell whether any is new.

        A missing one is watched through its parent.
        """
        wanted: dict[Path, None] = {}
        for directory in directories:
            rest()
            wanted[_nearest_present(directory)] = None
            if len(wanted) == MAX_WATCHES:
                break
        with self._lock:
            if self._closed:
                return False
            replaced, self._replaced = self._replaced, set()
            for directory in [path for path in self._watches if path not in wanted or path in replaced]:
                with suppress(OSError, KeyError):
                    self._observer.unschedule(self._watches.pop(directory))
            before = len(self._watches)
            for directory in wanted:
                rest()
                if directory not in self._watches:
                    with suppress(OSError):
                        self._watches[directory] = self._observer.schedule(
                            self, str(directory), event_filter=_CHANGES
                        )
            return len(self._watches) > before

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._observer.stop()
            self._observer.join()
