"""A Word file is changed by its lines: a model gives the new text of some, and the differences are made."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lxml import etree

from ustav.core.documents.package import MAX_WORD_XML, NOT_IN_XML, Element, Package
from ustav.core.documents.word.lines import BREAK, Line, Piece, Role
from ustav.core.documents.word.names import OFF, TABLE, W, child, is_on, value_of
from ustav.core.documents.word.numbering import BULLET
from ustav.core.documents.word.read import WordText
from ustav.core.documents.word.rewording import Rewording
from ustav.core.documents.word.rows import Rows
from ustav.core.documents.word.surgery import Surgeon, copy_text_boxes, usual_look
from ustav.core.notices.documents import DocumentProtected, NotPlainWords
from ustav.core.notices.notice import Problem
from ustav.core.workspace.line_diff import align
from ustav.core.workspace.pairing import paired_by_likeness

# A model may give the words alone, or with their clause numbers, or with all the marks that it was shown.
WORDS, NUMBERED, MARKED = VIEWS = range(3)
# A new line takes its formatting from the nearest of this many before it that has its kind of number.
MAX_LOOKED_BACK = 200


class WordEditor:
    def __init__(self, data: bytes, path: Path, tracked: bool) -> None:
        self._package, self._path = Package(data, path, MAX_WORD_XML), path
        self._package.require_unsigned()
        text = WordText(self._package)
        self._styles, self._lines = text.styles, list(text.lines())
        roots = (self._package.root(owner) for owner in {line.owner for line in self._lines})
        self._surgeon = Surgeon(roots, self._must_track() or tracked)
        self._rows, self._view = Rows(self._surgeon, self._lines, path), WORDS
        self._boxes: dict[Element, None] = {}

    def _must_track(self) -> bool:
        """A file in which Word tracks changes gets no untracked one from here either."""
        name = next(self._package.related(self._package.main, "settings"), "")
        settings = self._package.root(name) if name else None
        protection, password = child(settings, "documentProtection"), child(settings, "writeProtection")
        is_enforced = protection is not None and protection.get(W + "enforcement", "0") not in OFF
        allowed = protection.get(W + "edit", "none") if is_enforced else "none"
        has_password = password is not None and any("hash" in key.lower() for key in password.attrib)
        if has_password or allowed not in ("none", "trackedChanges"):
            raise Problem(DocumentProtected(path=self._path))
        return allowed == "trackedChanges" or is_on(settings, "trackRevisions")

    def _shown(self, line: Line, view: int) -> str:
        return line.start * (view != WORDS) + line.text(with_marks=view == MARKED)

    def text(self, view: int) -> str:
        return "\n".join(self._shown(line, view) for line in self._lines)

    def replace(self, view: int, old: str, new: str) -> bytes | None:
        """Replace each `old` in this view of the text. Return the file, or None if it is as it was."""
        self._view, text, new = view, self.text(view), NOT_IN_XML.sub("", new)
        # Matches that share a line are one change.
        spans: list[list[int]] = []
        for found in re.finditer(re.escape(old), text):
            start, end = text.rfind("\n", 0, found.start()) + 1, (text + "\n").find("\n", found.end())
            if spans and start <= spans[-1][1]:
                spans[-1][1] = end
            else:
                spans.append([start, end])
        touched: list[Line] = []
        roots = [self._package.root(owner) for owner in {line.owner for line in self._lines}]
        before = list(map(etree.tostring, roots))
        for start, end in reversed(spans):
            first, was = text.count("\n", 0, start), text[start:end]
            touched += (lines := self._lines[first : first + was.count("\n") + 1])
            is_in_cell = len(lines) == 1 and lines[0].row is not None and "|" not in old + new
            now = was.replace(old, new.replace("\n", BREAK) if is_in_cell else new)
            # A line that loses all of its words goes, and does not stay as an empty clause.
            is_emptied = not now.strip() and len(lines) == 1
            self._rewrite(first, was.split("\n"), [] if is_emptied else now.split("\n"))
        return None if list(map(etree.tostring, roots)) == before else self._saved(touched)

    def append(self, text: str) -> bytes:
        body = [(n, line) for n, line in enumerate(self._lines) if not line.part]
        filled = [n for n, line in body if line.row is not None or line.text(with_marks=True).strip()]
        if not body:
            raise Problem(NotPlainWords(path=self._path, detail="its end"))
        self._view, last = NUMBERED, (filled or [body[0][0]])[-1]
        self._add(last, bool(filled), NOT_IN_XML.sub("", text).split("\n"), continues_list=False)
        return self._saved([self._lines[last]])

    def _saved(self, touched: Sequence[Line]) -> bytes:
        for owner in {line.owner for line in touched}:
            copy_text_boxes(self._package.root(owner), self._boxes, self._surgeon)
            self._package.save(owner)
        return self._package.packed()

    def _rewrite(self, first: int, was: list[str], now: list[str]) -> None:
        lines = self._lines[first : first + len(was)]
        self._boxes.update(dict.fromkeys(_boxes_of(lines)))
        # A model renumbers the clauses that follow one that it adds. Word does that itself.
        bare_was = [self._bare(text, [line]) for text, line in zip(was, lines, strict=True)]
        bare_now = [text if text in bare_was else self._bare(text, lines) for text in now]
        if bare_was == bare_now and was != now:
            raise Problem(
                NotPlainWords(path=self._path, detail=next(filter(None, (x.start for x in lines)), ""))
            )
        for tag, a, b, c, d in reversed(align(bare_was, bare_now, skips_common=False)):
            if tag == "equal":
                continue
            if (
                _are_one_text(lines[a:b])
                and c < d
                and (b - a == 1 or d - c == 1)
                and _is_rewrapped(bare_was[a:b], bare_now[c:d])
            ):
                self._reword(lines[a:b], "\n".join(bare_now[c:d]))
                continue
            added: list[str] = []
            # A paragraph may not be deleted before the new ones have been put beside it.
            gone: list[Line] = []
            for old, new in reversed(list(paired_by_likeness(bare_was[a:b], bare_now[c:d], fills_gaps=True))):
                if old is None:
                    assert new is not None
                    added.insert(0, now[c + new])
                    continue
                self._add(first + a + old, True, added)
                added = []
                if new is None:
                    gone.append(lines[a + old])
                else:
                    self._change(lines[a + old], bare_now[c + new])
            self._add(first + a - 1 if a else first, bool(a), added)
            self._delete(gone)

    def _bare(self, text: str, lines: Sequence[Line]) -> str:
        """Take off what only stands before a line: the name of its part, and a number like one of theirs."""
        if self._view == WORDS:
            return text
        for line in lines:
            if line.start and (found := re.match(_shape(line), text)):
                return text[found.end() :]
        return text

    def _change(self, line: Line, text: str) -> None:
        if line.row is not None:
            self._rows.change(line, text, self._view == MARKED)
            return
        for shape in self._label_shapes if line.label else ():
            if (found := re.match(shape, text)) and not re.match(shape, line.text(self._view == MARKED)):
                raise Problem(NotPlainWords(path=self._path, detail=found[0].strip()))
        self._reword([line], text)

    @cached_property
    def _label_shapes(self) -> set[str]:
        return {_label_shape(label) for label in {line.label for line in self._lines} - {"", BULLET}}

    def _reword(self, lines: Sequence[Line], text: str) -> None:
        pieces: list[Piece] = []
        for line in lines:
            pieces += line.passages[0].shown(self._view == MARKED)
            pieces.append(line.ending or Piece("\n", Role.END, paragraph=line.paragraph))
        Rewording(self._surgeon, pieces[:-1], lines[-1].paragraph, self._path).make(text)

    def _add(self, place: int, is_after: bool, texts: Sequence[str], continues_list: bool = True) -> None:
        """Put new lines beside the line at this place."""
        while (
            texts
            and is_after
            and self._lines[place].part
            and not _has_prefix(self._lines[place], texts[0], self._view)
        ):
            if not place or self._lines[place].part in ("header", "footer"):
                break
            place -= 1  # They follow the paragraph, and not the note that is shown under it.
        line = self._lines[place]
        if texts and line.row is None and (line.ending if is_after else self._goes_on(place)):
            own = line.text(with_marks=self._view == MARKED)
            self._reword([line], "\n".join((own, *texts) if is_after else (*texts, own)))
            return
        beside = line.paragraph if line.row is None else line.row
        for text in texts if is_after else reversed(texts):
            if beside is None:
                raise Problem(NotPlainWords(path=self._path, detail=line.text(with_marks=True)))
            if beside.tag == W + "tr" and "|" in text:
                beside = self._rows.add(beside, is_after, line, text)
            elif beside.tag != W + "tr" or text.strip():
                if beside.tag == W + "tr":
                    if next(beside.itersiblings(beside.tag, preceding=not is_after), None) is not None:
                        raise self._rows.misshapen(line)
                    beside = next(beside.iterancestors(TABLE))
                like, text = self._model_for(place, text, continues_list)
                look = None if like is None else usual_look(like)
                # Blank lines between paragraphs are a habit of Markdown, and would be empty clauses.
                if text.strip() or not line.label:
                    beside = self._surgeon.add_paragraph(beside, is_after, like, text, look)

    def _goes_on(self, place: int) -> bool:
        return place > 0 and self._lines[place - 1].ending is not None

    def _model_for(self, place: int, text: str, continues_list: bool) -> tuple[Element, str]:
        """Return the paragraph whose formatting a new one takes, and the new text without its number."""
        line = self._lines[place]
        nearest = (
            *self._lines[max(0, place - MAX_LOOKED_BACK) : place + 1][::-1],
            *self._lines[place + 1 : place + 9],
        )
        near = [
            one for one in nearest if one.row is None and one.part == line.part and one.paragraph is not None
        ]
        text = text.removeprefix(line.prefix)
        for one in near:
            if one.label and (found := re.match(_label_shape(one.label), text)):
                return one.paragraph, text[found.end() :]
        # Some styles, such as a heading's, name the one that follows them.
        style = self._styles.by_id.get(key := value_of(line.paragraph, "pPr", "pStyle"))
        leads = line.heading or value_of(style, "next") not in (None, key)
        below = next((one for one in self._lines[place + 1 : place + 2] if one.row is None), None)
        if line.label and below and below.indent > line.indent and continues_list:  # It is a section's title.
            return below.paragraph, text
        if line.row is None and not leads and (continues_list or not line.label):
            return line.paragraph, text
        plain = (
            one
            for one in near
            if not (one.heading or one.label) and one.align != "center" and one.text(False).strip()
        )
        return next((one.paragraph for one in plain), None), text

    def _delete(self, lines: Sequence[Line]) -> None:
        """They are given from the last to the first."""
        for line in lines:
            if line.row is not None:
                self._rows.delete(line)
                continue
            own = [one for one in self._lines if one.row is None and one.paragraph is line.paragraph]
            is_whole = all(any(one is gone for gone in lines) for one in own)
            if line.paragraph is not None and is_whole and self._surgeon.can_delete(line.paragraph):
                if line is own[0]:
                    self._surgeon.delete_paragraph(line.paragraph)
                continue
            before = own[-2].ending if len(own) > 1 and line is own[-1] and not is_whole else None
            pieces = [*filter(None, [before]), *line.passages[0].shown(False), *filter(None, [line.ending])]
            Rewording(self._surgeon, pieces, line.paragraph, self._path).make("")
            if is_whole and line.paragraph is not None and len(note := line.paragraph.getparent()) == 1:
                self._delete_signs_of(note)

    def _delete_signs_of(self, note: Element) -> None:
        """A note that has lost its text loses its number too."""
        if note.tag in (W + "footnote", W + "endnote"):
            for sign in list(self._package.root(self._package.main).iter(note.tag + "Reference")):
                if sign.get(W + "id") == note.get(W + "id"):
                    self._surgeon.delete_run(self._surgeon.isolate(sign, 0, 1))
                    self._package.save(self._package.main)


def _boxes_of(lines: Sequence[Line]) -> list[Element]:
    paragraphs = (
        passage.paragraph for line in lines for passage in line.passages if passage.paragraph is not None
    )
    return [box for paragraph in paragraphs for box in paragraph.iterancestors(W + "txbxContent")]


def _has_prefix(line: Line, text: str, view: int) -> bool:
    return view == WORDS or text.startswith(line.prefix)


def _label_shape(label: str) -> str:
    """Match any number of this one's kind: for «7.2.» that is «7.3.» or «10.1», and not «8.» or «10.5 т»."""
    if label == BULLET:
        return rf"\s*[-*–{BULLET}]\s+"
    counter = r"\d+|(?<!\w)(?:[IVXLC]+|[ivxlc]+|[^\W\d])(?=[.)]|$)"
    parts = re.split(f"({counter})", label)
    shape = "".join(
        re.escape(part) if n % 2 == 0 else r"\d{1,3}" if part.isdecimal() else r"(?:[IVXLCivxlc]+|[^\W\d])"
        for n, part in enumerate(parts)
    )
    ending = r"\.?" if len(parts) > 3 and label[-1] != ")" else ""
    return (
        rf"\s*{shape.removesuffix(re.escape('.')) if ending else shape}{ending}(?:\s+|$)"
        + r"(?:(?<=\.\s)|(?![a-zа-яё%]))" * bool(ending)
    )


def _shape(line: Line) -> str:
    if not line.label:
        return re.escape(line.prefix)
    return f"{re.escape(line.prefix)}(?:{re.escape(line.label)} |{_label_shape(line.label)})"


def _are_one_text(lines: Sequence[Line]) -> bool:
    return bool(lines) and all(line.row is None and line.part == lines[0].part for line in lines)


def _is_rewrapped(old: Sequence[str], new: Sequence[str]) -> bool:
    """One paragraph is cut into several, or several are joined: both sides start and end alike."""
    one, several = (old[0], new) if len(old) == 1 else (new[0], old)
    whole, parts = re.findall(r"\w+", one), [re.findall(r"\w+", text) for text in several if text.strip()]
    if len(parts) < 2 or sum(map(len, parts)) > 1.5 * len(whole):
        return False
    return whole[:1] == parts[0][:1] and whole[-1:] == parts[-1][-1:]
