"""The chooser offers the ways to get a model. The first-run page and the settings both show it."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from ustav.core.models.builtin.catalogue import require_gguf
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.settings.writer import save_model
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, Flow, column, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.models.download_form import DownloadForm, small_model_hint
from ustav.ui.models.local_form import LocalForm
from ustav.ui.models.server_form import ServerForm
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class _FileForm(QWidget):
    saved = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._tasks, self._note = Tasks(self), Note(under_form=True)
        about = hint(tr("A model that you already have, as a .gguf file. It stays where it is."))
        choose = button(tr("Choose a file…"), self._choose, "primary", "hard-drive")
        self.setLayout(column(about, small_model_hint(), row(choose, STRETCH), self._note, spacing=10))

    def _choose(self) -> None:
        title, kinds = tr("Choose a model file"), tr("Models (*.gguf)")
        pick_path(self, title, lambda path: self._tasks.start(self._use(path)), kinds)

    async def _use(self, path: Path) -> None:
        model = ModelSettings(path.stem, "builtin", str(path))
        try:
            await asyncio.to_thread(require_gguf, path)
            await self._state.writer.apply(lambda: save_model(config_path(), model))
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self._note.hide()
            self.saved.emit()


class ModelChooser(QWidget):
    saved = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        file_form, server_form, local_form = _FileForm(state), ServerForm(state), LocalForm(state)
        self._forms: list[QWidget] = [DownloadForm(state), server_form, local_form, file_form]
        for source in (state.downloader.finished, file_form.saved, server_form.saved, local_form.saved):
            source.connect(self.saved)
        tabs = QButtonGroup(self)
        names = {
            tr("Built-in"): "cpu",
            tr("Service"): "cloud",
            tr("Running here"): "monitor",
            tr("My file"): "hard-drive",
        }
        for index, (name, icon_name) in enumerate(names.items()):
            tabs.addButton(tab := button(name, None, "flat", icon_name), index)
            tab.setCheckable(True)
        tabs.idToggled.connect(lambda: self._show_form(tabs.checkedId()))
        self.setLayout(column(Flow(*tabs.buttons(), spacing=4), *self._forms, spacing=10))
        tabs.button(0).click()

    def _show_form(self, chosen: int) -> None:
        for index, form in enumerate(self._forms):
            form.setHidden(index != chosen)
