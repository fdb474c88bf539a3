"""The transcript is the scrolling chat.

Only its end is built at first, so a chat of any length opens at once.
"""

import asyncio
from collections.abc import Iterator

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ustav.core.history import events
from ustav.core.history.entries import Answer, UserMessage
from ustav.core.history.replay import page_start, replay
from ustav.ui.chat.messages import Greeting
from ustav.ui.chat.page import Page
from ustav.ui.kit.controls import button
from ustav.ui.kit.find_bar import Show, found_in_texts, plain
from ustav.ui.kit.layout import STRETCH, Insulated, clear, column, framed, row, scrolling
from ustav.ui.state.application import AppState
from ustav.wording.language import tr

COLUMN_WIDTH = 760
# This close to the end still counts as being at the bottom.
FOLLOW_PIXELS = 8
PAGE_ENTRIES, SLICE_ENTRIES = 24, 6
# Nested layouts reach their size over several turns of the event loop.
LAYOUT_TICKS = 5
# One or two letters are found everywhere, and are not worth building a long chat for.
LEAST_LETTERS, MAX_SEARCHED_ENTRIES = 3, 2000


class Transcript(QWidget):
    suggested = Signal(str)

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._conversation = state, state.conversation
        self._pages, self._greeting = column(spacing=10), Greeting(state)
        self._greeting.suggested.connect(self.suggested)
        self._earlier = framed(
            row(STRETCH, button(tr("Show earlier messages"), self._show_earlier, "link"), STRETCH)
        )
        content = framed(
            column(self._greeting, self._earlier, self._pages, STRETCH, spacing=10, grow=self._greeting)
        )
        content.setMaximumWidth(COLUMN_WIDTH)
        area = scrolling(row(content, margins=(20, 18, 20, 10), grow=content))
        self.setLayout(column(area))
        # How far from the end the view is held while the content grows; None leaves it where it is.
        self._from_end: int | None = 0
        self._start = 0
        self._steps: Iterator[bool] = iter(())
        self._building = QTimer(self, interval=10)
        self._building.timeout.connect(self._build_on)
        self._bar = area.verticalScrollBar()
        self._bar.valueChanged.connect(self._note_position)
        self._bar.rangeChanged.connect(self._keep_position)
        self._bar.actionTriggered.connect(self._on_scrolled)
        state.conversation.happened.connect(self._on_event)
        state.conversation.rewritten.connect(self._replay)
        self._replay()

    def follow(self) -> None:
        self._from_end = 0
        self._keep_position()

    async def find_text(self, wanted: str) -> list[Show]:
        """The latest place comes first. Pages are built as far back as the text is found."""
        history, text = tuple(self._conversation.history), plain(wanted)
        places = (
            n
            for n, one in enumerate(history)
            if isinstance(one, UserMessage | Answer) and text in plain(one.text)
        )
        first = max(await asyncio.to_thread(next, places, len(history)), len(history) - MAX_SEARCHED_ENTRIES)
        while self._start > first or self._building.isActive():
            if len(wanted) < LEAST_LETTERS and not self._building.isActive():
                break
            if self._start > first:
                self._show_earlier()
            await asyncio.sleep(0.02)
        return found_in_texts(self, wanted)[::-1]

    def turn_page(self, up: bool) -> None:
        actions = self._bar.SliderAction
        self._bar.triggerAction(actions.SliderPageStepSub if up else actions.SliderPageStepAdd)

    def _note_position(self) -> None:
        distance = self._bar.maximum() - self._bar.value()
        if distance != self._from_end:
            held = distance if self._building.isActive() else None
            self._from_end = 0 if distance <= FOLLOW_PIXELS else held

    def _keep_position(self) -> None:
        if self._from_end is not None:
            self._bar.setValue(self._bar.maximum() - self._from_end)

    def _on_scrolled(self) -> None:
        if self._bar.sliderPosition() < self.height() and not self._bar.isSliderDown():
            QTimer.singleShot(0, self, self._show_earlier)

    def _new_page(self, place: int) -> Page:
        self._pages.insertWidget(place, Insulated(page := Page(self._state)))
        return page

    def _events_before(self, end: int, size: int) -> Iterator[events.Event]:
        chat = self._conversation
        self._start = page_start(chat.history, end, size)
        self._earlier.setHidden(not self._start)
        return replay(chat.history, self._start, end, chat.busy)

    def _replay(self) -> None:
        clear(self._pages)
        self._building.stop()
        self._from_end, history = 0, self._conversation.history
        self._greeting.setHidden(bool(history))
        self._latest = self._new_page(0)
        for event in (*self._events_before(len(history), PAGE_ENTRIES), *self._conversation.unrecorded):
            self._latest.take(event)

    def _show_earlier(self) -> None:
        if self._start and not self._building.isActive():
            self._steps = self._build_earlier(max(0, self._start - PAGE_ENTRIES))
            self._building.start()

    def _build_earlier(self, start: int) -> Iterator[bool]:
        """Build the earlier pages a little at a time, so that scrolling goes on meanwhile."""
        while self._start > start:
            page = self._new_page(0)
            for event in list(self._events_before(self._start, SLICE_ENTRIES)):
                page.take(event)
                if not isinstance(event, events.StepStarted | events.StepAnswered):
                    yield True
            page.close_off()
        yield from [True] * LAYOUT_TICKS

    def _build_on(self) -> None:
        if self._from_end is None:
            self._from_end = self._bar.maximum() - self._bar.value()
        if not next(self._steps, False):
            self._building.stop()

    def _on_event(self, event: events.Event) -> None:
        if self._from_end:
            self._from_end = None  # What comes now is added below.
        if isinstance(event, events.TurnStarted) and event.message is None:
            self._replay()  # The turn's ending is no longer in the history.
            return
        if isinstance(event, events.TurnStarted):
            self._greeting.hide()
            self._latest.close_off()
            self._latest = self._new_page(-1)
        self._latest.take(event)
