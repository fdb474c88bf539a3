"""A program with a window may hold the user's unsaved work, so Ustav has to know one when it sees it."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from contextlib import suppress

from ustav.core.lazy_imports import psutil

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    def _with_windows(processes: Collection[psutil.Process]) -> list[psutil.Process]:
        system, owners = ctypes.WinDLL("user32"), set[int]()

        def note(window: int, _: int) -> bool:
            if system.IsWindowVisible(handle := wintypes.HWND(window)):
                system.GetWindowThreadProcessId(handle, ctypes.byref(owner := wintypes.DWORD()))
                owners.add(owner.value)
            return True

        system.EnumWindows(ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)(note), 0)
        return [process for process in processes if process.pid in owners]

else:
    _DISPLAY_LIBRARY = re.compile(r"/lib(xcb|wayland-client)[.-]")

    def _has_a_window(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            if any(word.startswith("--headless") for word in process.cmdline()):
                return False
            if sys.platform == "darwin":
                return ".app/Contents/MacOS/" in process.exe() and "Python.app" not in process.exe()
            # Wayland tells nobody whose windows it shows. This program can draw, and has a local connection.
            draws = any(_DISPLAY_LIBRARY.search(part.path) for part in process.memory_maps())
            return draws and bool(process.net_connections("unix"))
        return False

    def _with_windows(processes: Collection[psutil.Process]) -> list[psutil.Process]:
        return list(filter(_has_a_window, processes))


def windowed(processes: Collection[psutil.Process]) -> set[psutil.Process]:
    """Return those that show a window, and their helpers."""
    found = set(shown := _with_windows(processes))
    for process in shown:
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found
