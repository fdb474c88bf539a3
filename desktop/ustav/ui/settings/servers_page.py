"""This page shows the MCP servers with their state, their tools, and switches for servers and tools."""

from contextlib import suppress
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from ustav.core.mcp.connection import Offer, Status
from ustav.core.mcp.entries import ServerEntry, change_entry, command_line, parse_entry
from ustav.core.mcp.tools import tool_name
from ustav.core.notices.mcp import McpSignIn
from ustav.core.notices.notice import Problem
from ustav.core.shell.command_lists import names_tool
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import RowButton, Switch, button
from ustav.ui.kit.dialogs import ask
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, Pill, hint
from ustav.ui.kit.layout import STRETCH, Flow, column, discard, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.settings.lists import set_listed
from ustav.ui.settings.server_forms import EntryForm, PasteForm
from ustav.ui.settings.value_pages import Page
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn


class _Card(QFrame):
    def __init__(self, state: AppState, name: str, status: Status) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._state, self._name, self._status = state, name, status
        entry = ServerEntry()
        with suppress(Problem):
            entry = parse_entry(name, state.settings.current.mcp_servers[name])
        switch = Switch(tr("Use “{name}”", name=name), status.state != "off")
        switch.setEnabled(entry != ServerEntry())
        switch.clicked.connect(lambda on: state.tasks.start(self._change(disabled=not on)))
        pill = {
            "off": ("power", tr("off"), "muted"),
            "signing in": ("clock", tr("waiting for the browser"), "accent"),
            "starting": ("clock", tr("starting"), "accent"),
            "ready": ("check", tr("connected"), "good"),
            "failed": ("triangle-alert", tr("problem"), "danger"),
        }[status.state]
        where = Line(entry.url.partition("?")[0] or command_line(entry), "muted", SMALL)
        names = column(row(Line(name, bold=True), Pill(*pill), STRETCH), where, spacing=1)
        again = button(
            tr("Restart “{name}”", name=name),
            partial(state.connections.start_servers, name),
            "icon",
            "refresh-cw",
        )
        again.setEnabled(status.state != "off")
        edit = button(
            tr("Edit “{name}”", name=name), lambda: EntryForm(self, state, name).open(), "icon", "pencil"
        )
        remove = button(tr("Delete “{name}”", name=name), self._ask_to_remove, "icon", "trash-2")
        self.setLayout(
            layout := column(
                row(switch, 6, names, again, edit, remove, spacing=2, grow=names),
                spacing=6,
                margins=(10, 8, 6, 8),
            )
        )
        if status.problem:
            layout.addWidget(note := Note())
            note.complain(status.problem)
        if isinstance(status.problem, McpSignIn):
            sign_in = partial(state.connections.sign_in, name)
            layout.addWidget(button(tr("Sign in through the browser"), sign_in, "primary"))
        if status.is_signed_in:
            layout.addWidget(button(tr("Sign out"), lambda: state.tasks.start(self._sign_out()), "link"))
        if status.state == "ready":
            count, tools = trn("{n} tool", "{n} tools", len(status.offers)), Folded(self._tools)
            head = RowButton(
                count,
                row(chevron := Glyph("chevron-right"), Line(count, "muted"), STRETCH, margins=(9, 2, 2, 2)),
            )
            head.clicked.connect(tools.toggle)
            head.clicked.connect(lambda: chevron.set("chevron-down" if tools.is_open else "chevron-right"))
            layout.addWidget(head)
            layout.addWidget(tools)

    def _tools(self) -> QWidget:
        return framed(column(*map(self._tool_row, self._status.offers), spacing=6, margins=(0, 0, 6, 0)))

    def _tool_row(self, offer: Offer) -> QWidget:
        state, name = self._state, tool_name(self._name, offer.name)
        switch = Switch(
            tr("Use “{name}”", name=offer.name), not names_tool(state.settings.current.exclude_tools, name)
        )
        switch.clicked.connect(lambda on: set_listed(state, name, excludeTools=not on))
        trusted = QCheckBox(tr("Never asks"))
        trusted.setAccessibleName(f"{trusted.text()}: {offer.name}")
        trusted.setChecked(names_tool(state.settings.current.allow_tools, name))
        trusted.clicked.connect(lambda on: set_listed(state, name, allowTools=on))
        about = Line(" ".join(offer.description[:400].split()), "muted", SMALL)
        names = column(Line(offer.name, mono=True), about, spacing=0)
        return framed(row(switch, names, trusted, grow=names))

    async def _sign_out(self) -> None:
        await self._state.connections.sign_out(self._name)
        self._state.connections.start_servers(self._name)

    def _ask_to_remove(self) -> None:
        # The card is made anew whenever its server's state changes, and the question has to outlast that.
        async def remove(page: QWidget) -> None:
            if await ask(page, tr("Remove “{name}” from the list?", name=self._name), [tr("Remove")]):
                await self._state.connections.sign_out(self._name)
                await self._change(disabled=None)

        self._state.tasks.start(remove(self.window()))

    async def _change(self, disabled: bool | None) -> None:
        state, old = self._state, self._state.settings.current.mcp_servers.get(self._name)
        if await state.writer.try_to_apply(lambda: change_entry(config_path(), self._name, disabled)):
            state.connections.start_servers()
            state.connections.forget_secrets(old)


class ServersPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._cards: dict[str, tuple[object, _Card]] = {}
        self._rows, self._empty = column(spacing=6), hint(tr("No servers yet."))
        about = hint(
            tr(
                "An MCP server gives the agent more tools: a calendar, a database, a browser. "
                "They work in Agent mode, and ask as commands do."
            )
        )
        tools = Flow(
            button(tr("Add a server…"), lambda: EntryForm(self, state).open(), icon_name="plus"),
            button(tr("Paste JSON…"), lambda: PasteForm(self, state).open(), icon_name="braces"),
        )
        self._lay_out(tr("MCP servers"), column(about, tools, self._empty, self._rows, spacing=12))
        state.connections.servers_changed.connect(self._show_servers)
        state.settings.changed.connect(self._show_servers)
        self._show_servers()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._state.connections.start_servers()

    def _show_servers(self) -> None:
        settings, old = self._state.settings.current, self._cards
        self._cards = {}
        for place, (name, status) in enumerate(self._state.connections.server_statuses.items()):
            drawn = status, settings.mcp_servers[name]
            same = name in old and old[name][0] == drawn
            self._cards[name] = old.pop(name) if same else (drawn, _Card(self._state, name, status))
            self._rows.insertWidget(place, self._cards[name][1])
        for _, card in old.values():
            discard(card)
        self._empty.setHidden(bool(self._cards))
