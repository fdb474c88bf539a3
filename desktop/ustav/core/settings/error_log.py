"""The log of unexpected errors says where each happened, and never what it said.

A message, Ustav's own or a library's, may quote a key, a file or the chat, so none is written.
"""

import faulthandler
import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from ustav import __version__
from ustav.core.workspace.places import logs_directory

MAX_BYTES, OLDER_FILES = 500_000, 3


def _place(file: str, line: int | None, function: str) -> str:
    return f"{'/'.join(Path(file).parts[-3:])}:{line} {function}"


def trail(error: BaseException | None) -> list[str]:
    """Return the kind of the error and the calls that led to it, and the same for its causes."""
    lines: list[str] = []
    pending, seen = [error], set()
    while pending:
        if (error := pending.pop()) is None or id(error) in seen:
            continue
        seen.add(id(error))
        number = f" {error.errno}" if isinstance(error, OSError) and isinstance(error.errno, int) else ""
        lines.append(f"{type(error).__module__}.{type(error).__qualname__}{number}")
        frames = list(traceback.walk_tb(error.__traceback__))[-40:]
        lines += (f"  {_place(f.f_code.co_filename, line, f.f_code.co_qualname)}" for f, line in frames)
        pending += [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())]
    return lines


class _Log(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        when = logging.Formatter().formatTime(record)
        head = f"{when} Ustav {__version__} {platform.system()} {platform.release()}"
        place = _place(record.pathname, record.lineno, record.funcName)
        return "\n".join([f"{head} {place}", *trail(record.exc_info[1] if record.exc_info else None)])

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        if self.stream:  # Held open, it could not be rotated by a second window on Windows.
            self.stream.close()
            self.stream = None

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not turn one error into two."""


@contextmanager
def logging_errors() -> Iterator[None]:
    directory = logs_directory()
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
    log = _Log(directory / "errors.log", "a", MAX_BYTES, OLDER_FILES, "utf-8", delay=True, errors="replace")
    log.setLevel(logging.ERROR)
    logging.getLogger().addHandler(log)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(log)
        log.close()


@contextmanager
def logging_crashes() -> Iterator[None]:
    """A crash in native code leaves the Python calls of each thread."""
    path = logs_directory() / "crashes.log"
    with ExitStack() as stack:
        with suppress(OSError):
            mode = "w" if path.exists() and path.stat().st_size > MAX_BYTES else "a"
            faulthandler.enable(stack.enter_context(path.open(mode)))
            stack.callback(faulthandler.disable)
        yield
