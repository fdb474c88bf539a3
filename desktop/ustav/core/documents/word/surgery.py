"""These are the smallest changes to a Word file's XML, made outright or as Word's own tracked changes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from datetime import datetime

from ustav.core.documents.package import XML_SPACE, Element, local_name
from ustav.core.documents.word.names import (
    CELL,
    DELETIONS,
    INSERTIONS,
    P_PROPERTIES,
    ROW,
    RUN,
    TABLE,
    TEXT,
    P,
    W,
    child,
    new,
)

AUTHOR = "Ustav"
_REVISIONS = {*INSERTIONS, *DELETIONS, *(W + f"{name}Change" for name in ("rPr", "pPr", "trPr", "tcPr"))}
# Each has a partner elsewhere, so it has to outlive the paragraph that it is in.
_RANGE_ENDS = re.compile(r"(?:bookmark|commentRange|perm|move\w+Range)(?:Start|End)")
_NOT_WORDS = tuple(W + name for name in ("drawing", "pict", "object", "sectPr"))


class Surgeon:
    def __init__(self, roots: Iterable[Element], tracked: bool) -> None:
        self.tracked = tracked
        taken = (value for root in roots for value in root.xpath("//@*[local-name()='id']"))
        self._last_id = max(
            (int(value) for value in taken if value.isdecimal() and len(value) < 9), default=0
        )
        # Word writes the local time, and marks it as universal.
        self._date = datetime.now().strftime("%Y-%m-%dT%H:%M:00Z")

    def _revision(self, name: str, *children: Element) -> Element:
        self._last_id += 1
        return new(name, *children, id=self._last_id, author=AUTHOR, date=self._date)

    def copy_of(self, element: Element) -> Element:
        """No two revisions may have one ID."""
        copy = deepcopy(element)
        for revision in (one for one in copy.iter() if one.tag in _REVISIONS):
            self._last_id += 1
            revision.set(W + "id", str(self._last_id))
        return copy

    def _shell_of(self, element: Element) -> Element:
        """Return an element like this one, with its properties and none of its content."""
        kept = {key: value for key, value in element.attrib.items() if not key.endswith(("paraId", "textId"))}
        shell = element.makeelement(element.tag, kept)
        shell.extend(deepcopy(one) for one in element if local_name(one).endswith(("Pr", "PrEx")))
        return self.copy_of(shell)

    def _split_before(self, node: Element) -> None:
        """Cut the node's parent in two, so that the node starts the second half."""
        parent = node.getparent()
        before = [one for one in node.itersiblings(preceding=True) if not local_name(one).endswith("Pr")]
        if before:
            parent.addprevious(first := self._shell_of(parent))
            first.extend(reversed(before))

    def _split_after(self, node: Element) -> None:
        if (following := node.getnext()) is not None:
            self._split_before(following)

    def isolate(self, node: Element, start: int, end: int) -> Element:
        """Return a run that has only these letters of a `w:t`. Those before them stay in the node itself."""
        if node.tag == TEXT:
            text = node.text
            if end < len(text):
                node.addnext(_text(text[end:]))
            if start:
                node.addnext(middle := _text(text[start:end]))
            node.text = text[:start] or text[:end]
            node.set(XML_SPACE, "preserve")
            node = middle if start else node
        self._split_after(node)
        self._split_before(node)
        _detach_from_data(node)
        return node.getparent()

    def delete_run(self, run: Element) -> None:
        if not self.tracked:
            parent = run.getparent()
            parent.remove(run)
            if not len(parent) and local_name(parent) in ("ins", "hyperlink", "fldSimple"):
                parent.getparent().remove(parent)
            return
        for text in run.iterchildren(TEXT, W + "instrText"):
            text.tag = W + ("delText" if text.tag == TEXT else "delInstrText")
        following = run.getnext()
        if following is not None and following.tag == W + "del" and following.get(W + "date") == self._date:
            following.insert(0, run)
        else:
            run.addprevious(deletion := self._revision("del"))
            deletion.append(run)

    def unlink_fields(self, runs: Iterable[Element]) -> None:
        """Word would overwrite a field's result, such as a reference to a clause, when it next updates it."""
        for run in runs:
            if local_name(field := run.getparent()) == "fldSimple" and not self.tracked:
                place = field.getparent().index(field)
                field.getparent()[place : place + 1] = list(field)
            code = _code_around(run)
            words = "".join(text.text or "" for one in code for text in one.iter(W + "instrText"))
            for one in () if re.match(r"\s*(?:FORM|HYPERLINK|TOC)", words) else reversed(code):
                self.delete_run(one)

    def new_run(self, text: str, like: Element) -> Element:
        """`like` is the properties of a run or of a paragraph's mark, or None."""
        return text_run(text, [one for one in like if _is_a_look(one)] if like is not None else [])

    def put(self, run: Element, beside: Element, is_after: bool) -> None:
        """Put a new run beside an old one, or at the end of a paragraph."""
        item = self._revision("ins", run) if self.tracked else run
        if beside.tag == P:
            beside.append(item)
            return
        while self.tracked and beside.getparent().tag in INSERTIONS:  # One insertion cannot hold another.
            (self._split_after if is_after else self._split_before)(beside)
            beside = beside.getparent()
        (beside.addnext if is_after else beside.addprevious)(item)

    def _mark(self, paragraph: Element, name: str) -> None:
        """Track the insertion or the deletion of a paragraph's end."""
        if (properties := child(paragraph, "pPr")) is None:
            paragraph.insert(0, properties := new("pPr"))
        if (mark := child(properties, "rPr")) is None:
            last = properties.iterchildren(W + "sectPr", W + "pPrChange")
            properties.insert(next(map(properties.index, last), len(properties)), mark := new("rPr"))
        if child(mark, name) is None:
            mark.insert(int(name == "del" and child(mark, "ins") is not None), self._revision(name))

    def break_before(self, run: Element) -> None:
        """End the paragraph before this new run. A form field cannot be cut, and gets a line break."""
        above = list(run.iterancestors())
        wrappers = above[: next(n for n, one in enumerate(above) if one.tag == P)]
        if any(local_name(one) in ("sdt", "fldSimple") for one in wrappers):
            run.insert(int(child(run, "rPr") is not None), new("br"))
            return
        for _ in wrappers:
            self._split_before(run)
            run = run.getparent()
        (paragraph := run.getparent()).addprevious(first := self._empty_like(paragraph))
        if (new_page := child(paragraph, "pPr", "pageBreakBefore")) is not None and not self.tracked:
            first[0].insert(paragraph[0].index(new_page), new_page)
        first.extend(reversed([one for one in run.itersiblings(preceding=True) if one.tag != P_PROPERTIES]))
        if self.tracked:
            self._mark(first, "ins")

    def _empty_like(self, paragraph: Element) -> Element:
        shell = self._shell_of(paragraph)
        for one in list(shell.iter(W + "sectPr", W + "pageBreakBefore", *_REVISIONS)):
            one.getparent().remove(one)
        return shell

    def join_with_next(self, paragraph: Element) -> bool:
        following = next(paragraph.itersiblings(P, TABLE, W + "sdt"), None)
        if following is None or following.tag != P or child(paragraph, "pPr", "sectPr") is not None:
            return False
        if self.tracked:
            self._mark(paragraph, "del")
            return True
        # The later one lives on, as the edits before this place are still to come and it may end a section.
        own, kept = child(following, "pPr"), child(paragraph, "pPr")
        if child(own, "sectPr") is None:
            following[: int(own is not None)] = [kept] if kept is not None else []
        start = int(child(following, "pPr") is not None)
        following[start:start] = [one for one in paragraph if one.tag != P_PROPERTIES]
        paragraph.getparent().remove(paragraph)
        return True

    def add_paragraph(
        self, beside: Element, is_after: bool, like: Element, text: str, look: Element
    ) -> Element:
        paragraph = new("p") if like is None else self._empty_like(like)
        (beside.addnext if is_after else beside.addprevious)(paragraph)
        if is_after and (section := child(beside, "pPr", "sectPr")) is not None:
            if (properties := child(paragraph, "pPr")) is None:
                paragraph.insert(0, properties := new("pPr"))
            properties.append(section)
        if text:
            self.put(self.new_run(text, look), paragraph, True)
        if self.tracked:  # The end of the last paragraph cannot be taken back, so that of the one before is.
            is_last = is_after and beside.tag == P and not _has_paragraph_after(paragraph)
            self._mark(beside if is_last else paragraph, "ins")
        return paragraph

    def can_delete(self, paragraph: Element) -> bool:
        """A paragraph stays if it holds a picture or half of a field, or if Word needs one in its place."""
        if any(one.get(W + "type") in ("page", "column") for one in paragraph.iter(W + "br")):
            return False
        steps = [one.get(W + "fldCharType") for one in paragraph.iter(W + "fldChar")]
        if next(paragraph.iter(*_NOT_WORDS), None) is not None or steps.count("begin") != steps.count("end"):
            return False
        before = next(paragraph.itersiblings(P, TABLE, preceding=True), None)
        return _has_paragraph_after(paragraph) or (before is not None and before.tag == P)

    def delete_paragraph(self, paragraph: Element) -> None:
        if self.tracked:
            self._delete_all_runs(paragraph)
            # The last paragraph cannot lose its end, so the nearest before it that still has one does.
            ends = (
                *[paragraph] * _has_paragraph_after(paragraph),
                *paragraph.itersiblings(P, preceding=True),
            )
            for one in [one for one in ends if child(one, "pPr", "rPr", "del") is None][:1]:
                self._mark(one, "del")
        else:
            _remove(paragraph)

    def _delete_all_runs(self, parent: Element) -> None:
        for run in reversed(list(parent.iter(RUN))):
            if not any(one.tag in DELETIONS for one in run.iterancestors()):
                self.delete_run(run)

    def add_row(self, beside: Element, is_after: bool, like: Element) -> list[tuple[Element, Element]]:
        """Return the empty paragraph of each new cell, with the look of the text in its model."""
        row, places = self._shell_of(like), []
        for cell in (one for one in like.iter(CELL) if next(one.iterancestors(ROW)) is like):
            row.append(copy := self._shell_of(cell))
            copy.append(paragraph := self._empty_like(model := next(cell.iter(P))))
            places.append((paragraph, usual_look(model)))
        for one in list(row.iter(W + "vMerge", W + "tblHeader", *_REVISIONS)):
            one.getparent().remove(one)
        (beside.addnext if is_after else beside.addprevious)(row)
        if self.tracked:
            self._mark_row(row, "ins")
        return places

    def delete_row(self, row: Element) -> None:
        if self.tracked:
            self._delete_all_runs(row)
            self._mark_row(row, "del")
            return
        table = next(row.iterancestors(TABLE))
        _remove(row)
        if next(table.iter(ROW), None) is None:
            _remove(table)

    def _mark_row(self, row: Element, name: str) -> None:
        if (properties := child(row, "trPr")) is None:
            row.insert(int(child(row, "tblPrEx") is not None), properties := new("trPr"))
        place = next(map(properties.index, properties.iterchildren(W + "trPrChange")), len(properties))
        properties.insert(place, self._revision(name))
        for paragraph in row.iter(P):
            self._mark(paragraph, name)


def _code_around(run: Element) -> list[Element]:
    """Return the runs that make a field of the text that this run is in, if they are all beside it."""
    before, code = list(run.itersiblings(RUN, preceding=True)), []
    for side, steps in ((before, ("separate", "begin")), (run.itersiblings(RUN), ("end",))):
        signs = [one for one in side if child(one, "fldChar") is not None][: len(steps)]
        if tuple(child(one, "fldChar").get(W + "fldCharType") for one in signs) != steps:
            return []
        code += before[before.index(signs[0]) : before.index(signs[1]) + 1][::-1] if side is before else signs
    return [] if any(child(one, "t") is not None for one in code) else code


def text_run(text: str, look: Sequence[Element]) -> Element:
    parts = (part for part in re.split("([\t\n])", text) if part)
    content = (new("tab") if part == "\t" else new("br") if part == "\n" else _text(part) for part in parts)
    return new("r", *([new("rPr", *map(deepcopy, look))] if look else []), *content)


def usual_look(paragraph: Element) -> Element:
    """Return the properties of the paragraph's longest run, and not those of a bold word or a link in it."""
    runs = [run for run in paragraph.iterchildren(RUN) if child(run, "t") is not None]
    runs = runs or [run for run in paragraph.iter(RUN) if child(run, "t") is not None]
    if not runs:
        return child(paragraph, "pPr", "rPr")
    return child(max(runs, key=lambda run: sum(len(t.text or "") for t in run.iterchildren(TEXT))), "rPr")


def _is_a_look(item: Element) -> bool:
    is_placeholder = item.tag == W + "rStyle" and "placeholder" in item.get(W + "val", "").lower()
    return item.tag not in _REVISIONS and not is_placeholder


def _text(text: str) -> Element:
    element = new("t")
    element.text = text
    element.set(XML_SPACE, "preserve")
    return element


def _has_paragraph_after(paragraph: Element) -> bool:
    following = next(paragraph.itersiblings(P, TABLE, W + "sdt"), None)
    return following is not None and following.tag != TABLE


def _remove(element: Element) -> None:
    for end in [one for one in element.iter() if _RANGE_ENDS.fullmatch(local_name(one))]:
        element.addprevious(end)
    element.getparent().remove(element)


def _detach_from_data(node: Element) -> None:
    """Word would fill such a form field anew from the file's data, and the change would be gone."""
    for control in node.iterancestors(W + "sdt"):
        for item in control.findall(f"{W}sdtPr/*"):
            if local_name(item) in ("dataBinding", "showingPlcHdr"):
                item.getparent().remove(item)


def copy_text_boxes(root: Element, edited: Iterable[Element], surgeon: Surgeon) -> None:
    """A text box is stored twice, the second time for old programs."""
    for box in edited:
        choice = next((one for one in box.iterancestors() if local_name(one) == "Choice"), None)
        if choice is None or choice.getroottree().getroot() is not root:
            continue
        for fallback in choice.itersiblings():
            with suppress(IndexError):
                twin = list(fallback.iter(box.tag))[list(choice.iter(box.tag)).index(box)]
                twin[:] = list(surgeon.copy_of(box))
