"""A tool call is shown as one line that expands."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from ustav.core.changes.diff import FileDiff
from ustav.core.documents.formats import has_ending, is_document
from ustav.core.history.entries import CallRecord
from ustav.core.notices.calls import CallStopped, RulesNotSeen
from ustav.core.notices.checks import ChangesNotWatched
from ustav.core.notices.mcp import McpFailed, McpSignIn, McpSilent
from ustav.core.notices.web import (
    NoNetworkInSandbox,
    SearchBadKey,
    SearchEmpty,
    SearchNoAddress,
    SearchNoJson,
)
from ustav.core.tools.common_results import DECLINED
from ustav.core.tools.results import (
    CallSummary,
    CommandRun,
    Delegated,
    Done,
    Edited,
    Link,
    Plan,
    Refusal,
    SkillLoaded,
    WebFound,
)
from ustav.core.web.web_fetch import PageRead
from ustav.ui.chat.diff_list import DiffList
from ustav.ui.chat.plan_steps import PlanSteps
from ustav.ui.chat.protected import ProtectedCard
from ustav.ui.kit.controls import RowButton, button
from ustav.ui.kit.dialogs import open_page, show_in_file_manager
from ustav.ui.kit.diff_view import DIFF_HEIGHT
from ustav.ui.kit.document_diff import PROSE, difference_view
from ustav.ui.kit.folded import Folded
from ustav.ui.kit.labels import SMALL, Glyph, Line, Pill, TextBlock, hint, label, tip
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.state.application import AppState
from ustav.wording.calls import describe_call, describe_kept, describe_taken_back
from ustav.wording.language import tr
from ustav.wording.notices import word

MAX_PILLS, MAX_LINKS = 2, 8
_ICONS = {
    Edited: "file-pen",
    Plan: "list-checks",
    CommandRun: "square-terminal",
    WebFound: "globe",
    SkillLoaded: "graduation-cap",
    Delegated: "users",
}
# The page of the settings that holds the cure.
_CURES = {
    SearchNoAddress: "web",
    SearchBadKey: "web",
    SearchNoJson: "web",
    SearchEmpty: "web",
    NoNetworkInSandbox: "tools",
    McpFailed: "mcp",
    McpSilent: "mcp",
    McpSignIn: "mcp",
}


def _summary(record: CallRecord) -> CallSummary | None:
    shown = record.result.shown
    return shown.summary if isinstance(shown, Done) and isinstance(shown.summary, CallSummary) else None


def _glyph(record: CallRecord) -> Glyph:
    shown = record.result.shown
    if summary := _summary(record):
        return (
            Glyph(summary.icon, "warning")
            if summary.failed
            else Glyph("paperclip" if record.attached else summary.icon)
        )
    if (isinstance(shown, CommandRun) and not shown.succeeded and shown.ending != "stop") or (
        isinstance(shown, Delegated) and shown.state in ("failed", "timeout")
    ):
        return Glyph(_ICONS[type(shown)], "warning")
    if not isinstance(shown, Refusal):
        return Glyph(_ICONS[type(shown)])
    if record.stopped_by:
        return Glyph("shield-check", "accent")
    if isinstance(shown.why, RulesNotSeen):
        return Glyph("shield", "accent")
    return (
        Glyph("ban")
        if isinstance(shown.why, (*DECLINED, CallStopped))
        else Glyph("triangle-alert", "warning")
    )


def _thumbnail(data: bytes) -> QImage:
    image, smooth = QImage.fromData(data), Qt.TransformationMode.SmoothTransformation
    room = QSize(320, DIFF_HEIGHT).boundedTo(image.size())
    return image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def change_counts(diffs: Sequence[FileDiff]) -> list[QWidget]:
    # Nobody counts the lines of a letter.
    texts = [diff for diff in diffs if not (is_document(diff.path.name) or has_ending(diff.path.name, PROSE))]
    added, removed = (sum(diff.count(kind) for diff in texts) for kind in ("added", "removed"))
    counts = (("+", added, "good"), ("−", removed, "danger"))
    return [label(f"{sign}{count}", tone) for sign, count, tone in counts if count]


def _link_row(link: Link) -> QWidget:
    """The site is named beside the title, which the site itself chose."""
    site = Line(QUrl(link.address).host(QUrl.ComponentFormattingOption.EncodeUnicode), "muted", SMALL)
    site.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    title = link.title or link.address
    widget = RowButton(title, row(Line(title, "accent", SMALL), site, STRETCH, margins=(24, 1, 2, 1)))
    widget.setToolTip(tip(link.address))
    widget.clicked.connect(lambda: open_page(link.address))
    return widget


class CallCard(QWidget):
    def __init__(self, record: CallRecord, state: AppState) -> None:
        super().__init__()
        self._record, self._state = record, state
        body = Folded(self._details)
        shown, workspace = record.result.shown, state.folders.workspace
        words, path = describe_call(shown, workspace)
        if isinstance(shown, Refusal):
            # The reason may be long, and all of it matters.
            comment = f" “{shown.why.detail}”" if isinstance(shown.why, DECLINED) and shown.why.detail else ""
            text = TextBlock(words + comment, "accent" if record.stopped_by else "muted")
            line = row(glyph := _glyph(record), text, margins=2, grow=text)
            line.setAlignment(glyph, Qt.AlignmentFlag.AlignTop)
            line.addWidget(
                button(tr("Details"), body.toggle, "quiet", "ellipsis"), 0, Qt.AlignmentFlag.AlignTop
            )
            self.setLayout(layout := column(line, body, spacing=4))
            if page := _CURES.get(type(shown.why)):
                cure = button(tr("Open the settings"), lambda: state.intents.open_settings.emit(page), "link")
                layout.insertLayout(1, row(cure, STRETCH, margins=(26, 0, 0, 0)))
        else:
            extras = change_counts(shown.diffs) if isinstance(shown, Edited) else []
            extras += [
                Pill("scroll-text", f"+ {r.rule.title}", "good") for r in record.instructions[-MAX_PILLS:]
            ]
            is_command = isinstance(shown, CommandRun)
            parts = (
                _glyph(record),
                label(words, "muted"),
                Line(path, "muted", mono=is_command),
                *extras,
            )
            head = RowButton(f"{words} {path}".strip(), row(*parts, STRETCH, spacing=7, margins=2))
            if isinstance(shown, Delegated):
                head.clicked.connect(lambda: state.intents.show_task.emit(shown.task_id))
            elif not isinstance(shown, Plan):
                head.clicked.connect(body.toggle)
            remarks = [describe_taken_back(record.taken_back, workspace)] if record.taken_back else []
            remarks += map(word, shown.remarks) if isinstance(shown, Edited) else ()
            if record.unwatched:
                too_large = tr("The folder is too large for all of this command's changes to be undone.")
                remarks.append(
                    too_large if isinstance(record.unwatched, ChangesNotWatched) else word(record.unwatched)
                )
            if record.for_rule:
                remarks.append(tr("Ustav ran it for the rule “{name}”.", name=record.for_rule))
            self.setLayout(layout := column(head, body, *map(hint, remarks), spacing=4))
            if record.protected:
                layout.addWidget(ProtectedCard(record.protected, state))
            if kept := record.kept_in:
                layout.addWidget(note := Note())
                note.say(
                    describe_kept(kept), "accent", {tr("Open the folder"): lambda: show_in_file_manager(kept)}
                )
            if isinstance(shown, Plan):
                layout.insertWidget(1, PlanSteps(shown, state))
            if isinstance(shown, WebFound):
                layout.insertLayout(1, column(*map(_link_row, shown.links[:MAX_LINKS]), spacing=0))

    def _details(self) -> QWidget:
        result, call, summary = self._record.result, self._record.call, _summary(self._record)
        diffs = result.shown.diffs if isinstance(result.shown, Edited) else ()
        if len(diffs) == 1 and not diffs[0].source:
            content: QWidget = difference_view(diffs[0])
        elif diffs:
            content = DiffList(diffs, self._state.folders.workspace)
        elif result.pictures:
            content = picture = QLabel()
            picture.setPixmap(QPixmap.fromImage(_thumbnail(result.pictures[0].data)))
        else:
            text = result.text.rstrip()
            if isinstance(run := result.shown, CommandRun):
                status = tr("Exit code {code}", code=run.exit_code) * (run.ending == "exit")
                text = "\n\n".join(filter(None, (f"> {run.command.line}", run.output.rstrip(), status)))
            elif summary and summary.detail:
                text = summary.detail if summary.subject_is_prose else f"{summary.detail}\n\n{text}"
            elif isinstance(result.shown, Refusal):
                text = f"{call.name}({call.arguments[:1000]})\n\n{text}"
            block = TextBlock(text, scale=SMALL, mono=True)
            block.limit_height(DIFF_HEIGHT)
            content = framed(column(block, margins=10), "code")
        layout = column(content, spacing=4, margins=(24, 0, 0, 0))
        edited = (diff.path for diff in diffs if (diff.lines or diff.cells) and not diff.deleted)
        if (
            len(
                paths := [
                    *edited,
                    *(file.path for file in result.reads if file.digest or is_document(file.path.name)),
                ]
            )
            == 1
        ):
            layout.addWidget(
                button(tr("Open the file"), lambda: self._state.documents.open(paths[0]), "link")
            )
        elif isinstance(summary, PageRead):
            layout.addWidget(button(tr("Open in the browser"), lambda: open_page(summary.subject), "link"))
        return framed(layout)
