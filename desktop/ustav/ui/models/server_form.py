"""Connecting to a compatible server."""

import asyncio

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from ustav.core.models.http import base_address
from ustav.core.notice import Code, Notice, Problem
from ustav.core.settings.places import config_path
from ustav.core.settings.saving import save_model
from ustav.core.settings.schema import ModelSettings
from ustav.ui.kit.controls import Action, Combo, button, field, line_edit
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import Flow, column
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn


class ServerFields(QWidget):
    """The address, key and model, with their test."""

    def __init__(self, state: AppState, model: ModelSettings | None) -> None:
        super().__init__()
        self._state, self._base = state, model or ModelSettings("", "openai-compatible", "")
        self.note = Note(under_form=True)
        self.failure: Notice | None = None
        self._address = line_edit(tr("Server address"), self._base.api_base, "http://localhost:1234/v1")
        example = tr("Leave empty to keep the present key") if model else tr("A local server needs none")
        self._key = line_edit(tr("Key"), example=example)
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._model = Combo(tr("Model name"))
        self._model.setEditable(True)
        self._model.setMinimumWidth(1)
        self._model.setEditText(self._base.model)
        if edit := self._model.lineEdit():
            edit.setPlaceholderText(tr("“Test” lists the server's models"))
        key = field(self._key, tr("It is kept in the system's keychain, never in a file."))
        self.setLayout(column(field(self._address), key, field(self._model), spacing=10))

    @property
    def model_name(self) -> str:
        return self._model.currentText().strip()

    async def test(self) -> bool:
        """Whether the server answered. Either way the note says so."""
        self.failure = None
        if not self._address.text().strip():
            self.note.say(tr("Enter the server's address."), "warning")
            return False
        self.note.say(tr("Connecting…"))
        session = self._state.session
        try:
            key = self._key.text().strip() or await asyncio.to_thread(
                session.keychain.key_for, self.settings()
            )
            address, names = await session.providers.probe(self._address.text(), key)
        except Problem as problem:
            self.note.complain(problem.notice)
            self.failure = problem.notice
            return False
        typed = self.model_name
        self._address.setText(address)
        self._model.clear()
        self._model.addItems(names)
        self._model.setEditText(typed or (names[0] if len(names) == 1 else ""))
        self.note.say(
            trn("It answers, and has {n} model.", "It answers, and has {n} models.", len(names)), "good"
        )
        return True

    def settings(self) -> ModelSettings:
        name = self._base.name or self.model_name
        return replace(
            self._base, name=name, model=self.model_name, api_base=base_address(self._address.text())
        )

    async def store_key(self) -> None:
        key, address = self._key.text().strip(), self.settings().api_base
        if not (key.isascii() and key.isprintable()):
            raise Problem(Code.KEY_NOT_ASCII)
        if key and not await asyncio.to_thread(self._state.session.keychain.store, address, key):
            self._state.intents.announce.emit(
                tr("This computer has no keychain, so the key is kept only until you close Ustav.")
            )


class ServerForm(QWidget):
    saved = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._session, self._tasks = state.session, Tasks(self)
        self._fields = ServerFields(state, None)
        about = hint(tr("Any OpenAI-compatible server: LM Studio, Ollama, vLLM, OpenRouter and others."))
        buttons = Flow(
            button(tr("Connect"), lambda: self._tasks.replace("server", self._connect()), "primary"),
            button(tr("Test"), lambda: self._tasks.replace("server", self._fields.test())),
        )
        self.setLayout(column(about, self._fields, buttons, self._fields.note, spacing=10))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._tasks.replace("server", self._connect())
        else:
            super().keyPressEvent(event)

    async def _connect(self) -> None:
        fields = self._fields
        if not await fields.test():
            # Some services answer chats but list no models, and a server may be started later.
            if fields.model_name and fields.failure and fields.failure.code is not Code.BAD_ADDRESS:
                anyway: dict[str, Action] = {
                    tr("Save anyway"): lambda: self._tasks.replace("server", self._save())
                }
                fields.note.complain(fields.failure, anyway)
        elif fields.model_name:
            await self._save()
        else:
            fields.note.say(tr("Choose a model from the list, or type its name."))

    async def _save(self) -> None:
        try:
            model = self._fields.settings()
            await self._fields.store_key()
            await self._session.apply(lambda: save_model(config_path(), model))
        except Problem as problem:
            self._fields.note.complain(problem.notice)
        else:
            self._fields.note.hide()
            self.saved.emit()
