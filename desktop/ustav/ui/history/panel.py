"""This panel lists the chats of all folders, to search, open, rename, export and delete."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget
from shiboken6 import isValid

from ustav.core.documents.saving import save_markdown
from ustav.core.history.events import Event, StepStarted, TurnEnded
from ustav.core.notices.notice import Problem
from ustav.core.store.chats import MAX_TITLE, ChatInfo
from ustav.core.workspace.folders import Workspace, folder_name
from ustav.ui.kit.controls import Menu, RowButton, button, line_edit, more_link
from ustav.ui.kit.dialogs import Dialog, ask, pick_new_file
from ustav.ui.kit.labels import SMALL, Line, TwoLines, hint
from ustav.ui.kit.layout import STRETCH, clear, column, discard, framed, row, scrolling
from ustav.ui.kit.markdown import MarkdownView
from ustav.ui.kit.note import Note
from ustav.ui.kit.panel import Panel
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.export import as_markdown
from ustav.wording.language import moment, tr

PAGE_ROWS, PIECE_LETTERS = 25, 4000


class ChatsPanel(Panel):
    def __init__(self, state: AppState) -> None:
        super().__init__(tr("Chats"))
        self._conversation, self._stored = state.conversation, state.chats
        self._tasks, self._note, self._rows = Tasks(self), Note(closable=True), column(spacing=2)
        self._chats: list[ChatInfo] = []
        self._row_of: dict[str, QWidget] = {}
        self._search = line_edit(tr("Search the chats"), example=tr("Search the chats"))
        self._search.setClearButtonEnabled(True)
        self._search.textChanged.connect(self._reload)
        self._search.returnPressed.connect(self._open_first)
        area = scrolling(column(self._rows, STRETCH))
        self.setLayout(column(self._search, area, self._note, spacing=6, margins=(10, 0, 6, 6), grow=area))
        self.setFocusProxy(self._search)
        state.conversation.restarted.connect(self._reload)
        state.conversation.happened.connect(self._on_event)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _on_event(self, event: Event) -> None:
        is_unlisted = all(chat.id != self._conversation.chat_id for chat in self._chats)
        if isinstance(event, TurnEnded) or (isinstance(event, StepStarted) and is_unlisted):
            self._reload()

    def _open_first(self) -> None:
        if self._chats:
            self._attempt(self._open, self._chats[0])

    def _attempt(self, action: Callable[[ChatInfo], Awaitable[None]], chat: ChatInfo) -> None:
        self._tasks.start(self._reporting(partial(action, chat)))

    async def _reporting(self, action: Callable[[], Awaitable[None]]) -> None:
        try:
            await action()
        except Problem as problem:
            self._note.complain(problem.notice)

    def _reload(self) -> None:
        if self.isVisible():
            self._tasks.coalesce("list", partial(self._reporting, self._list))

    async def _list(self) -> None:
        query = self._search.text()
        self._chats = await self._stored.matching(query)
        clear(self._rows)
        self._row_of.clear()
        if not self._chats:
            empty = (
                tr("No chat matches the search.") if query.strip() else tr("Your chats will be listed here.")
            )
            self._rows.addWidget(hint(empty))
        self._add_page(0)

    def _add_page(self, start: int) -> None:
        for chat in self._chats[start : start + PAGE_ROWS]:
            self._rows.addWidget(self._row(chat))
        if (rest := len(self._chats) - start - PAGE_ROWS) > 0:
            self._rows.addWidget(more := more_link(rest, lambda: self._add_page(start + PAGE_ROWS)))
            more.clicked.connect(lambda: discard(more))

    def _row(self, chat: ChatInfo) -> QWidget:
        is_open = chat.id == self._conversation.chat_id
        place = folder_name(chat.folder) if chat.folder else tr("No folder")
        about = " · ".join((place, tr("open now") if is_open else moment(chat.updated)))
        lines = [TwoLines(chat.title, bold=is_open), Line(about, "accent" if is_open else "muted", SMALL)]
        head = RowButton(
            chat.title,
            column(
                *lines, *([Line(chat.excerpt, "muted", SMALL)] if chat.excerpt else []), spacing=0, margins=4
            ),
        )
        head.setAccessibleDescription(about)
        head.clicked.connect(partial(self._attempt, self._open, chat))

        def offer() -> None:
            menu = Menu(self)
            menu.add(tr("Rename"), partial(self._start_renaming, chat), "pencil")
            for ending, name in (
                (".docx", tr("Save for Word…")),
                (".pdf", tr("Save as PDF…")),
                (".md", tr("Save as plain text…")),
            ):
                menu.add(name, partial(self._choose_file, chat, ending), "download")
            menu.add(tr("Delete"), partial(self._attempt, self._delete, chat), "trash-2")
            menu.open_at(more)

        more = button(tr("Actions"), offer, "quiet", "ellipsis-vertical")
        more.setAccessibleName(f"{more.accessibleName()}: {chat.title}")
        self._row_of[chat.id] = widget = framed(row(head, more, spacing=0, grow=head))
        return widget

    async def _open(self, chat: ChatInfo) -> None:
        if chat.id == self._conversation.chat_id:
            return
        if self._conversation.busy:
            stop = button(tr("Stop and open"), partial(self._attempt, self._switch_to, chat))
            await self._read(
                chat, tr("The agent is still working in the open chat, so this one is only shown."), stop
            )
        else:
            await self._switch_to(chat)

    async def _switch_to(self, chat: ChatInfo) -> None:
        if not await self._stored.open(chat):
            await self._read(
                chat, tr("Its folder {path} is not there, so this chat is only shown.", path=chat.folder)
            )

    async def _text_of(self, chat: ChatInfo) -> str:
        workspace = Workspace((chat.folder,) if chat.folder else ())
        return await asyncio.to_thread(
            as_markdown, chat.title, await self._stored.history_of(chat.id), workspace
        )

    async def _read(self, chat: ChatInfo, why: str, *actions: QPushButton) -> None:
        text, dialog, view = await self._text_of(chat), Dialog(self, chat.title), MarkdownView()
        area = scrolling(column(view, STRETCH, margins=(0, 0, 10, 0)))
        footer = row(*actions, STRETCH, button(tr("Close"), dialog.accept))
        dialog.setLayout(column(hint(why), area, footer, spacing=10, margins=16, grow=area))
        for action in actions:
            action.clicked.connect(dialog.accept)
        dialog.resize(640, 500)
        dialog.show()
        for start in range(0, len(text), PIECE_LETTERS):
            if isValid(view):
                view.append(text[start : start + PIECE_LETTERS])
                view.flush()
                await asyncio.sleep(0.01)

    def _start_renaming(self, chat: ChatInfo) -> None:
        # The list may have been made anew while the menu was open, as it is at the end of a turn.
        if (widget := self._row_of.pop(chat.id, None)) is None:
            return
        edit = line_edit(tr("Title"), chat.title)
        edit.setMaxLength(MAX_TITLE)

        async def rename(chat: ChatInfo) -> None:
            if edit.text().strip():
                await self._stored.rename(chat.id, edit.text())
            self._reload()

        save = partial(self._attempt, rename, chat)
        edit.returnPressed.connect(save)
        buttons = button(tr("Save"), save, "icon", "check"), button(tr("Cancel"), self._reload, "icon", "x")
        self._rows.insertWidget(self._rows.indexOf(widget), framed(row(edit, *buttons, spacing=0, margins=2)))
        discard(widget)
        edit.selectAll()
        edit.setFocus()

    def _choose_file(self, chat: ChatInfo, ending: str) -> None:
        name = re.sub(r'[<>:"/\\|?*…]', "", chat.title)[:60].strip(" .") or "chat"
        pick_new_file(
            self, tr("Export"), name + ending, lambda path: self._attempt(partial(self._export, path), chat)
        )

    async def _export(self, path: Path, chat: ChatInfo) -> None:
        await asyncio.to_thread(save_markdown, path, await self._text_of(chat))
        self._note.say(tr("Saved as {path}", path=path), "good")

    async def _delete(self, chat: ChatInfo) -> None:
        question = tr(
            "Delete “{name}” for good? Its changes to files will stay, and can then no longer be undone.",
            name=chat.title,
        )
        if await ask(self, question, [tr("Delete")]):
            await self._stored.delete(chat.id)
            self._reload()
