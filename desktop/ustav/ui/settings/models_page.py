"""This page lets the user choose, change, remove and add models."""

from PySide6.QtWidgets import QWidget

from ustav.core.models.presets import preset_of
from ustav.core.settings.schema import ModelSettings
from ustav.core.settings.writer import remove_model
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import ask
from ustav.ui.kit.labels import SMALL, Glyph, Line, Pill, label
from ustav.ui.kit.layout import clear, column, framed, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.models.chooser import ModelChooser
from ustav.ui.settings.model_dialog import ModelDialog
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class ModelsPage(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._tasks, self._rows = Tasks(self), column(spacing=6)
        heading, adding = label(tr("Models"), scale=1.2, bold=True), label(tr("Add a model"), bold=True)
        self.setLayout(column(heading, self._rows, 6, adding, ModelChooser(state), spacing=10))
        state.settings.changed.connect(self._show_models)
        self._show_models()

    def _show_models(self) -> None:
        clear(self._rows)
        for model in self._state.settings.current.models:
            self._rows.addWidget(self._row(model))

    def _row(self, model: ModelSettings) -> QWidget:
        builtin = model.provider == "builtin"
        where = tr("Runs on this computer") if builtin else model.api_base or preset_of(model).address
        names = column(Line(model.name, bold=True), Line(where, "muted", SMALL), spacing=1)
        use: QWidget = Pill("check", tr("in use"), "good")
        if model != self._state.settings.current.model:
            use = button(tr("Use"), lambda: self._state.writer.set_settings(defaultModel=model.name), "link")
        edit = button(tr("Edit"), lambda: ModelDialog(self, self._state, model).open(), "icon", "pencil")
        remove = button(tr("Remove"), lambda: self._tasks.start(self._remove(model)), "icon", "trash-2")
        for action in (use, edit, remove):
            action.setAccessibleDescription(model.name)
        glyph = Glyph("cpu" if builtin else "server")
        return framed(
            row(glyph, 4, names, use, edit, remove, spacing=6, margins=(12, 8, 8, 8), grow=names), "card"
        )

    async def _remove(self, model: ModelSettings) -> None:
        state = self._state
        if await ask(self, tr("Remove “{name}” from the list?", name=model.name), [tr("Remove")]):
            state.tasks.start(self._forget(model))

    async def _forget(self, model: ModelSettings) -> None:
        state = self._state
        if await state.writer.try_to_apply(lambda: remove_model(config_path(), model.name)):
            shared = any(other.api_base == model.api_base for other in state.settings.current.models)
            if model.api_base and not shared:
                await state.connections.forget_key(model.api_base)
