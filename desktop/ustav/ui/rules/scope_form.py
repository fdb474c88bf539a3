"""The rule form's “where and when” says where a rule is kept, and which files it is for."""

import asyncio
import threading
from enum import Enum, auto
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QWidget

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import NoFolderChosen
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.operations import can_change_place
from ustav.core.rules.rule import Kind, Rule, Trigger
from ustav.core.rules.sources.table import style_of
from ustav.core.workspace.finding_names import folders_below
from ustav.core.workspace.pattern_files import files_under_rule
from ustav.core.workspace.patterns import folder_in, pattern_for
from ustav.ui.kit.controls import Combo, field, line_edit, literal
from ustav.ui.kit.labels import SMALL, hint, label
from ustav.ui.kit.layout import column, framed
from ustav.ui.rules.condition_builder import ConditionBuilder
from ustav.ui.rules.folder_choice import FolderChoice
from ustav.ui.rules.pattern_field import PatternField
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr

LEAST_LIKENESS = 70
NAME_LETTERS = 30


class _When(Enum):
    ALWAYS = auto()
    FOLDER = auto()
    FILES = auto()
    ON_REQUEST = auto()


def _offered(rule: Rule | None) -> set[Trigger]:
    """Another agent's file can hold only the triggers that its agent has."""
    style = rule and style_of(rule)
    return set(style.triggers) if style else set(Trigger) - {Trigger.ON_REQUEST}


class ScopeForm(QWidget):
    def __init__(self, state: AppState, draft: Draft, rule: Rule | None) -> None:
        super().__init__()
        self._state, self._rule, folders, offered = (
            state,
            rule,
            state.folders.workspace.folders,
            _offered(rule),
        )
        self._places: list[Path | None] = [*folders, None]
        # With the folder's name in it, the word "project" needs no explaining.
        here = [tr("The project “{name}”", name=clipped(folder.name, NAME_LETTERS)) for folder in folders]
        self.where, where = self._choice(
            tr("Where it is kept"), [*here, tr("All projects")], self._places.index(draft.folder)
        )
        for option in self.where.buttons() if rule and not can_change_place(rule) else ():
            option.setEnabled(option.isChecked())
        names = {
            _When.ALWAYS: (Trigger.ALWAYS, tr("Always")),
            _When.FOLDER: (Trigger.PATTERN, tr("In one folder")),
            _When.FILES: (Trigger.PATTERN, tr("For some files")),
            _When.ON_REQUEST: (Trigger.ON_REQUEST, tr("When the agent decides")),
        }
        self._times = [
            when
            for when, (trigger, _) in names.items()
            if trigger in offered and (folders or when is not _When.FOLDER)
        ]
        folder = folder_in(draft.patterns) * bool(folders)
        chosen = (
            _When.FOLDER
            if folder
            else {Trigger.PATTERN: _When.FILES, Trigger.ON_REQUEST: _When.ON_REQUEST}.get(draft.trigger)
        )
        self.when, when = self._choice(
            tr("When it applies"),
            [names[one][1] for one in self._times],
            self._times.index(chosen) if chosen and chosen in self._times else 0,
        )
        reminders = {
            Trigger.ALWAYS: tr("Once in a chat"),
            Trigger.EACH_MESSAGE: tr("At each of my messages"),
            Trigger.EACH_TOOL_CALL: tr("After each of its actions"),
        }
        self._reminder = Combo(
            tr("Remind the agent"), {key.value: name for key, name in reminders.items() if key in offered}
        )
        self._reminder.setCurrentIndex(max(0, self._reminder.findData(draft.trigger.value)))
        self._reminding = framed(field(self._reminder, tr("Reminding it more often helps in long chats.")))
        self.description = line_edit(tr("When it is needed"), draft.description, tr("When it is needed"))
        self._where_hint, self._when_hint = hint(), hint()
        self._folder, self._patterns = FolderChoice(state, folder), PatternField(state, draft.patterns)
        self.condition = ConditionBuilder(draft.condition, state)
        parts = (self._when_hint, self._folder, self._patterns, self.description, self._reminding)
        self.setLayout(column(where, self._where_hint, 8, when, *parts, 8, self.condition, spacing=6))
        self.when.idToggled.connect(self._keep_with_its_folder)
        self._show_options()

    @property
    def place(self) -> Path | None:
        return self._places[self.where.checkedId()]

    @property
    def _time(self) -> _When:
        return self._times[self.when.checkedId()]

    @property
    def may_narrow(self) -> bool:
        return self._time is _When.ALWAYS and _When.FOLDER in self._times

    @property
    def trigger(self) -> Trigger:
        if self._time is _When.ALWAYS:
            return Trigger(self._reminder.currentData())
        return Trigger.ON_REQUEST if self._time is _When.ON_REQUEST else Trigger.PATTERN

    @property
    def in_configuration(self) -> bool:
        return (
            self._rule.kind is Kind.CONFIG
            if self._rule and self._rule.folder == self.place
            else not self.place
        )

    def patterns(self) -> tuple[str, ...]:
        if self._time is not _When.FOLDER:
            return self._patterns.patterns() if self._time is _When.FILES else ()
        if not self._folder.chosen:
            raise Problem(NoFolderChosen())
        return (pattern_for(self._folder.chosen.split("/"), directory=True),)

    def narrow_to(self, folder: str) -> None:
        self.when.button(self._times.index(_When.FOLDER)).setChecked(True)
        self._folder.choose(folder)

    async def fix_for_no_match(self) -> str | None:
        """Return None if typed patterns find a file. Otherwise return the folder likely meant, if any."""
        workspace, patterns, stop = self._state.folders.workspace, self.patterns(), threading.Event()
        tops = (self.place,) if self.place else workspace.folders
        if self._time is not _When.FILES or not tops or (self._rule and self._rule.patterns == patterns):
            return None
        ignore = self._state.settings.current.ignore_filter(workspace)

        def look() -> str | None:
            from rapidfuzz import fuzz, process

            if files_under_rule(tops, patterns, ignore, stop):
                return None
            names = {
                path.relative_to(tops[0]).as_posix(): path.name.casefold()
                for path in folders_below(tops[0], ignore, stop)
            }
            near = process.extractOne(
                patterns[0].strip("*/").casefold(), names, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS
            )
            return str(near[2]) if near else ""

        try:
            return await asyncio.to_thread(look)
        finally:
            stop.set()

    def _choice(self, title: str, names: list[str], chosen: int) -> tuple[QButtonGroup, QLayout]:
        group = QButtonGroup(self)
        for index, name in enumerate(names):
            group.addButton(QRadioButton(literal(name)), index)
        group.button(chosen).setChecked(True)
        group.idToggled.connect(self._show_options)
        return group, column(label(title, scale=SMALL, bold=True), *group.buttons(), spacing=2)

    def _keep_with_its_folder(self) -> None:
        if self._time is _When.FOLDER and not (self.place or self._rule):
            self.where.button(0).setChecked(True)

    def _show_options(self) -> None:
        time = self._time
        self._where_hint.setText(
            tr("Kept as a file in the folder, so all who have the folder get it.")
            if self.place
            else tr("Kept on this computer, for you alone.")
        )
        hints = {
            _When.FOLDER: tr("Pick the folder. The rule holds for all that is in it."),
            _When.FILES: tr("Sent when the agent comes to such a file. It cannot edit the file before that."),
            _When.ON_REQUEST: tr("The model sees this line, and reads the rule when it suits the task."),
        }
        self._when_hint.setText(hints.get(time, ""))
        self._when_hint.setHidden(time not in hints)
        self._reminding.setVisible(time is _When.ALWAYS and self._reminder.count() > 1)
        self._folder.setVisible(time is _When.FOLDER)
        self._patterns.setVisible(time is _When.FILES)
        self.description.setVisible(time is _When.ON_REQUEST)
        self.condition.setVisible(self.in_configuration)
        self._patterns.look_in(self.place)
        if time is _When.FOLDER:
            self._folder.look_in(self.place or self._state.folders.workspace.start)
