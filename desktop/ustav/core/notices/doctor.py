"""These notices are about the doctor's findings."""

from ustav.core.notices.notice import Notice, marked


class Finding(Notice):
    # It is 0 where the finding is about no one line.
    line: int = 0


class DoubledHeader(Finding, tag="doubled_header"):
    says = marked("A second header starts at line {line}. It has no effect, and goes to the model as text.")


class StrayHeader(Finding, tag="stray_header"):
    says = marked("This kind of file has no header, so the patterns and checks in it have no effect.")


class DeadPattern(Finding, tag="dead_pattern"):
    pattern: str
    instead: str = ""
    says = marked("No file in the project matches “{pattern}”.")


class DuplicateRule(Finding, tag="duplicate"):
    other: str
    says = marked("It says the same as “{other}”, so one of them can go.")


class NearDuplicateRule(Finding, tag="near_duplicate"):
    other: str
    says = marked("It says nearly the same as “{other}”, and the model gets both.")


class ShadowedFile(Finding, tag="shadowed"):
    other: str
    says = marked(
        "The model never gets this file: a folder has one instruction file, and {other} comes first."
    )


class TooCostly(Finding, tag="too_costly"):
    percent: int
    says = marked(
        "The rules of each request take {percent}% of the model's context. This is the largest of them."
    )


class MissingPath(Finding, tag="missing_path"):
    name: str
    instead: str = ""
    says = marked("It mentions {name}, which does not exist.")


class InvisibleCharacter(Finding, tag="invisible"):
    name: str
    says = marked(
        "It holds an invisible character ({name}), which can hide text from you but not from the model."
    )


class LooksLikeKey(Finding, tag="looks_like_key"):
    says = marked("It holds what looks like a key or password, which would go to the model. Remove it.")


class NotUtf8(Finding, tag="not_utf8"):
    encoding: str
    says = marked("It is saved in {encoding}. Ustav reads that, but other programs expect UTF-8.")


class UnknownId(Finding, tag="unknown_id"):
    name: str
    says = marked("It switches off “{name}”, but there is no such rule for it to switch off.")


class VagueLine(Finding, tag="vague"):
    text: str
    says = marked("“{text}” is too vague to change what the model does. Say exactly what you want.")


class NoFix(Notice, tag="no_fix"):
    says = marked("This has to be mended by hand.")


class AdviceUnclear(Notice, tag="advice_unclear"):
    says = marked("The model's answer could not be understood. Try again, or choose another model.")


class MisspeltField(Finding, tag="misspelt_field"):
    name: str
    instead: str
    says = marked("The header's field “{name}” has no effect. It should be “{instead}”.")


class MergeConflict(Finding, tag="merge_conflict"):
    says = marked(
        "Two versions of the text were never merged here, "
        "and the model gets both with the marks between them."
    )
