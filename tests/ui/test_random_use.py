"""Seeded random actions in the real window. The `user` fixture fails on any error, warning or leftover."""

import asyncio
import ctypes
import gc
import pkgutil
import sys
from importlib import import_module

import psutil
import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

import ustav.ui
from support.monkey import Monkey
from ustav.core.lazy_imports import load_network
from ustav.core.shell.parser import Dialect, parse
from ustav.core.workspace.text import codec_of
from ustav.ui.kit.highlight import lex

# Over the second half of a run, when the caches are full. A short run is still filling them.
ACTIONS_TO_JUDGE_MEMORY, MAX_GROWTH_MIB = 1000, 8


def load_what_loads_on_first_use():
    """Or the action that first needs a library, however late it comes, would pass for a leak."""
    for module in pkgutil.walk_packages(ustav.ui.__path__, "ustav.ui."):
        import_module(module.name)
    load_network()
    for name in ("regex", "stringzilla", "snowballstemmer", "polib"):
        import_module(name)
    parse("echo", Dialect.BASH)
    codec_of("Текст".encode("cp1251"))
    for name in ("python", "a.md", "a.csv", "diff", "json"):
        lex("x", name, "default")


def mib_in_use():
    gc.collect()
    if sys.platform == "linux":  # glibc keeps what was freed, such as 10 MiB after a picture of the guide.
        ctypes.CDLL(None).malloc_trim(0)
    memory = psutil.Process().memory_info()
    # Pages of libraries leave and come back with the pressure on the machine.
    return (memory.rss - getattr(memory, "shared", 0)) >> 20


class _Desktop(QObject):
    @Slot(QUrl)
    def open(self, address):
        pass


@pytest.fixture
def desktop(qapp):
    made, schemes = _Desktop(), ("file", "http", "https")
    for scheme in schemes:
        QDesktopServices.setUrlHandler(scheme, made, "open")
    yield made
    for scheme in schemes:
        QDesktopServices.unsetUrlHandler(scheme)


@pytest.mark.timeout(1200)
async def test_random_use_leaves_no_error_and_no_leak(user, computer, model, desktop, pytestconfig, caplog):
    count, sizes = pytestconfig.getoption("--actions"), []
    monkey = Monkey(user, computer, model, pytestconfig.getoption("--actions-seed"))
    load_what_loads_on_first_use()
    for _ in range(4):
        await user.launch(computer.folder)
        for _ in range(count // 4):
            await monkey.act()
        await user.quit()
        await asyncio.sleep(0.2)
        sizes.append((mib_in_use(), len(QApplication.allWidgets()), len(gc.get_objects())))
    print("MiB, widgets and objects after each quarter:", sizes)
    assert not psutil.Process().children() and sizes[-1][1] <= sizes[0][1]
    assert [
        record.exc_info or record.message for record in caplog.records if record.levelname == "ERROR"
    ] == []
    assert count < ACTIONS_TO_JUDGE_MEMORY or sizes[-1][0] - sizes[1][0] < MAX_GROWTH_MIB
