"""Heavy work on a document or a folder runs in a process of its own.

There its time and memory can be capped, a crash in a library costs only a message, and the window's thread
is not kept waiting for the interpreter's lock.
"""

import faulthandler
import inspect
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from ustav.core.lazy_imports import psutil
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.documents import WorkFailed, WorkTooHeavy
from ustav.core.notices.notice import Problem, notice_from
from ustav.core.workspace.files import MIB

JOB_FLAG = "--run-job"
MAX_SECONDS, MAX_MEBIBYTES = 60, 2048
POLL_SECONDS = 0.02

Result = TypeVar("Result")


class _Reply(msgspec.Struct):
    result: msgspec.Raw = msgspec.Raw()
    problem: tuple[str, dict[str, str | int], str] | None = None


def own_command(*words: str) -> list[str]:
    # -P keeps modules in the current directory, which may be anyone's project, from being imported.
    return [sys.executable, *([] if getattr(sys, "frozen", False) else ["-P", "-m", "ustav"]), *words]


def _encoded(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=os.fsencode)


def run_job(name: str, order: object, result: type[Result], stop: threading.Event | None = None) -> Result:
    """Call it on a worker thread. `name` is one of `JOBS` in `ustav.__main__`, which is given `order`."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as taken:
        given.write(_encoded(order))
        given.seek(0)
        with subprocess.Popen(
            own_command(JOB_FLAG, name),
            stdin=given,
            stdout=taken,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            _watch(process, stop)
        taken.seek(0)
        if process.returncode:
            raise Problem(WorkFailed(detail=f"exit code {process.returncode}"))
        reply = msgspec.msgpack.decode(taken.read(), type=_Reply)
    if reply.problem:
        raise Problem(notice_from(*reply.problem))
    return msgspec.msgpack.decode(reply.result, type=result)


def _memory_of(process_id: int) -> int:
    with suppress(psutil.Error):  # It has just ended.
        # On Windows, the Python of a virtual environment only starts the real one.
        top = psutil.Process(process_id)
        family = [top, *(top.children() if sys.platform == "win32" else ())]
        return sum(int(one.memory_info().rss) for one in family)
    return 0


def _watch(process: "subprocess.Popen[bytes]", stop: threading.Event | None) -> None:
    deadline = time.monotonic() + MAX_SECONDS
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
            return
        is_stopped = stop and stop.is_set()
        if is_stopped or time.monotonic() > deadline or _memory_of(process.pid) > MAX_MEBIBYTES * MIB:
            process.kill()
            too_heavy = WorkTooHeavy(seconds=MAX_SECONDS, mebibytes=MAX_MEBIBYTES)
            raise Problem(CallStopped() if is_stopped else too_heavy)


def serve_job(function_name: str) -> NoReturn:
    """This is the other side, in the new process."""
    with (
        os.fdopen(0, "rb") as given,
        os.fdopen(os.dup(1), "wb") as taken,
        Path(os.devnull).open("w") as nowhere,
    ):
        os.dup2(nowhere.fileno(), 1)  # The engine of formulas prints.
        # It ends by itself if Ustav has been killed, even inside a library's call.
        faulthandler.dump_traceback_later(2 * MAX_SECONDS, file=nowhere, exit=True)
        function = pkgutil.resolve_name(function_name)
        (parameter,) = inspect.signature(function, eval_str=True).parameters.values()
        order: Any = msgspec.msgpack.decode(
            given.read(), type=parameter.annotation, dec_hook=lambda _, name: Path(os.fsdecode(name))
        )
        try:
            reply: dict[str, object] = {"result": function(order)}
        except BaseException as error:
            notice = error.notice if isinstance(error, Problem) else WorkFailed(detail=repr(error)[:300])
            reply = {"problem": (notice.tag, notice.values, notice.detail)}
        taken.write(_encoded(reply))
    os._exit(0)
