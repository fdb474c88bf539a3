"""A tool call as one line that expands."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from ustav.core.agent.history import CallRecord
from ustav.core.notice import Code
from ustav.core.tools.refusals import DECLINED
from ustav.core.tools.results import (
    CommandRun,
    FileChange,
    FileRead,
    FilesRead,
    Found,
    Listing,
    Plan,
    Refusal,
)
from ustav.ui.kit.controls import RowButton, button
from ustav.ui.kit.diff_view import DIFF_HEIGHT, DiffView
from ustav.ui.kit.folding import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, Pill, TextBlock, hint, label
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_call, describe_taken_back
from ustav.wording.language import tr

MAX_PILLS = 2
_ICONS = {
    FileRead: "file-search",
    Listing: "folder-search",
    FileChange: "file-pen",
    Plan: "list-checks",
    FilesRead: "files",
    Found: "search",
    CommandRun: "square-terminal",
}


def _glyph(record: CallRecord) -> Glyph:
    shown = record.result.shown
    if isinstance(shown, CommandRun) and (
        shown.ending == "timeout" or (shown.ending == "exit" and shown.exit_code)
    ):
        return Glyph("square-terminal", "warning")
    if not isinstance(shown, Refusal):
        return Glyph("paperclip" if record.attached else _ICONS[type(shown)])
    if shown.why.code is Code.RULES_NOT_SEEN:
        return Glyph("shield", "accent")
    return Glyph("ban") if shown.why.code in (*DECLINED, Code.STOPPED) else Glyph("triangle-alert", "warning")


def _thumbnail(data: bytes) -> QImage:
    image, smooth = QImage.fromData(data), Qt.TransformationMode.SmoothTransformation
    room = QSize(320, DIFF_HEIGHT).boundedTo(image.size())
    return image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def change_counts(change: FileChange) -> list[QWidget]:
    counts = (("+", change.count("added"), "good"), ("−", change.count("removed"), "danger"))
    return [label(f"{sign}{count}", tone) for sign, count, tone in counts if count]


class CallCard(QWidget):
    def __init__(self, record: CallRecord, state: AppState) -> None:
        super().__init__()
        self._record, self._state = record, state
        body = Folded(self._details)
        shown, workspace = record.result.shown, state.session.workspace
        words, path = describe_call(shown, workspace)
        if isinstance(shown, Refusal):
            # The reason may be long, and all of it matters.
            comment = f" “{shown.why.detail}”" if shown.why.code in DECLINED and shown.why.detail else ""
            text = TextBlock(words + comment, "muted")
            line = row(glyph := _glyph(record), text, margins=2, grow=text)
            line.setAlignment(glyph, Qt.AlignmentFlag.AlignTop)
            line.addWidget(
                button(tr("Details"), body.toggle, "quiet", "ellipsis"), 0, Qt.AlignmentFlag.AlignTop
            )
            self.setLayout(column(line, body, spacing=4))
        else:
            extras = change_counts(shown) if isinstance(shown, FileChange) else []
            extras += [Pill("scroll-text", f"+ {r.title}", "good") for r in record.instructions[-MAX_PILLS:]]
            parts = (_glyph(record), label(words, "muted"), Line(path, "muted", mono=True), *extras)
            head = RowButton(f"{words} {path}".strip(), row(*parts, STRETCH, spacing=7, margins=2))
            head.clicked.connect(body.toggle)
            remarks = [describe_taken_back(record.taken_back, workspace)] if record.taken_back else []
            if isinstance(shown, CommandRun) and not shown.covered:
                remarks.append(tr("The folder is too large for all of this command's changes to be undone."))
            self.setLayout(column(head, body, *map(hint, remarks), spacing=4))

    def _details(self) -> QWidget:
        result, call = self._record.result, self._record.call
        if isinstance(result.shown, FileChange):
            content: QWidget = DiffView(result.shown.lines)
        elif result.pictures:
            content = picture = QLabel()
            picture.setPixmap(QPixmap.fromImage(_thumbnail(result.pictures[0].data)))
        else:
            text = result.text.rstrip()
            if isinstance(result.shown, Plan):
                text = "\n".join(f"{n}. {step.step}" for n, step in enumerate(result.shown.steps, 1))
            elif isinstance(run := result.shown, CommandRun):
                status = tr("Exit code {code}", code=run.exit_code) * (run.ending == "exit")
                text = "\n\n".join(filter(None, (f"> {run.command.line}", run.output.rstrip(), status)))
            elif isinstance(result.shown, Refusal):
                text = f"{call.name}({call.arguments[:1000]})\n\n{text}"
            block = TextBlock(text, scale=SMALL, mono=True)
            block.limit_height(DIFF_HEIGHT)
            content = framed(column(block, margins=10), "code")
        layout = column(content, spacing=4, margins=(24, 0, 0, 0))
        if isinstance(file := result.shown, FileRead | FileChange) and file.digest:
            layout.addWidget(
                button(tr("Open the file"), lambda: self._state.documents.open(file.path), "link")
            )
        return framed(layout)
