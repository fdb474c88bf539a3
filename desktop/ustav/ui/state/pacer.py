"""A worker that computes in Python stands still while the interface is busy.

Drawing takes the interpreter's lock hundreds of times, and would wait for the worker at each.
"""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer

BEAT_MILLISECONDS, LATE_SECONDS = 4, 0.006
# A system may slow the timers of a window that is out of sight, and the work must still go on.
LONGEST_REST_SECONDS = 0.1

Result = TypeVar("Result")


async def paced(work: Callable[[Callable[[], None]], Result]) -> Result:
    """Run the work on a thread. It is given a function to call between its pieces."""
    beat = time.perf_counter()

    def note_beat() -> None:
        nonlocal beat
        beat = time.perf_counter()

    def rest() -> None:
        while LATE_SECONDS < time.perf_counter() - beat < LONGEST_REST_SECONDS:
            time.sleep(BEAT_MILLISECONDS / 2000)

    timer = QTimer(interval=BEAT_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(note_beat)
    timer.start()
    try:
        return await asyncio.to_thread(work, rest)
    finally:
        timer.stop()
        timer.deleteLater()
