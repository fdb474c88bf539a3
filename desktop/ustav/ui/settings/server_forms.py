"""An MCP server is added or changed by a form, or from the JSON that its instructions give."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress

from PySide6.QtWidgets import QLayout, QWidget

from ustav.core.mcp.entries import (
    ServerEntry,
    command_line,
    parse_entry,
    pasted_entries,
    save_entries,
    split_command,
)
from ustav.core.notices.mcp import McpBadLine
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import SkillBadName
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import Combo, NumberEdit, button, field, line_edit, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import font
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr

_EXAMPLE = '{\n  "mcpServers": {\n    "time": { "command": "uvx", "args": ["mcp-server-time"] }\n  }\n}'


class _Form(Dialog):
    def __init__(self, parent: QWidget, state: AppState, replacing: str = "") -> None:
        super().__init__(parent, tr("MCP server"))
        self._state, self._replacing, self._tasks, self._note = state, replacing, Tasks(self), Note()

    def _entries(self) -> Mapping[str, ServerEntry]:
        raise NotImplementedError

    def _lay_out(self, body: QLayout) -> None:
        warning = hint(
            tr(
                "A server starts as soon as it is saved, and acts with your rights. "
                "Add only those that you trust."
            )
        )
        save = button(tr("Save"), lambda: self._tasks.replace("save", self._save()), "primary")
        buttons = row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save)
        self.setLayout(column(body, warning, self._note, buttons, spacing=10, margins=20, grow=body))

    async def _save(self) -> None:
        state, old = self._state, self._state.settings.current.mcp_servers.get(self._replacing)
        try:
            entries = self._entries()
            await asyncio.to_thread(save_entries, config_path(), entries, self._replacing)  # Only a trial.
            bare = {name: await state.connections.store_secrets(entry) for name, entry in entries.items()}
            await state.writer.apply(lambda: save_entries(config_path(), bare, self._replacing))
        except Problem as problem:
            self._note.complain(problem.notice)
            return
        state.connections.forget_secrets(old)
        state.connections.start_servers()
        self.accept()


class PasteForm(_Form):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, state)
        self._text = text_edit(tr("JSON from the server's instructions"), example=_EXAMPLE)
        self._text.setFont(font(mono=True))
        self._lay_out(
            field(self._text, tr("Keys in env and headers go to the system's keychain, not to a file."))
        )
        self.resize(600, 420)

    def _entries(self) -> Mapping[str, ServerEntry]:
        return pasted_entries(typed_text(self._text))


class EntryForm(_Form):
    def __init__(self, parent: QWidget, state: AppState, name: str = "") -> None:
        super().__init__(parent, state, name)
        self._entry = entry = ServerEntry()
        with suppress(Problem):
            self._entry = entry = parse_entry(name, state.settings.current.mcp_servers.get(name))
        self._name = line_edit(tr("Name"), name)
        self._kind = Combo(
            tr("Kind"), {"program": tr("A program on this computer"), "url": tr("An address on the network")}
        )
        self._kind.choose("url" if entry.url else "program")
        self._command = line_edit(tr("Command"), command_line(entry), "uvx mcp-server-time")
        self._directory = line_edit(tr("Folder to start in"), entry.cwd, tr("Optional"))
        self._url = line_edit(tr("Address"), entry.url, "https://example.com/mcp")
        variables = "\n".join(f"{key}={value}" for key, value in entry.env.items())
        headers = "\n".join(f"{key}: {value}" for key, value in entry.headers.items())
        self._variables = text_edit(tr("Environment variables, one to a line"), variables, "API_KEY=…")
        self._headers = text_edit(tr("Headers, one to a line"), headers, "Authorization: Bearer …")
        self._seconds = NumberEdit(
            tr("Time limit for a call, in seconds"), entry.timeout_seconds, ServerEntry().timeout_seconds
        )
        keys = tr("Keys go to the system's keychain, not to a file.")
        self._program = framed(
            column(
                field(self._command), more := field(self._variables, keys), field(self._directory), grow=more
            )
        )
        self._remote = framed(column(field(self._url), more := field(self._headers, keys), grow=more))
        parts = column(self._program, self._remote)
        head = row(field(self._name), field(self._kind), spacing=12)
        self._lay_out(column(head, parts, field(self._seconds), grow=parts))
        self._kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()
        self.resize(580, 500)

    def _show_kind(self) -> None:
        self._program.setHidden(self._kind.currentData() == "url")
        self._remote.setHidden(self._kind.currentData() != "url")

    def _entries(self) -> Mapping[str, ServerEntry]:
        if not (name := self._name.text().strip()):
            raise Problem(SkillBadName(limit=64))
        fields: dict[str, object] = {
            "disabled": self._entry.disabled,
            "timeoutSeconds": max(1, self._seconds.value()),
        }
        if self._kind.currentData() == "url":
            fields |= {"url": self._url.text().strip(), "headers": _pairs(typed_text(self._headers))}
            fields["type"] = self._entry.type if fields["url"] == self._entry.url else ""
        else:
            try:
                command, *arguments = split_command(self._command.text()) or [""]
            except ValueError as error:
                raise Problem(McpBadLine(text=self._command.text(), detail=str(error))) from error
            variables = _pairs(typed_text(self._variables))
            fields |= {
                "command": command,
                "args": arguments,
                "env": variables,
                "cwd": self._directory.text().strip(),
            }
        return {name: parse_entry(name, fields)}


def _pairs(text: str) -> dict[str, str]:
    pairs = {}
    for line in filter(str.strip, text.split("\n")):
        if not (found := re.fullmatch(r"""\s*(?:export\s+)?([\w.-]+)\s*[=:]\s*(["']?)(.*?)\2\s*""", line)):
            raise Problem(McpBadLine(text=clipped(line, 12)))
        pairs[found[1]] = found[3]
    return pairs
