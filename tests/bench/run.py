"""Every benchmark, each in a process of its own; or those that are named.

uv run python tests/bench/run.py [window steps growth rules files documents folder_check chats checks]
"""

import compileall
import subprocess
import sys
import sysconfig
from pathlib import Path

# An installed Ustav has its bytecode. Here the first import of a library would be timed with its compilation.
for folder in (sysconfig.get_path("purelib"), Path(__file__).parents[2] / "desktop"):
    compileall.compile_dir(folder, quiet=2)

for name in sys.argv[1:] or (
    "window",
    "steps",
    "growth",
    "rules",
    "files",
    "documents",
    "folder_check",
    "chats",
    "checks",
):
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
