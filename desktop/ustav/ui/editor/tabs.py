"""The open files are tabs beside the chat. No unsaved text is dropped without a question."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from ustav.ui.editor.editor import Editor
from ustav.ui.kit.controls import button, literal
from ustav.ui.kit.dialogs import ask
from ustav.ui.kit.find_bar import Show, found_in_texts
from ustav.ui.kit.labels import tip
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.ui.state.documents import Document, Viewed
from ustav.wording.language import tr


class Tabs(QTabWidget):
    count_changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(documentMode=True)
        self._state, self._tasks = state, Tasks(self)
        self.tabBar().setExpanding(False)
        self.tabBar().setAccessibleName(tr("Open files"))
        self.setElideMode(Qt.TextElideMode.ElideMiddle)
        for document in state.documents.all.values():
            self._add(document)
        self._viewers: dict[Viewed, QWidget] = {}
        for viewed in state.documents.viewed.values():
            self._add_viewer(viewed)
        state.documents.wanted.connect(self._show)
        state.documents.view_wanted.connect(self._view)
        state.folders.changed.connect(self._close_those_of_other_folders)
        QShortcut(QKeySequence("Ctrl+W"), self, lambda: self._tasks.start(self._close(self.currentWidget())))

    async def find_text(self, wanted: str) -> list[Show]:
        from ustav.ui.viewer.viewer import Viewer

        page = self.currentWidget()
        return await page.find_text(wanted) if isinstance(page, Viewer) else found_in_texts(self, wanted)

    def tabInserted(self, index: int) -> None:
        self.count_changed.emit()

    def tabRemoved(self, index: int) -> None:
        self.count_changed.emit()

    def _close_those_of_other_folders(self) -> None:
        """One with unsaved text stays."""
        workspace = self._state.folders.workspace
        for viewed in [one for one in self._viewers if not workspace.folder_of(one.path)]:
            self._remove(self._viewers.pop(viewed), viewed)
        for editor in self._editors():
            if not (editor.document.unsaved or workspace.folder_of(editor.document.path)):
                self._remove(editor, editor.document)

    async def settle_unsaved(self) -> bool:
        """Tell whether every unsaved file was saved or given up."""
        for editor in self._editors():
            if not await self._settle(editor):
                return False
        return True

    def _editors(self) -> list[Editor]:
        return [editor for n in range(self.count()) if isinstance(editor := self.widget(n), Editor)]

    def _add(self, document: Document) -> Editor:
        self._add_tab(editor := Editor(self._state, document), document.path)
        document.changed.connect(self._show_titles)
        self._show_titles()
        return editor

    def _add_tab(self, page: QWidget, path: Path) -> None:
        index = self.addTab(page, literal(path.name))
        close = button(tr("Close the tab"), lambda: self._tasks.start(self._close(page)), "quiet", "x")
        self.tabBar().setTabButton(index, QTabBar.ButtonPosition.RightSide, close)
        self.setTabToolTip(index, tip(str(path)))

    def _add_viewer(self, viewed: Viewed) -> None:
        from ustav.ui.viewer.viewer import Viewer

        self._viewers[viewed] = Viewer(self._state, viewed)
        self._add_tab(self._viewers[viewed], viewed.path)

    def _view(self, viewed: Viewed) -> None:
        if viewed not in self._viewers:
            for other in [one for one in self._viewers if one.is_passing and viewed.is_passing]:
                self._remove(self._viewers.pop(other), other)
            self._add_viewer(viewed)
        self.setCurrentWidget(self._viewers[viewed])

    def _remove(self, page: QWidget, document: Document | Viewed) -> None:
        self.removeTab(self.indexOf(page))
        page.deleteLater()
        self._state.documents.close(document)

    def _show(self, document: Document) -> None:
        editor = next((e for e in self._editors() if e.document is document), None) or self._add(document)
        self.setCurrentWidget(editor)
        editor.setFocus()

    def _show_titles(self) -> None:
        for editor in self._editors():
            mark = " •" if editor.document.unsaved else ""
            self.setTabText(self.indexOf(editor), literal(editor.document.path.name) + mark)

    async def _settle(self, editor: Editor) -> bool:
        if not editor.document.unsaved:
            return True
        self.setCurrentWidget(editor)
        question = tr("Save the changes to {name}?", name=editor.document.path.name)
        answer = await ask(self, question, [tr("Save"), tr("Don't save")])
        return await editor.document.save() if answer == tr("Save") else answer is not None

    async def _close(self, page: QWidget | None) -> None:
        if viewed := next((one for one, viewer in self._viewers.items() if viewer is page), None):
            self._remove(self._viewers.pop(viewed), viewed)
        elif isinstance(page, Editor) and await self._settle(page):
            self._remove(page, page.document)
