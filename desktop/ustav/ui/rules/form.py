"""The rule form: what it says, where it is kept and when it is sent."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QWidget

from ustav.core.notice import Code, Problem
from ustav.core.rules.editing import Draft
from ustav.core.rules.rule import Kind, Rule, Trigger, estimate_tokens
from ustav.ui.kit.controls import Action, button, field, line_edit, literal, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog, ask
from ustav.ui.kit.labels import SMALL, Line, hint, label
from ustav.ui.kit.layout import STRETCH, column, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.condition_builder import ConditionBuilder
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn

TRIGGERS = (Trigger.ALWAYS, Trigger.EACH_MESSAGE, Trigger.EACH_TOOL_CALL, Trigger.PATTERN)


class RuleForm(Dialog):
    def __init__(self, parent: QWidget, state: AppState, draft: Draft, rule: Rule | None = None) -> None:
        super().__init__(parent, tr("Edit the rule") if rule else tr("New rule"))
        self._changes, self._rule, self._tasks = state.rule_changes, rule, Tasks(self)
        self._name = line_edit(tr("Name"), draft.name, tr("Optional"))
        example = tr("For example: never change prices without asking me.")
        self._text = text_edit(tr("What the agent must do"), draft.text, example)
        self._cost, self._note = Line(tone="muted", scale=SMALL), Note()

        folders = state.session.workspace.folders
        self._places: list[Path | None] = [None, *folders]
        here = [
            tr("The project “{name}”", name=f.name) if len(folders) > 1 else tr("This project")
            for f in folders
        ]
        self._where, where = self._choice(
            tr("Where"), [tr("All projects"), *here], self._places.index(draft.folder)
        )
        times = [tr("Always"), tr("With each message"), tr("After each tool"), tr("For files matching…")]
        self._when, when = self._choice(tr("When"), times, TRIGGERS.index(draft.trigger))
        self._where_hint, self._when_hint = hint(), hint()
        self._patterns = PatternField(state.session, draft.patterns)
        self._condition = ConditionBuilder(draft.condition, state.session)
        if rule:  # Moving a rule would change its ID and who gets it.
            for option in self._where.buttons():
                option.setEnabled(option.isChecked())

        text = field(self._text)
        left = column(field(self._name), text, self._cost, spacing=10, margins=20, grow=text)
        parts = (where, self._where_hint, 8, when, self._when_hint, self._patterns, 8, self._condition)
        right = scrolling(column(*parts, STRETCH, spacing=6, margins=(0, 20, 20, 10)))
        right.setFixedWidth(390)
        bar = right.verticalScrollBar()
        self._condition.grew.connect(lambda: QTimer.singleShot(50, bar, lambda: bar.setValue(bar.maximum())))
        save = button(tr("Save"), self._start_saving, "primary")
        save.setDefault(True)
        footer = column(self._note, row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save), margins=12)
        body = row(left, right, spacing=4, grow=left)
        self.setLayout(column(body, framed(footer, "divided"), spacing=0, grow=body))
        self.resize(840, 570)
        self._text.textChanged.connect(self._show_cost)
        self._show_cost()
        self._show_options()
        self._text.setFocus()
        self._opened_with = (draft.name, draft.text)

    def reject(self) -> None:
        if (self._name.text(), typed_text(self._text)) == self._opened_with:
            super().reject()
        else:
            self._tasks.replace("leave", self._leave_after_asking())

    async def _leave_after_asking(self) -> None:
        answer = await ask(self, tr("Save the rule before closing?"), [tr("Save"), tr("Don't save")])
        if answer == tr("Save"):
            self._start_saving()
        elif answer:
            super().reject()

    def _choice(self, title: str, names: list[str], chosen: int) -> tuple[QButtonGroup, QLayout]:
        group = QButtonGroup(self)
        for index, name in enumerate(names):
            group.addButton(QRadioButton(literal(name)), index)
        group.button(chosen).setChecked(True)
        group.idToggled.connect(self._show_options)
        return group, column(label(title, scale=SMALL, bold=True), *group.buttons(), spacing=2)

    def _show_cost(self) -> None:
        tokens = estimate_tokens(typed_text(self._text).strip())
        self._cost.setText(trn("Takes about {n} token", "Takes about {n} tokens", tokens))

    def _show_options(self) -> None:
        folder, trigger = self._places[self._where.checkedId()], TRIGGERS[self._when.checkedId()]
        self._where_hint.setText(
            tr("Kept as a file in the folder, so all who have the folder get it.")
            if folder
            else tr("Kept on this computer, for you alone.")
        )
        self._when_hint.setText(
            {
                Trigger.ALWAYS: tr("Stated once, at the start of each request."),
                Trigger.EACH_MESSAGE: tr("Repeated next to your message, which helps in long chats."),
                Trigger.EACH_TOOL_CALL: tr(
                    "Repeated after each action of the agent, where it is hardest to miss."
                ),
                Trigger.PATTERN: tr(
                    "Sent when the agent comes to such a file. It cannot edit the file before that."
                ),
            }[trigger]
        )
        self._patterns.setVisible(trigger is Trigger.PATTERN)
        self._patterns.look_in(folder)
        self._condition.setVisible(self._in_configuration)

    @property
    def _in_configuration(self) -> bool:
        return self._rule.kind is Kind.CONFIG if self._rule else self._where.checkedId() == 0

    def _start_saving(self, overwrite: bool = False) -> None:
        if not self._tasks.busy("save"):
            self._tasks.replace("save", self._save(overwrite))

    async def _save(self, overwrite: bool) -> None:
        try:
            trigger = TRIGGERS[self._when.checkedId()]
            draft = Draft(
                self._name.text().strip(),
                typed_text(self._text).strip(),
                self._places[self._where.checkedId()],
                trigger,
                self._patterns.patterns() if trigger is Trigger.PATTERN else (),
                self._condition.condition() if self._in_configuration else "",
            )
            await (
                self._changes.update(self._rule, draft, overwrite)
                if self._rule
                else self._changes.create(draft)
            )
        except Problem as problem:
            mine: dict[str, Action] = {tr("Save mine over it"): lambda: self._start_saving(overwrite=True)}
            self._note.complain(problem.notice, mine if problem.code is Code.RULE_CHANGED else None)
        else:
            self.accept()
