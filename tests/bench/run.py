"""Every benchmark, each in a process of its own; or those that are named.

uv run python tests/bench/run.py [window steps growth rules files chats checks]
"""

import subprocess
import sys
from pathlib import Path

for name in sys.argv[1:] or ("window", "steps", "growth", "rules", "files", "chats", "checks"):
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
