"""Word stores no clause numbers. They are counted here as it counts them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ustav.core.documents.package import Element, Package
from ustav.core.documents.word.names import W, child, is_on, number_of, value_of
from ustav.core.documents.word.styles import Styles

BULLET, LEVELS = "•", 9
_LATIN, _RUSSIAN = "abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыэюя"
_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


def spelled(number: int, form: str) -> str:
    """`form` is one of Word's names, such as `russianLower`. One that is not known gives digits."""
    text, kind = str(number), form.lower()
    if 0 < number < 4000 and kind.endswith("roman"):
        text = ""
        for worth, letters in _ROMAN:
            count, number = divmod(number, worth)
            text += letters * count
    elif 0 < number < 4000 and (kind.endswith("letter") or kind.startswith("russian")):
        alphabet = _RUSSIAN if kind.startswith("russian") else _LATIN
        rounds, place = divmod(number - 1, len(alphabet))
        text = alphabet[place] * (rounds + 1)
    elif kind in ("decimalzero", "none"):
        text = "" if kind == "none" else text.zfill(2)
    return text.upper() if "upper" in kind else text


class Numbering:
    def __init__(self, package: Package, styles: Styles) -> None:
        part, self._styles = next(package.related(package.main, "numbering"), ""), styles
        items = list(package.root(part)) if part else []
        self._schemes = {one.get(W + "abstractNumId"): one for one in items if one.tag == W + "abstractNum"}
        self._lists = {one.get(W + "numId"): one for one in items if one.tag == W + "num"}
        self._levels: dict[str, tuple[Element, dict[int, Element]]] = {}
        # Lists of one scheme share their counters.
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarts = {
            (key, level): start
            for key, one in self._lists.items()
            for level, override in _by_level(one, "lvlOverride").items()
            if (start := number_of(override, "startOverride")) is not None
        }

    def _levels_of(self, key: str) -> tuple[Element, dict[int, Element]]:
        if key not in self._levels:
            scheme = self._schemes.get(value_of(own := self._lists.get(key), "abstractNumId"))
            if link := value_of(scheme, "numStyleLink"):
                linked = self._lists.get(value_of(self._styles.by_id.get(link), "pPr", "numPr", "numId"))
                scheme = self._schemes.get(value_of(linked, "abstractNumId"))
            overrides = ((n, child(one, "lvl")) for n, one in _by_level(own, "lvlOverride").items())
            levels = _by_level(scheme, "lvl") | {n: level for n, level in overrides if level is not None}
            self._levels[key] = scheme, levels
        return self._levels[key]

    def next_label(self, properties: Sequence[Element]) -> tuple[str, int]:
        """Count a paragraph with these properties, its own first. Return its number and its depth from 1."""
        own = [found for one in properties if (found := child(one, "numPr")) is not None]
        key = next(filter(None, (value_of(one, "numId") for one in own)), "")
        scheme, levels = self._levels_of(key)
        depth = next((n for one in own if (n := number_of(one, "ilvl")) is not None), None)
        if depth is None and levels:
            ids = [
                style.get(W + "styleId") for style in self._styles.chain(value_of(properties[0], "pStyle"))
            ]
            depth = next((n for one in ids for n, lvl in levels.items() if value_of(lvl, "pStyle") == one), 0)
        if depth not in levels or depth is None:
            return "", 0
        counts, level = self._counts[scheme], levels[depth]
        starts = {n: number_of(one, "start") or 0 for n, one in levels.items()}
        for above in range(depth):  # A level that was skipped counts as begun.
            counts[above] = self._restarts.pop((key, above), counts.get(above, starts.get(above, 1)))
        counts[depth] = self._restarts.pop((key, depth), counts.get(depth, starts[depth] - 1) + 1)
        for below in range(depth + 1, LEVELS):
            restart = number_of(levels.get(below), "lvlRestart")
            if restart is None or depth < restart:
                counts.pop(below, None)
        if value_of(level, "numFmt") == "bullet":
            return BULLET, depth + 1

        def number(found: re.Match[str]) -> str:
            form = value_of(levels.get(n := int(found[1]) - 1), "numFmt") or ""
            return spelled(counts.get(n, starts.get(n, 1)), "" if is_on(level, "isLgl") else form)

        return " ".join(re.sub(r"%([1-9])", number, value_of(level, "lvlText") or "").split()), depth + 1


def _by_level(owner: Element, name: str) -> dict[int, Element]:
    items = owner.iterchildren(W + name) if owner is not None else ()
    return {int(level): item for item in items if (level := item.get(W + "ilvl", "")).isdecimal()}
