"""An equation is written on one line, and a letter of a symbol font as the letter that it shows."""

import re

from ustav.core.documents.package import Element, local_name
from ustav.core.documents.word.names import DELETIONS

_SYMBOL = dict(
    zip(
        "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghijklmnopqrstuwxyz-£¥®°±³´·¸¹º»åÖ",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηιϕκλμνοπθρστυωξψζ−≤∞→°±≥×•÷≠≡≈∑√",
        strict=True,
    )
)
_WINGDINGS = dict(zip("o¨qxýþüû§(*àè", "☐☐☐☒☒☑✓✗▪☎✉→→", strict=True))
# Each takes the parts of its element by their names.
_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "limLow": "{e}_{lim}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
}


def symbol(font: str, code: str) -> str:
    """Return nothing for a sign that is not known."""
    if (number := int(code, 16)) > 0xFF and number >> 8 != 0xF0:
        return chr(number)
    letter = chr(number & 0xFF)
    if font == "Symbol":
        return _SYMBOL.get(letter, letter if " " <= letter <= "?" else "")
    return _WINGDINGS.get(letter, "") if font == "Wingdings" else ""


def equation(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or element.tag in DELETIONS:
        return ""
    parts = [(local_name(part), equation(part)) for part in element]
    named = {key: text if re.fullmatch(r"[\w.,]*|\([^()]*\)", text) else f"({text})" for key, text in parts}
    items = [text for key, text in parts if key in ("e", "mr")]
    if form := _FORMS.get(name):
        return re.sub(r"{(\w+)}", lambda found: named.get(found[1], ""), form)
    if name == "nary":
        limits = "".join(sign + named[key] for key, sign in (("sub", "_"), ("sup", "^")) if named.get(key))
        return f"{_sign(element, 'chr', '∫')}{limits} {named.get('e', '')}"
    if name == "d":
        inner = _sign(element, "sepChr", "|").join(items)
        return _sign(element, "begChr", "(") + inner + _sign(element, "endChr", ")")
    if name in ("m", "mr", "eqArr"):
        return (", " if name == "mr" else "; ").join(items)
    return "".join(text for _, text in parts) + (_sign(element, "chr", "\u0302") if name == "acc" else "")


def _sign(element: Element, name: str, usual: str) -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return usual if found is None else str(next(iter(found.attrib.values()), usual))
