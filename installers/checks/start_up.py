"""Time to a shown window, frozen against from source. It needs xdotool, and X or `Xvfb -noreset`.

cd installers && uv run python -m checks.start_up
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from making.places import PROGRAM
from support.computer import Computer

ROUNDS = 11


def seconds_to_window(command, computer):
    started = time.perf_counter()
    with subprocess.Popen([*command, computer.folder], env=os.environ | computer.environment) as process:
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(process.pid)]
        while subprocess.run(search, capture_output=True).returncode:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
        return time.perf_counter() - started


os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or the source would be compiled at each launch.
with tempfile.TemporaryDirectory() as base:
    computer, commands = Computer(Path(base)), ([PROGRAM], [sys.executable, "-m", "ustav"])
    rounds = [[seconds_to_window(command, computer) for command in commands] for _ in range(ROUNDS)]
frozen, source = map(statistics.median, zip(*rounds, strict=True))
print(f"Frozen: {frozen:.2f} s. From source: {source:.2f} s. Ratio: {frozen / source:.2f}")
