"""The checks that a rule's sentences ask for are read from their Russian or English wording."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from ustav.core.checks.check import Checks
from ustav.core.checks.kinds.hide_personal import EVERY_KIND
from ustav.core.checks.name_examples import with_figures
from ustav.core.checks.registry import read_checks
from ustav.core.checks.text_check import ANSWERS, BOTH, FILES
from ustav.core.notices.notice import Problem
from ustav.core.workspace.patterns import pattern_for
from ustav.core.workspace.words import folded, stem_pattern, telling_stems

MAX_LETTERS, MAX_ORDER_LETTERS, SHORT_WORDS = 4000, 300, 100
_QUOTED = re.compile(
    r"«((?:[^«»]|«[^«»]*»)+)»|“([^”]+)”|„([^“]+)“|\"([^\"\n]+)\"|`([^`\n]+)`|(?<!\w)['‘]([^'’\n]+)['’](?!\w)"
)
# Each quotation is taken out of its sentence, and its number is left in these brackets.
_Q = r"⟦\d+⟧"
_ONE = rf"(?:{_Q}|[^\W\d_]+)"
_LIST = rf"{_Q}(?:,? (?:(?:и|или|ни|and|or|nor) )?{_Q})*"
_NOT = r"(?:никогда не|больше не|не надо|не нужно|не|нельзя|never|do not|don['’]t|stop|no more)"
_SAY = r"(?:пиш|писа|напиш|говор|использ|употребл|называ|вставля|say|writ|us[ei]|call|mention)\w*"
_TERM = r"(?:(?:the )?(?:слов|выражени|фраз|оборот|термин|word|phrase|term)\w*:? )?"
_PAIRS = (
    rf"(?P<word>{_Q}) {_NOT} {_SAY}(?:,| [—–-]) (?:только|а|only) (?P<use>{_Q})",
    rf"(?:вместо|instead of|in (?:the )?place of) {_TERM}(?P<word>{_Q}),? (?:[^⟦,]{{0,30}} )?(?P<use>{_Q})",
    rf"вместо слова (?P<word>\w+) {_SAY} {_TERM}(?P<use>\w+)",
    rf"(?P<use>{_Q}),? (?:а не|но не|не|вместо|not|never"
    rf"|instead of|rather than|and not) {_TERM}(?P<word>{_LIST})",
    rf"(?:заменя\w+|замени\w*|replace|change) {_TERM}(?P<word>{_Q}) (?:на|словом|with|by|to) (?P<use>{_Q})",
    rf"{_NOT} (?:{_SAY} )?{_TERM}(?P<word>{_Q})(?:[,;:]| [—–-]) (?:а "
    rf"|but |only |только )?(?:{_SAY} )?(?<![,;:] )(?P<use>{_Q})",
    r"^(?:всегда |always )?(?:пиши|говори|say|write) (?P<use>[^\W\d]+),? (?:а не|not) (?P<word>[^\W\d]+)\W*$",
    rf"(?P<word>{_Q}) ?(?:→|->) ?(?P<use>{_Q})",
)
_BANS = (
    rf"(?:{_NOT} (?:\w+ ){{0,2}}{_SAY}|избега\w+|avoid|запрещ\w+"
    r"|\bban(?:ned)?|forbidden|никаких|не должно быть|без(?= слов)|\bno(?= ⟦))"
    rf"(?: [^\W\d]+){{0,3}}:? (?P<word>{_LIST})",
    rf"(?P<word>{_LIST}) (?:[—–-] )?(?:{_NOT} {_SAY}|запрещ"
    r"|под запретом|(?:is|are) (?:banned|forbidden|not allowed))",
    rf"(?:{_NOT} {_SAY}|избега\w+|avoid) (?:the )?(?:слов[оа]?|words?):? "
    r"(?P<word>[^\W\d]+(?:(?:, | (?:и|или|and|or) )[^\W\d]+)*)(?: (?:в|in) [\w ]+)?\W*$",
    r"(?:запрещен\w* слова|стоп-слова|(?:banned|forbidden) words): (?P<word>[^⟦]+?)\W*$",
    rf"^{_NOT} (?:say|говори) (?P<word>[^\W\d]+(?:, [^\W\d]+)+,? (?:или|or) [^\W\d]+(?: [^\W\d]+)?)\W*$",
)
_NUMBERS = {
    word: number
    for number, words in {
        10: "десяти ten",
        20: "двадцати twenty",
        30: "тридцати thirty",
        50: "пятидесяти fifty",
        100: "ста hundred",
        200: "двухсот",
        300: "трехсот",
    }.items()
    for word in words.split()
}
_LENGTH = re.compile(
    r"(?:не (?:\w+ )?(?:более|больше|длиннее|превыша\w+)|\bдо|максимум"
    r"|уклад\w+ в|в пределах|at most|(?:no|not|never) (?:\w+ ){0,2}than"
    r"|under|within|up to|max\w*|below|exceed|(?:keep|limit) [\w ]+ "
    rf"to)(?: чем| в| an?| of)* (\d+|{'|'.join(_NUMBERS)}) (?:слов|words)"
)
_KINDS = {
    "phone": "телефон|phone",
    "email": r"почт[аыуе]|e-?mail|имейл|емейл|mail address",
    "passport": "паспорт|passport",
    "snils": "снилс|snils",
    "inn": r"\bинн\b|\binn\b|tax (?:id|number)",
    "card": (
        r"(?:номер\w*|банковск\w+|данн\w+) (?:\w+ )?карт"
        r"|(?:credit|bank|debit) card|card (?:number|detail)"
    ),
}
_HIDING = re.compile(
    rf"\b(?:скрыва|скрой|прячь|маскир|обезлич|hide|mask|redact|anonymi[sz])|\b{_NOT} (?:\w+ "
    r")?(?:отправ|переда|показыва|видеть|уход|send|shar|show|see|leak|leave|reach)|\bsend no\b"
)
_FILE = r"[\w.*/-]*[\w*]\.[a-z]{1,5}\b|[\w.-]+/\**"
_OF_ANSWERS = re.compile(
    r"\b(?:ответ(?!ств)|отвеча|в чате|answer|repl(?:y|ies)|respon[ds](?!ib)|in (?:the )?chat)"
)
_OF_FILES = re.compile(
    r"\b(?:файл|документ|пис[ье]м|договор|отчет|акт|текст|files?|documents?|letters?|contracts?|reports?|texts?|emails?)"
)
_STANDING = re.compile(
    r"(?i)\b(?:никогда|всегда|впредь|отныне|больше не|с этого момента|на будущее"
    r"|never|always|from now on|in (?:the )?future|stop (?:say|writ|us)ing)\b"
)
_AN_ORDER = re.compile(
    r"(?i)^\W*(?:нет\W+|no\W+|пожалуйста\W+|please\W+)*(?:не "
    r"|don['’]t |do not |пиши |говори |say |избегай |avoid )"
)
Wanted = tuple[str, object]


class _Sentence:
    def __init__(self, text: str, quotes: Sequence[str]) -> None:
        self._quotes, self._typed = quotes, " ".join(text.split())
        self._text = folded(self._typed)
        self._is_russian = bool(re.search("[а-я]", self._text))
        self._text = re.sub(
            r"\b(?:не забы\w+|не забудь\w*|(?:don['’]t|do not|never) forget(?: to)?)",
            "обязательно",
            self._text,
        )
        self._text = re.sub(r"(?<=\d)[ ,](?=\d{3}\b)|,? (?:даже если|even if).*", "", self._text)
        self._is_denial = self._has(rf"\b{_NOT}\b")

    def _has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._text))

    def _texts(self, listed: str) -> list[str]:
        quoted = [self._quotes[int(n)] for n in re.findall(r"⟦(\d+)⟧", listed)]
        return quoted or re.split(r", | (?:и|или|and|or) ", listed)

    def _where(self, usual: str) -> str:
        of_answers, of_files = (bool(one.search(self._text)) for one in (_OF_ANSWERS, _OF_FILES))
        return (
            usual
            if not (of_answers or of_files)
            else BOTH
            if of_answers == of_files
            else ANSWERS
            if of_answers
            else FILES
        )

    def wanted(self) -> Iterator[Wanted]:
        # What holds only sometimes cannot be enforced always.
        if not self._has(r"\b(?:если|кроме|unless|except|if)\b"):
            for find in (
                self._words,
                self._required,
                self._length,
                self._names,
                self._hidden,
                self._of_files,
                self._of_work,
            ):
                yield from find()

    def _words(self) -> Iterator[Wanted]:
        entries, rest = list[dict[str, str]](), self._text
        # The quotation names a place, or the ban holds only sometimes.
        place = (
            r"(?:столб\w+|колонк\w+|лист\w*|папк\w+|файл\w*"
            r"|ячейк\w+|раздел\w*|column|sheet|folder|file|section)"
        )
        if self._has(rf"\b{place} {_Q}|{_Q} (?:{place}|без|without)\b"):
            return
        for pattern in (*_PAIRS, *_BANS):
            for found in re.finditer(pattern, rest):
                use = self._texts(found["use"])[0] if "use" in found.re.groupindex else ""
                entries += ({"word": f"«{word}»", "use": use} for word in self._texts(found["word"]))
            rest = re.sub(pattern, "·", rest)
        is_code = [
            bool(re.search(r"[(_=/]|\w\.[a-z]", one["word"])) or not re.search(r"\w", one["word"])
            for one in entries
        ]
        if words := [one for one, flag in zip(entries, is_code, strict=True) if not flag]:
            yield "forbidWords", {"words": words, "where": self._where(BOTH)}
        if texts := [one["word"][1:-1] for one, flag in zip(entries, is_code, strict=True) if flag]:
            yield "forbidText", {"texts": texts, "where": self._where(FILES)}

    def _required(self) -> Iterator[Wanted]:
        signs = self._has(r"\b(?:подписыва|подпис[ьи]\b|sign\b|signed\b|signature)")
        order = (
            r"\b(?:заканчива|заверша|начина|в конце|долж\w+ (?:быть|содерж|стоять)"
            r"|обязательн|end|start|begin|close|must (?:have|contain|include)|always include)"
        )
        if (
            self._is_denial
            or self._has(r"\b(?:например|имя|имена|назван|example|name)")
            or not (signs or self._has(order))
        ):
            return
        quoted = re.findall(rf"(?<!папке )(?<!folder )(?:{_Q})(?! folder)", self._text)
        dictated = self._typed.partition(": ")[2].rstrip(".")
        after_colon = re.sub(_Q, lambda one: f"«{self._texts(one[0])[0]}»", dictated)
        quoted *= not (signs and re.search(r"\w", re.sub(_Q, "", dictated)))
        usual = ["С уважением" if self._is_russian else "Kind regards"] * (
            signs and self._has(r"пис[ье]м|letter|mail")
        )
        if texts := self._texts(quoted[-1]) if quoted else [after_colon] * bool(after_colon) or usual:
            yield (
                "requireText",
                {"texts": texts, "where": ANSWERS if self._where(FILES) == ANSWERS else FILES},
            )

    def _length(self) -> Iterator[Wanted]:
        found = _LENGTH.search(self._text) or re.search(
            r"(\d+) (?:слов максимум|words (?:or (?:fewer|less)|at most|max))", self._text
        )
        if found and not self._has(
            r"предложени|абзац|заголов|\bтем[аые]\b|строк|sentence|paragraph|title|heading|line"
        ):
            # With a subject of its own, such as «записка», it is not about answers.
            is_bare = not telling_stems(
                re.sub(r"пиши\w*|write|keep|use|всегда|always", "", self._text[: found.start()])
            )
            yield (
                "maxWords",
                {
                    "limit": _NUMBERS.get(found[1], found[1]),
                    "where": self._where(ANSWERS if is_bare else FILES),
                },
            )
        elif (
            self._has(r"\b(?:кратк|коротк|лаконичн|short\b|brief|concise)")
            and self._where(ANSWERS) == ANSWERS
            and not self._is_denial
            and (_OF_ANSWERS.search(self._text) or len(self._text.split()) <= 3)
        ):
            yield "maxWords", {"limit": SHORT_WORDS, "where": ANSWERS}

    def _names(self) -> Iterator[Wanted]:
        if (
            self._has(r"называ|имен|имя|назван|\bnam(?:e|ing)|filename")
            and self._has("файл|документ|file|document")
            and not self._is_denial
        ):
            typed = (
                *self._texts(" ".join(re.findall(_Q, self._text))),
                *(one.rstrip(".,") for one in self._typed.split()),
            )
            examples = [
                one for one in map(with_figures, typed) if re.search(r"\d{4}|\d\d\.\d\d| \d+$|\*", one)
            ]
            usual = ["2026-05-01_акт" if self._is_russian else "2026-05-01_invoice"] * self._has(
                r"\bдат|\bdate"
            )
            if examples or usual:
                example = (examples or usual)[0]
                yield (
                    "fileNames",
                    [
                        example
                        if re.search(r"[^\W\d_]|\*", example)
                        else f"{example}_{'акт' if self._is_russian else 'invoice'}"
                    ],
                )

    def _hidden(self) -> Iterator[Wanted]:
        if _HIDING.search(self._text) and not self._has(r"\b(?:не|never|not) (?:скрыва|hide)"):
            kinds = [kind for kind, cue in _KINDS.items() if self._has(cue)]
            if (
                kinds := list(EVERY_KIND)
                if self._has(r"(?:персональн|личн)\w+ данн|\bпдн?\b|personal (?:data|detail|info)|\bpii\b")
                else kinds
            ):
                yield "hidePersonal", kinds

    def _of_files(self) -> Iterator[Wanted]:
        tracking = (
            r"режим\w* (?:правк|исправлен|рецензир)|отслеживан\w+ "
            r"(?:изменен|исправлен)|track(?:ed)? (?:\w+ ){0,2}changes"
        )
        if self._has(tracking) and self._is_denial == self._has(r"\b(?:без|without)\b"):
            yield "trackChanges", True
        change = r"(?:меня|измен|трога|редакт|прав[иь]|удал|change|edit|touch|modif|delet)\w*"
        folders = re.findall(rf"(?i)\bпапк\w+ ({_ONE})|\bfolder ({_Q})|\bthe ({_ONE}) folder", self._typed)
        files = [
            one
            for one in (*self._texts(" ".join(re.findall(_Q, self._text))), *self._typed.split())
            if re.fullmatch(rf"(?i)(?:[\w ]+ )?(?:{_FILE})[.,]?", one)
        ]
        paths = [
            *(pattern_for(self._texts("".join(one))[:1], True) for one in folders),
            *(one.rstrip(".,") for one in files),
        ]
        is_whole = self._has(
            rf"{change}(?: (?:и|или|or|and) (?:не )?{change})? (?:ничего |anything "
            rf"|файл\w* |files? |the |в |in )*(?:папк|folder|\w+ folder|{_Q}|{_FILE})"
        )
        if paths and self._has(r"спр[ао][шс]|разрешени|соглас|\bask|permission") and self._has(change):
            yield "askBefore", paths
        elif paths and is_whole and self._has(rf"\b{_NOT} {change}"):
            yield "protect", paths

    def _of_work(self) -> Iterator[Wanted]:
        if _OF_ANSWERS.search(self._text) and not self._has(rf"\b{_NOT} (?:отвеча|answer|repl|по-|на |in )"):
            languages = {
                "ru": "по-русски|на русском|in russian",
                "en": "по-английски|на английском|in english",
            }
            if len(named := [code for code, cue in languages.items() if self._has(cue)]) == 1:
                yield "answerLanguage", named[0]
        run = rf"(?:запуска|выполня|run)\w* (?:команд\w+ |the command )?(?P<line>{_LIST})"
        if found := re.search(rf"\b{_NOT} {run}", self._text):
            yield "forbidCommand", self._texts(found["line"])
        elif (found := re.search(run, self._text)) and self._has(r"\b(?:после|after)\b"):
            yield "runAfterEdit", self._texts(found["line"])[0]


def _joined(first: object, second: object) -> object:
    if isinstance(first, dict) and isinstance(second, dict):
        where = first["where"] if first["where"] == second["where"] else BOTH
        is_list = isinstance(next(iter(first.values())), list)
        return (
            {key: _joined(value, second[key]) for key, value in first.items()} | {"where": where}
            if is_list
            else first
        )
    return first + second if isinstance(first, list) and isinstance(second, list) else first


@lru_cache(maxsize=256)
def proposed_checks(text: str) -> Checks:
    quotes: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        quotes.append(next(filter(None, found.groups())).strip())
        return f"⟦{len(quotes) - 1}⟧"

    plain = _QUOTED.sub(numbered, re.sub("[⟦⟧]", "", text[:MAX_LETTERS]))
    wanted: dict[str, object] = {}
    for sentence in re.split(r"(?<=[^\W_]{3}[.!?])\s+|(?<=⟧[.!?])\s+|(?<!:)\n", plain):
        for key, value in _Sentence(sentence[:MAX_ORDER_LETTERS], quotes).wanted():
            with suppress(Problem):
                read_checks({key: (both := _joined(wanted[key], value) if key in wanted else value)})
                wanted[key] = both
    return read_checks(wanted)


def proposed_folder(text: str, folders: Sequence[str]) -> str:
    """Return the one folder that the rule speaks of, as «подписывай каждое письмо» does of «Письма»."""
    plain = folded(re.sub(r"(?i)(папк\w+|folder) [«“\"]", r"\1 ", text[:MAX_LETTERS]))
    plain = _QUOTED.sub(" ", plain)
    named = [
        one
        for one in folders
        if (stems := telling_stems(one)) and all(re.search(stem_pattern(stem), plain) for stem in stems)
    ]
    return named[0] if len(named) == 1 else ""


def is_standing_order(message: str) -> bool:
    """Tell whether a message in a chat is a correction that should outlast it."""
    if len(message) > MAX_ORDER_LETTERS or "?" in message:
        return False
    is_ordering = re.search(
        r"(?i)\b(?!твой|мой|свой)\w{2,}(?:[аяеоу]й|ши|ри|ави|вь)(?:те|ся|тесь)?\b", message
    ) or re.match(
        r"(?i)\W*(?:no\W+|please\W+)*(?:never|always|from now on|in (?:the )?future|stop)\b", message
    )
    if _STANDING.search(message) and is_ordering:
        return True
    return bool(_AN_ORDER.match(message)) and any(
        check.key == "forbidWords" for check in proposed_checks(message)
    )
