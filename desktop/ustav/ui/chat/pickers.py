"""The pickers under a message say how it will be handled."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from ustav.core.calls.approvals import Level
from ustav.core.request.modes import Mode
from ustav.ui.kit.controls import Menu, Picker
from ustav.ui.kit.layout import row
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_level
from ustav.wording.language import tr


def _modes() -> dict[Mode, tuple[str, str]]:
    return {
        Mode.AGENT: (tr("Agent"), tr("Agent: reads and changes files")),
        Mode.PLAN: (tr("Plan"), tr("Plan: reads and plans, changes nothing")),
        Mode.CHAT: (tr("Chat"), tr("Chat: only talks")),
    }


class Pickers(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._conversation = state, state.conversation
        self._mode = Picker(tr("Mode"), self._fill_modes, "plain")
        self._mode.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._has_room = True
        self._model = Picker(tr("Model"), self._fill_models)
        self._model.setMaximumWidth(200)
        self._level = Picker(tr("Approvals"), self._fill_levels)
        self.setLayout(row(self._mode, self._model, self._level, spacing=4))
        state.conversation.controls_changed.connect(self._show_state)
        state.settings.changed.connect(self._show_state)
        self._show_state()

    @property
    def _present_level(self) -> Level:
        level = self._conversation.level
        return Level.EDITS if level is Level.NONE and self._conversation.edits_allowed else level

    def fit(self, has_room: bool) -> None:
        self._has_room = has_room
        self._show_state()

    def _show_state(self) -> None:
        model, mode = self._state.settings.current.model, self._conversation.mode
        self._mode.show_value(_modes()[mode][0])
        # A file's name says nothing to someone who has only the model that came with Ustav.
        is_only_own = model and model.provider == "builtin" and len(self._state.settings.current.models) == 1
        self._model.show_value(model.name if model else tr("No model"))
        self._model.setHidden(bool(is_only_own) or not self._has_room)
        names = {Level.NONE: tr("Ask first"), Level.EDITS: tr("Edit freely"), Level.ALL: tr("Don't ask")}
        self._level.show_value(names[self._present_level])
        self._level.setHidden(mode is Mode.CHAT)
        self._mode.setHidden(not self._state.folders.workspace.folders)

    def _fill_modes(self, menu: Menu) -> None:
        for mode, (_, about) in _modes().items():
            menu.choice(about, partial(self._conversation.set_mode, mode), mode is self._conversation.mode)

    def _fill_models(self, menu: Menu) -> None:
        settings = self._state.settings.current
        for model in settings.models:
            choose = partial(self._state.writer.set_settings, defaultModel=model.name)
            menu.choice(model.name, choose, model == settings.model)
        menu.addSeparator()
        menu.add(tr("Manage models…"), partial(self._state.intents.open_settings.emit, "models"), "settings")

    def _fill_levels(self, menu: Menu) -> None:
        for level in Level:
            choose = partial(self._conversation.set_level, level)
            menu.choice(describe_level(level), choose, level is self._present_level)
        menu.addSeparator()
        more = partial(self._state.intents.open_settings.emit, "approvals")
        menu.add(tr("Allowed and forbidden commands…"), more, "settings")
