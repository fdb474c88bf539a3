"""The first-run page asks for a folder, then a model. It stands in the chat's place until there are both."""

import asyncio
from functools import partial
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from ustav.core.notices.notice import Problem
from ustav.core.workspace.sample import unpack_sample
from ustav.ui.kit.controls import button
from ustav.ui.kit.icons import application_icon
from ustav.ui.kit.labels import Glyph, Line, hint, label
from ustav.ui.kit.layout import STRETCH, Flow, column, framed, row, scrolling
from ustav.ui.models.chooser import ModelChooser
from ustav.ui.state.application import AppState
from ustav.wording.language import LANGUAGES, language, tr


class _Step(QWidget):
    """A step is a card that folds to one line once it is done."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self._mark, self._result, self._body = Glyph("circle"), Line(tone="muted"), body
        heading = row(self._mark, label(title, bold=True, scale=1.05), STRETCH, self._result)
        self.setLayout(column(framed(column(heading, body, spacing=10, margins=14), "card")))

    def show_result(self, result: str) -> None:
        self._mark.set(*(("circle-check", "good") if result else ("circle", "faint")))
        self._result.setText(result)
        self._body.setHidden(bool(result))


class WelcomePage(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(44, 44))
        about = label(tr("An agent that follows your rules and shows that it did."), "muted", wrap=True)
        titles = column(label(tr("Welcome to Ustav"), scale=1.5, bold=True, wrap=True), about, spacing=2)
        buttons = Flow(
            button(tr("Try the sample project"), lambda: state.tasks.start(self._open_sample()), "primary"),
            button(tr("Open a folder…"), state.intents.choose_folder.emit, icon_name="folder-open"),
            button(tr("Only talk, with no folder"), self._do_without_folder, "flat"),
        )
        explanation = hint(
            tr(
                "We suggest the sample to begin with: nothing of yours can be spoilt "
                "there. The agent reads and changes files only in the folder that is open."
            )
        )
        self._has_no_folder = False
        others = (code for code in LANGUAGES if code != language())
        switches = [
            button(LANGUAGES[code], partial(state.writer.set_settings, language=code), "flat", "languages")
            for code in others
        ]
        self._folder = _Step(tr("1. Choose a folder"), framed(column(explanation, buttons, spacing=10)))
        self._model = _Step(tr("2. Choose a model"), ModelChooser(state))
        page = framed(
            column(
                row(STRETCH, *switches),
                row(logo, titles, spacing=14, grow=titles),
                4,
                self._folder,
                self._model,
                spacing=12,
            )
        )
        page.setMaximumWidth(620)
        centred = row(page, grow=page)
        centred.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(column(scrolling(column(centred, STRETCH, margins=(18, 8, 18, 18)))))
        state.folders.changed.connect(self._show_progress)
        state.settings.changed.connect(self._show_progress)
        self._show_progress()

    def _do_without_folder(self) -> None:
        self._has_no_folder = True
        self._show_progress()
        self._state.intents.chat_without_folder.emit()

    def _show_progress(self) -> None:
        state = self._state
        self._folder.show_result(state.folders.workspace.title or tr("No folder") * self._has_no_folder)
        model = state.settings.current.model
        self._model.show_result(
            tr("Built-in") if model and model.provider == "builtin" else model.name if model else ""
        )

    async def _open_sample(self) -> None:
        name, code = tr("Ustav sample"), language()

        def unpack() -> Path:
            unpack_sample(code, target := user_documents_path() / name)
            return target

        try:
            await self._state.folders.open([await asyncio.to_thread(unpack)])
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)
