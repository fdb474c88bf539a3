"""A command gets the user's own environment, without Ustav's keys and libraries."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

LOGIN_SECONDS = 5
# Nobody is there to page, edit or type a password.
_UNATTENDED = {
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
}


def command_environment(key_variables: Iterable[str]) -> dict[str, str]:
    environment = dict(os.environ)
    # Started from the desktop, a program lacks what the shell's start-up files add, such as PATH.
    if sys.platform != "win32" and "TERM" not in environment and environment.get("SHELL"):
        environment |= _login_environment(tuple(environment.items()))
    keys = {name.upper() for name in key_variables}
    return {name: value for name, value in environment.items() if name.upper() not in keys} | _UNATTENDED


def leave_bundle() -> None:
    """Call this once a frozen Ustav has started: no program that it opens is to load Ustav's libraries."""
    if not (bundle := getattr(sys, "_MEIPASS", None)):
        return
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(bundle)  # This one is not inherited.
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    for name, value in list(os.environ.items()):
        kept = [path for path in value.split(os.pathsep) if not Path(path).is_relative_to(bundle)]
        if not kept or name.startswith("_PYI_") or name == "LD_LIBRARY_PATH_ORIG":
            del os.environ[name]
        elif bundle in value:
            os.environ[name] = os.pathsep.join(kept)


@cache
def _login_environment(start: tuple[tuple[str, str], ...]) -> dict[str, str]:
    environment, mark = dict(start), b"USTAV-ENVIRONMENT"
    # A file and not a pipe, which an agent started by those files would hold open.
    with suppress(OSError, subprocess.TimeoutExpired), tempfile.TemporaryFile() as printed:
        subprocess.run(
            [environment["SHELL"], "-ilc", f"printf {mark.decode()}; /usr/bin/env -0"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            timeout=LOGIN_SECONDS,
        )
        printed.seek(0)
        pairs = (os.fsdecode(item).partition("=") for item in printed.read().partition(mark)[2].split(b"\0"))
        return {name: value for name, equals, value in pairs if name and equals}
    return {}
