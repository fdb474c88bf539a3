"""A program with a window may hold the user's unsaved work, so Ustav has to know one when it sees it."""

from __future__ import annotations

import os
import re
import socket
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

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

elif sys.platform == "darwin":

    def _with_windows(processes: Collection[psutil.Process]) -> list[psutil.Process]:
        found = []
        for process in processes:
            with suppress(psutil.Error):
                is_app = ".app/Contents/MacOS/" in process.exe() and "Python.app" not in process.exe()
                found += [process] * (
                    is_app and not any(w.startswith("--headless") for w in process.cmdline())
                )
        return found

else:
    _DISPLAY = re.compile(rb"(\.X11-unix/X|/wayland-)\d+\0?$")
    # See sock_diag(7). This asks for every Unix socket, with its name and the socket at its other end.
    _SOCK_DIAG, _BY_FAMILY, _NAME, _PEER = 4, 20, 0, 2
    _ALL_SOCKETS = struct.pack(
        "=IHHIIB3xIIIQ", 40, _BY_FAMILY, 0x301, 0, 0, socket.AF_UNIX, 0xFFFF, 0, 0b101, 0
    )

    def _unix_sockets() -> Iterator[dict[int, bytes]]:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _SOCK_DIAG) as kernel:
            kernel.settimeout(1)
            kernel.send(_ALL_SOCKETS)
            while reply := kernel.recv(1 << 16):
                while reply:
                    size, kind = struct.unpack_from("=IH", reply)
                    if kind != _BY_FAMILY:
                        return
                    rest, reply, attributes = reply[32:size], reply[size:], {}
                    while rest:
                        size, kind = struct.unpack_from("=HH", rest)
                        attributes[kind], rest = rest[4:size], rest[(size + 3) & ~3 :]
                    yield attributes

    def _with_windows(processes: Collection[psutil.Process]) -> list[psutil.Process]:
        """Wayland tells nobody whose windows it shows, so a connection to the display has to do."""
        clients, found = set(), []
        with suppress(OSError):
            served = (one for one in _unix_sockets() if _DISPLAY.search(one.get(_NAME, b"")) and _PEER in one)
            clients = {f"socket:[{int.from_bytes(one[_PEER], sys.byteorder)}]" for one in served}
        for process in processes if clients else ():
            with suppress(OSError):
                held = {
                    os.path.realpath(one).rpartition("/")[2]
                    for one in Path(f"/proc/{process.pid}/fd").iterdir()
                }
                found += [process] * (not clients.isdisjoint(held))
        return found


def windowed(processes: Collection[psutil.Process]) -> set[psutil.Process]:
    """Return those that show a window, and their helpers."""
    found = set(shown := _with_windows(processes))
    for process in shown:
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found
