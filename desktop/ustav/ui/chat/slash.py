"""This module carries out each slash command in the window, whether typed or chosen from the menu."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ustav.core.chat.slash_commands import NEEDS_IDLE_CHAT, Slash, Typed
from ustav.core.history.undo import Restoration, last_undoable_turn
from ustav.core.notices.notice import Problem
from ustav.ui.chat.changes import restore
from ustav.ui.kit.dialogs import show_text
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.listings import help_listing, memory_listing


class SlashCommands(QObject):
    def __init__(self, owner: QWidget, state: AppState) -> None:
        super().__init__(owner)
        self._owner, self._state, self._tasks = owner, state, Tasks(self)
        state.intents.run_command.connect(self.obey)

    def obey(self, typed: Typed) -> bool:
        """Return False if the command was not carried out, in which case what was typed should stay."""
        intents, conversation = self._state.intents, self._state.conversation
        if conversation.busy and typed.command in NEEDS_IDLE_CHAT:
            intents.announce.emit(tr("Wait until the agent has finished, or stop it."))
            return False
        match typed.command:
            case Slash.DESCRIBE:
                conversation.describe_project()
            case Slash.RULES:
                intents.find_rule.emit()
            case Slash.SUBAGENTS if tasks := conversation.subagents:
                intents.show_task.emit(list(tasks)[-1])
            case Slash.TOOLS | Slash.SKILLS | Slash.SUBAGENTS:
                intents.open_settings.emit(typed.command.removeprefix("/"))
            case Slash.MEMORY:
                return self._memory(typed)
            case Slash.COMPRESS:
                conversation.compress()
            case Slash.UNDO:
                self._tasks.start(self._undo())
            case Slash.NEW:
                conversation.restart()
            case Slash.HELP:
                show_text(self._owner, tr("Commands of the chat"), help_listing(), mono=True)
        return True

    def _memory(self, typed: Typed) -> bool:
        state, changes = self._state, self._state.rule_changes
        try:
            fact = typed.fact
        except Problem as problem:
            state.intents.complain.emit(problem.notice)
            return False
        if fact:
            changes.attempt(changes.change_fact("", fact))
        else:
            state.rules.recheck_everything()
            self._tasks.start(self._show_memory())
        return True

    async def _show_memory(self) -> None:
        rules = await self._state.rules.on_disk()
        show_text(self._owner, tr("Memory and instructions"), memory_listing(rules))

    async def _undo(self) -> None:
        try:
            turn = last_undoable_turn(self._state.conversation.history)
            await restore(self._owner, Restoration(turn), self._state)
        except Problem as problem:
            self._state.intents.complain.emit(problem.notice)
