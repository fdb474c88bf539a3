"""This module finds the faults that a rule's text shows by itself."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from ustav.core.documents.markdown import without_code
from ustav.core.late_patterns import late_pattern
from ustav.core.notices.doctor import InvisibleCharacter, LooksLikeKey, MergeConflict, VagueLine
from ustav.core.notices.notice import Notice

MAX_MARKS = 100
# A joiner belongs in an emoji and in some scripts, and only hides something between these letters.
INVISIBLE = late_pattern(
    r"[\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff]"
    r"|[\u200c-\u200f](?<=[a-zA-Zа-яА-ЯёЁ].)"
    r"|[\U000e0000-\U000e007f](?<![\U0001f3f4\U000e0000-\U000e007f].)[\U000e0000-\U000e007f]*"
)
_KEY = late_pattern(
    r"\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|hf_|AIza|AKIA|AQVN|y0_)([\w-]{16,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----\s+(\S{40,})"
)
_LONG_WORD = late_pattern(r"[A-Za-z0-9_+/-]{18}")
_ASSIGNED = late_pattern(
    r"(?:password|passwd|secret|token|api[_ -]?key|пароль|токен)(?:_\w+| (?:от|для|к|for|to) [^\n:=]{1,24})?"
    r"[\"'*]* ?[:=][ \t]*[\"'`]?([^\s\"'`,;]{8,})"
)
_MADE_UP = late_pattern(
    r"xxx|\.\.\.|[<>{}()\[\]$*/]|example|your|test|dummy|fake|secret|passw|123|abc", re.IGNORECASE
)
_GOOD = (
    r"(?:(?:and |easily )*(?:good|clean|clear|nice|(?:high-)?quality|readable|maintainable|efficient|elegant"
    r"|robust|proper|well-\w+|performant|scalable|correct|concise|secure|testable),? ?)+"
)
_GOOD_RU = (
    r"(?:(?:и )?(?:хорош|чист|качественн|красив|понятн|читаем|аккуратн|правильн|эффективн|грамотн)\w+,? ?)+"
)
# A language or a framework: naming it says no more about what to do.
_TOPIC = r"(?:(?!naming )[\w.#+'-]+ ){0,2}"
_CHORE = r"(?:error handling|security|logging|performance|testing|documentation)(?: and logging)?"
_VAGUE = late_pattern(
    "(?:always |please |всегда |пожалуйста,? )?(?:"
    + "|".join(
        [
            rf"(?:write|produce) {_GOOD}(?:[\w.#+-]+ )?code",
            rf"(?:keep|make|ensure) (?:the |your |all )?code (?:is )?{_GOOD}",
            rf"(?:follow|use|apply|adhere to) {_TOPIC}(?:conventions and )?(?:best|good) practices"
            r"(?: and (?:conventions|patterns))?",
            rf"(?:implement|use|ensure|add) (?:proper|appropriate|good) {_CHORE}",
            r"(?:handle errors|format code|test) (?:properly|appropriately|well|thoroughly)",
            r"(?:ensure|maintain) (?:high )?(?:code )?quality|optimi[sz]e (?:for )?performance",
            r"do your best|be careful|be smart|use common sense|do(?:n't| not) make mistakes|avoid bugs",
            rf"пи(?:ши|шите|сать) {_GOOD_RU}код|код должен быть {_GOOD_RU}",
            r"(?:следуй|следовать|используй|соблюдай|придерживайся)(?:те)? "
            r"(?:лучши\w+ практик\w*|best practices)",
            r"делай (?:всё |все )?(?:хорошо|правильно|качественно)|не (?:делай|допускай) ошибок",
            r"будь внимател\w+|старайся",
        ]
    )
    + ")"
)
_HEADER = late_pattern(r"\s*---[ \t]*\n((?:[A-Za-z][\w-]*:.*\n(?:[ \t-]+\S.*\n)*?)+)---[ \t]*(?:\n|\Z)")
_PATH = late_pattern(r"`([^`\s]+/[^`\s]*)`|\]\((?:mdc:)?([^)\s#]+)(?:#[^)]*)?\)")
_PLAIN_PATH = late_pattern(r"(?![\w-]+\.(?:com|org|io|ru|dev|net)/)[\w./-]+(?:\.[A-Za-z]\w{0,4}|/)")
# A line with such a word speaks of a file that need not be there.
_NOT_YET = late_pattern(
    r"e\.g|example|such as|like |creat|generat|output|save|writ|\bif\b|\bnot?\b|never|instead"
    r"|\b(?:place|put|store|add|keep|include|import|define|use|go(?:es)?|should|must|new|name)\b|\bor\b"
    r"|:\s*$"  # It introduces a sample.
    r"|клади|полож|помещ|храни|добав|подключ|наприм|созда|сохран|запис|если|\bне\b|вместо",
    re.IGNORECASE,
)


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1


def as_whole(path: str) -> re.Pattern[str]:
    """Make an expression that finds a path or a pattern where it is no part of a longer one."""
    return re.compile(rf"(?<![\w/.*-]){re.escape(path)}(?![\w/*-]|\.\w)")


def invisible(text: str) -> Iterator[Notice]:
    if not text.isascii() and (found := INVISIBLE.search(text)):
        name = f"U+{ord(found[0][0]):04X}"
        yield InvisibleCharacter(
            name=name, line=line_at(text, found.start()), detail=unicodedata.name(found[0][0], "")
        )


def keys(text: str) -> Iterator[Notice]:
    """The notice does not repeat the key."""
    known = _KEY.finditer(text) if _LONG_WORD.search(text) else ()
    for found in (*known, *_ASSIGNED.finditer(text.lower())):
        value = found[found.lastindex or 0]
        random = (
            re.search(r"\d", value)
            and re.search(r"[^\W\d]", value)
            and not re.search(r"^[\w.]+\.\D+$", value)
        )
        if random and not _MADE_UP.search(value):
            yield LooksLikeKey(line=line_at(text, found.start()))
            return


def vague(text: str) -> Iterator[Notice]:
    """Report a vague line only if it says nothing else and has no details under it."""
    lines = (without_code(text) if "```" in text or "~~~" in text else text).split("\n")
    for number, line in enumerate(lines):
        said = line.lstrip(" \t-*+0123456789.)").rstrip(" \t.!*")
        if len(said) < 90 and _VAGUE.fullmatch(said.lower()):
            below = "".join(lines[number + 1 : number + 2])
            if len(below) - len(below.lstrip()) <= len(line) - len(line.lstrip()) or not below.strip():
                yield VagueLine(text=said, line=number + 1)


def second_header(body: str) -> re.Match[str] | None:
    return _HEADER.match(body)


def mentioned_paths(text: str) -> Iterator[tuple[str, int]]:
    """Give each mentioned path with its line, but only if the text takes the path to exist."""
    fenced = False
    for number, line in enumerate(text.split("\n"), 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and ("`" in line or "](" in line):
            for found in _PATH.finditer(line):
                name = found[1] or found[2]
                plain = _PLAIN_PATH.fullmatch(name) and not re.search(r"^/|\.\.\.|path/to|^[^/]+/$", name)
                if plain and not _NOT_YET.search(_PATH.sub("", line)):
                    yield name, number


def conflicts(text: str) -> Iterator[Notice]:
    marks = re.finditer(r"(?m)^(<{7}|={7}|>{7})(?: .*)?$", without_code(text)) if "<<<<<<<" in text else ()
    found = [(one[1][0], line_at(one.string, one.start())) for one in islice(marks, MAX_MARKS)]
    if (place := "".join(sign for sign, _ in found).find("<=>")) >= 0:
        yield MergeConflict(line=found[place][1])
