"""A tree is a process with all that it starts. It ends when told to, and when Ustav ends or is killed.

A program with a window is spared, unless the user stops the command.
"""

from __future__ import annotations

import os
import secrets
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from ustav.core.lazy_imports import psutil
from ustav.core.shell.windowed import windowed

WINDOW_PAUSES = (1, 2, 4, 8, 16, 32)


class _Tree(ABC):
    shell: subprocess.Popen[bytes]

    @abstractmethod
    def _members(self) -> set[psutil.Process]: ...

    @abstractmethod
    def _outlive_ustav(self) -> None: ...

    def watch_for_windows(self) -> None:
        """A window takes a while to open. From then on, a crash of Ustav must not take it along."""

        def watch() -> None:
            for pause in WINDOW_PAUSES:
                time.sleep(pause)
                if not (members := self._members()):
                    return
                if windowed(members):
                    self._outlive_ustav()
                    return

        threading.Thread(target=watch, daemon=True).start()

    def _end_members(self, spared: set[psutil.Process]) -> None:
        for _ in range(3):  # One may start another while they are being ended.
            if not (members := self._members() - spared):
                break
            for member in members:
                with suppress(psutil.Error):
                    member.kill()


if sys.platform == "win32":
    from ustav.core.shell.windows_job import Job

    _CREATE_SUSPENDED = 4

    class ProcessTree(_Tree):
        def __init__(self, words: list[str], directory: Path, environment: dict[str, str]) -> None:
            self._job = Job()
            self.shell = subprocess.Popen(
                words,
                bufsize=0,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # Suspended, it cannot start a child before it is in the job.
                creationflags=subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED,
            )
            try:
                self._job.add(self.shell.pid)
            except OSError:
                self.shell.kill()
                raise
            psutil.Process(self.shell.pid).resume()

        def has_survivors(self) -> bool:
            return bool(self._job.running())

        def end(self, windows_too: bool = False) -> None:
            if spared := set() if windows_too else windowed(self._members()):
                self._end_members(spared)
            self._job.close(ending_all=not spared)
            with suppress(subprocess.TimeoutExpired):
                self.shell.wait(2)

        def _outlive_ustav(self) -> None:
            self._job.outlive_ustav()

        def _members(self) -> set[psutil.Process]:
            members = set()
            for pid in self._job.running():
                with suppress(psutil.Error):
                    members.add(psutil.Process(pid))
            return members

else:
    _MARK = "USTAV_COMMAND_ID"
    # A watcher in the command's process group waits on a pipe that only Ustav holds, and ends the group
    # when the pipe closes with no line. The command itself gets no input.
    _WATCHED = 'exec 3<&0 </dev/null; ( (read -r _ <&3 || kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-'

    class ProcessTree(_Tree):
        def __init__(self, words: list[str], directory: Path, environment: dict[str, str]) -> None:
            self._mark, self._is_watched = secrets.token_hex(8), True
            self.shell = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, "sh", *words],
                bufsize=0,
                cwd=directory,
                env=environment | {_MARK: self._mark, "PWD": str(directory)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            self._started = psutil.Process(self.shell.pid).create_time()

        def has_survivors(self) -> bool:
            return len(self._members()) > self._is_watched  # One is the watcher.

        def _outlive_ustav(self) -> None:
            with suppress(OSError, ValueError):
                if self.shell.stdin and self.shell.stdin.write(b"\n"):
                    self._is_watched = False

        def end(self, windows_too: bool = False) -> None:
            self._end_members(set() if windows_too else windowed(self._members()))
            if self.shell.stdin:
                self.shell.stdin.close()
            with suppress(subprocess.TimeoutExpired):  # One that runs as the administrator cannot be ended.
                self.shell.wait(2)

        def _members(self) -> set[psutil.Process]:
            """A daemon leaves the session and its parent, but keeps its environment."""
            members: set[psutil.Process] = set()
            with suppress(psutil.Error):
                if self.shell.poll() is None:
                    top = psutil.Process(self.shell.pid)
                    members.update([top, *top.children(recursive=True)])
            marked, in_session = set(), set()
            for pid in psutil.pids():
                with suppress(psutil.Error, OSError):
                    process = psutil.Process(pid)
                    if process.create_time() >= self._started and process.status() != psutil.STATUS_ZOMBIE:
                        if os.getsid(pid) == self.shell.pid:
                            in_session.add(process)
                        if process.environ().get(_MARK) == self._mark:
                            marked.add(process)
            # Once the session has emptied, its number may be given to another program's.
            return members | marked | (in_session if in_session & (marked | members) else set())
