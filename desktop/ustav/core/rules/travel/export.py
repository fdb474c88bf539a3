"""Rules are written out in another agent's format, marked as Ustav's so that no other text is replaced."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from ustav.core.changes.change import Change, ChangeSet, file_change
from ustav.core.notices.notice import Notice, marked
from ustav.core.rules.edit.drafts import with_header_fields
from ustav.core.rules.edit.operations import usable_name
from ustav.core.rules.rule import Kind, Rule, Trigger
from ustav.core.rules.sources.export_mark import split_mark, with_mark
from ustav.core.rules.sources.header import RuleFile
from ustav.core.rules.sources.styles import Style
from ustav.core.rules.sources.table import SOURCES, Source
from ustav.core.rules.travel.free_names import claim_name
from ustav.core.rules.travel.sharing import portable_scope
from ustav.core.workspace.files import read_if_present, read_text
from ustav.core.workspace.folders import RESERVED_ON_WINDOWS, is_directory, real
from ustav.core.workspace.patterns import from_the_folder, including

# Each family is written to the first directory that its agent reads in a project.
TARGETS = {
    source.family: source
    for source in reversed(SOURCES)
    if source.kind is Kind.FOREIGN_FILE and source.prefix == "project" and not source.names
}


class ChecksLost(Notice, tag="export_checks_lost"):
    says = marked("That agent gets the text as advice, and enforces none of its checks.")


class RepeatingLost(Notice, tag="export_repeating_lost"):
    says = marked("That agent gets it once, and is not reminded of it.")


class ExclusionsLost(Notice, tag="export_exclusions_lost"):
    says = marked("That agent may not understand the files that it leaves out with “!”.")


class CannotSayWhen(Notice, tag="export_cannot_say_when"):
    says = marked("Not exported: that format cannot say when this rule applies.")


class PlaceTaken(Notice, tag="export_place_taken"):
    path: Path
    says = marked("Not exported: {path} has text that Ustav did not write, or cannot be written there.")


class Exported(Struct, frozen=True):
    """With no `change`, the last of `remarks` says why."""

    rule: Rule
    change: Change | None
    content: str
    remarks: tuple[Notice, ...]


def _scope(rule: Rule, folder: Path) -> tuple[Trigger, tuple[str, ...]]:
    """Other agents take `*.md` for the top folder alone, so each pattern is spelled out."""
    trigger, given = portable_scope(rule)
    taking, patterns = including(given), list[str]()
    for one in given:
        mark = "!" * (one not in taking)
        whole = from_the_folder(name := one.removeprefix(mark))
        # A bare name may be a file's or a folder's.
        is_bare = not ("*" in name or "?" in name or whole.endswith("**"))
        patterns += [mark + whole] * (not (is_bare and is_directory(folder / whole)))
        patterns += [f"{mark}{whole}/**"] * is_bare
    is_repeated = trigger in (Trigger.EACH_MESSAGE, Trigger.EACH_TOOL_CALL)
    return Trigger.ALWAYS if is_repeated else trigger, tuple(patterns)


def _content(rule: Rule, style: Style, folder: Path) -> str:
    """It is empty if the format has no such trigger."""
    trigger, patterns = _scope(rule, folder)
    if trigger is Trigger.ALWAYS and trigger not in style.triggers:
        trigger, patterns = Trigger.PATTERN, ("**",)
    if trigger not in style.triggers or rule.condition or rule.expressions:
        return ""
    about = {"description": rule.description or rule.title} if trigger is Trigger.ON_REQUEST else {}
    fields = {
        name: value for name, value in (about | style.written(trigger, patterns)).items() if value is not None
    }
    body = RuleFile(f"{rule.text.strip() or rule.description}\n")
    return with_mark(with_header_fields(body, fields, style.patterns * style.unquoted), rule.id)


def _remarks(rule: Rule) -> Iterator[Notice]:
    yield from [ChecksLost()] * bool(rule.checks)
    yield from [RepeatingLost()] * (rule.trigger in (Trigger.EACH_MESSAGE, Trigger.EACH_TOOL_CALL))
    yield from [ExclusionsLost()] * (len(including(rule.patterns)) < len(rule.patterns))


def _exported(rule: Rule, path: Path, source: Source, folder: Path) -> Exported:
    assert source.style
    if not (content := _content(rule, source.style, folder)):
        return Exported(rule, None, "", (CannotSayWhen(),))
    is_blocked = not real(path).is_relative_to(folder) or any(above.is_file() for above in path.parents)
    before, text = (None, None) if is_blocked else read_text(path)
    if is_blocked or (text and before is not None and split_mark(text.content)[1] != rule.id):
        return Exported(rule, None, "", (PlaceTaken(path=path),))
    return Exported(
        rule, file_change(path, before, content.encode(errors="replace")), content, tuple(_remarks(rule))
    )


def exports(
    rules: Sequence[Rule], family: str, folder: Path, rest: Callable[[], None] = lambda: None
) -> list[Exported]:
    source, taken, made = TARGETS[family], set[str](), []
    for rule in rules:
        rest()
        stem = usable_name(rule.title.replace("/", " ").removesuffix(".md").lstrip("."))
        stem += " rule" * bool(RESERVED_ON_WINDOWS.fullmatch(stem))
        name = claim_name(stem, taken)
        made.append(_exported(rule, folder / source.directory / f"{name}{source.endings[0]}", source, folder))
    return made


def exports_removed(rule: Rule, rules: Iterable[Rule]) -> ChangeSet:
    """With its original gone or renamed, an export would come into force with the old text."""
    copies = (one.path for one in rules if one.exported_from == rule.id and rule.folder in (None, one.folder))
    return tuple(file_change(path, read_if_present(path), None) for path in copies)
