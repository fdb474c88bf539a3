"""These coroutines belong to a Qt object and end with it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QObject

Work = Coroutine[Any, Any, object]


class Tasks:
    def __init__(self, owner: QObject) -> None:
        self._running: set[asyncio.Task[object]] = set()
        self._named: dict[str, asyncio.Task[object]] = {}
        self._again: set[str] = set()
        self._closed = False
        owner.destroyed.connect(lambda: self.cancel_all())

    def start(self, work: Work) -> "asyncio.Task[object]":
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        if self._closed:
            task.cancel()
        return task

    def replace(self, name: str, work: Work) -> None:
        """Cancel the earlier task of this name, whose result is no longer wanted."""
        self.cancel(name)
        self._named[name] = self.start(work)

    def coalesce(self, name: str, make: Callable[[], Work]) -> None:
        """Run it now or, if it is running, once more after it ends."""

        async def until_fresh() -> None:
            while name in self._again:
                self._again.discard(name)
                await make()

        self._again.add(name)
        if not self.busy(name):
            self._named[name] = self.start(until_fresh())

    def busy(self, name: str) -> bool:
        return name in self._named and not self._named[name].done()

    def cancel(self, name: str) -> None:
        if task := self._named.pop(name, None):
            task.cancel()

    def cancel_all(self) -> None:
        self._closed = True
        for task in self._running:
            task.cancel()

    async def close(self) -> None:
        self.cancel_all()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: "asyncio.Task[object]") -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            task.get_loop().call_exception_handler({"message": "A task failed", "exception": error})
