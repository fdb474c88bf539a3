"""“Check the folder” lists the places where files break the rules, grouped by rule."""

import asyncio
import threading
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ustav.core.calls.folder_scan import Scan, Spotted
from ustav.core.history.entries import UserMessage
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.ui.kit.controls import RowButton, button, more_link, progress_bar
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import SMALL, Line, hint, label, tip
from ustav.ui.kit.layout import STRETCH, clear, column, discard, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.pacer import paced
from ustav.wording.language import number, tr
from ustav.wording.notices import word
from ustav.wording.rules import rule_title
from ustav.wording.scans import MAX_TO_FIX, describe_place, describe_scan, request_to_fix

PAGE_ROWS, PROGRESS_SECONDS = 8, 0.1


class FolderCheck(Dialog):
    """It does not block the window, so that a place can be opened and mended with the list at hand."""

    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, tr("Check the folder"))
        self._state, self._tasks, self._stop = state, Tasks(self), threading.Event()
        self._summary, self._note, self._groups = label(wrap=True), Note(), column()
        self._bar = progress_bar(tr("Progress"))
        self._stop_button, self._again = (
            button(tr("Stop"), self._halt),
            button(tr("Check again"), self._start),
        )
        area = scrolling(column(self._summary, self._bar, self._note, self._groups, STRETCH, margins=16))
        footer = framed(
            row(self._stop_button, self._again, STRETCH, button(tr("Close"), self.accept), margins=12),
            "divided",
        )
        self.setLayout(column(area, footer, spacing=0, grow=area))
        self.resize(600, 460)
        self.finished.connect(self._halt)
        state.folders.changed.connect(self.reject)
        self._start()

    def _halt(self) -> None:
        self._stop.set()

    def _start(self) -> None:
        self._stop = threading.Event()
        self._tasks.replace("scan", self._scan(self._stop))

    def _show_running(self, is_running: bool) -> None:
        self._bar.setVisible(is_running)
        self._stop_button.setVisible(is_running)
        self._again.setHidden(is_running)

    async def _scan(self, stop: threading.Event) -> None:
        clear(self._groups)
        self._note.hide()
        self._show_running(True)
        self._show_progress(Scan())
        try:
            scanner = await self._state.rules.scanner(stop)
            work = asyncio.ensure_future(paced(partial(scanner.run, ())))
            while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
                self._show_progress(scanner.scan)
            await self._show_result(work.result())
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._state.folders.workspace)
        finally:
            stop.set()
        self._show_running(False)

    def _show_progress(self, scan: Scan) -> None:
        counted = tr("Checking: {done} of {total} files", done=number(scan.done), total=number(scan.total))
        self._summary.setText(counted if scan.total else tr("Looking for files…"))
        self._bar.setValue(100 * scan.done // max(1, scan.total))

    async def _show_result(self, scan: Scan) -> None:
        def grouped() -> tuple[str, list[list[Spotted]], list[Spotted]]:
            by_rule: dict[object, list[Spotted]] = {}
            for one in (one for one in scan.spotted if not one.is_unread):
                by_rule.setdefault(one.rule.key, []).append(one)
            unread = {one.path: one for one in scan.spotted if one.is_unread}
            return describe_scan(scan), list(by_rule.values()), list(unread.values())

        summary, groups, unread = await asyncio.to_thread(grouped)
        self._summary.setText(summary)
        for spotted in groups:
            fix = button(tr("Ask the agent to fix these"), partial(self._ask_to_fix, spotted), "link")
            is_long = len({one.path for one in spotted}) > MAX_TO_FIX
            more = [
                hint(tr("The agent gets {n} files at a time. Check again for the next ones.", n=MAX_TO_FIX))
            ] * is_long
            self._add_group(rule_title(spotted[0].rule), spotted, framed(row(fix, STRETCH)), *more)
            await asyncio.sleep(0)
        if unread:
            self._add_group(tr("Not checked"), unread)

    def _add_group(self, title: str, spotted: Sequence[Spotted], *below: QWidget) -> None:
        head = label(f"{title} · {number(len(spotted))}", bold=True, wrap=True)
        self._groups.addWidget(
            framed(column(head, rows := column(spacing=0), *below, spacing=6, margins=10), "card")
        )
        self._add_page(rows, spotted)

    def _add_page(self, rows: QVBoxLayout, spotted: Sequence[Spotted]) -> None:
        workspace = self._state.folders.workspace
        for one in spotted[:PAGE_ROWS]:
            place, why = describe_place(one, workspace), word(one.why, workspace)
            line = RowButton(place, column(Line(place), Line(why, "muted", SMALL), spacing=0, margins=3))
            line.setAccessibleDescription(why)
            line.setToolTip(tip(why))
            line.clicked.connect(
                lambda _=False, one=one: self._state.documents.open_at(one.path, one.place, True)
            )
            rows.addWidget(line)
        if rest := spotted[PAGE_ROWS:]:
            more = more_link(len(rest), lambda: self._add_page(rows, rest))
            more.clicked.connect(lambda: discard(more))
            rows.addLayout(row(more, STRETCH))

    def _ask_to_fix(self, spotted: Sequence[Spotted]) -> None:
        conversation = self._state.conversation
        if not conversation.busy:  # A task that is running is not cut off, and the request waits for it.
            conversation.restart()
        conversation.set_mode(Mode.AGENT)
        conversation.send(UserMessage(request_to_fix(spotted, self._state.folders.workspace)))
        self.accept()
        self._state.intents.focus_message.emit()
