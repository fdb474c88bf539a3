"""These notices are about checks in general. Each kind of check declares its own in its file."""

from ustav.core.notices.notice import AboutName, AboutPath, Notice, marked


class CheckUnknown(AboutName, tag="check_unknown"):
    known: str
    says = marked("There is no check “{name}”, so nothing in this rule is enforced. The checks are {known}.")


class CheckMisplaced(AboutName, tag="check_misplaced"):
    says = marked("“{name}” is not enforced where it stands. Indent each check under the line “checks:”.")


class CheckBadValue(AboutName, tag="check_bad_value"):
    says = marked("The check “{name}” needs a text. In a file, put it in quotes.")


class CheckUnfilled(AboutName, tag="check_unfilled"):
    says = marked("“{name}” is ticked and not filled in.")


class CheckTooMany(AboutName, tag="check_too_many"):
    limit: int
    says = marked("The check “{name}” has too many values: it takes up to {limit}.")


class CheckBadLanguage(Notice, tag="check_bad_language"):
    value: str
    says = marked("Ustav can check answers in Russian (ru) and English (en), but not in “{value}”.")


class CheckBadRegex(Notice, tag="check_bad_regex"):
    pattern: str
    says = marked("“{pattern}” is not a usable regular expression.")


class CheckProtected(AboutPath, tag="check_protected"):
    rule: str
    says = marked("The rule “{rule}” protects {path}.")
    advice = 'The user\'s rule "{rule}" protects {path}. Do not work around this. The rule says: {detail}'


class CheckCommand(Notice, tag="check_command"):
    rule: str
    prefix: str
    says = marked("The rule “{rule}” forbids “{prefix}”, so the command did not run.")
    advice = 'The user\'s rule "{rule}" forbids `{prefix}`. Do not work around this. The rule says: {detail}'


class CheckText(AboutPath, tag="check_text"):
    rule: str
    text: str
    says = marked("The rule “{rule}” forbids adding “{text}” to {path}.")
    advice = (
        'The user\'s rule "{rule}" forbids adding {text!r} to {path}. Do not work around this. The rule '
        "says: {detail}"
    )


class CheckRegex(AboutPath, tag="check_regex"):
    rule: str
    text: str
    says = marked("The rule “{rule}” forbids adding “{text}” to {path}.")
    advice = (
        'The user\'s rule "{rule}" forbids adding {text!r} to {path}. Do not work around this. The rule '
        "says: {detail}"
    )


class CheckRanAway(Notice, tag="check_ran_away"):
    pattern: str
    rule: str
    seconds: int
    says = marked(
        "The expression “{pattern}” of the rule “{rule}” was stopped after {seconds} s. Simplify it."
    )
    advice = 'The rule "{rule}" took over {seconds} s to check. Tell the user.'


class CheckTooMuch(Notice, tag="check_too_much"):
    limit: int
    limit_bytes: int
    says = marked(
        "Commands cannot run: rules protect over {limit} files or {limit_bytes}, more than Ustav can copy"
        " and put back."
    )
    advice = "Rules protect more than Ustav can copy, so no command can run. Tell the user."


class BrokeLanguage(Notice, tag="broke_language"):
    language: str
    says = marked("The answer is in another language.")


class BrokeTogether(AboutPath, tag="broke_together"):
    patterns: str
    says = marked("{path} was changed, and no file matching {patterns} was.")


class BrokeText(AboutPath, tag="broke_text"):
    text: str
    says = marked("A command added “{text}” to {path}.")


class CheckNotRelative(Notice, tag="check_not_relative"):
    pattern: str
    says = marked("“{pattern}” must be written from the project's folder, as in docs/**.")


class BrokeCommand(Notice, tag="broke_command"):
    command: str
    says = marked("“{command}” failed.")


class BrokeNotRun(Notice, tag="broke_not_run"):
    command: str
    says = marked("“{command}” was not allowed to run, or could not.")


class BrokeProtection(AboutPath, tag="broke_protection"):
    says = marked("A command changed {path}, and Ustav could not put it back.")
