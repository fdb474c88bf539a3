"""Word and Excel files written as XML, and a way to look into them that shares no code with Ustav's."""

import io
from zipfile import ZipFile

import docx
import openpyxl
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from lxml import etree

from support.documents import saved

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" xmlns:mc="{SCHEMAS}/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def r(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*content, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(one if one[:1] == '<' else r(one) for one in content)}</w:p>"


def clause(level, *content, key=1):
    return p(*content, look=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>')


def cell(content, look=""):
    inner = content if content[:1] == "<" else p(*filter(None, [content]))
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{inner}</w:tc>"


def table(*rows):
    made = ("".join(one if one.startswith("<w:tc>") else cell(one) for one in row) for row in rows)
    grid, body = "<w:gridCol/>" * len(rows[0]), "".join(f"<w:tr>{row}</w:tr>" for row in made)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def scheme(*levels, more=""):
    """Each level is its format and its text. The list has the ID 1."""
    made = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(levels)
    )
    one = '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    return f'<w:abstractNum w:abstractNumId="0">{made}</w:abstractNum>{one}{more}'


CLAUSES = scheme(("decimal", "%1."), ("decimal", "%1.%2."), ("russianLower", "%3)"))


def word(*body, numbering=CLAUSES, settings="", **parts):
    """Each further keyword is a part, such as `footnotes` or `header`. `rId900` is a link."""
    document = docx.Document()
    for element, xml in ((document.element.body, "".join(body)), (document.settings.element, settings)):
        element[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))
    document.part.numbering_part.element[:] = list(parse_xml(f"<w:body {NAMESPACES}>{numbering}</w:body>"))
    relations = f"{SCHEMAS}/officeDocument/2006/relationships"
    document.part.rels.add_relationship(f"{relations}/hyperlink", "https://example.com/a", "rId900", True)
    for kind, xml in parts.items():
        name = {"header": "hdr", "footer": "ftr"}.get(kind, kind)
        content_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
        blob = f"<w:{name} {NAMESPACES}>{xml}</w:{name}>".encode()
        document.part.relate_to(Part(PackURI(f"/word/{kind}.xml"), content_type, blob), f"{relations}/{kind}")
    return saved(document)


def workbook(*rows, prepare=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Прайс"
    for row in rows:
        book.active.append(row)
    prepare(book.active)
    return saved(book)


def parts_of(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name.replace("\\", "/"): archive.read(name) for name in archive.namelist()}


def packed(parts):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def patched(data, part, *pairs):
    """Each pair is a text of this part, and what it becomes."""
    parts = parts_of(data)
    for old, new in pairs:
        assert old.encode() in parts[part], old
        parts[part] = parts[part].replace(old.encode(), new.encode())
    return packed(parts)


def _name(element):
    return etree.QName(element).localname


def letters_of(xml, rejected=False):
    """Return each letter of a Word part with its formatting, with all changes accepted or rejected."""
    gone, letters = "ins" if rejected else "del", []
    for paragraph in etree.fromstring(xml).iter("{*}p"):
        above = list(paragraph.iterancestors())
        if any(_name(one) == "Fallback" or one.find(f"{{*}}trPr/{{*}}{gone}") is not None for one in above):
            continue
        for text in paragraph.iter("{*}t", "{*}delText", "{*}tab", "{*}br"):
            is_own = next(text.iterancestors("{*}p")) is paragraph and _name(text.getparent()) == "r"
            if is_own and gone not in map(_name, text.iterancestors()):
                look = [
                    (_name(one), sorted(one.attrib.items())) for one in text.getparent().iterfind("{*}rPr/*")
                ]
                own = {"tab": "\t", "br": "\v"}.get(_name(text), text.text or "")
                letters += ((letter, [one for one in look if one[0] != "rPrChange"]) for letter in own)
        if paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{gone}") is None:
            letters.append(("\n", []))
    return letters


def text_of(data, part="word/document.xml", rejected=False):
    return "".join(letter for letter, _ in letters_of(parts_of(data)[part], rejected))
