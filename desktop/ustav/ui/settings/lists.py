"""Settings that are lists are changed an item at a time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from ustav.core.settings.schema import Settings
from ustav.core.settings.writer import change_list
from ustav.core.shell.command_lists import entry_for
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import button, line_edit
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.labels import SMALL, Line, hint, label
from ustav.ui.kit.layout import STRETCH, Flow, clear, column, framed, row
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


def set_listed(state: AppState, entry: str, **wanted: bool) -> None:
    """Each keyword names a list, and says whether the entry is to be in it."""
    state.tasks.start(state.writer.try_to_apply(lambda: change_list(config_path(), entry, wanted)))


class _Chips(QWidget):
    """`read` gives the list's entries, each with the text to show for it."""

    def __init__(self, state: AppState, name: str, read: Callable[[Settings], dict[str, str]]) -> None:
        super().__init__()
        self._state, self._name, self._read = state, name, read
        self._chips = Flow(spacing=6)
        state.settings.changed.connect(self._show)
        self._show()

    def _lay_out(self, title: str, about: str, adding: QLayout) -> None:
        self.setLayout(
            column(label(title, scale=SMALL, bold=True), self._chips, adding, hint(about), spacing=5)
        )

    def _set(self, entry: str, listed: bool) -> None:
        set_listed(self._state, entry, **{self._name: listed})

    def _show(self) -> None:
        clear(self._chips)
        for entry, text in self._read(self._state.settings.current).items():
            remove = button(tr("Remove {name}", name=text), partial(self._set, entry, False), "quiet", "x")
            self._chips.addWidget(
                framed(row(Line(text, mono=True), remove, spacing=4, margins=(8, 2, 2, 2)), "code")
            )


class Commands(_Chips):
    def __init__(
        self,
        state: AppState,
        name: str,
        read: Callable[[Settings], dict[str, str]],
        texts: tuple[str, str, str],
    ) -> None:
        """`texts` are the title, an example and the explanation."""
        super().__init__(state, name, read)
        title, example, about = texts
        self._edit = line_edit(title, example=tr("For example: {example}", example=example))
        self._edit.returnPressed.connect(self._add)
        add = button(tr("Add"), self._add)
        add.setAccessibleName(f"{add.text()}: {title}")
        self._lay_out(title, about, row(self._edit, add))

    def hideEvent(self, event: object) -> None:
        self._add()  # A ban that was typed and never added would be believed to hold.

    def _add(self) -> None:
        if typed := " ".join(self._edit.text().split()):
            self._edit.clear()
            self._set(entry_for(typed), True)


class MoreFolders(_Chips):
    def __init__(self, state: AppState) -> None:
        super().__init__(
            state, "includeDirectories", lambda settings: {p: p for p in settings.include_directories}
        )
        pick = partial(pick_path, self, tr("Open a folder"), lambda path: self._set(str(path), True))
        self._lay_out(
            tr("More folders for the agent"),
            tr("In every project, the agent may also read and change the files in these."),
            row(button(tr("Add a folder…"), pick, icon_name="folder-plus"), STRETCH),
        )
