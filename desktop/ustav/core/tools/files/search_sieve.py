"""In a very large folder, a second process rules out some of the files while the search reads the next ones.

Most of such a search is the system calls that open the files. Threads would only pass the interpreter's
lock to and fro at each of them.
"""

import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from msgspec import Struct

from ustav.core.documents.formats import is_document
from ustav.core.notices.notice import Problem
from ustav.core.tools.files.search_clues import Clues
from ustav.core.workspace.own_process import run_job

USUAL_BYTES, SMALL_BYTES = 8192, 100_000
# A broad search fills its result from the first files, and the rest need not even be listed.
FIRST_FILES = 2000
# For fewer files a process takes longer to start than it saves.
SHARED_FILES = 25_000
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class SieveOrder(Struct):
    pattern: str
    # They are joined by NUL. A file's name may be one that UTF-8 cannot carry.
    paths: bytes


def bytes_if_small(path: str) -> bytes | None:
    # The bare system calls are used: `open` alone would take longer than the search of a small file.
    file = os.open(path, _READ_FLAGS)
    try:
        if len(data := os.read(file, USUAL_BYTES)) == USUAL_BYTES:  # Room for more costs time to get.
            data += os.read(file, SMALL_BYTES - USUAL_BYTES)
    finally:
        os.close(file)
    return data if len(data) < SMALL_BYTES else None


def _is_likely(path: str, clues: Clues) -> bool:
    """What cannot be judged here is left to the search, which also names the files that it cannot read."""
    try:
        return is_document(path) or (data := bytes_if_small(path)) is None or clues.may_be_in(data)
    except OSError:
        return True


def likely_places(order: SieveOrder) -> list[int]:
    """This runs in the second process."""
    clues, paths = Clues(order.pattern), os.fsdecode(order.paths).split("\0")
    return [place for place, path in enumerate(paths) if _is_likely(path, clues)]


def _sieved_apart(paths: list[str], clues: Clues, stop: threading.Event) -> list[str]:
    order = SieveOrder(clues.pattern, os.fsencode("\0".join(paths)))
    try:
        return [paths[place] for place in run_job("sieve", order, list[int], stop)]
    except (Problem, OSError):  # It was stopped, a slow disk ran it out of time, or it could not start.
        return paths


def sieved(paths: Iterable[str], clues: Clues, stop: threading.Event) -> Iterator[str]:
    """Give the paths in their order, less some that hold no match."""
    waiting = iter(paths)
    if clues.rule_nothing_out or (os.cpu_count() or 1) < 2:
        yield from waiting
    yield from islice(waiting, FIRST_FILES)
    while len(share := list(islice(waiting, SHARED_FILES))) == SHARED_FILES:
        following = []
        with ThreadPoolExecutor(1) as pool:
            apart = pool.submit(_sieved_apart, share, clues, stop)
            for path in waiting:
                if _is_likely(path, clues):
                    following.append(path)
                if apart.done():
                    break
        yield from apart.result() + following
    yield from share
