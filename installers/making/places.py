"""Where a build reads and writes, and what it is called."""

import sys
from pathlib import Path

from ustav import __version__

VERSION = __version__
APP_ID = "app.ustav.Ustav"
INSTALLERS = Path(__file__).absolute().parents[1]
PROJECT = INSTALLERS.parent
DIST = PROJECT / "dist"
BUILD = PROJECT / "build" / sys.platform
MADE = BUILD / "made"
FROZEN = BUILD / ("Ustav.app" if sys.platform == "darwin" else "ustav")
# The one that can print.
PROGRAM = FROZEN / {"win32": "ustav.com", "darwin": "Contents/MacOS/ustav"}.get(sys.platform, "ustav")
