"""This form offers the models that other programs are serving on this computer."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ustav.core.models.local_servers import Server, find_local_servers
from ustav.core.models.presets import preset_of, presets
from ustav.core.notices.notice import Problem
from ustav.core.settings.writer import save_model
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import Combo, button
from ustav.ui.kit.labels import SMALL, Line, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class LocalForm(QWidget):
    saved = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks = state, Tasks(self)
        self._found, self._note = column(spacing=6), Note(under_form=True)
        again = button(tr("Look again"), self._look, icon_name="refresh-cw")
        self.setLayout(column(self._found, self._note, row(again, STRETCH), spacing=10))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._look()

    def _look(self) -> None:
        clear(self._found)
        self._note.say(tr("Looking…"))
        self._tasks.replace("look", self._list())

    async def _list(self) -> None:
        servers = await find_local_servers()
        self._note.hide()
        for server in servers:
            self._add(server)
        if not servers:
            names = ", ".join(preset.title for preset in presets().values() if preset.local)
            self._note.say(
                tr(
                    "None of these is running: {names}. Start one, or enter its address under Service.",
                    names=names,
                )
            )

    def _add(self, server: Server) -> None:
        title = preset_of(server.model).title
        self._found.addLayout(
            row(label(title, bold=True), Line(server.model.api_base, "muted", SMALL), STRETCH)
        )
        if not server.names:
            self._found.addWidget(hint(tr("It has no model yet. Download one in {name} itself.", name=title)))
            return
        names = Combo(title, {name: name for name in server.names})
        names.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        use = button(tr("Use"), lambda: self._tasks.start(self._use(server, names.currentData())), "primary")
        use.setAccessibleName(f"{use.text()}: {title}")
        self._found.addLayout(row(names, use, grow=names))

    async def _use(self, server: Server, name: str) -> None:
        model = replace(server.model, name=name.replace("\\", "/").rpartition("/")[2], model=name)
        try:
            await (client := await self._state.connections.service(model)).learn()
            await self._state.writer.apply(
                partial(save_model, config_path(), replace(model, vision=bool(client.facts.vision)))
            )
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self.saved.emit()
