"""A paragraph or a run takes from its style whatever it does not say itself."""

import re
from collections.abc import Iterator

from ustav.core.documents.model import PLAIN, Look
from ustav.core.documents.package import Element, Package
from ustav.core.documents.word.names import OFF, VALUE, W, child, number_of, value_of

MAX_ANCESTORS = 20
_LOOKS = {
    W + "b": Look.BOLD,
    W + "i": Look.ITALIC,
    W + "u": Look.UNDERLINED,
    W + "strike": Look.STRUCK,
    W + "dstrike": Look.STRUCK,
    W + "vanish": Look.HIDDEN,
}
_HEIGHTS = {"superscript": Look.RAISED, "subscript": Look.LOWERED}


class Styles:
    def __init__(self, package: Package) -> None:
        self.part = next(package.related(package.main, "styles"), "")
        styles = package.root(self.part).iterchildren(W + "style") if self.part else ()
        self.by_id: dict[str | None, Element] = {style.get(W + "styleId", ""): style for style in styles}
        self._looks: dict[tuple[str | None, Look], Look] = {}

    def chain(self, style_id: str | None) -> Iterator[Element]:
        """Give a style and those that it is based on, the nearest first."""
        for _ in range(MAX_ANCESTORS):
            if (style := self.by_id.get(style_id)) is None:
                return
            yield style
            style_id = value_of(style, "basedOn")

    def paragraph_properties(self, properties: Element) -> list[Element]:
        inherited = (child(style, "pPr") for style in self.chain(value_of(properties, "pStyle")))
        return [one for one in (properties, *inherited) if one is not None]

    def heading_level(self, properties: Element) -> int:
        for style in self.chain(value_of(properties, "pStyle")):
            if found := re.fullmatch(r"heading (\d)|title", (value_of(style, "name") or "").lower()):
                return int(found[1] or 1)
        level = number_of(properties, "outlineLvl")
        return level + 1 if level is not None and level < 9 else 0

    def look_of_style(self, style_id: str | None, look: Look = PLAIN) -> Look:
        if (key := (style_id, look)) not in self._looks:
            for style in reversed(list(self.chain(style_id))):
                look = _with(child(style, "rPr"), look)
            self._looks[key] = look
        return self._looks[key]

    def look_of_run(self, properties: Element, inherited: Look) -> Look:
        if properties is None:
            return inherited
        return _with(properties, self.look_of_style(value_of(properties, "rStyle"), inherited))


def _with(properties: Element, look: Look) -> Look:
    for item in properties if properties is not None else ():
        if flag := _LOOKS.get(item.tag):
            look = look & ~flag if item.get(VALUE) in OFF else look | flag
        elif item.tag == W + "vertAlign":
            look = look & ~(Look.RAISED | Look.LOWERED) | _HEIGHTS.get(item.get(VALUE), PLAIN)
    return look
