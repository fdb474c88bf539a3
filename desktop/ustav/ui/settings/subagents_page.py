"""This page sets the limits, the model, the tools and the roles of subagents."""

from PySide6.QtWidgets import QCheckBox

from ustav.core.request.toolbox import READING_TOOLS, WEB_TOOLS
from ustav.core.settings.schema import SubagentSettings
from ustav.core.shell.command_lists import names_tool
from ustav.ui.kit.controls import Combo, NumberEdit, field
from ustav.ui.kit.labels import SMALL, hint, label
from ustav.ui.kit.layout import Flow, column, row
from ustav.ui.settings.guides import GuideList
from ustav.ui.settings.value_pages import Page
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


class SubagentsPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        settings, usual = state.settings.current.subagents, SubagentSettings()
        count = NumberEdit(tr("How many at once"), settings.max_concurrent, usual.max_concurrent)
        seconds = NumberEdit(tr("Time for each, in seconds"), settings.timeout_seconds, usual.timeout_seconds)
        self._typed("subagents.maxConcurrent", count, lambda: max(1, count.value()))
        self._typed("subagents.timeoutSeconds", seconds, lambda: max(1, seconds.value()))
        self._model = model = Combo(tr("Their model"))
        model.activated.connect(lambda: self._save("subagents.model", model.currentData()))
        self._boxes = {tool.name: QCheckBox(tr(tool.title)) for tool in (*READING_TOOLS, *WEB_TOOLS)}
        for name, box in self._boxes.items():
            box.setChecked(names_tool(settings.tools, name))
            box.clicked.connect(self._save_tools)
        about = tr(
            "A subagent studies one question on its own and gives the agent only the answer. "
            "It follows your rules and changes nothing."
        )
        goes_on = tr("Let the agent go on while they work")
        self._lay_out(
            tr("Subagents"),
            column(hint(about)),
            row(field(count), field(seconds), spacing=12),
            field(model),
            self._switch("subagents.allowParentToContinue", goes_on, settings.allow_parent_to_continue),
            column(
                label(tr("Their tools"), scale=SMALL, bold=True),
                Flow(*self._boxes.values(), spacing=14),
                hint(tr("A subagent cannot ask you, so it gets a web tool only if that needs no approval.")),
                spacing=6,
            ),
            column(
                label(tr("Roles"), scale=SMALL, bold=True),
                hint(tr("A role is instructions that the agent can give a subagent.")),
                GuideList(state, roles=True),
                spacing=6,
            ),
        )
        state.settings.changed.connect(self._show_models)
        self._show_models()

    def _show_models(self) -> None:
        settings = self._state.settings.current
        self._model.clear()
        for name in dict.fromkeys(("", *(model.name for model in settings.models), settings.subagents.model)):
            self._model.addItem(name or tr("The same as the agent's"), name)
        self._model.choose(settings.subagents.model)

    def _save_tools(self) -> None:
        self._save("subagents.tools", [name for name, box in self._boxes.items() if box.isChecked()])
