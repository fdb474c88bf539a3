"""This module words what "Check the folder" has found."""

from collections.abc import Sequence

from ustav.core.calls.folder_scan import Scan, Spotted
from ustav.core.documents.formats import is_document
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import number, tr, trn
from ustav.wording.notices import word

MAX_TO_FIX = 20


def describe_place(one: Spotted, workspace: Workspace) -> str:
    name, place = workspace.short(one.path), one.place
    if place.cell:
        return f"{name}, {place.sheet}!{place.cell}"
    if place.page:
        return tr("{name}, page {n}", name=name, n=place.page)
    if place.line and is_document(one.path.name):
        return tr("{name}, paragraph {n}", name=name, n=place.line)
    return tr("{name}, line {n}", name=name, n=place.line) if place.line else name


def describe_spotted(one: Spotted, workspace: Workspace) -> str:
    return (
        f"{describe_place(one, workspace)}: "
        + (tr("Not checked.") + " ") * one.is_unread
        + word(one.why, workspace)
    )


def describe_scan(scan: Scan) -> str:
    unread = {one.path for one in scan.spotted if one.is_unread}
    if not (scan.rules or unread):
        return tr("No rule has a check that can judge a file, such as one on words, length or names.")
    found = sum(not one.is_unread for one in scan.spotted)
    sentences = [
        tr("Files looked at: {n}.", n=number(scan.done))
        if scan.is_whole
        else tr("Stopped after {done} of {total} files.", done=number(scan.done), total=number(scan.total)),
        trn("{n} place breaks a rule.", "{n} places break a rule.", found)
        if found
        else tr("Nothing was found in what was read."),
    ]
    sentences += [tr("Not read, or not all through: {n}.", n=number(len(unread)))] * bool(unread)
    sentences += [
        tr("Pictures and the like, in which no words are sought: {n}.", n=number(scan.without_text))
    ] * bool(scan.without_text)
    return " ".join(sentences)


def request_to_fix(spotted: Sequence[Spotted], workspace: Workspace) -> str:
    """`core/chat/guide/mending.py` knows this message by its first words."""
    head = tr("Fix what breaks the rule “{name}”, and change nothing else:", name=spotted[0].rule.title)
    by_file: dict[str, dict[str, None]] = {}
    for one in spotted:
        by_file.setdefault(workspace.for_model(one.path), {})[word(one.why, workspace)] = None
    lines = [f"- `{name}`: {'; '.join(list(whys)[:5])}" for name, whys in by_file.items()]
    return "\n".join((head, *lines[:MAX_TO_FIX]))
