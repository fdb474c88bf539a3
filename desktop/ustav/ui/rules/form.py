"""The rule form sets what a rule says, where it is kept, when it is sent and what is enforced."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QStackedWidget, QWidget

from ustav.core.checks.check import Checks
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleChanged
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Kind, Rule, Trigger, estimate_tokens
from ustav.core.rules.sources.table import style_of
from ustav.core.workspace.patterns import pattern_for
from ustav.ui.kit.controls import Action, button, field, line_edit, literal, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog, ask
from ustav.ui.kit.labels import SMALL, Line, hint, label
from ustav.ui.kit.layout import STRETCH, column, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.checks_form import ChecksForm
from ustav.ui.rules.condition_builder import ConditionBuilder
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.rules.proposal import Proposal
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn
from ustav.wording.rules import describe_checks


def _triggers(rule: Rule | None) -> dict[Trigger, str]:
    """Another agent's file can hold only those that its agent has."""
    names = {
        Trigger.ALWAYS: tr("Always"),
        Trigger.EACH_MESSAGE: tr("With each message"),
        Trigger.EACH_TOOL_CALL: tr("After each tool"),
        Trigger.PATTERN: tr("For files matching…"),
        Trigger.ON_REQUEST: tr("When the agent decides"),
    }
    style = rule and style_of(rule)
    offered = style.triggers if style else names.keys() - {Trigger.ON_REQUEST}
    return {trigger: name for trigger, name in names.items() if trigger in offered}


class RuleForm(Dialog):
    def __init__(self, parent: QWidget, state: AppState, draft: Draft, rule: Rule | None = None) -> None:
        super().__init__(parent, tr("Edit the rule") if rule else tr("New rule"))
        self._changes, self._rule, self._tasks = state.rule_changes, rule, Tasks(self)
        self._name = line_edit(tr("Name"), draft.name, tr("Optional"))
        example = tr("For example: never change prices without asking me.")
        self._text = text_edit(tr("What the agent must do"), draft.text, example)
        self._cost, self._note = Line(tone="muted", scale=SMALL), Note()

        folders = state.folders.workspace.folders
        self._places: list[Path | None] = [None, *folders]
        here = [
            tr("The project “{name}”", name=f.name) if len(folders) > 1 else tr("This project")
            for f in folders
        ]
        self._where, where = self._choice(
            tr("Where"), [tr("All projects"), *here], self._places.index(draft.folder)
        )
        self._triggers = list(times := _triggers(rule))
        chosen = self._triggers.index(draft.trigger) if draft.trigger in times else 0
        self._when, when = self._choice(tr("When"), list(times.values()), chosen)
        self._description = line_edit(tr("When it is needed"), draft.description, tr("When it is needed"))
        self._checks = ChecksForm(state, draft.checks, lambda: typed_text(self._text))
        self._where_hint, self._when_hint = hint(), hint()
        self._patterns = PatternField(state, draft.patterns)
        self._condition = ConditionBuilder(draft.condition, state)
        if rule:  # Moving a rule would change its ID and who gets it.
            for option in self._where.buttons():
                option.setEnabled(option.isChecked())

        self._proposal = Proposal(state, self._checks.checks)
        self._proposal.accepted.connect(self._enforce)
        text = field(self._text)
        left = column(field(self._name), text, self._proposal, self._cost, spacing=10, margins=20, grow=text)
        parts = (where, self._where_hint, 8, when, self._when_hint, self._patterns, self._description)
        sending = scrolling(column(*parts, 8, self._condition, STRETCH, spacing=6, margins=(0, 4, 20, 10)))
        right = self._pages(sending, scrolling(column(self._checks, STRETCH, margins=(0, 4, 20, 10))))
        bar = sending.verticalScrollBar()
        self._condition.grew.connect(lambda: QTimer.singleShot(50, bar, lambda: bar.setValue(bar.maximum())))
        save = button(tr("Save"), self._start_saving, "primary")
        save.setDefault(True)
        footer = column(self._note, row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save), margins=12)
        body = row(left, right, spacing=4, grow=left)
        self.setLayout(column(body, framed(footer, "divided"), spacing=0, grow=body))
        self.resize(860, 570)
        self._text.textChanged.connect(self._show_cost)
        self._text.textChanged.connect(self._propose)
        self._checks.ticked.connect(self._propose)
        self._propose()
        self._show_cost()
        self._show_options()
        self._text.setFocus()
        self._opened_with = self._typed()

    def _pages(self, sending: QWidget, enforcing: QWidget) -> QWidget:
        stack, tabs = QStackedWidget(), QButtonGroup(self)
        for title, icon_name, page in (
            (tr("Where and when"), "map-pin", sending),
            (tr("What to enforce"), "shield-check", enforcing),
        ):
            (tab := button(title, None, "flat", icon_name)).setCheckable(True)
            tabs.addButton(tab, stack.addWidget(page))
        tabs.button(0).setChecked(True)
        tabs.idToggled.connect(lambda: stack.setCurrentIndex(tabs.checkedId()))

        def show_count(count: int) -> None:
            tab.setText(f" {title}" + f" · {count}" * bool(count))

        self._enforcing_tab = tab
        self._checks.ticked.connect(show_count)
        show_count(len(self._checks.typed))
        pages = framed(
            column(row(*tabs.buttons(), STRETCH, spacing=4), stack, margins=(0, 14, 0, 0), grow=stack)
        )
        pages.setFixedWidth(420)
        return pages

    def _propose(self) -> None:
        is_anywhere = (
            self._triggers[self._when.checkedId()] is Trigger.ALWAYS and Trigger.PATTERN in self._triggers
        )
        self._proposal.follow(typed_text(self._text), is_anywhere and not self._checks.typed)

    def _enforce(self, checks: Checks, folder: str) -> None:
        if folder:
            self._when.button(self._triggers.index(Trigger.PATTERN)).setChecked(True)
            self._patterns.show_patterns([pattern_for([folder], directory=True)])
        self._checks.add(checks)
        self._enforcing_tab.setChecked(True)
        self._checks.reveal(checks[0])

    def _typed(self) -> object:
        return self._name.text(), typed_text(self._text), self._checks.typed

    def reject(self) -> None:
        if self._typed() == self._opened_with:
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
        folder, trigger = self._places[self._where.checkedId()], self._triggers[self._when.checkedId()]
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
                Trigger.ON_REQUEST: tr(
                    "The model sees this line, and reads the rule when it suits the task."
                ),
                Trigger.PATTERN: tr(
                    "Sent when the agent comes to such a file. It cannot edit the file before that."
                ),
            }[trigger]
        )
        self._patterns.setVisible(trigger is Trigger.PATTERN)
        self._description.setVisible(trigger is Trigger.ON_REQUEST)
        self._patterns.look_in(folder)
        self._checks.look_in(folder)
        self._condition.setVisible(self._in_configuration)

    @property
    def _in_configuration(self) -> bool:
        return self._rule.kind is Kind.CONFIG if self._rule else self._where.checkedId() == 0

    def _start_saving(self, overwrite: bool = False) -> None:
        if not self._tasks.busy("save"):
            self._tasks.replace("save", self._save(overwrite))

    async def _save(self, overwrite: bool) -> None:
        try:
            trigger = self._triggers[self._when.checkedId()]
            checks = self._checks.checks()
            draft = Draft(
                self._name.text().strip(),
                typed_text(self._text).strip() or "\n".join(describe_checks(checks)),
                self._places[self._where.checkedId()],
                trigger,
                self._patterns.patterns() if trigger is Trigger.PATTERN else (),
                self._condition.condition() if self._in_configuration else "",
                checks,
                self._description.text().strip(),
            )
            await (
                self._changes.update(self._rule, draft, overwrite)
                if self._rule
                else self._changes.create(draft)
            )
        except Problem as problem:
            mine: dict[str, Action] = {tr("Save mine over it"): lambda: self._start_saving(overwrite=True)}
            self._note.complain(problem.notice, mine if isinstance(problem.notice, RuleChanged) else None)
        else:
            self.accept()
