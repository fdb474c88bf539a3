"""A small model adds, drops and tidies as it rewrites a passage. Only what was asked for is kept."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ustav.core.chat.guide.ranking import EMAIL, PHONE, Word
from ustav.core.workspace.pairing import likeness, paired_by_likeness
from ustav.core.workspace.words import folded, telling_stems, with_plain_letters

ECHO_LIKENESS, SLIP_LIKENESS = 0.8, 0.88
LOST_LETTERS = 25
TOKEN = re.compile(r"\w+(?:[-@.:]\w+)*|\W")

# A line as it was and as it would be. None stands for no line.
Pair = tuple[str | None, str | None]


def _plain(line: str) -> str:
    return " ".join(with_plain_letters(line).split())


def paired(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """A line that differs only in its spaces or its «ё» counts as the old one."""
    matcher = SequenceMatcher(None, list(map(_plain, old)), list(map(_plain, new)), autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            yield from ((line, line) for line in old[old_start:old_end])
            continue
        was, now = old[old_start:old_end], new[new_start:new_end]
        for n, m in paired_by_likeness(was, now):
            yield None if n is None else was[n], None if m is None else now[m]


def difference(old: str, new: str) -> tuple[str, str, str, str]:
    """Return what stays before the changed words, those words as they were and are, and what stays after."""
    was, now = TOKEN.findall(old.strip()), TOKEN.findall(new.strip())
    start = end = 0
    while start < min(len(was), len(now)) and _plain(was[start]) == _plain(now[start]):
        start += 1
    while end < min(len(was), len(now)) - start and _plain(was[-1 - end]) == _plain(now[-1 - end]):
        end += 1
    indent, trail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
    parts = was[:start], was[start : len(was) - end], now[start : len(now) - end], was[len(was) - end :]
    before, gone, come, after = map("".join, parts)
    return indent + before, gone, come, after + trail


def _mentions(words: Sequence[Word], text: str) -> bool:
    return any(word.search(folded(text)) for word in words)


def with_changed_lines(old: Sequence[str], new: Sequence[str], words: Sequence[Word]) -> list[str]:
    """Keep the lines that were changed. If some gained a word of the request, keep only those."""
    pairs = [(was, now) for was, now in paired(old, new) if was is not None]
    changes = {
        n: difference(was, now) for n, (was, now) in enumerate(pairs) if now is not None and now != was
    }
    changes = {n: change for n, change in changes.items() if _is_a_change(*change[1:3])}
    changes = {n: (a, gone, _in_old_forms(gone, come), b) for n, (a, gone, come, b) in changes.items()}
    asked = {n: change for n, change in changes.items() if _gains(words, *change[1:3])} or changes
    return [
        asked[n][0] + asked[n][2] + asked[n][3] if n in asked else was for n, (was, _) in enumerate(pairs)
    ]


def _in_old_forms(gone: str, come: str) -> str:
    """Where a number has changed, «руб.» does not become the «рублей» of the request."""
    was, now = TOKEN.findall(gone), TOKEN.findall(come)
    if len(was) != len(now) or not any(a != b and a.isdigit() for a, b in zip(was, now, strict=True)):
        return come
    pairs = zip(was, now, strict=True)
    return "".join(a if a.isalpha() and (a.startswith(b) or b.startswith(a)) else b for a, b in pairs)


def with_exact_addresses(text: str, request: str, old: str) -> str:
    """A model miscopies a letter of a mail address or a digit of a phone number that it was given."""
    given = re.findall(f"{EMAIL}|{PHONE}", request)

    def exact(found: re.Match[str]) -> str:
        best = max(given, key=lambda one: likeness(one, found[0]), default="")
        is_slip = found[0] not in old and likeness(best, found[0]) >= SLIP_LIKENESS
        return best if is_slip and re.sub(r"\W", "", best) != re.sub(r"\W", "", found[0]) else found[0]

    return re.sub(f"{EMAIL}|{PHONE}", exact, text)


def _gains(words: Sequence[Word], gone: str, come: str) -> bool:
    return any(word.search(folded(come)) and not word.search(folded(gone)) for word in words)


def _is_a_change(gone: str, come: str) -> bool:
    """Other quotation marks are none, and neither is a line whose later sentences were left out."""
    is_style = re.sub(r"[\s\"'«»“”]", "", gone) == re.sub(r"[\s\"'«»“”]", "", come)
    return not is_style and not (len(gone) > 2 * len(come) + LOST_LETTERS and re.search(r"[.!?;] ", gone))


def with_added_lines(
    old: Sequence[str], new: Sequence[str], request: str, words: Sequence[Word]
) -> list[str]:
    """Keep the new lines that hold a word of the request, and are no copy of it or of an old line."""
    known, lines = {_plain(line) for line in old}, list[str]()
    for was, now in paired(old, new):
        lines += [was] if was is not None else []
        if now is None or now == was or _plain(now) in known or not _mentions(words, now):
            continue
        if was is not None and now.startswith(was.rstrip(" ,.;")):  # The list is written along one line.
            lines[-1] = now
        elif was is None or likeness(was, now) < ECHO_LIKENESS:
            lines += [now] * (likeness(folded(request), folded(now)) < 0.9)
            known.add(_plain(now))
    return lines


def without_removed(old: Sequence[str], new: Sequence[str], words: Sequence[Word], request: str) -> list[str]:
    """Let go the lines, or the parts of lines, that share the most whole words with the request."""
    pairs = [(was, now) for was, now in paired(old, new) if was is not None]
    cuts, stems = [difference(was, now or "") for was, now in pairs], set(telling_stems(request))
    shares = [
        1 + bool(stems.intersection(telling_stems(gone)))
        if _mentions(words, gone) and not re.search(r"\w", come)
        else 0
        for _, gone, come, _ in cuts
    ]
    lines = []
    for (was, now), (before, _, come, after), share in zip(pairs, cuts, shares, strict=True):
        if share < max(1, *shares):
            lines.append(was)
        elif now is not None:
            lines.append(before + come + after)
    return lines


def with_changed_code(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Keep the new code, but not a cut at either end, added comments, or an example of use after it."""
    lines: list[str] = []
    opcodes = SequenceMatcher(
        None, [line.rstrip() for line in old], [line.rstrip() for line in new]
    ).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        was, now = old[old_start:old_end], new[new_start:new_end]
        is_cut = tag == "delete" and (not old_start or old_end == len(old))
        is_example = tag == "insert" and any(
            re.match(r"print\(|assert |# (?:Example|Test|Пример)", n) for n in now
        )
        is_remark = all(re.match(r"\s*(?:#|//|$)", line) for line in (*was, *now))
        lines += was if tag == "equal" or is_cut or is_example or is_remark else now
    return lines


def is_well_formed(name: str, text: str) -> bool:
    try:
        if name.lower().endswith(".py"):
            ast.parse(text)
        elif name.lower().endswith(".json"):
            json.loads(text)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True
