"""These are the names in a Word file's XML, and the ways to read a property."""

from lxml import etree

from ustav.core.documents.package import OPEN_XML, Element

NAMESPACE = f"{OPEN_XML}/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
P, RUN, TEXT, ROW, CELL, TABLE = (W + name for name in ("p", "r", "t", "tr", "tc", "tbl"))
P_PROPERTIES, RUN_PROPERTIES, VALUE = W + "pPr", W + "rPr", W + "val"
INSERTIONS, DELETIONS = (W + "ins", W + "moveTo"), (W + "del", W + "moveFrom")
OFF = ("0", "false", "off", "none")


def child(element: Element, *names: str) -> Element:
    """Return the element at the end of this way down, or None."""
    for name in names:
        if element is None:
            break
        element = next(element.iterchildren(W + name), None)
    return element


def value_of(element: Element, *names: str) -> str | None:
    found = child(element, *names)
    return None if found is None else str(found.get(VALUE, ""))


def number_of(element: Element, *names: str) -> int | None:
    value = value_of(element, *names) or ""
    return int(value) if value.isdecimal() else None


def is_on(element: Element, *names: str) -> bool:
    return (value := value_of(element, *names)) is not None and value not in OFF


def new(name: str, *children: Element, **values: object) -> Element:
    element = etree.Element(
        W + name, {W + key: str(value) for key, value in values.items()}, {"w": NAMESPACE}
    )
    element.extend(children)
    return element
