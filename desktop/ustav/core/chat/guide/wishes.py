"""A message is sorted by its words. A model of 3B that is asked to sort it is wrong half of the time."""

import re
from collections.abc import Collection
from enum import Enum, auto

from msgspec import Struct

from ustav.core.chat.guide import cues
from ustav.core.chat.guide.ranking import words_of
from ustav.core.workspace.words import folded, telling_stems


class Kind(Enum):
    ANSWER = auto()
    CHANGE = auto()
    ADD = auto()
    # It may mean a change or an addition, as «поставь» does.
    SET = auto()
    REMOVE = auto()
    CREATE = auto()
    MOVE = auto()
    # The window has listed what breaks a rule.
    MEND = auto()
    # It needs tools of which the guide knows nothing.
    OTHER = auto()


class Wish(Struct, frozen=True):
    kind: Kind
    text: str


class _Reading:
    """This holds what a message says of the folder."""

    def __init__(self, text: str, names: Collection[str]) -> None:
        self.text, known, words = text, [folded(name) for name in names], words_of(text)
        folders = {name.rpartition("/")[0] for name in known}
        named = [one for one in folders if any(word.search(one.rpartition("/")[2]) for word in words)]
        files = " ".join(name.rpartition("/")[2] for name in known)
        self.names_folder, self.names_file = bool(named), any(word.search(files) for word in words)
        self.names_only_a_folder = bool(named) and not self.names_file
        self.typed = [one.replace("\\", "/") for one in cues.FILE_NAME.findall(text)]
        is_unknown = any(all(not name.endswith(one) for name in known) for one in self.typed)
        self.is_new = is_unknown or bool(cues.A_NEW_FILE.search(text))
        self.is_of_files = bool(cues.OF_FILES.search(text) or self.typed)
        self.is_inside = bool(cues.INSIDE_A_FILE.search(text))

    def without_a_verb(self, plain: str) -> Kind:
        if "?" in plain or cues.QUESTION.search(plain) or cues.TELLING.search(plain):
            return Kind.ANSWER
        if cues.OF_FILE_NAMES.search(self.text) or (self.names_file and cues.INTO_A_FOLDER.search(plain)):
            return Kind.MOVE
        if cues.A_NEW_FILE.search(plain) or (
            re.match(r"(?:new|нов\w+) \w+:", plain) and self.names_only_a_folder
        ):
            return Kind.CREATE
        if cues.SOMETHING_NEW.search(plain) or re.match(r"(?:new|нов\w+) \w+:", plain):
            return Kind.ADD
        if cues.NOT_WANTED.search(plain):
            return Kind.REMOVE
        return Kind.CHANGE if cues.NOW_DIFFERENT.search(plain) else Kind.ANSWER

    def of_verb(self, verb: re.Match[str]) -> Kind:
        group, rest = verb.lastgroup, self.text[verb.end() :]
        if group in ("change", "remove", "add", "make") and cues.OF_FILE_NAMES.search(self.text):
            return Kind.MOVE
        if cues.CONVERTING.search(verb[0]) and any(cue.search(rest) for cue in cues.FORMATS.values()):
            return Kind.CREATE
        match group:
            case "rename":
                is_file = self.is_of_files or self.names_file or self.names_folder
                return Kind.MOVE if is_file and not self.is_inside else Kind.CHANGE
            case "move":
                return self._of_moving(verb[0], rest)
            case "remove":
                return Kind.MOVE if cues.INTO_A_FOLDER.search(rest) else Kind.REMOVE
            case "add" if re.match(r" (?:\w+ )?(?:правк|изменени|исправлени)", rest):
                return Kind.CHANGE
            case "add" | "note":
                in_folder = re.search(r"\b(?:в папк|folder)", self.text) or self.names_only_a_folder
                is_new = self.is_new or (in_folder and not (self.names_file or cues.EACH.search(self.text)))
                return Kind.CREATE if is_new else Kind.ADD
            case "create" if re.match(
                r" (?:\w+ ){0,2}(?:правил|rule)|(?: an?)? (?:папк|folder)\w* \S+$", rest
            ):
                return Kind.OTHER
            case "create" | "save":
                return Kind.CREATE
            case "write" | "make":
                return self._of_writing(group == "make", rest)
            case "set":
                return Kind.SET
        return Kind.OTHER if group == "other" else Kind.CHANGE

    def _of_moving(self, verb: str, rest: str) -> Kind:
        if re.match(r" (?:it|this|that)(?: out)?\W*(?:please)?\W*$", rest):  # "Sort it out" means to mend it.
            return Kind.CHANGE
        by_something = re.search(r"\b(?:по|by) (?:год|месяц|тип|year|month|type)", rest)
        into_list = re.search(r"\b(?:list|список)", rest)
        if (self.is_of_files or self.names_folder or by_something) and not (self.is_inside or into_list):
            is_a_date = re.search(
                r"\b(?:на|to) (?:\d|понед|вторн|сред|четв|пятн|субб|воскр|завтра|\w+day\b)", rest
            )
            return Kind.CHANGE if is_a_date and not self.is_of_files else Kind.MOVE
        return Kind.OTHER if "отправ" in verb else Kind.SET if re.search("put|stick", verb) else Kind.CHANGE

    def _of_writing(self, is_making: bool, rest: str) -> Kind:
        if re.match(rf",? (?:мне,? )?(?:{cues.ASKING})\b", rest):
            return Kind.ANSWER
        thing = re.sub(r"^(?: (?:me|мне|an?|the))*", "", rest)
        if self.is_new or (not self.typed and any(cue.search(rest) for cue in cues.FORMATS.values())):
            return Kind.CREATE
        if is_making:
            if re.match(r" (?:кратк|сводк|вывод|перевод|выжимк|summary|list)", thing):
                return Kind.ANSWER
            is_document = cues.A_DOCUMENT.search(" ".join(thing.split()[:2])) and not rest.startswith(" the")
            return Kind.CREATE if is_document or thing.startswith((" файл", " file")) else Kind.CHANGE
        if self.typed and re.search(r"\b(?:в|in|into|to) (?:файл[е]? |the file )?\S+\.\w", rest):
            return Kind.ADD
        is_kept = self.is_of_files or self.names_folder or re.search(r"\b(?:сохран|save)", rest)
        return Kind.CREATE if is_kept or cues.A_DOCUMENT.search(self.text) else Kind.ANSWER


def wishes_in(message: str, names: Collection[str]) -> list[Wish]:
    """`names` are those of the folder's files, and of its directories with a closing slash.

    A message that asks for two kinds of thing is cut in two.
    """
    if cues.MENDING.match(message):
        return [Wish(Kind.MEND, message)]
    reading = _Reading(text := folded(message), names)
    plain = text
    for aside in (cues.QUOTED, cues.TRACKED):
        plain = aside.sub(lambda found: " " * len(found[0]), plain)
    # A verb inside a question, as in «как удалить строку?», is no order.
    questions = [one for one in re.finditer(r"(?:[^.?!]|\.\w)+\??", plain) if _is_question(one[0])]
    verbs = [
        verb
        for verb in cues.VERB.finditer(plain)
        if not any(q.start() < verb.end() <= q.end() for q in questions)
    ]
    if not verbs:
        return [Wish(reading.without_a_verb(plain), message)]
    if not (verbs := [verb for verb in verbs if _is_an_order(verb, plain)]):
        return [Wish(Kind.ANSWER, message)]
    wishes, start, kind = [], 0, reading.of_verb(verbs[0])
    # What follows a colon is the text to write, and its verbs are not orders.
    colon = plain.find(": ", verbs[0].end())
    for verb in verbs[1:] if len(text) == len(message) else ():
        place = verb.start(verb.lastgroup or 0)
        following, joint = reading.of_verb(verb), cues.JOINT.search(plain, 0, place)
        if not joint or 0 <= colon < place or kind is Kind.CREATE:
            continue
        if kind is Kind.ANSWER:
            kind = following
            continue
        here, there = (_files_named(part, names) for part in (text[start : joint.start()], text[place:]))
        is_apart = following not in (kind, Kind.SET, Kind.ANSWER) or (
            here and there and here.isdisjoint(there)
        )
        if is_apart and verb.lastgroup != "save" and telling_stems(text[verb.end() :]):
            wishes.append(Wish(kind, message[start : joint.start()]))
            kind, start = following, place
    return [*wishes, Wish(kind, message[start:])]


def _is_question(sentence: str) -> bool:
    return bool(cues.QUESTION.search(sentence)) and (sentence.endswith("?") or "," not in sentence)


def _is_an_order(verb: re.Match[str], text: str) -> bool:
    sentence = re.split(r"[.!?]\s", text[: verb.end()])[-1]
    is_infinitive = verb[0].endswith(("ть", "ти"))
    # «Можно поменять цену?» is a polite order, but a deletion is not guessed at.
    is_unsure = (
        verb.lastgroup == "remove"
        and is_infinitive
        and "?" in text
        and "мож" not in sentence.replace("можно", "")
    )
    return not (
        is_unsure
        or cues.SUPPOSING.search(sentence)
        or (is_infinitive and cues.CALLED_OFF.match(text, verb.end()))
    )


def _files_named(text: str, names: Collection[str]) -> set[str]:
    words = words_of(text)
    return {name for name in names if any(word.search(folded(name)) for word in words)}
