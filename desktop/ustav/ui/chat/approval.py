"""The card that asks before an edit."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from ustav.core.agent.approvals import Verdict
from ustav.core.agent.events import ApprovalAsked
from ustav.core.workspace.folders import Workspace
from ustav.ui.chat.calls import change_counts
from ustav.ui.kit.controls import button, line_edit
from ustav.ui.kit.diff_view import DiffView
from ustav.ui.kit.labels import Glyph, TextBlock, hint
from ustav.ui.kit.layout import Flow, column, framed, row
from ustav.ui.kit.theme import font
from ustav.ui.state.conversation import Conversation
from ustav.wording.language import tr

# A key that was meant for the composer must not answer a card that has just appeared.
DEAF_MILLISECONDS = 500


class ApprovalCard(QFrame):
    def __init__(self, question: ApprovalAsked, conversation: Conversation, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "question")
        self._approvals, self._id = conversation.chat.approvals, question.id
        change, path = question.change, workspace.short(question.change.path)
        words = (
            tr("Create the file {path}?", path=path)
            if change.created
            else tr("Change the file {path}?", path=path)
        )
        self.setAccessibleName(words)
        title = TextBlock(words)
        title.setFont(font(bold=True))
        glyph = Glyph("file-plus" if change.created else "file-pen", "accent")
        head = row(glyph, title, *change_counts(change), margins=(12, 10, 12, 0), grow=title)

        answers = [button(tr("Allow"), lambda: self._answer(Verdict(True)), "primary")]
        if not question.always_asks:
            answers.append(button(tr("Allow edits in this chat"), lambda: self._answer(Verdict(True, True))))
        answers.append(button(tr("Decline…"), self._ask_why, "flat"))
        self._answers = framed(Flow(*answers))
        self._comment = line_edit(tr("Comment"), example=tr("What to do instead?"))
        self._comment.returnPressed.connect(self._decline)
        back = button(tr("Back"), self._go_back, "flat")
        self._declining = framed(row(self._comment, button(tr("Decline"), self._decline), back))
        self._declining.hide()
        foot = column(self._answers, self._declining, margins=(12, 0, 12, 10))
        if question.always_asks:
            foot.insertWidget(
                0, hint(tr("This file decides what the agent may see and do, so Ustav always asks."))
            )
        diff = DiffView(change.lines) if change.lines else QWidget()
        self.setLayout(column(head, diff, foot, margins=1))

        self._deaf = QTimer(self, singleShot=True, interval=DEAF_MILLISECONDS)
        self._deaf.start()
        for answer in answers:
            answer.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease) and self._deaf.isActive()

    def _ask_why(self) -> None:
        self._answers.hide()
        self._declining.show()
        self._comment.setFocus()

    def _go_back(self) -> None:
        self._declining.hide()
        self._answers.show()

    def _decline(self) -> None:
        self._answer(Verdict(False, comment=self._comment.text().strip()))

    def _answer(self, verdict: Verdict) -> None:
        self._approvals.answer(self._id, verdict)
