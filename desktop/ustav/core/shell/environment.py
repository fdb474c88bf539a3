"""The environment that a command gets: the user's own, without Ustav's keys and libraries."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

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
    environment = _without_bundle(dict(os.environ))
    # Started from the desktop, a program lacks what the shell's start-up files add, such as PATH.
    if sys.platform != "win32" and "TERM" not in environment and environment.get("SHELL"):
        environment |= _login_environment(tuple(environment.items()))
    keys = {name.upper() for name in key_variables}
    return {name: value for name, value in environment.items() if name.upper() not in keys} | _UNATTENDED


def _without_bundle(environment: dict[str, str]) -> dict[str, str]:
    """A frozen Ustav points these at its own libraries, which would break other programs."""
    if bundle := getattr(sys, "_MEIPASS", None):
        for name in [name for name in environment if name.startswith("_PYI_") or bundle in environment[name]]:
            kept = [path for path in environment.pop(name).split(os.pathsep) if bundle not in path]
            if kept and not name.startswith("_PYI_"):
                environment[name] = os.pathsep.join(kept)
    return environment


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
