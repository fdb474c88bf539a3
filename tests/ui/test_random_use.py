"""Seeded random actions in the real window. The `user` fixture fails on any error, warning or leftover."""

import asyncio
import gc

import psutil
import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from support.monkey import Monkey

# Once the first half of a run has loaded the libraries and filled the caches.
MAX_GROWTH_MIB = 20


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
    for _ in range(4):
        await user.launch(computer.folder)
        for _ in range(count // 4):
            await monkey.act()
        await user.quit()
        await asyncio.sleep(0.2)
        gc.collect()
        sizes.append(
            (psutil.Process().memory_info().rss >> 20, len(QApplication.allWidgets()), len(gc.get_objects()))
        )
    print("MiB, widgets and objects after each quarter:", sizes)
    assert not psutil.Process().children() and sizes[-1][1] <= sizes[0][1]
    assert [
        record.exc_info or record.message for record in caplog.records if record.levelname == "ERROR"
    ] == []
    assert count < 1000 or sizes[-1][0] - sizes[1][0] < MAX_GROWTH_MIB
