"""The runner runs the commands of one chat, and ends what they leave behind when the chat is closed."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

from msgspec import Struct

from ustav.core.notices.calls import CommandNotStarted
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import Settings
from ustav.core.shell.environment import command_environment
from ustav.core.shell.output import Output, legible
from ustav.core.shell.parser import NATIVE, Dialect
from ustav.core.shell.process_trees import ProcessTree
from ustav.core.shell.sandbox import confinement, require_sandbox

POLL_SECONDS, SHOW_SECONDS = 0.02, 0.1
# What the shell printed last may still be in the pipe, which a background child can hold open.
DRAIN_SECONDS = 0.25
SHOWN_BYTES = 6000
# The command travels in a variable: no quoting of a Windows command line can then alter it.
_POWERSHELL = (
    "$ProgressPreference = 'SilentlyContinue'; "
    "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); "
    "$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'; "
    "$PSDefaultParameterValues['Get-Content:Encoding'] = 'utf8'; "
    "Invoke-Expression $env:USTAV_COMMAND"
)
_POWERSHELL_EXIT = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"

Ending = Literal["exit", "timeout", "stop"]


class Launch(Struct, frozen=True):
    command: str
    directory: Path
    settings: Settings
    confinement: list[str]


class Finished(Struct, frozen=True):
    ending: Ending
    exit_code: int
    output: Output
    left_running: bool


class Runner:
    """Its methods wait: call them on a worker thread."""

    def __init__(self, dialect: Dialect = NATIVE) -> None:
        self.dialect = dialect
        self._background: list[ProcessTree] = []
        self._scratch: Path | None = None

    def plan(self, command: str, directory: Path, settings: Settings, folders: Sequence[Path]) -> Launch:
        words = []
        if settings.sandbox:
            self._scratch = self._scratch or Path(tempfile.mkdtemp(prefix="ustav-")).resolve()
            require_sandbox(words := confinement(folders, self._scratch, settings.sandbox_network))
        return Launch(command, directory, settings, words)

    def run(self, launch: Launch, stop: threading.Event, show: Callable[[str], None]) -> Finished:
        tree, output = self._start(launch), Output()
        reader = threading.Thread(target=_read, args=(tree.shell.stdout, output), daemon=True)
        reader.start()
        ending = _wait(tree, launch.settings.shell_timeout_seconds, stop, output, show)
        if left_running := ending == "exit" and tree.has_survivors():
            self._background.append(tree)
            tree.watch_for_windows()
        else:
            tree.end(windows_too=ending == "stop")
        reader.join(DRAIN_SECONDS if left_running else 8 * DRAIN_SECONDS)
        output.close()
        return Finished(ending, tree.shell.returncode or 0, output, left_running)

    def had_background(self) -> bool:
        """Tell whether a process has been running in the background since this was last asked."""
        trees, self._background = self._background, []
        for tree in trees:
            if tree.has_survivors():
                self._background.append(tree)
            else:
                tree.end()
        return bool(trees)

    def close(self) -> None:
        while self._background:
            self._background.pop().end()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch = None

    def _start(self, launch: Launch) -> ProcessTree:
        environment = command_environment(launch.settings.key_variables)
        if launch.confinement:
            environment["TMPDIR"] = str(self._scratch)
        if self.dialect is Dialect.BASH:
            words = [_find(("bash", "sh"), environment), "-c", launch.command]
        else:
            environment["USTAV_COMMAND"] = launch.command + _POWERSHELL_EXIT
            shell = _find(("pwsh", "powershell"), environment)
            words = [shell, "-NoLogo", "-NoProfile", "-NonInteractive"]
            # Windows runs no script by default, and `npm` is one. The user has approved the command.
            words += ["-ExecutionPolicy", "Bypass", "-Command", _POWERSHELL]
        try:
            return ProcessTree([*launch.confinement, *words], launch.directory, environment)
        except (OSError, ValueError) as error:
            raise Problem(CommandNotStarted(detail=str(error))) from error


def _find(names: Sequence[str], environment: dict[str, str]) -> str:
    # Each directory is tried by itself: on Windows a search of PATH would start in the current one.
    directories = [Path(name) for name in os.get_exec_path(environment) if Path(name).is_absolute()]
    suffix = ".exe" if os.name == "nt" else ""
    found = (shutil.which(directory / f"{name}{suffix}") for name in names for directory in directories)
    if program := next(filter(None, found), None):
        return str(program)
    raise Problem(CommandNotStarted(detail=f"{names[-1]} was not found"))


def _read(pipe: IO[bytes], output: Output) -> None:
    with pipe, suppress(OSError):
        while data := pipe.read(1 << 16):
            output.add(data)


def _wait(
    tree: ProcessTree, seconds: int, stop: threading.Event, output: Output, show: Callable[[str], None]
) -> Ending:
    started = shown_at = time.monotonic()
    shown_size = 0
    while not stop.is_set():
        with suppress(subprocess.TimeoutExpired):
            tree.shell.wait(POLL_SECONDS)
            return "exit"
        now = time.monotonic()
        if now - started > seconds:
            return "timeout"
        if output.size > shown_size and now - shown_at > SHOW_SECONDS:
            shown_size, shown_at = output.size, now
            show(legible(output.tail[-SHOWN_BYTES:]))
    return "stop"
