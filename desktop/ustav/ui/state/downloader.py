"""The model download goes on while dialogs open and close."""

import asyncio
import time

from PySide6.QtCore import QObject, Signal

from ustav.core.models.builtin.catalogue import OFFERS, Offer
from ustav.core.models.builtin.download import DownloadProgress, bytes_on_disk, download
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.settings.writer import save_model
from ustav.core.workspace.files import explained
from ustav.core.workspace.places import config_path
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.connections import Connections
from ustav.ui.state.writer import Writer

REPORT_SECONDS = 0.1


class Downloader(QObject):
    changed = Signal()
    finished = Signal()

    def __init__(self, connections: Connections, writer: Writer, tasks: Tasks) -> None:
        super().__init__(connections.parent())
        self._connections, self._writer, self._tasks = connections, writer, tasks
        self.offer: Offer | None = None
        self.progress: DownloadProgress | None = None
        self.problem: Notice | None = None
        self.complete: set[Offer] = set()
        self.partial: dict[Offer, int] = {}
        self._reported = 0.0

    def look_at_disk(self) -> None:
        self._tasks.coalesce("downloads", self._look_at_disk)

    def start(self, offer: Offer) -> None:
        """Download it unless it is there, then make it the model in use."""
        if self.offer is None:
            self.offer, self.progress, self.problem = offer, None, None
            self._tasks.replace("download", self._get(offer))
            self.changed.emit()

    def cancel(self) -> None:
        self._tasks.cancel("download")
        self._end()

    def delete(self, offer: Offer) -> None:
        self._tasks.start(self._delete(offer))

    async def _get(self, offer: Offer) -> None:
        try:
            if not await asyncio.to_thread(offer.path.is_file):
                await download(offer, self._report)
            model = ModelSettings(offer.name, "builtin", offer.name)
            await self._writer.apply(lambda: save_model(config_path(), model))
            self.finished.emit()
        except Problem as problem:
            self.problem = problem.notice
        self._end()

    async def _delete(self, offer: Offer) -> None:
        await self._connections.release_builtin()  # Windows cannot delete a file that is in use.
        try:
            with explained(offer.path):
                await asyncio.to_thread(offer.path.unlink, missing_ok=True)
        except Problem as problem:
            self.problem = problem.notice
        self.look_at_disk()

    def _end(self) -> None:
        self.offer = self.progress = None
        self.changed.emit()
        self.look_at_disk()

    def _report(self, progress: DownloadProgress) -> None:
        self.progress = progress
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
            self.changed.emit()

    async def _look_at_disk(self) -> None:
        def look() -> tuple[set[Offer], dict[Offer, int]]:
            with explained(OFFERS[0].path.parent):
                return {o for o in OFFERS if o.path.is_file()}, {o: bytes_on_disk(o) for o in OFFERS}

        try:
            self.complete, self.partial = await asyncio.to_thread(look)
        except Problem as problem:
            self.problem = problem.notice
        self.changed.emit()
