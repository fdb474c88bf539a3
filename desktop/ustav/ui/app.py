"""This module starts the window on one event loop for Qt and asyncio, and ends it cleanly."""

import asyncio
import ctypes
import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any

import qasync
from PySide6.QtCore import QEvent, QLibraryInfo, QLocale, QObject, QTimer, QTranslator
from PySide6.QtWidgets import QApplication

from ustav import __version__
from ustav.core.notices.notice import Notice
from ustav.core.settings.error_log import logging_crashes, logging_errors
from ustav.core.settings.window_state import load_state
from ustav.ui.help.trouble import TroubleDialog, Troubles
from ustav.ui.kit.icons import application_icon
from ustav.ui.kit.theme import TEXT_PERCENTS, apply_palette, apply_theme, set_style_and_font, set_text_size
from ustav.ui.main_window import MainWindow
from ustav.ui.state.application import AppState
from ustav.wording.language import language, use_language

_M_MXFAST = 1


def qt_translator(code: str, owner: QObject) -> QTranslator:
    translator = QTranslator(owner)
    if code != "en":
        translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return translator


class Shell(QObject):
    """The shell owns the state and the window, and makes a new window for another language or size."""

    window: MainWindow

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._translator = QTranslator(self)
        self.troubles = Troubles(self)
        self.closed = asyncio.Event()

    async def start(self, folders: Sequence[Path]) -> None:
        self.state = AppState(self, await asyncio.to_thread(load_state))
        state = self.state
        await state.settings.fresh()
        self._speak(self._wanted_language())
        set_text_size(state.memory.window.text_percent)
        apply_palette(self._app, state.settings.current.theme)
        last_folders, last_chat = state.memory.window.folders[:1], state.memory.window.chat
        complaints: list[Notice] = []
        state.intents.complain.connect(note := lambda why: complaints.append(why))
        await state.folders.open(folders or [Path(folder) for folder in state.memory.window.folders])
        window = state.memory.window
        goes_on = last_folders == [str(folder) for folder in state.folders.workspace.folders[:1]]
        if last_chat and window.draft and not goes_on:
            window.drafts[last_chat], window.draft = window.draft, ""
        self._open_window()
        # Under a style sheet, a widget is styled again each time that it or a parent gets a parent.
        self._apply_theme()
        self.window.restore_layout()
        state.intents.complain.disconnect(note)
        for complaint in complaints:
            state.intents.complain.emit(complaint)
        if last_chat and goes_on:
            await self.state.conversation.reopen(last_chat)
        state.rules.refresh()
        state.settings.changed.connect(self._follow_settings)
        state.intents.step_text_size.connect(self._step_text_size)
        self._app.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.window.show()

    async def close(self) -> None:
        self.closed.set()
        self.troubles.window = None
        # The window goes first, with its tasks: they would use connections and servers that are being closed.
        self.window.deleteLater()
        QApplication.sendPostedEvents(self.window, QEvent.Type.DeferredDelete)
        await self.state.close()
        self._app.removeTranslator(self._translator)
        self.deleteLater()

    def _open_window(self) -> None:
        self.troubles.window = self.window = MainWindow(self.state)
        self.window.closed.connect(self.closed.set)

    def _wanted_language(self) -> str:
        wanted = self.state.settings.current.language
        if wanted != "system":
            return wanted
        known = (name[:2] for name in QLocale.system().uiLanguages() if name[:2] in ("ru", "en"))
        return next(known, "en")

    def _speak(self, code: str) -> None:
        use_language(code)
        self._app.removeTranslator(self._translator)
        self._translator.deleteLater()
        self._translator = qt_translator(code, self)
        self._app.installTranslator(self._translator)

    def _apply_theme(self) -> None:
        apply_theme(self._app, self.state.settings.current.theme)

    def _follow_settings(self) -> None:
        self._apply_theme()
        QTimer.singleShot(0, self, self._follow_language)

    def _follow_language(self) -> None:
        if not self.closed.is_set() and (code := self._wanted_language()) != language():
            self._renew_window(partial(self._speak, code))

    def _step_text_size(self, step: int) -> None:
        memory = self.state.memory
        place = TEXT_PERCENTS.index(min(TEXT_PERCENTS, key=lambda one: abs(one - memory.window.text_percent)))
        percent = TEXT_PERCENTS[min(max(0, place + step), len(TEXT_PERCENTS) - 1)] if step else 100
        if percent != memory.window.text_percent:
            memory.window.text_percent = percent
            memory.save_soon()
            QTimer.singleShot(0, self, lambda: self._renew_window(partial(set_text_size, percent)))

    def _renew_window(self, change: Callable[[], None]) -> None:
        if not self.closed.is_set():
            (old := self.window).remember_layout()
            change()
            self._open_window()
            self.window.take_over_from(old)


async def _live(app: QApplication, folders: Sequence[Path]) -> int:
    shell = Shell(app)

    def on_task_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        shell.troubles.report(context.get("exception") or RuntimeError(context["message"]))

    def on_slot_error(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        shell.troubles.report(error)

    asyncio.get_running_loop().set_exception_handler(on_task_error)
    sys.excepthook = on_slot_error
    threading.excepthook = lambda failure: shell.troubles.report(failure.exc_value or RuntimeError())
    try:
        await shell.start(folders)
    except Exception as error:
        logging.getLogger(__name__).exception("The start failed")
        (dialog := TroubleDialog(None, error)).finished.connect(shell.closed.set)
        dialog.show()
        await shell.closed.wait()
        return 1
    # What start-up made lives until the end; a full collection that walked it would stall the window.
    gc.freeze()
    gc.enable()
    try:
        await shell.closed.wait()
    finally:
        await shell.close()
    return 0


def prepare_application(app: QApplication) -> None:
    app.setApplicationName("Ustav")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("ustav")
    app.setWindowIcon(application_icon())
    # Nothing can be awaited once Qt has begun to quit, and the model's process still has to be ended.
    app.setQuitOnLastWindowClosed(False)
    set_style_and_font(app)
    # A worker thread that is busy in Python hands control back to the interface this often.
    sys.setswitchinterval(0.001)
    if sys.platform == "linux":
        # glibc would merge the small blocks of a freed document all at once, and hold up the window.
        ctypes.CDLL(None).mallopt(_M_MXFAST, 0)


class _Application(QApplication):
    def event(self, event: QEvent) -> bool:
        # Quit from the macOS menu or dock would stop the loop before anything was saved or ended.
        if event.type() == QEvent.Type.Quit:
            self.closeAllWindows()
            event.ignore()
            return True
        return super().event(event)


def run_window(folders: Sequence[Path]) -> int:
    # Python's own handler would run only at the next event, which an idle window may never get.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = _Application(sys.argv[:1])
    prepare_application(app)
    with logging_errors(), logging_crashes(), asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
        return runner.run(_live(app, folders))
