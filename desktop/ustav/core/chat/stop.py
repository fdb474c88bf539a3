"""Stop reaches a task exactly once: a second cancellation would cut short its tidying up."""

import asyncio
from weakref import WeakSet

# `Task.cancelling` cannot tell: it also counts the passing cancellations by which httpx makes a connection.
_stopped: "WeakSet[asyncio.Task[None]]" = WeakSet()


def stop_once(work: "asyncio.Task[None]") -> None:
    if work not in _stopped:
        _stopped.add(work)
        work.cancel()
