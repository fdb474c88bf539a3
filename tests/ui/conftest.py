import asyncio

import keyring
import pytest
import qasync
from keyring.backend import KeyringBackend
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QWidget

from support.user import User
from ustav.ui.app import prepare_application


@pytest.fixture(scope="session")
def qt_runner(qapp):
    prepare_application(qapp)
    with asyncio.Runner(loop_factory=qasync.QEventLoop) as made:
        yield made


@pytest.fixture
def runner(qt_runner):
    return qt_runner


class StrayWindows(QObject):
    """A widget that is shown before it has a parent flashes up as a window of its own."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def eventFilter(self, watched, event):
        shown = event.type() == QEvent.Type.Show and isinstance(watched, QWidget)
        if (
            shown
            and watched.windowType() == Qt.WindowType.Window
            and not isinstance(watched, QMainWindow | QDialog)
        ):
            self.seen.append(repr(watched))
        return False


@pytest.fixture
def user(computer, runner, qtbot):
    """Fails the test on an error in any task, a stray window, or anything left behind after closing."""
    made, errors, strays = User(), [], StrayWindows()
    runner.get_loop().set_exception_handler(lambda _, context: errors.append(context))
    QApplication.instance().installEventFilter(strays)
    yield made
    QApplication.instance().removeEventFilter(strays)
    assert (errors, strays.seen) == ([], [])
    assert asyncio.all_tasks(runner.get_loop()) == set()
    assert [
        widget for widget in QApplication.topLevelWidgets() if widget.windowType() == Qt.WindowType.Window
    ] == []


class _Keychain(KeyringBackend):
    priority = 0

    def __init__(self):
        self.keys = {}

    def get_password(self, service, account):
        return self.keys.get(account)

    def set_password(self, service, account, key):
        self.keys[account] = key

    def delete_password(self, service, account):
        del self.keys[account]


@pytest.fixture
def keys(computer):
    keyring.set_keyring(keychain := _Keychain())
    return keychain.keys
