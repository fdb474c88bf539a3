"""Intents are what one panel may ask of another.

Panels do not import each other; the window connects the intents.
"""

from PySide6.QtCore import QObject, Signal


class Intents(QObject):
    choose_folder = Signal()
    open_settings = Signal(str)  # the page
    open_history = Signal()
    open_help = Signal(str)  # guide, logs or about
    new_rule = Signal(str)  # its text
    new_rule_for = Signal(object)  # the Path of a folder
    reveal_rule = Signal(object)  # Rule
    mark_covered = Signal(object, bool)  # Rule, and whether to mark or to stop
    fix_rule = Signal(object, object)  # Rule, and the Notice of a finding
    chat_without_folder = Signal()
    step_text_size = Signal(int)  # by how many steps, or 0 for the usual size
    preview_request = Signal()
    add_rule_set = Signal(object)  # the Path of its file
    save_task = Signal(str)  # its text
    start_task = Signal(object, str)  # SavedTask, and what was typed after its name
    service_files_toggled = Signal()
    focus_message = Signal()
    find_rule = Signal()
    run_command = Signal(object)  # Typed
    show_task = Signal(str)  # its ID
    attach = Signal(object)  # Path
    inspect = Signal(str, object)  # a title, and a list of coroutine functions that give a SentRequest
    # A sentence for the banner above the chat, and a Notice for it.
    announce = Signal(str)
    complain = Signal(object)
