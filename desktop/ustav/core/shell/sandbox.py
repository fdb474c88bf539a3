"""The sandbox confines a command to writing in the opened folders and a temporary one."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ustav.core.notices.calls import NoSandbox
from ustav.core.notices.notice import Problem

PROBE_SECONDS = 10


def confinement(folders: Sequence[Path], scratch: Path, network: bool) -> list[str]:
    """Return the words that go before the shell's own."""
    if sys.platform == "win32":
        raise Problem(NoSandbox(detail="Windows has no sandbox that Ustav can use"))
    build = _seatbelt if sys.platform == "darwin" else _bubblewrap
    return build([*folders, scratch], network)


def require_sandbox(words: list[str]) -> None:
    """Being installed is not enough: Ubuntu and many containers forbid what bubblewrap needs."""
    try:
        tried = subprocess.run(
            [*words, "/bin/sh", "-c", ":"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Problem(NoSandbox(detail=str(error))) from error
    if tried.returncode:
        raise Problem(NoSandbox(detail=tried.stderr.decode(errors="replace").strip()))


def _bubblewrap(writable: Sequence[Path], network: bool) -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise Problem(NoSandbox(detail="the bubblewrap package is not installed"))
    words = [program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
    # /tmp and /run hold the sockets of the desktop and of Docker, which would do anything when asked.
    words += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run"]
    if network:
        resolver = str(Path("/etc/resolv.conf").resolve())
        words += ["--share-net", "--ro-bind-try", resolver, resolver]
    for path in writable:
        words += ["--bind", str(path), str(path)]
    return [*words, "--"]


def _seatbelt(writable: Sequence[Path], network: bool) -> list[str]:
    """This has not been tried on a Mac. Paths go in as parameters, so that none can change the profile."""
    places = " ".join(f'(subpath (param "W{n}"))' for n in range(len(writable)))
    profile = (
        "(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen) "
        f'(allow file-write* {places} (literal "/dev/null") (subpath "/dev/fd"))'
    )
    parameters = [f"-DW{n}={path}" for n, path in enumerate(writable)]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", profile + ("" if network else " (deny network*)")]
