"""A value may have the escapes of JSON, HTML or a regular expression, or stand on a form's blanks."""

import re
from bisect import bisect_right

from msgspec import Struct

from ustav.core.late_patterns import late_pattern

_ESCAPE = late_pattern(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|\\([^\w\n\\])|&nbsp;|&#160;| ?_{2,} ?")


class Unescaped(Struct, frozen=True):
    text: str
    # After each of these places in `text`, the original is ahead by the number at the same place of `shifts`.
    places: list[int]
    shifts: list[int]

    def in_original(self, place: int) -> int:
        return place + self.shifts[bisect_right(self.places, place) - 1]


def unescaped(text: str) -> Unescaped:
    places, shifts = [0], [0]

    def letter(found: re.Match[str]) -> str:
        places.append(found.start() - shifts[-1] + 1)
        shifts.append(shifts[-1] + len(found[0]) - 1)
        return chr(int(found[1], 16)) if found[1] else found[2] or " "

    return Unescaped(_ESCAPE.sub(letter, text), places, shifts)
