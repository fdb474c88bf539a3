"""The rule form sets what a rule says, where it is kept, when it is sent and what is enforced."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from ustav.core.checks.check import Checks
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleChanged
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Rule, Trigger
from ustav.ui.kit.controls import Action, button, field, line_edit, text_edit, typed_text
from ustav.ui.kit.dialogs import Dialog, ask
from ustav.ui.kit.layout import STRETCH, column, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.rules.checks_form import ChecksForm
from ustav.ui.rules.proposal import Proposal
from ustav.ui.rules.scope_form import ScopeForm
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.rules import describe_checks


class RuleForm(Dialog):
    def __init__(self, parent: QWidget, state: AppState, draft: Draft, rule: Rule | None = None) -> None:
        super().__init__(parent, tr("Edit the rule") if rule else tr("New rule"))
        self._changes, self._rule, self._tasks = state.rule_changes, rule, Tasks(self)
        self._name = line_edit(tr("Name"), draft.name, tr("Optional"))
        example = tr("For example: never change prices without asking me.")
        self._text = text_edit(tr("What the agent must do"), draft.text, example)
        self._note, self._scope = Note(), ScopeForm(state, draft, rule)
        self._checks = ChecksForm(state, draft.checks, lambda: typed_text(self._text))
        self._proposal = Proposal(state, self._checks.checks)
        self._proposal.accepted.connect(self._enforce)
        text = field(self._text)
        left = column(field(self._name), text, self._proposal, spacing=10, margins=20, grow=text)
        sending = scrolling(column(self._scope, STRETCH, margins=(0, 4, 20, 10)))
        right = self._pages(sending, scrolling(column(self._checks, STRETCH, margins=(0, 4, 20, 10))))
        bar = sending.verticalScrollBar()
        self._scope.condition.grew.connect(
            lambda: QTimer.singleShot(50, bar, lambda: bar.setValue(bar.maximum()))
        )
        save = button(tr("Save"), self._start_saving, "primary")
        save.setDefault(True)
        footer = column(self._note, row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save), margins=12)
        body = row(left, right, spacing=4, grow=left)
        self.setLayout(column(body, framed(footer, "divided"), spacing=0, grow=body))
        self.resize(860, min(570, parent.window().height() - 50))
        self._scope.when.idToggled.connect(self._propose)
        self._scope.where.idToggled.connect(self._follow_place)
        self._text.textChanged.connect(self._propose)
        self._checks.ticked.connect(self._propose)
        self._propose()
        self._follow_place()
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

    def _follow_place(self) -> None:
        self._checks.look_in(self._scope.place)

    def _propose(self) -> None:
        self._proposal.follow(
            typed_text(self._text),
            self._scope.may_narrow and not self._checks.typed,
            self._scope.trigger is Trigger.PATTERN,
        )

    def _enforce(self, checks: Checks, folder: str) -> None:
        if folder:
            self._scope.narrow_to(folder)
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

    def _start_saving(self, overwrite: bool = False, is_sure: bool = False) -> None:
        if not self._tasks.busy("save"):
            self._tasks.replace("save", self._save(overwrite, is_sure))

    def _warn_of_no_match(self, folder: str) -> None:
        def narrow() -> None:
            self._note.hide()
            self._scope.narrow_to(folder)

        cures: dict[str, Action] = {
            tr("Use the folder “{name}”", name=folder) if folder else tr("Pick a folder"): narrow
        }
        cures[tr("Save anyway")] = lambda: self._start_saving(is_sure=True)
        self._note.say(
            tr("No file here is of that kind, so the rule would not apply to anything yet."), "warning", cures
        )

    async def _save(self, overwrite: bool, is_sure: bool) -> None:
        try:
            scope, checks = self._scope, self._checks.checks()
            draft = Draft(
                self._name.text().strip(),
                typed_text(self._text).strip() or "\n".join(describe_checks(checks)),
                scope.place,
                scope.trigger,
                scope.patterns(),
                scope.condition.condition() if scope.in_configuration else "",
                checks,
                scope.description.text().strip(),
            )
            draft.require_valid()
            if not (is_sure or overwrite) and (folder := await scope.fix_for_no_match()) is not None:
                self._warn_of_no_match(folder)
                return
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
