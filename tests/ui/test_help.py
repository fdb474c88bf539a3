"""The guide, the About box, and errors that nothing expected."""

import asyncio
import logging
import subprocess
import sys
import threading
from importlib.resources import files

import pytest
from PySide6.QtCore import QObject, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from ustav import __version__
from ustav.core.settings import error_log
from ustav.core.workspace.places import logs_directory
from ustav.core.workspace.sample import unpack_sample
from ustav.ui.chat.messages import Greeting
from ustav.ui.help.guide import chapters


class _FileManager(QObject):
    opened = None

    @Slot(QUrl)
    def open(self, address):
        self.opened = address


@pytest.fixture
def file_manager(qapp):
    QDesktopServices.setUrlHandler("file", made := _FileManager(), "open")
    yield made
    QDesktopServices.unsetUrlHandler("file")


def failure(text):
    try:
        raise ValueError(text) from KeyError(text)
    except ValueError as error:
        return error


async def test_f1_opens_the_guide_in_the_windows_language(user, computer):
    computer.configure(language="ru")
    await user.launch(computer.folder)
    await user.until(user.window.isActiveWindow)
    QTest.keyClick(user.window, Qt.Key.Key_F1)
    await user.sees("Откройте папку")
    await user.select_row("Разделы", "Правила")
    await user.sees("Пиши кратко")
    assert len(chapters("ru")) == len(chapters("en"))


async def test_help_shows_the_version_and_opens_the_logs(user, computer, file_manager):
    await user.launch(computer.folder)
    await user.click("Help")
    await user.choose("Open the folder of logs")
    assert file_manager.opened == QUrl.fromLocalFile(str(logs_directory()))
    await user.click("Help")
    await user.choose("About Ustav")
    await user.click("Copy the version")
    assert QApplication.clipboard().text().startswith(f"Ustav {__version__} · Qt 6")


async def test_an_error_is_shown_once_and_logged_without_its_text(user, computer):
    await user.launch(computer.folder)
    with error_log.logging_errors():
        (thread := threading.Thread(target=user.shell.troubles.report, args=[failure("sk-secret")])).start()
        thread.join()
        await user.sees("You can go on working.")
        await user.click("Details")
        await user.sees("ValueError: sk-secret")
        await user.click("Close")
        user.shell.troubles.report(failure("again"))
        logging.getLogger("a.library").error("The key is %s", "sk-secret")
        await asyncio.sleep(0.05)
    log = (logs_directory() / "errors.log").read_text(encoding="utf-8")
    assert user.front is user.window and "secret" not in log
    assert log.count("ValueError") == log.count("KeyError") == 1 and "test_help.py" in log


def test_the_log_keeps_to_its_size(monkeypatch):
    monkeypatch.setattr(error_log, "MAX_BYTES", 1000)
    with error_log.logging_errors():
        for _ in range(100):
            logging.getLogger().error("", exc_info=failure(""))
    sizes = [path.stat().st_size for path in logs_directory().iterdir()]
    assert len(sizes) == 4 and max(sizes) < 1100


def test_the_self_check_passes_from_source():
    done = subprocess.run([sys.executable, "-m", "ustav", "--self-check"], capture_output=True)
    assert done.returncode == 0 and b"keychain: ok" in done.stdout, done


@pytest.mark.parametrize("code", ["en", "ru"])
async def test_the_guide_covers_every_job_that_the_sample_offers(user, computer, code):
    computer.configure(models=[{"name": "m", "provider": "ollama", "model": "m"}], language=code)
    unpack_sample(code, folder := computer.base / "sample")
    await user.launch(folder)
    (greeting,) = user.visible(Greeting)
    await user.until(lambda: len(user.visible(QPushButton, greeting)) == 5)
    guide = (files("ustav_guide") / f"{code}.md").read_text(encoding="utf-8")
    assert all(f"**{job.text().strip()}.**" in guide for job in user.visible(QPushButton, greeting))
