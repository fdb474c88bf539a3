"""Banners show messages about the whole window above the chat."""

from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Notice
from ustav.core.workspace.places import config_path
from ustav.ui.kit.layout import column
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word


class Banners(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._settings, self._folder, self._passing = Note(), Note(), Note(closable=True)
        notes = (self._settings, self._folder, self._passing)
        for note in notes:
            note.setStyleSheet("Note { border-radius: 0; }")
        self.setLayout(column(*notes, spacing=1))
        state.settings.problem_changed.connect(self._show_lasting)
        state.folders.problem_changed.connect(self._show_lasting)
        state.folders.changed.connect(self._passing.hide)
        state.intents.announce.connect(self._announce)
        state.intents.complain.connect(self._complain)
        self._show_lasting()

    def _show_lasting(self) -> None:
        state = self._state
        self._settings.hide()
        self._folder.hide()
        if problem := state.settings.problem:
            line = int(problem.values.get("line", 0))
            meanwhile = tr("Until it is mended, Ustav uses your last working settings and saves no new ones.")
            text = f"{word(problem)} {meanwhile}"
            cure = {tr("Open the file"): lambda: self._state.documents.open(config_path(), line)}
            self._settings.say(text, "danger", cure, problem.detail)
        if problem := state.folders.problem:
            self._folder.complain(problem, {tr("Open a folder…"): self._state.intents.choose_folder.emit})

    def _announce(self, text: str) -> None:
        self._passing.say(text)

    def _complain(self, problem: Notice) -> None:
        self._passing.complain(problem, workspace=self._state.folders.workspace)
