"""Checks of what was built. They borrow the tests' scripted model and sample files."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).absolute().parents[2] / "tests"))
