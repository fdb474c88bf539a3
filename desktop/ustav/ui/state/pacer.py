"""The pacer leaves the interface room beside a worker thread that computes in Python."""

import threading
import time

SLICE_SECONDS = 0.002
REST_FOR_WORK = 1.5


class Pacer:
    """Drawing takes the interpreter's lock hundreds of times, and waits for a busy worker at each."""

    def __init__(self, hurry: threading.Event) -> None:
        self._hurry, self._since = hurry, time.perf_counter()

    def rest(self) -> None:
        """The worker calls it between the pieces of its work."""
        if (worked := time.perf_counter() - self._since) > SLICE_SECONDS:
            self._hurry.wait(worked * REST_FOR_WORK)
            self._since = time.perf_counter()
