"""A turn that failed is shown with the buttons that lead to the cure."""

from ustav.core.notices.chat import (
    AgentLooping,
    AnswerCut,
    InternalError,
    NeedsAgentMode,
    NothingToCompress,
    TooManySteps,
    TurnInterrupted,
)
from ustav.core.notices.files import FolderGone
from ustav.core.notices.models import NoToolSupport
from ustav.core.notices.notice import Notice
from ustav.core.request.modes import Mode
from ustav.ui.kit.controls import Action
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word

_PAUSES = (AgentLooping, TooManySteps, TurnInterrupted, AnswerCut)


def explain_failure(note: Note, problem: Notice, state: AppState, compressing: bool) -> None:
    conversation, paused = state.conversation, isinstance(problem, _PAUSES)

    def retry_in(mode: Mode) -> None:
        conversation.set_mode(mode)
        conversation.retry()

    if isinstance(problem, NothingToCompress):
        note.say(word(problem))
        return
    if isinstance(problem, NeedsAgentMode):
        note.say(word(problem), "accent", {tr("Go on in Agent mode"): lambda: retry_in(Mode.AGENT)})
        return
    again = conversation.compress if compressing else conversation.retry
    cures: dict[str, Action] = {tr("Go on") if paused else tr("Try again"): again}
    if isinstance(problem, NoToolSupport):
        cures[tr("Ask in Chat mode")] = lambda: retry_in(Mode.CHAT)
    if isinstance(problem, FolderGone):
        cures[tr("Open a folder…")] = state.intents.choose_folder.emit
    elif not paused and not isinstance(problem, InternalError):
        cures[tr("Model settings")] = lambda: state.intents.open_settings.emit("models")
    note.say(word(problem), "warning" if paused else "danger", cures, problem.detail)
