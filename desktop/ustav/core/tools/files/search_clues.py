"""The plain words of a search pattern are used to rule a text out.

The regex engine is slow when it ignores case, most of all with `a|b`, and most files hold no match.
"""

import re

# Capital and small Russian letters differ in UTF-8 by D0 or D1, and by the high bits of the next byte.
_FOLD = bytes(
    0x80 | byte & 0x0F if 0x80 <= byte < 0xC0 else 0xD0 if byte == 0xD1 else byte
    for byte in bytes(range(256)).lower()
).replace(b"\x81", b"\x85")  # This makes «ё» the same as «е».
# Letters that the engine also takes for a Latin or Russian one or a space, and that `_FOLD` does not.
_LOOKALIKES = {"i": "\u0130\u0131", "k": "\u212a", "s": "\u017f", "в": "\u1c80", "д": "\u1c81", "о": "\u1c82"}
_LOOKALIKES |= {"с": "\u1c83", "т": "\u1c84\u1c85", "ъ": "\u1c86", " ": "\u00a0\u202f"}
_FOLDABLE = re.compile(r"[ -~\u0400-\u045f]")
_TOKEN = re.compile(
    r"""(?P<repeat> [*+?] | \{\d+(?:,\d*)?\} )
      | (?P<open> \(\?: | \((?![?*]) ) | (?P<close> \) ) | (?P<either> \| )
      | (?P<unspelled> [.^$] | \\[wWdDsSbBnt] | \[\^?+ (?: \\. | [^\[\]\\] )+ \] )
      | (?P<letter> \\[^\w] | [^\\\[{(] )
      | (?P<unknown> . )""",
    re.VERBOSE | re.DOTALL,
)

Words = frozenset[str]
_ANYTHING: Words = frozenset({""})


class Clues:
    """The pattern must compile. Its clues may let a text without a match through, but never the reverse."""

    def __init__(self, pattern: str) -> None:
        # Ten times as fast here as the methods of `bytes`, which took a quarter of a search's time.
        from stringzilla import contains, translate

        self._contains, self._translate = contains, translate
        tokens = list(_TOKEN.finditer(pattern.removeprefix("(?i)")))
        known = all(token.lastgroup != "unknown" for token in tokens)
        words = _needed(tokens[::-1]) if known else _ANYTHING
        self.pattern, self.rule_nothing_out = pattern, "" in words
        self._words = [word.encode().translate(_FOLD) for word in words]
        self._lookalikes = "".join(_LOOKALIKES.get(letter, "") for letter in set("".join(words).lower()))

    def may_be_in(self, data: bytes) -> bool:
        """Most files are UTF-8, and can be ruled out before they go through the decoder."""
        try:
            return self.are_in(data.decode(), data)
        except UnicodeDecodeError:
            return True

    def are_in(self, text: str, as_utf8: bytes = b"") -> bool:
        folded = self._translate(as_utf8 or text.encode(errors="replace"), _FOLD)
        # Plain loops: with `any`, the generators would cost as much as the looking.
        for word in self._words:
            if not word or self._contains(folded, word):
                return True
        for letter in self._lookalikes:  # noqa: SIM110
            if letter in text:
                return True
        return False


def _needed(waiting: list[re.Match[str]]) -> Words:
    """Return words of which each match holds one.

    Take tokens from the end of `waiting`, up to the group's end.
    """
    branches: list[list[Words]] = [[_ANYTHING]]
    run = ""
    while waiting and (token := waiting.pop()).lastgroup != "close":
        words = _needed(waiting) if token.lastgroup == "open" else _ANYTHING
        optional = bool(waiting) and waiting[-1].lastgroup == "repeat"
        spelled = token.lastgroup == "letter" and not optional and _FOLDABLE.match(token[0][-1])
        run = run + token[0][-1] if spelled else ""
        if token.lastgroup == "either":
            branches.append([_ANYTHING])
        elif not optional:
            branches[-1].append(frozenset({run}) if spelled else words)
    best = (max(branch, key=lambda words: min(map(len, words))) for branch in branches)
    return frozenset[str]().union(*best)
