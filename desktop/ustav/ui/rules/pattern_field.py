"""This field takes file patterns and, as they are typed, lists the files that they find."""

import asyncio
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from ustav.core.notices.notice import Problem
from ustav.core.workspace.pattern_files import files_under_check, files_under_rule
from ustav.core.workspace.patterns import joined_patterns, pattern_for, read_patterns
from ustav.ui.kit.controls import Menu, Picker, line_edit
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.labels import SMALL, hint, set_style
from ustav.ui.kit.layout import column, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import font
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn
from ustav.wording.notices import word

LISTED_FILES = 100
TYPING_PAUSE_SECONDS = 0.15


def kinds_of_files() -> dict[str, str]:
    return {
        tr("Texts"): "*.{md,txt}",
        tr("Tables"): "*.{csv,tsv,xlsx}",
        tr("Documents"): "*.{docx,pdf}",
        tr("Web pages"): "*.{html,css}",
        "Python": "*.py",
        "JavaScript, TypeScript": "*.{js,jsx,ts,tsx}",
    }


class PatternField(QWidget):
    def __init__(self, state: AppState, patterns: Sequence[str], check: str = "") -> None:
        """For a check, the field takes that name and finds files as a check does."""
        super().__init__()
        self._find = files_under_check if check else files_under_rule
        self._state, self._tasks = state, Tasks(self)
        self._folders = state.folders.workspace.folders
        self._edit = line_edit(
            check or tr("File patterns"), joined_patterns(patterns), tr("The name of a file or folder")
        )
        self._status, self._files = hint(), QListWidget()
        self._files.setAccessibleName(tr("Matching files"))
        self._files.setFont(font(SMALL))
        self._files.setStyleSheet("QListWidget::item { padding: 1px 2px; }")
        self._files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._files.setFixedHeight(92)
        picker = Picker(tr("Pick"), self._fill_kinds, "plain")
        self.setLayout(column(row(self._edit, picker), self._status, self._files, spacing=4))
        self._files.hide()
        self.setFocusProxy(self._edit)
        self._edit.textChanged.connect(self._search_again)

    def patterns(self) -> tuple[str, ...]:
        return read_patterns(self._edit.text())

    def show_patterns(self, patterns: Sequence[str]) -> None:
        self._edit.setText(joined_patterns(patterns))

    @property
    def text(self) -> str:
        return self._edit.text()

    def look_in(self, folder: Path | None) -> None:
        self._folders = (folder,) if folder else self._state.folders.workspace.folders
        self._search_again()

    def _fill_kinds(self, menu: Menu) -> None:
        for name, pattern in kinds_of_files().items():
            menu.add(name, partial(self._append, pattern), about=pattern)
        if self._folders:
            menu.addSeparator()
            title = tr("All files in a folder…")
            menu.add(
                title,
                lambda: pick_path(self, title, partial(self._add, True), start=self._folders[0]),
                "folder",
            )
            one = tr("One file…")
            menu.add(
                one, lambda: pick_path(self, one, partial(self._add, False), "*", self._folders[0]), "file"
            )

    def _add(self, directory: bool, path: Path) -> None:
        if folder := self._state.folders.workspace.folder_of(path):
            self._append(pattern_for(path.relative_to(folder).parts, directory))
        else:
            self._say(tr("Choose something inside the project."), "warning")

    def _append(self, pattern: str) -> None:
        self._edit.setText(", ".join(filter(None, (self._edit.text().strip(" ,"), pattern))))

    def _search_again(self) -> None:
        self._tasks.replace("search", self._search())

    def _say(self, text: str, tone: str = "muted", files: Sequence[str] = ()) -> None:
        self._status.setText(text)
        set_style(self._status, "tone", tone)
        self._files.clear()
        self._files.addItems(files)
        self._files.setHidden(not files)

    async def _search(self) -> None:
        if not self._edit.text().strip() or not self._folders:
            self._say(tr("* stands for any name, ** for any folders."))
            return
        await asyncio.sleep(TYPING_PAUSE_SECONDS)
        state, stop = self._state, threading.Event()
        self._status.setText(tr("Looking for files…"))
        try:
            patterns = await asyncio.to_thread(read_patterns, self._edit.text())
            ignore = state.settings.current.ignore_filter(state.folders.workspace)
            found = await asyncio.to_thread(self._find, self._folders, patterns, ignore, stop)
        except Problem as problem:
            self._say(word(problem.notice), "warning")
            return
        finally:
            stop.set()
        if found:
            names = [state.folders.workspace.short(path) for path in found[:LISTED_FILES]]
            self._say(trn("{n} file matches", "{n} files match", len(found)), files=names)
        else:
            self._say(tr("No file matches yet."), "warning")
