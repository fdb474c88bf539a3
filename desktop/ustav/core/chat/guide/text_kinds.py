"""A request names the kind of text that it wants, and may name others that the text is to be made from."""

import re

from msgspec import Struct

from ustav.core.documents.formats import PDF, WORD

PROSE = (".txt", ".md", *WORD, *PDF)
# Only the object of the verb counts, and «версию письма» or "a summary of the report" is not one.
_KIND = re.compile(
    r"(?i)(?<!\bна )\b(?P<object>письмо|(?:заявл|объявл|приглаш)ение|отч[её]т|протокол|акт|приказ|сч[её]т"
    r"|(?:замет|запис|памят)ку)\b"
    r"|\bв (?P<among>объявлени)ях\b"
    r"|\b(?:an?|new) (?:\w+ )?(?P<english>letter|note|memo|report|invoice|announcement|notice|invitation)\b"
)


class KindOfText(Struct, frozen=True):
    name: str
    # These are the request's words after it.
    rest: str


def kind_asked_for(request: str) -> KindOfText | None:
    if not (found := _KIND.search(request)):
        return None
    if found["among"]:
        return KindOfText("Объявление", "")
    name = re.sub("ку$", "ка", (found["object"] or found["english"]).lower())
    return KindOfText(name.capitalize(), request[found.end() :])
