"""The rules panel shows every rule, in groups, with what it costs."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ustav.core.chat.slash_commands import Slash, Typed
from ustav.core.history.events import Event, TurnStarted
from ustav.core.notices.notice import Notice
from ustav.core.notices.rules import OffByBudget, OffByFamily
from ustav.core.request.rule_room import RuleRoom
from ustav.core.rules.doctor.doctor import MAX_PERCENT
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.operations import can_switch
from ustav.core.rules.edit.templates import templates
from ustav.core.rules.rule import Block, Rule, RuleKey, RuleRef, State, Trigger
from ustav.core.rules.sources.table import KODARULES, RULE_SET_ENDING
from ustav.core.workspace.patterns import pattern_for
from ustav.ui.kit.controls import Action, Menu, Picker, button
from ustav.ui.kit.dialogs import pick_path
from ustav.ui.kit.labels import hint, set_style
from ustav.ui.kit.layout import STRETCH, column, discard, framed, row, scrolling
from ustav.ui.kit.note import Note
from ustav.ui.kit.overwrite_question import restore_asking
from ustav.ui.kit.panel import Panel
from ustav.ui.rules.group import NEXT_PAGE, Group
from ustav.ui.rules.memory import Memory
from ustav.ui.rules.row import RuleRow
from ustav.ui.rules.rule_filter import RuleFilter
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_slash
from ustav.wording.language import language, share, tr, trn
from ustav.wording.rules import describe_checks

# A row takes several milliseconds to make and style, so the window gets a turn after each.
NEW_ROWS_AT_ONCE = 1
PROJECT, PERSONAL, INSTRUCTIONS, FOREIGN = range(4)


def _group_of(rule: Rule) -> int:
    if rule.family:
        return FOREIGN
    if rule.folder is None:
        return PERSONAL
    return INSTRUCTIONS if rule.block is Block.PROJECT else PROJECT


class RulesPanel(Panel):
    def __init__(self, state: AppState) -> None:
        self._templates = button(tr("Templates"), self._offer_templates, "icon", "layout-template")
        find = button(tr("Search"), self._toggle_search, "icon", "search")
        add = button(tr("Add"), partial(self._open_form, ""), "primary", "plus")
        super().__init__(tr("Rules"), find, self._templates, add)
        self._state = state
        self._rows: dict[RuleKey, RuleRow] = {}
        self._search = RuleFilter()
        titles = (tr("This project"), tr("All projects"), tr("Instruction files"), tr("Other agents"))
        self._groups = [
            Group(title, partial(self._show_more, n), partial(self._switch_all, n))
            for n, title in enumerate(titles)
        ]
        self._groups[PROJECT].explain(
            tr("Rules kept in the folder, for all who work in it."),
            tr("Write project rules"),
            self._write_kodarules,
        )
        self._groups[PERSONAL].explain(
            tr("Your own rules, such as “Keep it short”."), tr("Choose a template"), self._offer_templates
        )
        self._groups[INSTRUCTIONS].explain(
            tr("This project has no instruction file yet."),
            describe_slash(Slash.DESCRIBE),
            lambda: state.intents.run_command.emit(Typed(Slash.DESCRIBE)),
        )
        self._memory = Memory(state)
        self._nothing = hint(tr("No rule matches the search."))
        self._area = scrolling(
            column(*self._groups, self._memory, self._nothing, STRETCH, spacing=4, margins=(6, 0, 6, 4))
        )
        self._note, self._cost = Note(closable=True), hint()
        self._problems = button("", self._open_doctor, "link")
        more = Picker(tr("More"), self._fill_more)
        state.intents.add_rule_set.connect(self._add_set)
        self._check = button(tr("Check the folder"), self._check_folder, icon_name="list-checks")
        above, below = (
            self._search,
            column(
                self._note,
                self._problems,
                self._cost,
                row(self._check, STRETCH, more, spacing=0),
                spacing=4,
                margins=(12, 4, 12, 6),
            ),
        )
        self.setLayout(column(above, self._area, framed(below, "divided"), spacing=0, grow=self._area))
        self.setMinimumWidth(250)

        self._more_rows = QTimer(self, singleShot=True, interval=5)
        self._more_rows.timeout.connect(self._show_rules)
        self._search.changed.connect(self._show_rules)
        state.rules.changed.connect(self._show_rules)
        state.conversation.controls_changed.connect(self._show_rules)
        state.conversation.happened.connect(self._on_event)
        state.folders.changed.connect(self._note.hide)
        state.intents.service_files_toggled.connect(self._show_rules)
        state.rule_changes.changed.connect(self._offer_undo)
        state.rule_changes.failed.connect(self._complain)
        state.intents.new_rule.connect(self._open_form)
        state.intents.new_rule_for.connect(self._open_form_for)
        state.intents.fix_rule.connect(self._open_fix)
        state.intents.find_rule.connect(self._start_search)
        state.intents.reveal_rule.connect(self._reveal)
        self._show_rules()

    def _show_rules(self) -> None:
        wanted, rules = self._search.is_set, self._search.kept(self._state.rules.all)
        old, self._rows, made, groups = self._rows, {}, 0, list(map(_group_of, rules))
        for index, group in enumerate(self._groups):
            members = [rule for rule, own in zip(rules, groups, strict=True) if own == index]
            place = 0
            for rule in members[: group.limit]:
                if rule.key not in old and (made := made + 1) > NEW_ROWS_AT_ONCE:
                    self._more_rows.start()
                    continue
                widget = old.pop(rule.key) if rule.key in old else RuleRow(rule, self._state)
                self._rows[rule.key] = widget
                widget.show_rule(rule)
                if group.rows.indexOf(widget) != place:
                    group.rows.insertWidget(place, widget)
                place += 1
            group.offer_rest(len(members))
            if index == INSTRUCTIONS:
                invites = (
                    self._state.rules.lacks_instructions and self._state.memory.window.shows_service_files
                )
            else:
                invites = not members and (
                    index == PERSONAL or (index == PROJECT and bool(self._state.folders.workspace.folders))
                )
            group.empty.setHidden(not invites or bool(wanted))
            group.setVisible(bool(members or (invites and not wanted)))
        for widget in old.values():
            widget.fold()
            discard(widget)
        self._memory.show_facts(self._search.words.text().strip().casefold())
        self._nothing.setHidden(bool(rules) or not wanted)
        problems = sum(len(rule.problems) for rule in self._state.rules.all)
        self._problems.setText(trn("The doctor found {n} problem", "The doctor found {n} problems", problems))
        self._problems.setHidden(not problems)
        self._check.setVisible(bool(self._state.folders.workspace.folders))
        self._show_cost()

    def _show_cost(self) -> None:
        conversation, triggers = self._state.conversation, (Trigger.ALWAYS, Trigger.EACH_MESSAGE)
        constant = (rule for rule in self._state.rules.all if rule.trigger in triggers and rule.active)
        tokens = sum(rule.tokens for rule in filter(conversation.mode.uses, constant))
        percent = share(tokens, conversation.context_length)
        taken = tr("Rules take {percent}% of the model's memory", percent=percent)
        too_much = tr(
            "Rules would take {percent}% of the model's memory, so some are left out", percent=percent
        )
        is_small = bool(self._state.settings.current.model and self._state.settings.current.model.is_small)
        fits = RuleRoom(conversation.context_length, is_small).holds_at_the_start(tokens)
        self._cost.setText(taken if fits else too_much)
        self._cost.setHidden(not percent)
        set_style(self._cost, "tone", "warning" if percent > MAX_PERCENT else "muted")

    def _on_event(self, event: Event) -> None:
        if isinstance(event, TurnStarted):  # The user has moved on, and the history keeps the way back.
            self._note.hide()

    def _switch_all(self, index: int, on: bool) -> None:
        """It is about those that the search shows."""
        rules = [
            r for r in self._search.kept(self._state.rules.all) if _group_of(r) == index and can_switch(r)
        ]
        due = [
            rule
            for rule in rules
            if (
                rule.state is State.DISABLED and not isinstance(rule.reason, OffByBudget | OffByFamily)
                if on
                else rule.active
            )
        ]
        self._state.rule_changes.attempt(self._state.rule_changes.switch_all(due, on))

    def _fill_more(self, menu: Menu) -> None:
        from ustav.ui.rules.sending import ExportDialog, ShareDialog

        rules, title = self._search.kept(self._state.rules.all), tr("Add rules from a file…")
        menu.add(tr("Look for mistakes in the rules…"), self._open_doctor, "stethoscope")
        menu.add(tr("History of rules"), self._open_history, "history")
        menu.addSeparator()
        menu.add(
            tr("Save rules as a file for a colleague…"),
            lambda: ShareDialog(self, self._state, rules).open(),
            "download",
        )
        menu.add(title, lambda: pick_path(self, title, self._add_set, f"*{RULE_SET_ENDING}"), "upload")
        export = menu.add(
            tr("Export for another agent…"), lambda: ExportDialog(self, self._state, rules).open(), "bot"
        )
        export.setEnabled(bool(self._state.folders.workspace.folders))

    def _add_set(self, path: Path) -> None:
        from ustav.ui.rules.receiving import ReceiveDialog

        ReceiveDialog(self, self._state, path).open()

    def _show_more(self, index: int) -> None:
        self._groups[index].limit += NEXT_PAGE
        self._show_rules()

    def _toggle_search(self) -> None:
        self._search.setHidden(not self._search.isHidden())
        self._search.clear()
        self._search.setFocus()

    def _start_search(self) -> None:
        self._search.show()
        self._search.setFocus()

    def _reveal(self, rule: Rule | RuleRef) -> None:
        self._search.clear()
        if rule.key not in self._rows:  # It lies beyond the page, and a search is quicker than paging.
            self._search.show()
            self._search.words.setText(rule.id)
        if widget := self._rows.get(rule.key):
            widget.unfold()
            QTimer.singleShot(30, widget, lambda: self._area.ensureWidgetVisible(widget, 0, 10))

    def _open_form(self, text: str) -> None:
        self._adjust(Draft(text=text))

    def _open_form_for(self, directory: Path) -> None:
        folder = self._state.folders.workspace.folder_of(directory)
        patterns = (
            (pattern_for(directory.relative_to(folder).parts, directory=True),)
            if folder and folder != directory
            else ()
        )
        self._adjust(
            Draft(folder=folder, trigger=Trigger.PATTERN if patterns else Trigger.ALWAYS, patterns=patterns)
        )

    def _open_history(self) -> None:
        from ustav.ui.rules.history import RuleHistory

        RuleHistory(self, self._state).open()

    def _open_doctor(self) -> None:
        from ustav.ui.rules.doctor import DoctorDialog

        DoctorDialog(self, self._state).open()

    def _check_folder(self) -> None:
        from ustav.ui.rules.folder_check import FolderCheck

        (self.findChild(FolderCheck) or FolderCheck(self, self._state)).show()

    def _open_fix(self, rule: Rule, finding: Notice) -> None:
        from ustav.ui.rules.doctor import FixDialog

        FixDialog(QApplication.activeModalWidget() or self, self._state, rule, finding).open()

    def _write_kodarules(self) -> None:
        self._state.documents.open(self._state.folders.workspace.folders[0] / KODARULES)

    def _offer_templates(self) -> None:
        menu = Menu(self)
        present = {rule.text.strip() for rule in self._state.rules.all}
        for draft in templates(language(), next(iter(self._state.folders.workspace.folders), None)):
            added = draft.text in present
            icon_name = "check" if added else "shield-check" if draft.checks else "plus"
            about = "\n".join([draft.text, *describe_checks(draft.checks)])
            # One that is for some files has to be told which, and what the signature is.
            add = partial(self._adjust if draft.needs_adjusting else self._add, draft)
            menu.add(draft.name + "…" * draft.needs_adjusting, add, icon_name, about).setEnabled(not added)
        if folders := self._state.folders.workspace.folders:
            title, changes = tr("Hands off a folder…"), self._state.rule_changes
            menu.add(
                title,
                lambda: pick_path(
                    self, title, lambda p: changes.attempt(changes.protect(p)), start=folders[0]
                ),
                "shield-check",
            )
        menu.open_at(self._templates)

    def _adjust(self, draft: Draft) -> None:
        from ustav.ui.rules.form import RuleForm

        RuleForm(self, self._state, draft).open()

    def _add(self, draft: Draft) -> None:
        self._state.rule_changes.attempt(self._state.rule_changes.create(draft))

    def _offer_undo(self, sentence: str) -> None:
        changes = self._state.rule_changes
        cures: dict[str, Action] = {}
        if done := changes.last_undoable:
            undo = partial(
                restore_asking, self, partial(changes.reverse, done), self._state.folders.workspace
            )
            cures[tr("Undo")] = lambda: changes.attempt(undo())
        self._note.say(sentence, "accent", cures)

    def _complain(self, problem: Notice) -> None:
        self._note.complain(problem, workspace=self._state.folders.workspace)
