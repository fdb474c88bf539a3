"""These notices are about checks in general. Each kind of check declares its own in its file."""

from pathlib import Path

from ustav.core.notices.notice import AboutName, Notice, marked


class UnreadableCheck(Notice):
    """A check is written wrongly, which makes its rule invalid."""


class CheckUnknown(AboutName, UnreadableCheck, tag="check_unknown"):
    known: str
    says = marked("There is no check “{name}”, so nothing in this rule is enforced. The checks are {known}.")


class CheckMisplaced(AboutName, UnreadableCheck, tag="check_misplaced"):
    says = marked("“{name}” is not enforced where it stands. Indent each check under the line “checks:”.")


class CheckBadValue(AboutName, UnreadableCheck, tag="check_bad_value"):
    says = marked("The check “{name}” needs a text. In a file, put it in quotes.")


class CheckUnfilled(AboutName, tag="check_unfilled"):
    says = marked("“{name}” is ticked and not filled in.")


class CheckTooMany(AboutName, UnreadableCheck, tag="check_too_many"):
    limit: int
    says = marked("The check “{name}” has too many values: it takes up to {limit}.")


class CheckTooMuch(Notice, tag="check_too_much"):
    limit: int
    limit_bytes: int
    says = marked(
        "Commands cannot run: rules protect over {limit} files or {limit_bytes}, more than Ustav can copy"
        " and put back."
    )
    advice = "Rules protect more than Ustav can copy, so no command can run. Tell the user."


class CheckNotRelative(UnreadableCheck, tag="check_not_relative"):
    pattern: str
    says = marked("“{pattern}” must be written from the project's folder, as in docs/**.")


class CheckBadNumber(AboutName, UnreadableCheck, tag="check_bad_number"):
    says = marked("The check “{name}” needs a whole number above zero.")


class CheckBadSwitch(AboutName, UnreadableCheck, tag="check_bad_switch"):
    says = marked("The check “{name}” takes true or false.")


class CheckBadWhere(UnreadableCheck, tag="check_bad_where"):
    value: str
    says = marked("“where” takes files, answers or both, and not “{value}”.")


class HidingUnreadable(AboutName, tag="hiding_unreadable"):
    says = marked(
        "Nothing was sent: the rule “{name}” hides personal "
        "data, and it has a mistake. Mend it or switch it off."
    )


class StandInLeft(Notice, tag="stand_in_left"):
    says = marked(
        "Hidden personal data cannot go into a command, a web address "
        "or an outside server, and a made-up stand-in has no value."
    )
    advice = (
        "A stand-in gets its value only in a file's text or "
        "name, if it is copied exactly, and never in a command, "
        "a web address or a server's tool."
    )


class Breach(Notice):
    """This says how a check was broken. The runner fills in the rule's title."""

    rule: str = ""


class AnswerBreach(Breach):
    """Writing the answer again is all that it takes."""


class TextInAnswer(AnswerBreach, tag="text_in_answer"):
    text: str
    says = marked("The answer has “{text}”.")
    advice = "Your answer must not have {text!r}. Write all of it again without that."


class TextFound(Notice, tag="text_found"):
    text: str
    says = marked("Has “{text}”")


class TextRefused(Breach, tag="check_text"):
    path: Path
    text: str
    says = marked("The rule “{rule}” forbids adding “{text}” to {path}.")
    advice = 'The user\'s rule "{rule}" forbids adding {text!r} to {path}.'


class TextAdded(Breach, tag="broke_text"):
    path: Path
    text: str
    says = marked("A command added “{text}” to {path}.")
    advice = "Your command added {text!r} to {path}. Remove it."


class NotPutBack(Breach, tag="broke_protection"):
    path: Path
    says = marked("A command changed {path}, and Ustav could not put it back.")


class WasSoAlready(Notice, tag="was_so_already"):
    path: Path
    says = marked("{path} did not meet the rule before the edit, and still does not.")


class MoreFindings(Notice, tag="more_findings"):
    limit: int
    says = marked("Only the first {limit} places in this file are listed.")


class FolderUnread(Notice, tag="folder_unread"):
    says = marked("Ustav could not look into this folder.")


class TooManyToCheck(Notice, tag="too_many_to_check"):
    limit: int
    says = marked("Ustav reads up to {limit} changed files in a turn, and there were more.")


class ChangesNotWatched(Notice, tag="changes_not_watched"):
    says = marked("The folder is too large for Ustav to see all that a command changed.")


class TurnNotJudged(Notice, tag="turn_not_judged"):
    says = marked("The turn broke off before its changes were examined.")


class GuardsNotWatched(Notice):
    """Not even the files that checks guard were compared."""


class WentToBackground(GuardsNotWatched, tag="went_to_background"):
    says = marked("A command went on in the background, where Ustav does not see what it changes.")


class CommandInterrupted(GuardsNotWatched, tag="command_interrupted"):
    says = marked("Ustav closed while a command was running, so it did not see what that changed.")


class HiddenFilesChanged(Notice, tag="hidden_files_changed"):
    says = marked("A command changed something that is hidden from the agent, and Ustav did not read it.")


class FolderNotListed(Notice, tag="folder_not_listed"):
    says = marked("Ustav could not look into a folder before or after a command.")


class ToolFolderChanged(Notice, tag="tool_folder_changed"):
    says = marked(
        "Files changed in a folder that tools make, such as node_modules, where nothing is put back."
    )
