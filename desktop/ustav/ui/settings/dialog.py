"""This dialog shows the settings, page by page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from ustav.core.notices.notice import Notice
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.icons import icon
from ustav.ui.kit.layout import STRETCH, column, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.settings.approval_pages import ApprovalsPage, ToolsPage
from ustav.ui.settings.guides import SkillsPage
from ustav.ui.settings.models_page import ModelsPage
from ustav.ui.settings.servers_page import ServersPage
from ustav.ui.settings.subagents_page import SubagentsPage
from ustav.ui.settings.value_pages import AppearancePage, HiddenFilesPage, LimitsPage, SourcesPage
from ustav.ui.settings.web_page import WebPage
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, page: str) -> None:
        super().__init__(parent, tr("Settings"))
        pages: dict[str, tuple[str, str, Callable[[], QWidget]]] = {
            "models": (tr("Models"), "cpu", partial(ModelsPage, state)),
            "approvals": (tr("Approvals"), "shield-check", partial(ApprovalsPage, state)),
            "tools": (tr("Tools"), "wrench", partial(ToolsPage, state)),
            "skills": (tr("Skills"), "graduation-cap", partial(SkillsPage, state)),
            "subagents": (tr("Subagents"), "users", partial(SubagentsPage, state)),
            "mcp": (tr("MCP servers"), "plug", partial(ServersPage, state)),
            "web": (tr("Web search"), "globe", partial(WebPage, state)),
            "limits": (tr("Instruction files"), "scroll-text", partial(LimitsPage, state)),
            "sources": (tr("Other agents"), "bot", partial(SourcesPage, state)),
            "hidden": (tr("Hidden files"), "eye-off", partial(HiddenFilesPage, state)),
            "appearance": (tr("Language and theme"), "palette", partial(AppearancePage, state)),
        }
        self._names, self._list, stack = list(pages), QListWidget(), QStackedWidget()
        self._pages: list[Folded] = []
        self._list.setProperty("look", "bare")
        self._list.setAccessibleName(tr("Pages"))
        for title, icon_name, build in pages.values():
            self._list.addItem(QListWidgetItem(icon(icon_name, "muted"), title))
            self._pages.append(Folded(build))  # Building them all would hold up the opening.
            stack.addWidget(scrolling(column(self._pages[-1], STRETCH, margins=20)))
        self._list.setFixedWidth(self._list.sizeHintForColumn(0) + 30)
        self._list.currentRowChanged.connect(stack.setCurrentIndex)
        self._list.currentRowChanged.connect(self._open_page)
        self.setObjectName("settings")
        self._list.setCurrentRow(self._names.index(page) if page in pages else 0)
        body = row(framed(column(self._list, margins=10), "sidebar"), stack, spacing=0, grow=stack)
        # The banner that shows a failed save lies behind this dialog.
        self._note = Note(closable=True)
        state.intents.complain.connect(self._complain)
        state.intents.announce.connect(self._announce)
        state.documents.wanted.connect(self.accept)  # Its tab would open behind this dialog too.
        close = row(STRETCH, button(tr("Close"), self.accept))
        footer = framed(column(self._note, close, margins=12), "divided")
        self.setLayout(column(body, footer, spacing=0, grow=body))
        self.resize(780, 560)

    def _announce(self, text: str) -> None:
        self._note.say(text, "warning")

    def _complain(self, problem: Notice) -> None:
        self._note.say(tr("Not saved.") + f" {word(problem)}", "danger", detail=problem.detail)

    def _open_page(self, place: int) -> None:
        if not self._pages[place].is_open:
            self._pages[place].toggle()
        self.setProperty("page", self._names[place])
