"""These pages hold plain values. Each value is saved as soon as it is set."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QLineEdit, QWidget

from ustav.core.rules.sources.table import FAMILIES
from ustav.core.settings.schema import Settings
from ustav.core.workspace.patterns import split_patterns
from ustav.ui.kit.controls import Combo, NumberEdit, Switch, field, labelled, line_edit
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import column
from ustav.ui.kit.theme import TEXT_PERCENTS
from ustav.ui.settings.lists import MoreFolders
from ustav.ui.state.application import AppState
from ustav.wording.language import LANGUAGES, tr


class Page(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._commits: list[Callable[[], None]] = []

    def _lay_out(self, title: str, *fields: QLayout) -> None:
        self.setLayout(column(label(title, scale=1.2, bold=True), *fields, spacing=16))

    def _save(self, name: str, value: object) -> None:
        self._state.writer.set_settings(**{name: value})

    def _typed(self, name: str, edit: QLineEdit, read: Callable[[], object]) -> None:
        """A typed value is saved when the field is left, which closing the dialog does too."""
        saved = read()

        def commit() -> None:
            nonlocal saved
            if read() != saved:
                self._save(name, saved := read())

        edit.editingFinished.connect(commit)
        self._commits.append(commit)

    def _list_field(self, name: str, title: str, values: Sequence[str], about: str) -> QLayout:
        edit = line_edit(title, ", ".join(values))
        edit.setCursorPosition(0)
        self._typed(name, edit, lambda: list(filter(None, split_patterns(edit.text()))))
        return field(edit, about)

    def _switch(self, name: str, title: str, on: bool) -> QLayout:
        switch = Switch(title, on)
        switch.toggled.connect(lambda on: self._save(name, on))
        return labelled(switch)

    def hideEvent(self, event: QHideEvent) -> None:
        for commit in self._commits:
            commit()


class LimitsPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        settings = state.settings.current
        budget = NumberEdit(
            tr("Size limit, in bytes"), settings.project_doc_max_bytes, Settings().project_doc_max_bytes
        )
        self._typed("project_doc_max_bytes", budget, budget.value)
        self._lay_out(
            tr("Instruction files"),
            field(
                budget,
                tr("For the files that go with every request, together. 0 switches instruction files off."),
            ),
            self._list_field(
                "project_doc_fallback_filenames",
                tr("More file names"),
                settings.project_doc_fallback_filenames,
                tr("Tried in a folder that has no KODA.md or AGENTS.md. Separate names with commas."),
            ),
            self._list_field(
                "project_root_markers",
                tr("Marks of a project's top folder"),
                settings.project_root_markers,
                tr("Instructions also come from the folders above yours, up to one that holds such a name."),
            ),
        )


class SourcesPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        about = tr(
            "Ustav reads the rules that you keep for these programs. A text that several share is sent once."
        )
        grid, on = QGridLayout(), state.settings.current.rule_sources
        for place, (family, title) in enumerate(FAMILIES.items()):
            grid.addLayout(
                self._switch(f"ruleSources.{family}", title, on.get(family, True)), place // 2, place % 2
            )
        self._lay_out(tr("Other agents"), column(hint(about)), grid)


class HiddenFilesPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        filtering = state.settings.current.file_filtering
        self._lay_out(
            tr("Hidden files"),
            column(hint(tr("The agent cannot read or change hidden files. Right-click a file to hide it."))),
            self._switch(
                "fileFiltering.respectGitIgnore",
                tr("Hide what .gitignore lists"),
                filtering.respect_git_ignore,
            ),
            self._list_field(
                "fileFiltering.secrets",
                tr("Always hidden"),
                filtering.secrets,
                tr("Files that may hold passwords or keys. * stands for any text, and ! makes an exception."),
            ),
            column(MoreFolders(state)),
        )


class AppearancePage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        system = {"system": tr("As in the system")}
        self._language = language = Combo(tr("Language"), system | LANGUAGES)
        self._theme = theme = Combo(tr("Theme"), system | {"light": tr("Light"), "dark": tr("Dark")})
        language.activated.connect(lambda: self._save("language", language.currentData()))
        theme.activated.connect(lambda: self._save("theme", theme.currentData()))
        state.intents.complain.connect(self._show_saved)
        size = Combo(tr("Size of text"), {str(one): tr("{percent}%", percent=one) for one in TEXT_PERCENTS})
        size.choose(str(state.memory.window.text_percent))
        present = size.currentIndex()
        size.activated.connect(
            lambda place: None if place == present else state.intents.step_text_size.emit(place - present)
        )
        keys = tr("Ctrl with plus or minus changes it too.")
        self._lay_out(tr("Language and theme"), field(language), field(theme), field(size, keys))
        self._show_saved()

    def _show_saved(self) -> None:
        self._language.choose(self._state.settings.current.language)
        self._theme.choose(self._state.settings.current.theme)
