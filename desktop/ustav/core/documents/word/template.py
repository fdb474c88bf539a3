"""A new Word file starts from a letterhead or a blank page, and gets the styles and lists that it lacks."""

import io
import posixpath
import re
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ustav.core.documents.package import MAX_WORD_XML, OPEN_XML, RELATIONS, TYPES, Element, Package, parse_xml
from ustav.core.documents.word.names import NAMESPACE, TEXT, VALUE, P, W, child, new, value_of
from ustav.core.documents.word.numbering import LEVELS
from ustav.core.documents.word.styles import Styles
from ustav.core.notices.documents import BadTemplate
from ustav.core.notices.notice import Problem

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
INDENT, USUAL_WIDTH = 425, 9354
# A letterhead may have such a line where the text is to go.
_PLACE = re.compile(r"(?i)\s*[\[{<]+[^\]}>]{0,20}\b(?:текст|text|body|content)\b[^\]}>]{0,20}[\]}>]+\s*")


def _stock(name: str) -> str:
    return (files("ustav_resources") / "documents" / f"{name}.xml").read_text(encoding="utf-8")


def _blank() -> bytes:
    package = f"{OPEN_XML}/package/2006"
    parts = {
        TYPES: f'<Types xmlns="{package}/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/>'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{CONTENT_TYPE.format("document.main")}"/>'
        "</Types>",
        "_rels/.rels": f'<Relationships xmlns="{package}/relationships">'
        f'<Relationship Id="rId1" Type="{RELATIONS}/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": _stock("document"),
    }
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(ZipInfo(name), xml, ZIP_DEFLATED)
    return data.getvalue()


class Template:
    def __init__(self, data: bytes | None, path: Path, language: str) -> None:
        self.package = package = Package(data or _blank(), path, MAX_WORD_XML)
        package.require_unsigned()
        self._body = child(package.root(package.main), "body")
        for item in package.root(TYPES):
            if "macroenabled" in (kind := item.get("ContentType", "")).lower() or self._body is None:
                raise Problem(BadTemplate(path=path))
            if kind == CONTENT_TYPE.format("template.main"):
                item.set("ContentType", CONTENT_TYPE.format("document.main"))
                package.save(TYPES)
        # Word checks the spelling in this language.
        styles = _stock("styles").replace(
            "</w:rPr></w:rPrDefault>", f'<w:lang w:val="{language}"/></w:rPr></w:rPrDefault>'
        )
        self._styles = self.part("styles", styles)
        self.part("settings", _stock("settings"))

    def part(self, kind: str, xml: str) -> str:
        """Return the name of the file's part of this kind, which is made of this XML if there is none."""
        package, main = self.package, self.package.main
        if not (name := next(package.related(main, kind), "")):
            name = posixpath.join(posixpath.dirname(main), f"{kind}.xml")
            package.add(name, xml, CONTENT_TYPE.format(kind), main, kind)
        return name

    def style(self, name: str) -> str:
        """Return a style's ID, which Word translates: that of "heading 1" is "1" in Russian."""
        known = Styles(self.package).by_id
        ids = {(value_of(style, "name") or "").lower(): str(key) for key, style in known.items()}
        if name.lower() in ids:
            return ids[name.lower()]
        style = next(one for one in parse_xml(_stock("styles").encode()) if value_of(one, "name") == name)
        for link in style.iterchildren(W + "basedOn", W + "next"):
            link.set(VALUE, ids.get("normal", "Normal"))
        while (key := style.get(W + "styleId")) in known:
            style.set(W + "styleId", key + "0")
        self.package.root(self._styles).append(style)
        self.package.save(self._styles)
        return str(key)

    def new_list(self, level: int, start: int | None, ending: str) -> int:
        """Return the ID of a list that counts from this level down. It has dashes if it has no `start`."""
        root = self.package.root(name := self.part("numbering", f'<w:numbering xmlns:w="{NAMESPACE}"/>'))
        taken = (one.get(W + "abstractNumId") or one.get(W + "numId") or "" for one in root)
        key = 1 + max((int(one) for one in taken if one.isdecimal()), default=0)
        scheme = new("abstractNum", new("multiLevelType", val="multilevel"), abstractNumId=key)
        for n in range(LEVELS):
            number = ".".join(f"%{above + 1}" for above in range(min(level, n), n + 1)) + ending
            hanging = INDENT if start is None else INDENT + 140 * max(0, n - level)
            scheme.append(
                new(
                    "lvl",
                    new("start", val=start if start is not None and n == level else 1),
                    new("numFmt", val="bullet" if start is None else "decimal"),
                    new("lvlText", val="–" if start is None else number),
                    new("pPr", new("ind", left=INDENT * n + hanging, hanging=hanging)),
                    ilvl=n,
                )
            )
        # All schemes have to come before all lists.
        place = next(map(root.index, root.iterchildren(W + "num", W + "numIdMacAtCleanup")), len(root))
        root[place:place] = [scheme, new("num", new("abstractNumId", val=key), numId=key)]
        self.package.save(name)
        return key

    @property
    def width(self) -> int:
        size, margins = (child(self._body, "sectPr", name) for name in ("pgSz", "pgMar"))
        try:
            return int(size.get(W + "w")) - int(margins.get(W + "left")) - int(margins.get(W + "right"))
        except (AttributeError, TypeError, ValueError):
            return USUAL_WIDTH

    def place(self) -> Element:
        """Return the paragraph that stands for the text, if there is one."""
        paragraphs = self._body.iterchildren(P)
        return next(
            (p for p in paragraphs if _PLACE.fullmatch("".join(t.text or "" for t in p.iter(TEXT)))), None
        )

    def filled(self, blocks: list[Element]) -> bytes:
        """The text takes the place that is marked for it, or else follows what the letterhead has."""
        body, place = self._body, self.place()
        if place is None or child(place, "pPr", "sectPr") is not None:
            end = len(body) - (len(body) > 0 and body[-1].tag == W + "sectPr")
            start = end
            while (
                start
                and body[start - 1].tag == P
                and not body[start - 1].xpath("*[local-name()!='pPr']|*/*[local-name()='sectPr']")
            ):
                start -= 1
            body[min(end, start + bool(start)) : end] = blocks
        else:
            body[body.index(place) : body.index(place) + 1] = blocks
        self.package.save(self.package.main)
        return self.package.packed()
