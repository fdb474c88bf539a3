"""These pages set what the agent may do unasked, and what it may never do."""

from functools import partial

from PySide6.QtWidgets import QLayout, QRadioButton

from ustav.core.calls.approvals import Level
from ustav.core.calls.policy import forbidden_commands
from ustav.core.request.toolbox import TOOLS
from ustav.core.settings.schema import Settings
from ustav.core.shell.command_lists import names_tool, prefixes
from ustav.core.tools.tool import Tool
from ustav.ui.kit.controls import Combo, NumberEdit, field
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import column, row
from ustav.ui.settings.lists import Commands, set_listed
from ustav.ui.settings.value_pages import Page
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_level
from ustav.wording.language import tr


class ApprovalsPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        levels = column(spacing=2)
        for level in Level:
            levels.addWidget(choice := QRadioButton(describe_level(level)))
            choice.setChecked(level is state.conversation.level)
            choice.clicked.connect(partial(state.conversation.set_level, level))
        levels.addWidget(hint(tr("Changes to settings and to the lists of hidden files always ask.")))
        allowed = tr("A command that starts with these words runs unasked, unless it does more besides.")
        forbidden = tr("These never run, at any level, even as a part of a longer command.")
        self._lay_out(
            tr("Approvals"),
            levels,
            column(
                Commands(
                    state,
                    "allowTools",
                    lambda s: {entry: prefix for entry in s.allow_tools for prefix in prefixes([entry])},
                    (tr("Allowed commands"), "git status", allowed),
                )
            ),
            column(
                Commands(
                    state,
                    "excludeTools",
                    forbidden_commands,
                    (tr("Forbidden commands"), "git push", forbidden),
                )
            ),
        )


class ToolsPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        settings = state.settings.current
        seconds = NumberEdit(
            tr("Time limit for a command, in seconds"),
            settings.shell_timeout_seconds,
            Settings().shell_timeout_seconds,
        )
        self._typed("shellTimeoutSeconds", seconds, lambda: max(1, seconds.value()))
        about = tr(
            "A sandboxed command can write only in the opened folders. It needs bubblewrap on Linux. "
            "Windows has no sandbox, so there no command would run."
        )
        sandbox = column(
            self._switch("sandbox", tr("Run commands in a sandbox"), settings.sandbox),
            self._switch("sandboxNetwork", tr("Let them use the network there"), settings.sandbox_network),
            hint(about),
            spacing=4,
        )
        self._lay_out(tr("Tools"), sandbox, field(seconds), column(*map(self._tool_row, TOOLS), spacing=4))

    def _tool_row(self, tool: Tool) -> QLayout:
        settings, title = self._state.settings.current, tr(tool.title)
        choices = (
            {"usual": tr("As the level says"), "allow": tr("Never asks")}
            if tool.asks or not tool.is_read_only
            else {"usual": tr("Allowed")}
        )
        combo = Combo(title, choices | {"exclude": tr("Forbidden")})
        combo.setFixedWidth(200)
        if names_tool(settings.exclude_tools, tool.name):
            combo.choose("exclude")
        elif (tool.asks or not tool.is_read_only) and names_tool(settings.allow_tools, tool.name):
            combo.choose("allow")

        def save() -> None:
            chosen = combo.currentData()
            set_listed(self._state, tool.name, allowTools=chosen == "allow", excludeTools=chosen == "exclude")

        combo.activated.connect(save)
        return row(name := label(title, wrap=True), combo, grow=name)
