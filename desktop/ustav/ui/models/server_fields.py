"""These fields take what a service needs to be told, and test it. Only the fields that it uses are shown."""

import asyncio
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from ustav.core.models.http import keep_certificate
from ustav.core.models.local_servers import try_out
from ustav.core.models.presets import address_of, preset_of
from ustav.core.notices.models import ServerCertificate
from ustav.core.notices.notice import Notice, Problem
from ustav.core.settings.schema import ModelSettings
from ustav.ui.kit.controls import Action, Combo, button, field, line_edit
from ustav.ui.kit.dialogs import open_page, pick_path
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import Flow, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import number, tr, trn
from ustav.wording.notices import word


class ServerFields(QWidget):
    def __init__(self, state: AppState, model: ModelSettings) -> None:
        super().__init__()
        self._state, self._base, self._preset, self._tasks = state, model, preset_of(model), Tasks(self)
        preset, saved = self._preset, bool(model.name)
        self.note = Note(under_form=True)
        self.failure: Notice | None = None
        self.vision: bool | None = None
        self._address = line_edit(
            tr("Server address"), model.api_base or preset.address, "http://localhost:1234/v1"
        )
        needless = "" if preset.key_page else tr("A local server needs none")
        self._key = line_edit(
            tr("Key"), example=tr("Leave empty to keep the present key") if saved else needless
        )
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._folder = line_edit(tr("Cloud folder ID"), model.folder_id, "b1g…")
        kinds = tr("Personal"), tr("Business, prepaid"), tr("Business, pay as you go")
        self._scope = Combo(tr("Kind of account"), dict(zip(preset.scopes, kinds, strict=False)))
        self._scope.setCurrentIndex(max(0, self._scope.findData(model.scope)))
        self._model = self._model_field(model.model)
        self._token_url = line_edit(tr("Address for tokens"), model.token_url, preset.token_url)
        key = field(self._key)
        key.addLayout(
            remark := row(
                about := hint(tr("It is kept in the system's keychain, never in a file.")), grow=about
            )
        )
        if preset.key_page:
            remark.addWidget(button(tr("Get a key"), partial(open_page, preset.key_page), "link"))
        self._certificate = self._certificate_field()
        optional = {
            framed(field(self._address)): saved or not preset.key_page,
            framed(key): True,
            framed(field(self._folder)): preset.needs_folder,
            framed(field(self._scope)): bool(preset.scopes),
            framed(field(self._token_url)): saved and bool(preset.token_url),
            self._certificate: bool(preset.certificate_page or model.certificate),
        }
        self.setLayout(column(*optional, field(self._model), spacing=10))
        for widget, shown in optional.items():
            widget.setHidden(not shown)

    def _model_field(self, name: str) -> Combo:
        combo = Combo(tr("Model name"))
        combo.setEditable(True)
        combo.setInsertPolicy(Combo.InsertPolicy.NoInsert)
        combo.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        combo.setEditText(name)
        if (edit := combo.lineEdit()) and (completer := combo.completer()):
            edit.setPlaceholderText(tr("“Test” lists the server's models"))
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        return combo

    def _certificate_field(self) -> QWidget:
        self._certificate_name = hint()
        self._name_certificate()
        buttons = Flow(button(tr("Add a certificate…"), self._choose_certificate, icon_name="file-badge"))
        if self._base.certificate:
            buttons.addWidget(button(tr("Remove"), self._drop_certificate, "link"))
        if page := self._preset.certificate_page:
            buttons.addWidget(button(tr("Where to download it"), partial(open_page, page), "link"))
        return framed(column(buttons, self._certificate_name, spacing=3))

    def _name_certificate(self) -> None:
        about = tr("The service's root certificate. Ustav trusts it for this model only.")
        self._certificate_name.setText(f"{Path(self._base.certificate).name}\n{about}".strip())

    def _drop_certificate(self) -> None:
        self._base = replace(self._base, certificate="")
        self._name_certificate()

    def _choose_certificate(self) -> None:
        kinds = tr("Certificates (*.crt *.cer *.pem *.der)")
        pick_path(self, tr("Add a certificate…"), lambda path: self._tasks.start(self._keep(path)), kinds)

    async def _keep(self, path: Path) -> None:
        try:
            self._base = replace(self._base, certificate=str(await asyncio.to_thread(keep_certificate, path)))
        except Problem as problem:
            self.note.complain(problem.notice)
        else:
            self._name_certificate()
            self._certificate.show()
            self.note.hide()

    @property
    def model_name(self) -> str:
        return self._model.currentText().strip()

    async def test(self, with_request: bool = True) -> bool:
        """Tell whether the server answered. Either way the note says so."""
        self.failure = None
        if not self._address.text().strip():
            self.note.say(tr("Enter the server's address."), "warning")
            return False
        self.note.say(tr("Connecting…"))
        try:
            self.note.say(await self._test(with_request), "good")
        except Problem as problem:
            self.failure = problem.notice
            self.complain({})
        return self.failure is None

    def complain(self, cures: dict[str, Action]) -> None:
        assert self.failure
        if isinstance(self.failure, ServerCertificate):
            cures = {tr("Add a certificate…"): self._choose_certificate, **cures}
        self.note.say(word(self.failure), "danger", cures, self.failure.detail)

    async def _test(self, with_request: bool) -> str:
        connections, key, typed = self._state.connections, self._key.text().strip(), self.model_name
        server = await connections.reach(self.settings(), key)
        self._address.setText(server.model.api_base)
        self._model.clear()
        self._model.addItems(server.names)
        self._model.setEditText(typed or (server.names[0] if len(server.names) == 1 else ""))
        if not self.model_name:
            return trn("It answers, and has {n} model.", "It answers, and has {n} models.", len(server.names))
        client = await connections.service(self.settings(), key)
        await client.learn()
        self.vision = self._preset.vision if client.facts.vision is None else client.facts.vision
        if with_request:
            self.note.say(tr("Waiting for the model's answer…"))
            await try_out(client)
        length = client.facts.context_length
        return tr("The model works.") + (" " + tr("Its context is {n} tokens.", n=number(length))) * bool(
            length
        )

    def settings(self) -> ModelSettings:
        model = replace(
            self._base,
            name=self._base.name or self.model_name,
            model=self.model_name,
            api_base=self._address.text().strip(),
            folder_id=self._folder.text().strip(),
            token_url=self._token_url.text().strip(),
            scope=self._scope.currentData() or "",
            vision=self._base.vision or bool(self.vision),
        )
        return replace(model, api_base=address_of(model))

    async def store_key(self) -> None:
        if key := self._key.text().strip():
            await self._state.connections.store_key(self.settings().api_base, key)
