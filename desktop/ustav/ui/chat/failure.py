"""A turn that failed, with the buttons that lead to the cure."""

from ustav.core.notice import Code, Notice
from ustav.core.request.modes import Mode
from ustav.ui.kit.controls import Action
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word

_PAUSES = (Code.LOOPING, Code.TOO_MANY_STEPS, Code.INTERRUPTED, Code.ANSWER_CUT)


def explain_failure(note: Note, problem: Notice, state: AppState, compressing: bool) -> None:
    conversation, code = state.conversation, problem.code

    def retry_in(mode: Mode) -> None:
        conversation.set_mode(mode)
        conversation.retry()

    if code is Code.NOTHING_TO_COMPRESS:
        note.say(word(problem))
        return
    if code is Code.NEEDS_AGENT_MODE:
        note.say(word(problem), "accent", {tr("Go on in Agent mode"): lambda: retry_in(Mode.AGENT)})
        return
    again = conversation.compress if compressing else conversation.retry
    cures: dict[str, Action] = {tr("Go on") if code in _PAUSES else tr("Try again"): again}
    if code is Code.NO_TOOL_SUPPORT:
        cures[tr("Ask in Chat mode")] = lambda: retry_in(Mode.CHAT)
    if code is Code.FOLDER_GONE:
        cures[tr("Open a folder…")] = state.intents.choose_folder.emit
    elif code not in (*_PAUSES, Code.INTERNAL):
        cures[tr("Model settings")] = lambda: state.intents.open_settings.emit("models")
    note.say(word(problem), "warning" if code in _PAUSES else "danger", cures, problem.detail)
