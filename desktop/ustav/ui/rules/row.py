"""Each rule in the panel is a line with its switch, and the line expands to its text and actions."""

import re

from PySide6.QtWidgets import QWidget

from ustav.core.notices.checks import UnreadableCheck
from ustav.core.notices.rules import OffByBudget, OffByFamily, RuleBadHeader
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.operations import can_switch
from ustav.core.rules.rule import Kind, Rule, State, Trigger
from ustav.core.rules.sources.table import FAMILIES
from ustav.ui.kit.controls import RowButton, Switch, button
from ustav.ui.kit.labels import SMALL, Glyph, Line, TextBlock, TwoLines, set_style, tip
from ustav.ui.kit.layout import STRETCH, Flow, clear, column, framed, row
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr
from ustav.wording.notices import word
from ustav.wording.rules import (
    describe_checks,
    describe_cost,
    rule_in_words,
    rule_title,
    state_word,
    when_it_applies,
)

SHOWN_LETTERS, TITLE_LETTERS = 4000, 200
TEXT_HEIGHT = 160


def _starts_alike(title: str, text: str) -> bool:
    first, whole = (re.sub(r"\W", "", one[:200]).casefold() for one in (title, text))
    return whole.startswith(first)


class RuleRow(QWidget):
    def __init__(self, rule: Rule, state: AppState) -> None:
        super().__init__()
        self._rule, self._state, self._changes = rule, state, state.rule_changes
        self._drawn: object = None
        self._chevron, self._warning = Glyph("chevron-right"), Glyph("triangle-alert", "warning")
        self._title, self._about = TwoLines(), Line(scale=SMALL)
        self._shield = Glyph("shield-check", "accent")
        self._shield.setAccessibleName(tr("Enforced"))
        names = column(
            row(self._title, self._shield, self._warning, STRETCH, spacing=5), self._about, spacing=0
        )
        self._head = RowButton("", row(self._chevron, names, spacing=5, margins=(2, 3, 4, 3), grow=names))
        self._head.setCheckable(True)
        self._head.toggled.connect(self._on_toggled)
        self._switch = Switch("", on=False)
        self._switch.clicked.connect(self._on_switched)
        pencil = button(tr("Edit"), self._edit, "icon", "pencil")
        pencil.setFixedWidth(self._switch.width())
        self._body = column(margins=(22, 0, 4, 0))
        self.setLayout(
            column(row(self._head, self._switch, pencil, spacing=0, grow=self._head), self._body, spacing=0)
        )
        fixed = rule.kind in (Kind.KODARULES, Kind.BROKEN_SETTINGS)
        self._switch.setHidden(fixed)
        pencil.setHidden(not fixed)
        self._changes.failed.connect(self._show_switch)

    def show_rule(self, rule: Rule) -> None:
        self._rule = rule
        about, tone = self._summary()
        if self._drawn == (rule, about):
            return
        self._drawn, title = (rule, about), rule_title(rule)
        self._title.setText(clipped(rule_in_words(rule), TITLE_LETTERS))
        self._about.setText(about)
        set_style(self._title, "tone", "" if rule.active or rule.problems else "faint")
        set_style(self._about, "tone", tone)
        self._title.update()
        self._warning.setHidden(not rule.problems)
        self._shield.setHidden(not rule.enforced)
        self._shield.setToolTip(tip("\n".join(describe_checks(rule.checks))))
        self._head.setAccessibleName(title)
        self._head.setAccessibleDescription(f"{self._title.text()}. {about}")
        self._switch.setAccessibleName(tr("Use “{name}”", name=title))
        self._show_switch()
        self._show_body()

    def unfold(self) -> None:
        self._head.setChecked(True)

    def fold(self) -> None:
        self._head.setChecked(False)

    def _summary(self) -> tuple[str, str]:
        rule, workspace = self._rule, self._state.folders.workspace
        if rule.problems:
            return word(rule.problems[0], workspace), "warning"
        if not rule.active:
            return state_word(rule.state), "faint"
        conversation = self._state.conversation
        if not conversation.mode.uses(rule):
            return tr("not used in Chat mode"), "faint"
        parts = [tr("enforced") if rule.enforced else tr("advice"), when_it_applies(rule)]
        # A name that was made from the text would only repeat it.
        is_named = rule.kind is not Kind.KODARULES and not _starts_alike(rule.title, rule.text)
        parts += [rule.title] * (is_named and rule.trigger is not Trigger.FOLDER)
        if rule.family:
            parts.insert(1, FAMILIES[rule.family])
        if rule.folder and len(workspace.folders) > 1:
            parts.insert(1, rule.folder.name)
        if rule.trigger is Trigger.FOLDER and conversation.is_loaded(rule):
            return " · ".join((*parts, tr("in this chat"))), "good"
        return " · ".join(parts), "muted"

    def _show_switch(self) -> None:
        rule = self._rule
        by_settings = rule.reason is not None and isinstance(rule.reason, OffByBudget | OffByFamily)
        self._switch.setChecked(rule.active)
        self._switch.setEnabled(
            rule.state in (State.ACTIVE, State.DISABLED) and can_switch(rule) and not by_settings
        )

    def _on_switched(self, on: bool) -> None:
        self._changes.attempt(self._changes.switch(self._rule, on))

    def _on_toggled(self, opened: bool) -> None:
        self._chevron.set("chevron-down" if opened else "chevron-right")
        self._state.intents.mark_covered.emit(self._rule, opened)
        self._show_body()

    def _show_body(self) -> None:
        clear(self._body)
        if not self._head.isChecked():
            return
        from ustav.ui.rules.doctor import finding_of

        rule, workspace = self._rule, self._state.folders.workspace
        layout = column(spacing=6, margins=10)
        if text := rule.text.strip():
            block = TextBlock(clipped(text, SHOWN_LETTERS))
            block.limit_height(TEXT_HEIGHT)
            layout.addWidget(block)
        if rule.reason and rule.reason not in rule.problems:
            layout.addWidget(TextBlock(word(rule.reason, workspace), "muted", SMALL))
        if rule.enforced:
            layout.addWidget(
                TextBlock("\n".join([tr("Ustav enforces:"), *describe_checks(rule.checks)]), "good", SMALL)
            )
        elif rule.active:
            layout.addWidget(
                TextBlock(tr("Advice: the model gets it, and nothing is enforced."), "muted", SMALL)
            )
        for problem in rule.problems:
            layout.addWidget(finding_of(rule, problem, self._state))
        source = (
            tr("Kept in {path}.", path=workspace.short(rule.path))
            if rule.folder
            else tr("Kept on this computer, for you alone.")
        )
        cost = describe_cost(rule.tokens, self._state.conversation.context_length)
        layout.addWidget(TextBlock(f"{source} {cost}.", "muted", SMALL))
        layout.addLayout(Flow(*self._actions(), spacing=10))
        self._body.addWidget(framed(layout, "card"))
        self._body.addSpacing(6)

    def _actions(self) -> list[QWidget]:
        from ustav.core.rules.edit.proposals import proposed_checks

        rule, changes = self._rule, self._changes
        name = tr("Open the file") if rule.kind is Kind.FOREIGN_CONFIG else tr("Edit")
        actions: list[QWidget] = [button(name, self._edit, "link")]
        if (
            rule.active
            and not rule.checks
            and rule.kind in (Kind.CONFIG, Kind.RULE_FILE)
            and proposed_checks(rule.text)
        ):
            actions.append(button(tr("Enforce it…"), self._edit, "link"))
        if rule.state is not State.INVALID and self._state.folders.workspace.folders:
            actions.append(button(tr("Try it"), self._try, "link"))
        if rule.kind in (Kind.CONFIG, Kind.RULE_FILE) or (rule.family and rule.kind is not Kind.INSTRUCTIONS):
            actions.append(button(tr("Delete"), lambda: changes.attempt(changes.delete(rule)), "link"))
        if rule.kind is Kind.CONFIG:
            up = button(tr("Move up"), lambda: changes.attempt(changes.move(rule, -1)), "quiet", "arrow-up")
            down = button(
                tr("Move down"), lambda: changes.attempt(changes.move(rule, 1)), "quiet", "arrow-down"
            )
            actions.append(framed(row(up, down, spacing=0)))
        return actions

    def _try(self) -> None:
        from ustav.ui.rules.trial import TrialDialog

        TrialDialog(self, self._state, self._rule).open()

    def _edit(self) -> None:
        from ustav.ui.rules.form import RuleForm

        rule = self._rule
        named = rule.kind in (Kind.RULE_FILE, Kind.FOREIGN_FILE) and rule.digest and rule.path.suffix
        # The form cannot show a header or checks that were not understood.
        unread = any(isinstance(p, RuleBadHeader | UnreadableCheck) for p in rule.problems)
        # Nor can it show patterns that start at another folder.
        if (rule.kind is Kind.CONFIG or named) and not (unread or rule.is_rebased or rule.expressions):
            RuleForm(self, self._state, Draft.of(rule), rule).open()
        else:
            lines = (int(p.values["line"]) for p in rule.problems if p.values.get("line"))
            self._state.documents.open(rule.path, next(lines, 0))
