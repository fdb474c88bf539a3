"""`trackChanges` makes every edit of a Word file a tracked one."""

from pathlib import Path

from ustav.core.checks.check import Check
from ustav.core.checks.subjects import ChangedFile
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken, unchecked
from ustav.core.documents.formats import WORD, has_ending
from ustav.core.notices.checks import Breach
from ustav.core.notices.notice import Notice, marked


class NotTracked(Breach, tag="not_tracked"):
    path: Path
    says = marked("The rule “{rule}” wants tracked changes, and this change to {path} is not one.")
    advice = (
        'The user\'s rule "{rule}" wants tracked changes, and this change '
        "to {path} is not one. Only replace and append_to_file make them."
    )


class TrackingNotSeen(Notice, tag="tracking_not_seen"):
    says = marked("Ustav sees tracked changes only in the words of a .docx file, and something else changed.")


class TrackChanges(Check, frozen=True):
    key = "trackChanges"
    title = marked("Track changes in Word files")
    hint = marked("You then accept or reject each change in Word.")
    does = (
        "Makes each edit of a Word file a tracked one, and compares "
        "the text with all changes rejected, before and after"
    )
    does_not = "Stop a command from changing the file. That is found when the turn would end"

    def check_file(self, file: ChangedFile) -> Verdict:
        is_word = has_ending(file.path.name, WORD)
        if (
            file.deleted
            or not file.had_content
            or not (is_word or has_ending(file.path.name, (".doc", ".rtf", ".odt")))
        ):
            return IDLE
        if not is_word:
            return unchecked(TrackingNotSeen())
        before, after = file.untracked_texts()
        if before != after:
            return broken(NotTracked(path=file.path))
        return unchecked(TrackingNotSeen()) if file.landed and file.old_text == file.new_text else HELD
