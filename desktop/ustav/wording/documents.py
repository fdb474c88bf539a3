"""The parts of a document and its numbers are put into the user's language."""

import re

from ustav.wording.language import language, tr


def describe_part(part: str) -> str:
    """`part` is a kind, such as "footnote", and may have a number after a colon."""
    kind, _, number = part.partition(":")
    return f"{tr(kind).capitalize()} {number}".strip()


def local_number(text: str) -> str:
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text) if language() == "ru" else text
