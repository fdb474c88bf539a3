"""This form connects to a service, or to a server by its address."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from ustav.core.models.presets import COMPATIBLE, preset_of, presets
from ustav.core.notices.models import AddressWithPassword, BadAddress, BadKey
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.settings.writer import save_model
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import Action, Combo, button
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import Flow, clear, column, scroll_into_view
from ustav.ui.kit.tasks import Tasks
from ustav.ui.models.server_fields import ServerFields
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.services import what_it_needs

# A refused key would also take the place of a working one for the same address.
_NOT_WORTH_SAVING = (BadAddress, AddressWithPassword, BadKey)


def service_choice() -> Combo:
    names = {name: preset.title for name, preset in presets().items()}
    combo = Combo(tr("Service"), names | {"": tr("Another compatible server")})
    combo.setPlaceholderText(tr("Choose a service"))
    combo.setMaxVisibleItems(len(names) + 1)
    combo.setCurrentIndex(-1)
    return combo


def blank_model(service: str) -> ModelSettings:
    provider = presets()[service].provider if service else COMPATIBLE
    return ModelSettings("", provider, "", preset=service if provider == COMPATIBLE else "")


class ServerForm(QWidget):
    saved = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._form = state, column()
        self._service, self._needs = service_choice(), hint()
        self._needs.hide()
        self._service.currentIndexChanged.connect(self._show_form)
        about = hint(tr("Your messages, and the files that the agent reads, are sent to it."))
        self.setLayout(column(self._service, self._needs, about, self._form, spacing=6))

    def _show_form(self) -> None:
        self._needs.setText(what_it_needs(name := self._service.currentData()))
        self._needs.show()
        form = _Connecting(self._state, blank_model(name))
        form.saved.connect(self.saved)
        clear(self._form)
        self._form.addWidget(form)
        scroll_into_view(form)


class _Connecting(QWidget):
    saved = Signal()

    def __init__(self, state: AppState, blank: ModelSettings) -> None:
        super().__init__()
        self._hosted = bool(preset_of(blank).key_page)
        self._state, self._tasks = state, Tasks(self)
        self._fields = ServerFields(state, blank)
        buttons = Flow(
            button(tr("Connect"), lambda: self._tasks.replace("server", self._connect()), "primary"),
            button(tr("Test"), lambda: self._tasks.replace("server", self._fields.test())),
        )
        self.setLayout(column(self._fields, buttons, self._fields.note, spacing=10))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._tasks.replace("server", self._connect())
        else:
            super().keyPressEvent(event)

    async def _connect(self) -> None:
        fields = self._fields
        # A local model may take minutes to load, and its list is proof enough.
        if not await fields.test(with_request=self._hosted):
            # Some services answer chats but list no models, and a server may be started later.
            if fields.model_name and fields.failure and not isinstance(fields.failure, _NOT_WORTH_SAVING):
                anyway: dict[str, Action] = {
                    tr("Save anyway"): lambda: self._tasks.replace("server", self._save())
                }
                fields.complain(anyway)
        elif fields.model_name:
            await self._save()
        else:
            fields.note.say(tr("Choose a model from the list, or type its name."))

    async def _save(self) -> None:
        try:
            model = self._fields.settings()
            await self._fields.store_key()
            await self._state.writer.apply(lambda: save_model(config_path(), model))
        except Problem as problem:
            self._fields.note.complain(problem.notice)
        else:
            self._fields.note.hide()
            self.saved.emit()
