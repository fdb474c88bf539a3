"""The doctor shows all findings in one list, searches for contradictions, and previews a fix."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QWidget

from ustav.core.changes.change import ChangeSet
from ustav.core.changes.diff import changed_lines
from ustav.core.chat.rule_advice import Contradiction
from ustav.core.notices.doctor import NotUtf8
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.doctor.fixes import can_fix, fix
from ustav.core.rules.doctor.prose import INVISIBLE
from ustav.core.rules.rule import Rule
from ustav.core.workspace.line_diff import DiffLine
from ustav.ui.kit.controls import Action, button, more_link
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.diff_view import DiffView
from ustav.ui.kit.findings import finding_view
from ustav.ui.kit.labels import SMALL, Line, TextBlock, hint, label
from ustav.ui.kit.layout import STRETCH, Flow, clear, column, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn
from ustav.wording.rules import rule_title, word_finding

PAGE_RULES = 15


def finding_of(rule: Rule, finding: Notice, state: AppState) -> QWidget:
    actions: dict[str, Action] = {}
    if can_fix(rule, finding):
        actions[tr("Fix…")] = partial(state.intents.fix_rule.emit, rule, finding)
    if line := int(finding.values.get("line", 0)):
        actions[tr("Show the line")] = partial(state.documents.open, rule.path, line)
    return finding_view(word_finding(finding, state.folders.workspace), actions)


def _made_visible(line: DiffLine) -> DiffLine:
    return DiffLine(
        line.kind, line.number, INVISIBLE.sub(lambda found: f"‹U+{ord(found[0][0]):04X}›", line.text)
    )


class FixDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, rule: Rule, finding: Notice) -> None:
        super().__init__(parent, tr("Fix “{name}”", name=rule_title(rule)))
        self._state, self._rule, self._finding, self._tasks = state, rule, finding, Tasks(self)
        self._note, self._changes = Note(), column()
        self._apply = button(tr("Apply"), None, "primary")
        self._apply.setEnabled(False)
        about = TextBlock(word_finding(finding, state.folders.workspace))
        area = scrolling(column(self._changes, STRETCH))
        footer = row(STRETCH, button(tr("Cancel"), self.reject, "flat"), self._apply)
        self.setLayout(column(about, area, self._note, footer, spacing=12, margins=16, grow=area))
        self.resize(640, 380)
        self._tasks.start(self._prepare())

    async def _prepare(self) -> None:
        workspace = self._state.folders.workspace
        try:
            change = await asyncio.to_thread(fix, self._rule, self._finding, workspace)
            for edit in change:
                lines = await asyncio.to_thread(changed_lines, edit)
                name = workspace.short(edit.path)
                name = tr("{path} is deleted", path=name) if edit.after is None else name
                self._changes.addWidget(Line(name, "muted", SMALL, mono=True))
                if isinstance(self._finding, NotUtf8):
                    self._changes.addWidget(hint(tr("The text stays the same, and is saved in UTF-8.")))
                else:
                    self._changes.addWidget(DiffView(list(map(_made_visible, lines))))
        except Problem as problem:
            self._note.complain(problem.notice, workspace=workspace)
        else:
            self._apply.clicked.connect(lambda: self._tasks.start(self._make(change)))
            self._apply.setEnabled(True)
            self._apply.setFocus()

    async def _make(self, change: ChangeSet) -> None:
        self._apply.setEnabled(False)
        try:
            await self._state.rule_changes.make(
                lambda: change, tr("“{name}” was fixed.", name=rule_title(self._rule))
            )
        except Problem as problem:
            self._note.complain(problem.notice, workspace=self._state.folders.workspace)
        else:
            self.accept()


class DoctorDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, tr("Rule doctor"))
        self._state, self._tasks, self._limit = state, Tasks(self), PAGE_RULES
        self._summary, self._note = label(scale=1.15, bold=True, wrap=True), Note()
        self._findings, self._contradictions = column(), column()
        search = button(tr("Look for contradictions"), self._start_search, icon_name="sparkles")
        area = scrolling(
            column(self._summary, self._note, self._contradictions, self._findings, STRETCH, margins=16)
        )
        footer = framed(
            row(search, STRETCH, close := button(tr("Close"), self.accept), margins=12), "divided"
        )
        self.setLayout(column(area, footer, spacing=0, grow=area))
        self.resize(680, 520)
        close.setFocus()
        state.rules.changed.connect(self._show_findings)
        state.documents.wanted.connect(self.accept)
        state.rules.recheck_everything()
        self._show_findings()

    def _rule_link(self, rule: Rule) -> QWidget:
        def reveal() -> None:
            self._state.intents.reveal_rule.emit(rule)
            self.accept()

        return button(rule_title(rule), reveal, "link")

    def _show_findings(self) -> None:
        faulty = [rule for rule in self._state.rules.all if rule.problems]
        count = sum(len(rule.problems) for rule in faulty)
        self._summary.setText(trn("{n} problem", "{n} problems", count) if count else tr("No problems found"))
        clear(self._findings)
        for rule in faulty[: self._limit]:
            head = row(
                self._rule_link(rule),
                Line(self._state.folders.workspace.short(rule.path), "faint", SMALL),
                STRETCH,
            )
            findings = (finding_of(rule, finding, self._state) for finding in rule.problems)
            self._findings.addWidget(framed(column(head, *findings, spacing=6, margins=10), "card"))
        if len(faulty) > self._limit:
            self._findings.addWidget(more_link(len(faulty) - self._limit, self._show_more))
        if not faulty:
            about = tr(
                "Ustav checks headers, patterns, paths, repeats, "
                "size, hidden characters, keys and vague wording."
            )
            self._findings.addWidget(hint(about))

    def _show_more(self) -> None:
        self._limit += PAGE_RULES
        self._show_findings()

    def _start_search(self) -> None:
        clear(self._contradictions)
        self._tasks.replace("search", self._search())

    def _give_up(self) -> None:
        self._tasks.cancel("search")
        self._note.hide()

    async def _search(self) -> None:
        state = self._state
        if not (rules := [rule for rule in state.rules.all if rule.active]):
            self._note.say(tr("No rules yet."))
            return
        self._note.say(tr("Asking the model…"), cures={tr("Stop"): self._give_up})
        try:
            found, whole = await state.advisor.find_contradictions(rules)
        except Problem as problem:
            self._note.complain(problem.notice)
            return
        verdict = (
            tr("The model sees these contradictions. It may be wrong.")
            if found
            else tr("The model found no contradictions.")
        )
        partly = tr("The rules do not fit its context, so it saw only a part of them.")
        self._note.say(verdict if whole else f"{verdict} {partly}", "warning" if found else "good")
        for contradiction in found:
            self._contradictions.addWidget(self._card(contradiction))

    def _card(self, found: Contradiction) -> QWidget:
        links = Flow(self._rule_link(found.first), label("↔", "muted"), self._rule_link(found.second))
        return framed(column(links, TextBlock(found.why), spacing=4, margins=10), "card")
