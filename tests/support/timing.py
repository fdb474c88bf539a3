"""For the benchmarks."""

import statistics
import time


def milliseconds(action, runs=50):
    def once():
        start = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - start)

    return statistics.median(once() for _ in range(runs))


def in_turn(*actions, runs):
    """The median of each. They take turns, so that a slow spell of the computer falls on all alike."""
    rounds = [[milliseconds(action, 1) for action in actions] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def report(what, value, baseline, against):
    print(f"{what:44}{value:8.1f} ms  {value / baseline:6.2f} × {against} ({baseline:.1f} ms)")
