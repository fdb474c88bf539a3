"""An Office file is a zip archive of XML parts. A part that is not saved here keeps its bytes."""

import io
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from lxml import etree
from msgspec import Struct

from ustav.core.notices.documents import DocumentLocked, DocumentSigned, DocumentTooLarge, PartNotRead
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB

# These are unpacked sizes. XML takes about ten times as much memory when it is parsed whole.
MAX_UNPACKED, MAX_WORD_XML, MAX_EXCEL_XML = 500 * MIB, 32 * MIB, 100 * MIB
MAX_PARTS = 10_000
# Office wraps a file with a password in its old container format.
OLD_CONTAINER, ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
OPEN_XML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OPEN_XML}/officeDocument/2006/relationships"
R = f"{{{RELATIONS}}}"
TYPES = "[Content_Types].xml"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STRICT = re.compile(rb"(xmlns(?::\w+)?=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = re.compile(
    rb"(xmlns(?::\w+)?=[\"'])%s/(wordprocessingml|spreadsheetml|officeDocument|drawingml)/2006/"
    % OPEN_XML.encode()
)

Element = Any


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class Relation(Struct, frozen=True):
    # This is the last word of its type, such as "header".
    kind: str
    # This is a part's name, or an address outside the file.
    target: str
    is_outside: bool


class Package:
    def __init__(self, data: bytes, path: Path, xml_limit: int) -> None:
        if data.startswith(OLD_CONTAINER):
            raise Problem(DocumentLocked(path=path))
        self.path, self._archive = path, ZipFile(io.BytesIO(data))
        listed = self._archive.infolist()
        xml = (part for part in listed if part.filename.lower().endswith((".xml", ".rels", ".vml")))
        if len(listed) > MAX_PARTS or sum(part.file_size for part in listed) > MAX_UNPACKED:
            raise Problem(DocumentTooLarge(path=path, mebibytes=MAX_UNPACKED // MIB))
        self._xml_limit = xml_limit
        self._require_small(sum(part.file_size for part in xml))
        # Others are unpacked without a bound.
        if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in listed):
            raise BadZipFile("unknown compression")
        self._parts = {_key(part.filename): part for part in listed}
        self._roots: dict[str, Element] = {}
        self._strict: set[str] = set()
        # None stands for a part that is taken out.
        self._written: dict[str, tuple[str, bytes | None]] = {}

    def _require_small(self, size: int) -> None:
        if size > self._xml_limit:
            raise Problem(DocumentTooLarge(path=self.path, mebibytes=self._xml_limit // MIB))

    def has(self, name: str) -> bool:
        return _key(name) in self._parts or _key(name) in self._roots

    @property
    def names(self) -> list[str]:
        return list(self._parts)

    def read(self, name: str) -> bytes:
        if _key(name) in self._written:
            return self._written[_key(name)][1] or b""
        return self._read(self._parts[_key(name)])

    def _read(self, part: ZipInfo) -> bytes:
        with self._archive.open(part) as file:
            return file.read(part.file_size)  # An archive may lie about its sizes.

    def xml(self, name: str) -> bytes:
        """Return a part with the usual namespaces in the place of those of Strict Open XML."""
        self._require_small(self._parts[_key(name)].file_size)
        if b"purl.oclc.org/ooxml" not in (data := self.read(name)):
            return data
        data, count = _STRICT.subn(rb"\1%s/\2/2006/" % OPEN_XML.encode(), data)
        self._strict.update([_key(name)] * bool(count))
        return data

    def root(self, name: str) -> Element:
        """Each call gives the same tree. `save` puts its changes into the file."""
        if _key(name) not in self._roots:
            self._roots[_key(name)] = parse_xml(self.xml(name))
        return self._roots[_key(name)]

    def relations(self, name: str) -> dict[str, Relation]:
        directory, found = posixpath.dirname(name), {}
        for item in self.root(_relations_of(name)) if self.has(_relations_of(name)) else ():
            target, is_outside = item.get("Target", ""), item.get("TargetMode") == "External"
            if not is_outside:
                target = posixpath.normpath(posixpath.join("/", directory, target.replace("\\", "/"))).lstrip(
                    "/"
                )
            found[item.get("Id")] = Relation(item.get("Type", "").rpartition("/")[2], target, is_outside)
        return found

    def related(self, name: str, *kinds: str) -> Iterator[str]:
        targets = (one.target for one in self.relations(name).values() if one.kind in kinds)
        return filter(self.has, dict.fromkeys(targets))

    @property
    def main(self) -> str:
        if name := next(self.related("", "officeDocument"), ""):
            return name
        raise BadZipFile("no main part")

    def unread(self, name: str) -> PartNotRead:
        part = self._parts.get(_key(name))
        return PartNotRead(path=self.path, detail=f"{part.CRC:x}-{part.file_size}" if part else "")

    def require_unsigned(self) -> None:
        if any(name.startswith("_xmlsignatures/sig") for name in self._parts):
            raise Problem(DocumentSigned(path=self.path))

    def save(self, name: str) -> None:
        tree = self.root(name).getroottree()
        data = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
        if _key(name) in self._strict:
            data = _USUAL.sub(rb"\1http://purl.oclc.org/ooxml/\2/", data)
        self._written[_key(name)] = name, data

    def add(self, name: str, xml: str, content_type: str, owner: str, kind: str) -> None:
        """Add a part that lies beside its owner."""
        self._roots[_key(name)] = parse_xml(xml.encode())
        self._strict.update([_key(name)] * (_key(owner) in self._strict))
        types = self.root(TYPES)
        types[:] = [item for item in types if _key(item.get("PartName", "")) != _key(name)]
        etree.SubElement(types, _beside(types, "Override"), PartName=f"/{name}", ContentType=content_type)
        self.relate(owner, kind, posixpath.basename(name))
        self.save(name)
        self.save(TYPES)

    def relate(self, owner: str, kind: str, target: str, is_outside: bool = False) -> str:
        if not self.has(name := _relations_of(owner)):
            empty = f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships"/>'
            self._roots[_key(name)] = parse_xml(empty.encode())
        taken = {item.get("Id") for item in self.root(name)}
        key = next(f"rId{n}" for n in range(len(taken) + 1, 2 * len(taken) + 2) if f"rId{n}" not in taken)
        family = "http://purl.oclc.org/ooxml/officeDocument/relationships"
        values = {
            "Id": key,
            "Type": f"{family if _key(owner) in self._strict else RELATIONS}/{kind}",
            "Target": target,
        }
        mode = {"TargetMode": "External"} if is_outside else {}
        etree.SubElement(self.root(name), _beside(self.root(name), "Relationship"), values | mode)
        self.save(name)
        return key

    def remove(self, owner: str, kind: str) -> None:
        for key, relation in self.relations(owner).items():
            if relation.kind == kind:
                self._written[_key(relation.target)] = relation.target, None
                for name, attribute, value in (
                    (_relations_of(owner), "Id", key),
                    (TYPES, "PartName", relation.target),
                ):
                    root = self.root(name)
                    root[:] = [item for item in root if _key(item.get(attribute, "")) != _key(value)]
                    self.save(name)

    def packed(self) -> bytes:
        waiting = dict(self._written)
        with ZipFile(result := io.BytesIO(), "w") as archive:
            for key, part in self._parts.items():
                if (data := waiting.pop(key)[1] if key in waiting else self._read(part)) is not None:
                    archive.writestr(
                        ZipInfo(part.filename.replace("\\", "/"), part.date_time), data, part.compress_type
                    )
            for name, data in waiting.values():
                if data is not None:
                    archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
        return result.getvalue()


def _key(name: str) -> str:
    """Some programs write a name in other letter case, or with backslashes."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _relations_of(name: str) -> str:
    return posixpath.join(posixpath.dirname(name), "_rels", f"{posixpath.basename(name)}.rels")


def _beside(element: Element, name: str) -> str:
    return str(etree.QName(etree.QName(element).namespace, name))


def drawn_words(package: Package, name: str, with_figures: bool = True) -> str:
    """Return the words and figures of a chart, a diagram or a sheet's shapes."""
    if not package.has(name):
        return ""
    items = package.root(name).iter(f"{{{OPEN_XML}/drawingml/2006/main}}p", *["{*}v"] * with_figures)
    shown = (item for item in items if not any(local_name(one) == "Fallback" for one in item.iterancestors()))
    texts = ("".join(t.text or "" for t in item.iter("{*}t", "{*}v")) for item in shown)
    return "; ".join(" ".join(text.split()) for text in texts if text.strip())
