"""The approval card asks before a call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from ustav.core.calls.approvals import Decision
from ustav.core.changes.diff import FileDiff
from ustav.core.history.events import ApprovalAsked, CommandQuestion, ExternalCallQuestion, GuardedChanges
from ustav.core.notices.undo import FolderNotCopied
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import Edited
from ustav.core.workspace.folders import Workspace
from ustav.ui.chat.calls import change_counts
from ustav.ui.chat.commands import command_text
from ustav.ui.chat.diff_list import DiffList
from ustav.ui.kit.controls import button, line_edit, text_edit, typed_text
from ustav.ui.kit.diff_view import DIFF_HEIGHT
from ustav.ui.kit.document_diff import difference_view
from ustav.ui.kit.keyboard import announce
from ustav.ui.kit.labels import Glyph, Line, Pill, TextBlock, hint
from ustav.ui.kit.layout import Flow, column, discard, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.theme import font
from ustav.ui.state.conversation import Conversation
from ustav.wording.calls import describe_risk
from ustav.wording.language import tr, trn
from ustav.wording.notices import word

# A key that was meant for the composer must not answer a card that has just appeared.
DEAF_MILLISECONDS = 500
MAX_GUARDED_SHOWN, SHORT_LETTERS = 10, 80
_PADDING = (12, 0, 12, 0)


@dataclass(frozen=True)
class _Wording:
    icon: str
    title: str
    body: list[QWidget]
    remarks: list[str]
    for_this_chat: str = ""
    counts: Sequence[QWidget] = ()


def _about_edit(diffs: Sequence[FileDiff], always: bool, workspace: Workspace) -> _Wording:
    first, is_one = diffs[0], len(diffs) == 1
    path, icon_name = workspace.short(first.source or first.path), "file-pen"
    if not is_one and all(diff.source for diff in diffs):
        title = trn("Move {n} item?", "Move {n} items?", len(diffs))
    elif not is_one and all(diff.deleted for diff in diffs):
        title = trn("Delete {n} file?", "Delete {n} files?", len(diffs))
    elif not is_one:
        title = trn("Make this change to {n} file?", "Make these changes to {n} files?", len(diffs))
    elif first.source or first.deleted:
        title = tr("Move {path}?", path=path) if first.source else tr("Delete {path}?", path=path)
    elif first.created:
        title, icon_name = tr("Create the file {path}?", path=path), "file-plus"
    else:
        title = tr("Change the file {path}?", path=path)
    body: list[QWidget] = []
    if not is_one or first.source or first.trashed:
        body.append(DiffList(diffs, workspace))
    elif first.lines or first.cells:
        body.append(difference_view(first))
    is_trashing = any(diff.trashed for diff in diffs)
    empties, decides = (
        tr("This would leave the file empty, so Ustav always asks."),
        tr("This file decides what the agent may see and do, so Ustav always asks."),
    )
    remarks = [empties if any(diff.empties for diff in diffs) else decides] * (always and not is_trashing)
    trash = tr("A file that is too large to copy goes to the system's trash, and undo cannot bring it back.")
    return _Wording(
        icon_name,
        title,
        body,
        [*remarks, trash if is_trashing else tr("You can undo this afterwards.")],
        "" if always else tr("Allow edits in this chat"),
        change_counts(diffs),
    )


def _about_command(question: CommandQuestion, always: bool, workspace: Workspace) -> _Wording:
    command = question.command
    place = hint(tr("In the folder {path}", path=workspace.short(command.directory)))
    body = framed(content := column(command_text(command.line), place, spacing=6, margins=_PADDING))
    if command.description:
        content.insertWidget(0, TextBlock(tr("The agent says: {text}", text=command.description)))
    if command.risks:
        pills = (Pill("triangle-alert", describe_risk(risk), "warning") for risk in command.risks)
        content.addWidget(framed(Flow(*pills, spacing=4)))
    if question.no_undo:
        content.addWidget(warning := Note())
        warning.say(word(question.no_undo), "warning")
    remarks = [tr("Ustav cannot tell whether it runs a program that you forbid, so it asks.")] * always
    remarks += [tr("Its changes in your folder can be undone.")] * (not question.no_undo)
    remarks.append(tr("Hidden files and anything outside the folder cannot be brought back."))
    remarks += [tr("It runs in the sandbox.")] * command.sandboxed
    title, again = tr("Run this command?"), tr("Allow this command in this chat")
    return _Wording("square-terminal", title, [body], remarks, again)


def _about_guarded(guarded: GuardedChanges, workspace: Workspace) -> _Wording:
    body: list[QWidget] = []
    for change in guarded.diffs[:MAX_GUARDED_SHOWN]:
        path = workspace.short(change.path)
        name = tr("{path} is deleted", path=path) if change.deleted else path
        body += [framed(row(Line(name, mono=True), margins=_PADDING)), difference_view(change)]
    if rest := guarded.diffs[MAX_GUARDED_SHOWN:]:
        body.append(
            framed(row(command_text("\n".join(workspace.short(c.path) for c in rest)), margins=_PADDING))
        )
    remark = tr(
        "These files decide what the agent may see and do. They stay as they were unless you allow this."
    )
    return _Wording("shield-alert", tr("The command changed settings. Keep that?"), body, [remark])


def _about_page(external: ExternalCall) -> _Wording:
    body = framed(content := column(command_text(external.what), spacing=6, margins=_PADDING))
    if external.redirected_from:
        content.insertWidget(
            0, TextBlock(tr("{site} sends the agent on to another site.", site=external.redirected_from))
        )
    if external.private:
        content.addWidget(warning := Note())
        warning.say(
            tr("This address is on your computer or your local network, not on the internet."), "warning"
        )
    remark = tr("The site sees this whole address, and the model gets the page's text.")
    title = tr("Open a page at {site}?", site=external.party)
    return _Wording("globe", title, [body], [remark], tr("Allow this site in this chat"))


def _about_external_call(question: ExternalCallQuestion, workspace: Workspace) -> _Wording:
    def padded(*widgets: QWidget) -> list[QWidget]:
        return [framed(column(*widgets, spacing=6, margins=_PADDING))]

    match (external := question.external).kind:
        case "page":
            return _about_page(external)
        case "search" | "docs":
            title = (
                tr("Search the web for this?")
                if external.kind == "search"
                else tr("Search documentation for this?")
            )
            to_one, to_many = (
                tr("These words go to {site}.", site=external.party),
                tr("These words go to public search engines."),
            )
            body = padded(command_text(f"{external.what} {external.detail}".strip()))
            return _Wording(
                "search",
                title,
                body,
                [to_one if external.party else to_many],
                tr("Allow searching in this chat"),
            )
        case "memory":
            remark = tr(
                "It will go with every request, in all projects. You can change or remove it in Rules."
            )
            return _Wording(
                "brain",
                tr("Remember this?"),
                padded(command_text(external.what)),
                [remark],
                tr("Allow remembering in this chat"),
            )
        case "skill":
            place = hint(workspace.short(Path(external.party)))
            remark = tr("The agent will follow its instructions until the end of this chat.")
            title = tr("Take up the skill “{name}”?", name=external.what)
            return _Wording("graduation-cap", title, padded(TextBlock(external.detail), place), [remark])
        case "mcp":
            undoable, too_large = (
                tr("Its changes in your folder can be undone."),
                tr("This cannot be undone: the folder is too large to copy."),
            )
            remarks = [
                too_large
                if isinstance(question.no_undo, FolderNotCopied)
                else word(question.no_undo)
                if question.no_undo
                else undoable,
                tr("What the server does elsewhere cannot be taken back."),
            ]
            title = tr("Use the tool {tool} of the server “{name}”?", tool=external.what, name=external.party)
            body = padded(command_text(external.detail)) if external.detail != "{}" else []
            return _Wording("plug", title, body, remarks, tr("Allow this tool in this chat"))


def _wording(question: ApprovalAsked, workspace: Workspace) -> _Wording:
    by_rule = tr("The rule “{name}” has Ustav ask about this at every approval level.", name=question.rule)
    match subject := question.subject:
        case Edited():
            about = _about_edit(subject.diffs, question.always_asks, workspace)
            for remark in subject.remarks:
                about.body.append(framed(row(note := Note(), margins=_PADDING)))
                note.say(word(remark), "warning")
            blind = tr("The agent has not read this file, and would replace all that is in it.")
            reasons = [by_rule] * bool(question.rule) + [blind] * question.is_blind
            return replace(about, remarks=[*reasons, *about.remarks[1:]]) if reasons else about
        case CommandQuestion() if question.rule:
            about = _about_command(subject, False, workspace)
            source = tr(
                "It comes from the project's rule “{name}”. Once allowed, it runs unasked in this folder.",
                name=question.rule,
            )
            return replace(about, icon="shield-check", remarks=[source, *about.remarks], for_this_chat="")
        case CommandQuestion():
            return _about_command(subject, question.always_asks, workspace)
        case GuardedChanges():
            about = _about_guarded(subject, workspace)
            title = tr("The command changed guarded files. Keep that?")
            remarks = [by_rule, tr("They stay as they were unless you allow this.")]
            return replace(about, title=title, remarks=remarks) if question.rule else about
        case ExternalCallQuestion():
            return _about_external_call(subject, workspace)


class ApprovalCard(QFrame):
    def __init__(self, question: ApprovalAsked, conversation: Conversation, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "question")
        self._conversation, self._id = conversation, question.id
        wording = _wording(question, workspace)
        self.setAccessibleName(wording.title)
        title = TextBlock(wording.title)
        title.setFont(font(bold=True))
        head = row(Glyph(wording.icon, "accent"), title, *wording.counts, margins=(12, 10, 12, 0), grow=title)
        self._new_text, self._body = question.new_text, framed(column(*wording.body))
        self._creates = isinstance(edit := question.subject, Edited) and edit.diffs[0].created
        self._editor: QPlainTextEdit | None = None
        answers = [button(tr("Allow"), self._allow, "primary")]
        if question.new_text:
            self._correct = button(tr("Correct the text"), self._toggle_correcting)
            answers.append(self._correct)
        if wording.for_this_chat:
            answers.append(button(wording.for_this_chat, partial(self._allow, for_this_chat=True)))
        answers.append(button(tr("Decline…"), self._ask_why, "flat"))
        self._answers = framed(Flow(*answers))
        self._comment = line_edit(tr("Comment"), example=tr("What to do instead?"))
        self._comment.returnPressed.connect(self._decline)
        back = button(tr("Back"), self._go_back, "flat")
        self._declining = framed(row(self._comment, button(tr("Decline"), self._decline), back))
        self._declining.hide()
        foot = column(
            hint(" ".join(wording.remarks)), self._answers, self._declining, margins=(12, 0, 12, 10)
        )
        self._layout = column(head, self._body, foot, margins=1)
        self.setLayout(self._layout)
        self._deaf = QTimer(self, singleShot=True, interval=DEAF_MILLISECONDS)
        self._deaf.start()
        for answer in answers:
            answer.installEventFilter(self)
            answer.setAccessibleDescription(wording.title)
        self._first = answers[0]
        self._first.setToolTip(QKeySequence("Ctrl+Enter").toString(QKeySequence.SequenceFormat.NativeText))
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self._allow_by_key).setAutoRepeat(False)
        announce(self, " ".join([wording.title, *wording.remarks]))

    def _allow_by_key(self) -> None:
        if not self._deaf.isActive() and self._declining.isHidden():
            self._allow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease) and self._deaf.isActive()

    def _toggle_correcting(self) -> None:
        if self._editor and (frame := self._editor.parentWidget()):
            self._first.setFocus()
            discard(frame)
            self._editor = None
            self._body.show()
        else:
            self._start_correcting()
        for one, name in (
            (self._correct, tr("Drop my correction") if self._editor else tr("Correct the text")),
            (self._first, tr("Save my version") if self._editor else tr("Allow")),
        ):
            one.setText(name)
            one.setAccessibleName(name)

    def _start_correcting(self) -> None:
        self._editor = text_edit(tr("The text to be written"), self._new_text)
        self._editor.setFixedHeight(DIFF_HEIGHT if len(self._new_text) > SHORT_LETTERS else DIFF_HEIGHT // 2)
        self._layout.insertWidget(2, framed(column(self._editor, margins=_PADDING)))
        # A short change needs the words around it.
        self._body.setHidden(self._creates or len(self._new_text) > SHORT_LETTERS)
        self._editor.setFocus()

    def _allow(self, for_this_chat: bool = False) -> None:
        is_corrected = self._editor and self._editor.document().isUndoAvailable()
        self._answer(
            Decision(
                True,
                for_this_chat,
                corrected=typed_text(self._editor) if self._editor and is_corrected else None,
            )
        )

    def _ask_why(self) -> None:
        self._declining.show()
        self._comment.setFocus()
        self._answers.hide()

    def _go_back(self) -> None:
        self._answers.show()
        self._first.setFocus()
        self._declining.hide()

    def _decline(self) -> None:
        self._answer(Decision(False, comment=self._comment.text().strip()))

    def _answer(self, decision: Decision) -> None:
        self._conversation.answer(self._id, decision)
