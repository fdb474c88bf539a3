"""Installs the Windows installer, uses it, upgrades and uninstalls it. Under Wine:

    installers/windows/wine.sh wine python installers/windows/check_setup.py

It replaces this user's own installation of Ustav, and leaves a picture of the window in build/.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
import winreg
from pathlib import Path

from PySide6.QtGui import QGuiApplication

sys.path.insert(0, str(Path(__file__).absolute().parents[1]))

from checks.frozen import check_frozen, run
from making.places import BUILD, DIST, VERSION
from support.computer import Computer
from support.model import FakeModel, answer, replaces, runs

SETUP = DIST / f"ustav-{VERSION}-windows-setup.exe"
APPS = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Ustav"
MENU = r"Software\Classes\Directory\shell\Ustav\command"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Ustav.lnk")
WM_CLOSE = 0x10


def registered(key, name=""):
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def until(condition, what):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline, what
        time.sleep(0.2)
    return found


def check_window(computer):
    """Opened as Explorer's menu does it. While it runs, the installer must leave it alone."""
    command = registered(MENU).replace("%V", str(computer.folder))
    process = subprocess.Popen(command, env=os.environ | computer.environment)
    try:
        window = until(lambda: ctypes.windll.user32.FindWindowW(None, "мой проект — Ustav"), "no window")
        time.sleep(4)
        application = QGuiApplication([])
        assert application.primaryScreen().grabWindow(0).save(str(BUILD.parent / "windows-window.png"))
        assert subprocess.run([SETUP, "/S"]).returncode == 2
        ctypes.windll.user32.PostMessageW(window, WM_CLOSE, 0, 0)
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert not list(computer.home.rglob("errors.log"))


def check(computer, model):
    place = computer.base / "Мои программы" / "Ustav"
    # NSIS takes the directory last and unquoted.
    subprocess.run(f'"{SETUP}" /S /D={place}', check=True)
    assert SHORTCUT.exists() and registered(APPS, "DisplayVersion") == VERSION
    check_frozen(program := place / "ustav.com")

    computer.configure(model, language="ru")
    computer.save({"цены.txt": "Булочка: 50\r\n"})
    command = runs("Copy-Item цены.txt копия.txt; echo Скопировано")
    model.will(replaces("цены.txt", "50", "60"), command, answer("Цена изменена"), answer())
    assert run(program, computer, "ask", "--approve", "all", "Подними цену").strip() == "Цена изменена"
    assert computer.read("копия.txt") == "Булочка: 60\r\n" and "Скопировано" in model.received[-1].last
    check_window(computer)
    print("installed, chat and window: ok")

    (stale := place / "_internal/stale.dll").touch()
    (own := place / "моё.txt").touch()
    subprocess.run([SETUP, "/S"], check=True)
    run(program, computer, "ask", "--continue", "Что ты сделал?")
    assert "Цена изменена" in model.received[-1].everything and not stale.exists()
    print("upgraded: ok")

    subprocess.run(registered(APPS, "QuietUninstallString"), check=True)
    until(lambda: list(place.iterdir()) == [own], "files were left")
    assert not (SHORTCUT.exists() or registered(MENU) or registered(APPS, "DisplayName"))
    assert computer.config.exists() and list(computer.home.rglob("chats.sqlite"))
    print("uninstalled: ok")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as base, FakeModel() as scripted:
        check(Computer(Path(base)), scripted)
