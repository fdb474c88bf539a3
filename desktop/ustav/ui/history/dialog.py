"""This dialog lets the user search, open, rename, export and delete the folder's chats."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget

from ustav.core.notices.notice import Problem
from ustav.core.store.chats import MAX_TITLE, ChatInfo
from ustav.core.workspace.files import write_bytes
from ustav.ui.kit.controls import RowButton, button, line_edit, more_link
from ustav.ui.kit.dialogs import Dialog, ask, pick_new_file
from ustav.ui.kit.labels import SMALL, Line, Pill, hint, label
from ustav.ui.kit.layout import STRETCH, clear, column, discard, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.export import as_markdown
from ustav.wording.language import moment, tr

PAGE_ROWS = 25


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, tr("Chats"))
        self._conversation, self._stored, self._workspace = (
            state.conversation,
            state.chats,
            state.folders.workspace,
        )
        self._tasks, self._note, self._rows = Tasks(self), Note(closable=True), column(spacing=2)
        self._chats: list[ChatInfo] = []
        self._search = line_edit(tr("Search the chats"), example=tr("Search the chats"))
        self._search.setClearButtonEnabled(True)
        self._search.textChanged.connect(self._reload)
        self._search.returnPressed.connect(self._open_first)
        area = scrolling(column(self._rows, STRETCH))
        close = row(STRETCH, button(tr("Close"), self.accept))
        self.setLayout(column(self._search, area, self._note, close, spacing=10, margins=16, grow=area))
        self.resize(680, 520)
        self._search.setFocus()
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
        self._tasks.coalesce("list", partial(self._reporting, self._list))

    async def _list(self) -> None:
        query = self._search.text()
        self._chats = await self._stored.matching(query)
        clear(self._rows)
        if not self._chats:
            empty = (
                tr("No chat matches the search.")
                if query.strip()
                else tr("Chats in this folder will be listed here.")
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
        current = [Pill("check", tr("open now"), "accent")] if chat.id == self._conversation.chat_id else []
        for pill in current:
            pill.setFixedWidth(pill.sizeHint().width())
        title = row(
            Line(chat.title, bold=True), *current, STRETCH, label(moment(chat.updated), "muted", SMALL)
        )
        lines = column(
            title, *([Line(chat.excerpt, "muted", SMALL)] if chat.excerpt else []), spacing=2, margins=8
        )
        head = RowButton(chat.title, lines)
        head.clicked.connect(partial(self._attempt, self._open, chat))

        def tool(name: str, icon_name: str, action: Callable[[], object]) -> QPushButton:
            made = button(name, action, "icon", icon_name)
            made.setAccessibleName(f"{name}: {chat.title}")
            return made

        tools = (
            tool(tr("Rename"), "pencil", lambda: self._start_renaming(chat, widget)),
            tool(tr("Export"), "download", partial(self._choose_file, chat)),
            tool(tr("Delete"), "trash-2", partial(self._attempt, self._delete, chat)),
        )
        widget = framed(row(head, *tools, spacing=0, grow=head))
        return widget

    async def _open(self, chat: ChatInfo) -> None:
        switching = self._conversation.busy and chat.id != self._conversation.chat_id
        if not switching or await ask(
            self, tr("The agent is still working. Stop it and open the other chat?"), [tr("Stop and open")]
        ):
            await self._conversation.open(chat.id)
            self.accept()

    def _start_renaming(self, chat: ChatInfo, widget: QWidget) -> None:
        edit = line_edit(tr("Title"), chat.title)
        edit.setMaxLength(MAX_TITLE)

        async def rename(chat: ChatInfo) -> None:
            if edit.text().strip():
                await self._stored.rename(chat.id, edit.text())
            self._reload()

        save = partial(self._attempt, rename, chat)
        edit.returnPressed.connect(save)
        buttons = button(tr("Save"), save, "primary"), button(tr("Cancel"), self._reload, "flat")
        self._rows.insertWidget(self._rows.indexOf(widget), framed(row(edit, *buttons, margins=2)))
        discard(widget)
        edit.selectAll()
        edit.setFocus()

    def _choose_file(self, chat: ChatInfo) -> None:
        name = re.sub(r'[<>:"/\\|?*…]', "", chat.title)[:60].strip(" .") or "chat"
        pick_new_file(
            self, tr("Export"), f"{name}.md", lambda path: self._attempt(partial(self._export, path), chat)
        )

    async def _export(self, path: Path, chat: ChatInfo) -> None:
        history = await self._stored.history_of(chat.id)
        text = await asyncio.to_thread(as_markdown, chat.title, history, self._workspace)
        await asyncio.to_thread(write_bytes, path, text.encode(errors="replace"))
        self._note.say(tr("Saved as {path}", path=path), "good")

    async def _delete(self, chat: ChatInfo) -> None:
        question = tr(
            "Delete “{name}” for good? Its changes to files will stay, and can then no longer be undone.",
            name=chat.title,
        )
        if await ask(self, question, [tr("Delete")]):
            await self._stored.delete(chat.id)
            self._reload()
