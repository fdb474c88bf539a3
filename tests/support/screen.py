"""Qt without a display, on a screen of an ordinary size."""

import os
from pathlib import Path


def use_offscreen_display():
    """A QT_QPA_PLATFORM that is already set wins, so the tests can also be watched on a real screen."""
    # Qt splits this variable at colons, which rules out a Windows path with its drive.
    screen = os.path.relpath(Path(__file__).with_name("screen.json"))
    os.environ.setdefault("QT_QPA_PLATFORM", f"offscreen:configfile={screen}")
    if os.name == "nt":  # Offscreen, Qt does not know where Windows keeps its fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
