"""This is the explorer's context menu."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.notices.files import IgnoredFile
from ustav.core.rules.edit.operations import can_switch
from ustav.core.rules.rule import Kind, State
from ustav.core.rules.sources.table import NEW_INSTRUCTIONS_NAME
from ustav.core.settings.hidden_files import set_hidden
from ustav.ui.explorer.badges import shield
from ustav.ui.explorer.tree import Node
from ustav.ui.kit.controls import Menu
from ustav.ui.kit.dialogs import is_safe_to_launch, name_of_opening, open_in_own_program, show_in_file_manager
from ustav.ui.state.application import AppState
from ustav.wording.language import tr


def _rename(parent: QWidget, state: AppState, path: Path) -> None:
    from ustav.ui.explorer.renaming import RenameDialog

    RenameDialog(parent, state, path).open()


def context_menu(parent: QWidget, node: Node, state: AppState) -> Menu:
    menu, path, rules = Menu(parent), node.path, state.rules.all
    changes, folder = state.rule_changes, state.folders.workspace.folder_of(path)
    directory = path if node.is_directory else path.parent
    if not node.is_directory:
        menu.add(tr("Open"), lambda: state.documents.open(path), "file-text")
        if is_safe_to_launch(path):
            menu.add(name_of_opening(path), lambda: open_in_own_program(path), "external-link")
        if not node.hidden:  # Under another name it would be in the agent's sight.
            menu.add(tr("Rename…"), lambda: _rename(parent, state, path), "pencil")
    if not node.hidden:
        menu.add(tr("Attach to the chat"), lambda: state.intents.attach.emit(path), "paperclip")
        # A second instruction file would only shadow the first, or be shadowed by it.
        present = next(
            (r.path for r in rules if r.kind is Kind.INSTRUCTIONS and r.path.parent == directory), None
        )
        menu.add(
            tr("Add a rule for this folder…"), lambda: state.intents.new_rule_for.emit(directory), "plus"
        )
        if present or state.memory.window.shows_service_files:
            title = tr("Edit this folder's instructions") if present else tr("Create instructions here")
            menu.add(
                title,
                lambda: state.documents.open(present or directory / NEW_INSTRUCTIONS_NAME),
                "scroll-text",
            )
    enforced = [rule for rule in rules if rule.enforced]
    guard = shield(path, enforced, state.folders.workspace)
    rule = next((r for r in rules if r.path == path and r.real_path), None)
    if rule and can_switch(rule) and rule.state in (State.ACTIVE, State.DISABLED):
        title = tr("Switch off") if rule.active else tr("Switch on")
        menu.add(title, lambda: changes.attempt(changes.switch(rule, not rule.active)), "power")
    if folder and path != folder and not (guard and guard.icon == "shield-check"):
        menu.add(tr("Protect from changes"), lambda: changes.attempt(changes.protect(path)), "shield-check")
    if folder and path != folder and (not node.hidden or isinstance(node.hidden, IgnoredFile)):
        hide = not node.hidden
        done = (
            tr("{name} is hidden from the agent.", name=path.name)
            if hide
            else tr("The agent can see {name}.", name=path.name)
        )
        title, icon = (tr("Hide from the agent"), "eye-off") if hide else (tr("Show to the agent"), "eye")
        menu.add(
            title,
            lambda: changes.attempt(
                changes.make(lambda: set_hidden(folder, path, node.is_directory, hide), done)
            ),
            icon,
        )
    menu.addSeparator()
    menu.add(tr("Show in folder"), lambda: show_in_file_manager(directory), "folder-open")
    return menu
