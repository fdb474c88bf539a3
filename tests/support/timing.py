"""For the benchmarks."""

import statistics
import time


def milliseconds(action, runs=50):
    def once():
        start = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - start)

    return statistics.median(once() for _ in range(runs))


def report(what, value, baseline, against):
    print(f"{what:44}{value:8.1f} ms  {value / baseline:6.2f} × {against} ({baseline:.1f} ms)")
