"""Skills and the roles of subagents are listed, switched, written and imported here."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import OffBySwitch
from ustav.core.skills.installer import create_guide, import_skills
from ustav.core.skills.library import Guide, read_library
from ustav.ui.kit.controls import (
    Combo,
    Menu,
    Picker,
    Switch,
    button,
    field,
    line_edit,
    literal,
    more_link,
    text_edit,
    typed_text,
)
from ustav.ui.kit.dialogs import Dialog, ask, pick_path, show_in_file_manager
from ustav.ui.kit.labels import SMALL, Glyph, Line, TextBlock, hint
from ustav.ui.kit.layout import STRETCH, Flow, clear, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.settings.lists import set_listed
from ustav.ui.settings.value_pages import Page
from ustav.ui.state.application import AppState
from ustav.wording.language import clipped, tr
from ustav.wording.notices import word

PAGE_ROWS, SHOWN_LETTERS = 20, 240


def _places(state: AppState) -> dict[str, str]:
    folders = state.folders.workspace.folders
    return {"": tr("All projects")} | {str(f): tr("Only in “{name}”", name=f.name) for f in folders}


class _GuideForm(Dialog):
    def __init__(self, parent: QWidget, state: AppState, role: bool) -> None:
        super().__init__(parent, tr("New role") if role else tr("New skill"))
        self._state, self._role, self._tasks, self._note = state, role, Tasks(self), Note()
        self._name = line_edit(tr("Name"), example=tr("proofreader") if role else tr("monthly-report"))
        example = tr("To check a text for mistakes") if role else tr("When I ask for the monthly report")
        self._about = line_edit(tr("When to use it"), example=example)
        self._text, self._place = text_edit(tr("Instructions")), Combo(tr("Where"), _places(state))
        save = button(tr("Save"), lambda: self._tasks.replace("save", self._save()), "primary")
        fields = (
            row(field(self._name), field(self._place), spacing=12),
            field(self._about, tr("The agent always sees this line, and decides by it.")),
            text := field(self._text),
        )
        buttons = row(STRETCH, button(tr("Cancel"), self.reject, "flat"), save)
        self.setLayout(column(*fields, self._note, buttons, spacing=12, margins=20, grow=text))
        self.resize(560, 460)

    async def _save(self) -> None:
        folder = Path(place) if (place := self._place.currentData()) else None
        texts = self._name.text(), self._about.text(), typed_text(self._text)
        try:
            await self._state.writer.apply(lambda: create_guide(self._role, folder, *texts))
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self.accept()


class GuideList(QWidget):
    """The disk is read only while the list is in view."""

    def __init__(self, state: AppState, roles: bool) -> None:
        super().__init__()
        self._state, self._roles, self._tasks = state, roles, Tasks(self)
        self._guides: tuple[Guide, ...] | None = None
        self._limit, self._rows, self._note = PAGE_ROWS, column(spacing=6), Note(closable=True)
        new = tr("New role…") if roles else tr("New skill…")
        tools = Flow(button(new, lambda: _GuideForm(self, state, roles).open(), icon_name="plus"))
        if not roles:
            tools.addWidget(importing := Picker(tr("Import"), self._fill_imports, "plain"))
            importing.show_value(tr("Import"), "download")
        self.setLayout(column(tools, self._note, self._rows, spacing=10))
        state.folders.files_changed.connect(self._refresh)
        state.settings.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._tasks.coalesce("read", self._read)

    async def _read(self) -> None:
        library = await asyncio.to_thread(
            read_library, self._state.folders.workspace, self._state.settings.current
        )
        if (guides := library.roles if self._roles else library.skills) != self._guides:
            self._guides = guides
            self._show_rows()

    def _show_rows(self, more: int = 0) -> None:
        self._limit += more
        guides = self._guides or ()
        clear(self._rows)
        for guide in guides[: self._limit]:
            self._rows.addWidget(self._row(guide))
        if not guides:
            self._rows.addWidget(hint(tr("No roles yet.") if self._roles else tr("No skills yet.")))
        if len(guides) > self._limit:
            self._rows.addWidget(more_link(len(guides) - self._limit, partial(self._show_rows, PAGE_ROWS)))

    def _row(self, guide: Guide) -> QWidget:
        off = bool(guide.reason and isinstance(guide.reason, OffBySwitch))
        place = guide.folder.name if guide.folder else tr("All projects")
        body = column(row(Line(guide.name, bold=True), Line(place, "muted", SMALL), STRETCH), spacing=2)
        if about := guide.description:
            body.addWidget(TextBlock(clipped(about, SHOWN_LETTERS), "muted", SMALL))
        if guide.reason and not off:
            why = word(guide.reason, self._state.folders.workspace)
            body.addWidget(TextBlock(why, "warning" if guide.broken else "muted", SMALL))
        state: QWidget = (
            Glyph("triangle-alert", "warning") if guide.broken else Glyph("users" if self._roles else "copy")
        )
        if not self._roles and (off or not guide.reason):
            state = switch = Switch(tr("Use “{name}”", name=guide.name), not off)
            switch.clicked.connect(lambda on: set_listed(self._state, guide.name, disabledSkills=not on))
        edit = button(
            tr("Edit “{name}”", name=guide.name),
            lambda: self._state.documents.open(guide.path),
            "icon",
            "pencil",
        )
        folder = button(
            tr("Show in folder"),
            lambda: show_in_file_manager(guide.path.parent),
            "icon",
            "folder-open",
        )
        remove = button(
            tr("Delete “{name}”", name=guide.name),
            lambda: self._tasks.start(self._delete(guide)),
            "icon",
            "trash-2",
        )
        layout = row(
            lead := framed(row(state)),
            6,
            body,
            edit,
            folder,
            remove,
            spacing=2,
            margins=(10, 8, 6, 8),
            grow=body,
        )
        lead.setFixedWidth(34)
        for part in (lead, edit, folder, remove):
            layout.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        return framed(layout, "card")

    def _fill_imports(self, menu: Menu) -> None:
        for place, title in _places(self._state).items():
            take = partial(self._start_import, Path(place) if place else None)
            menu.addAction(literal(title)).setEnabled(False)
            menu.add(tr("From a folder…"), partial(pick_path, self, tr("Import"), take), "folder")
            archives = tr("Archives (*.zip *.skill)")
            menu.add(
                tr("From a zip archive…"),
                partial(pick_path, self, tr("Import"), take, archives),
                "file-archive",
            )

    def _start_import(self, folder: Path | None, source: Path) -> None:
        self._tasks.start(self._import(folder, source))

    async def _import(self, folder: Path | None, source: Path) -> None:
        self._note.say(tr("Importing…"))
        try:
            imported = await asyncio.to_thread(import_skills, source, folder)
        except Problem as problem:
            self._note.say(
                tr("Not imported.") + f" {word(problem.notice)}", "danger", detail=problem.notice.detail
            )
        else:
            text = tr("Imported: {names}.", names=", ".join(imported.names))
            reasons = "\n".join(f"{why.detail}: {word(why)}" for why in imported.left_out)
            if reasons:
                text += " " + tr("Left out: {count}.", count=len(imported.left_out))
            self._note.say(text, "warning" if reasons else "good", detail=reasons)
        self._refresh()

    async def _delete(self, guide: Guide) -> None:
        target = guide.path if self._roles else guide.path.parent
        if await ask(
            self,
            tr("Move {path} to the trash?", path=self._state.folders.workspace.short(target)),
            [tr("Delete")],
        ):
            if not await asyncio.to_thread(lambda: QFile(str(target)).moveToTrash()):
                cure = {tr("Show in folder"): partial(show_in_file_manager, target.parent)}
                self._note.say(tr("It could not be moved to the trash."), "danger", cure)
            self._refresh()


class SkillsPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        about = tr(
            "A skill is instructions for one kind of task. The agent sees its description, "
            "and reads the rest only when it needs it."
        )
        self._lay_out(tr("Skills"), column(hint(about), GuideList(state, roles=False), spacing=12))
