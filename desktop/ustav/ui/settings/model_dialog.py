"""This dialog holds all the settings of one model."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from ustav.core.models.presets import preset_of, presets
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.settings.writer import save_model
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import (
    NumberEdit,
    Switch,
    button,
    field,
    labelled,
    line_edit,
    text_edit,
    typed_text,
)
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.layout import STRETCH, column, discard, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.models.server_fields import ServerFields
from ustav.ui.models.server_form import blank_model, service_choice
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.services import what_it_needs


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, model: ModelSettings) -> None:
        super().__init__(parent, tr("Model"))
        self._state, self._model, self._tasks = state, model, Tasks(self)
        self._server = server = None if model.provider == "builtin" else ServerFields(state, model)
        self._note = server.note if server else Note()
        self._name = line_edit(tr("Name in the list"), model.name)
        self._context = NumberEdit(
            tr("Context, in tokens"), model.context_length, 0, tr("As the server tells")
        )
        self._message = text_edit(tr("Instructions for this model only"), model.base_system_message)
        self._variable = line_edit(tr("Environment variable with the key"), model.api_key_env, tr("Optional"))
        self._silence = NumberEdit(
            tr("Try again after this many seconds of silence"), model.silence_seconds, 0, tr("Optional")
        )
        self._vision = Switch(tr("It can see pictures"), model.vision)
        self._small = Switch(tr("Small model: lead it through a job in small steps"), model.is_small)
        context = field(self._context, tr("How much text the model can hold in mind at once."))
        own = column(field(self._name), context, message := field(self._message), spacing=10, grow=message)
        body, buttons = (
            row(own, spacing=20, grow=own),
            row(STRETCH, button(tr("Cancel"), self.reject, "flat")),
        )
        own.insertLayout(2, labelled(self._small))
        if server:
            own.insertLayout(2, labelled(self._vision))
            own.insertLayout(4, field(self._silence))
            own.insertLayout(5, field(self._variable))
            self._service = service_choice()
            self._service.choose(
                next((name for name, one in presets().items() if one is preset_of(model)), "")
            )
            self._service.currentIndexChanged.connect(self._change_service)
            self._connection = column(field(self._service), server, STRETCH, spacing=10)
            body.insertLayout(0, self._connection, 1)
            buttons.insertWidget(0, button(tr("Test"), lambda: self._tasks.replace("work", self._test())))
        buttons.addWidget(button(tr("Save"), lambda: self._tasks.replace("work", self._save()), "primary"))
        self._notes = column(self._note)
        self.setLayout(column(body, self._notes, buttons, spacing=14, margins=20, grow=body))
        self.resize(740 if server else 440, 480)

    def _change_service(self) -> None:
        """The address, the key and what was known of the model belong to the old one."""
        self._tasks.cancel("work")
        for old in filter(None, (self._server, self._note)):
            discard(old)
        self._server = ServerFields(self._state, blank_model(name := self._service.currentData()))
        self._note = self._server.note
        self._connection.insertWidget(1, self._server)
        self._notes.addWidget(self._note)
        self._note.say(what_it_needs(name))
        self._variable.clear()
        self._context.clear()
        self._vision.setChecked(bool(name) and presets()[name].vision)

    async def _test(self) -> None:
        if (server := self._server) and await server.test() and server.vision:
            self._vision.setChecked(True)

    async def _save(self) -> None:
        try:
            model = self._server.settings() if self._server else self._model
            if not model.model:
                self._note.say(tr("Choose a model from the list, or type its name."), "warning")
                return
            model = replace(
                model,
                name=self._name.text().strip() or model.name,
                context_length=self._context.value(),
                base_system_message=typed_text(self._message).strip(),
                silence_seconds=self._silence.value(),
                vision=self._vision.isChecked(),
                small=model.small if self._small.isChecked() == model.is_small else self._small.isChecked(),
                api_key_env=self._variable.text().strip(),
            )
            if self._server:
                await self._server.store_key()
            await self._state.writer.apply(lambda: save_model(config_path(), model, self._model.name))
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self.accept()
