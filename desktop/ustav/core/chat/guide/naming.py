"""A new file gets its place and its ending from the request, the rules and its neighbours."""

import asyncio
import re
from collections import Counter
from datetime import date
from pathlib import PurePosixPath

from ustav.core.chat.guide.cues import DICTATING, FILE_NAME, FORMATS, OF_FILES
from ustav.core.chat.guide.interview import Interview
from ustav.core.chat.guide.ranking import UserFile, words_of
from ustav.core.chat.guide.text_kinds import kind_asked_for
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.workspace.words import folded

NAME_LETTERS = 60
_SHORT_PHRASE = re.compile(r"(?: [\w-]+){1,3}")
_PHRASE_END = re.compile(r"[,;]| (?:и|and|about|regarding) ")
_OF_NAMES = re.compile(
    r"\b(?:файл\w* (?:\w+ )?называ|называй|(?:названи\w+|им(?:я|ена|ени)) файл|именуй"
    r"|file ?names?|named|name (?:the|each|every|new)(?: \w+)? files?|name files)"
)
_DATED = re.compile(r"(?:yyyy-mm-dd|гггг-мм-дд)([-_ ]?)")
_ENDING = re.compile(r"\.(?:txt|md|csv|py|json|html|docx|xlsx|pdf)\b")
_NAMING = {
    False: "Give this document a title of two or three words. Reply with the title only.",
    True: "Дай этому документу название из двух-трёх слов. Напиши только название.",
}


async def folder_for(interview: Interview, request: str) -> str:
    """Return the directory that the request speaks of most, or nothing for the top."""
    folders = [UserFile(interview.path(name), f"{name}.", []) for name in interview.folders]
    ranking = await interview.rank(request, folders)
    return min((one.name[:-1] for one in ranking.best_named()), key=len, default="")


async def new_name(interview: Interview, request: str) -> str:
    known, text = {folded(file.name) for file in interview.files}, folded(request)
    typed = (found.replace("\\", "/") for found in FILE_NAME.findall(request))
    # Of a name with spaces, only the last word is taken for a file's name.
    spaced = {whole.rpartition(" ")[2] for n in known if (whole := n.rpartition("/")[2]) in text}
    old = [f"/{n}" for n in known | spaced]
    name = next((one for one in typed if not any(n.endswith(f"/{folded(one)}") for n in old)), "")
    if "/" in name:
        return name
    folder = await folder_for(interview, request.replace(name, " ") if name else request)
    if not folder:  # A rule may say where such a file goes.
        words, lines = words_of(request), map(folded, await _lines_of_rules(interview, ""))
        said = (line for line in lines if OF_FILES.search(line) and any(word.search(line) for word in words))
        folder = await folder_for(interview, " ".join(said))
    start = f"{folder}/" * bool(folder)
    if name:
        return start + name
    stem, ending = await _stem_and_ending(interview, request, folder)
    numbered = (f"{start}{stem}{f' {n}' * (n > 1)}{ending}" for n in range(1, len(known) + 2))
    return next(one for one in numbered if folded(one) not in known)


def _true_to_request(title: str, request: str) -> str:
    """The model may dream up a title, and then write the text to fit it."""
    is_true = any(word.search(folded(request)) for word in words_of(title))
    if is_true or not (kind := kind_asked_for(request)):
        return title
    addressee = _SHORT_PHRASE.fullmatch(_PHRASE_END.split(DICTATING.split(kind.rest)[0])[0].rstrip(". "))
    return f"{kind.name}{addressee[0] if addressee else ''}"[:NAME_LETTERS].strip()


async def _lines_of_rules(interview: Interview, folder: str) -> list[str]:
    rules, place = interview.asker.fixed.rules, interview.path(folder or ".")
    general = rules.general
    nested = await asyncio.to_thread(rules.on_the_way, place)
    due = (*nested, *rules.by_pattern(place / "new.md"), *rules.by_pattern(place / "new.txt"), *general)
    return [line for rule in due for line in rule.text.split("\n")]


async def _stem_and_ending(interview: Interview, request: str, folder: str) -> tuple[str, str]:
    lines = await _lines_of_rules(interview, folder)
    on_names = "\n".join(line for line in lines if _OF_NAMES.search(folded(line)))
    dated, form = _DATED.search(folded(on_names)), Form(goes_on=True, most_tokens=40)
    if on_names and not dated:
        order = "Name the new file as the rule says. Reply with the name only."
        asked = Question(order, form, (), request, defused(f"Today is {date.today()}. The rule: {on_names}"))
    else:
        asked = Question(_NAMING[is_russian(request)], form, request=request)
    given = (await interview.ask(asked)).rpartition(": ")[2].rpartition("/")[2]
    stem = " ".join(re.findall(r"[\w-]+", _ENDING.sub("", given)))[:NAME_LETTERS].strip() or "new"
    if not on_names:
        stem = _true_to_request(stem, request)
    if dated:
        day = found[0] if (found := re.search(r"\b\d{4}-\d\d-\d\d\b", request)) else date.today()
        stem = f"{day}{dated[1]}{stem.lower().replace(' ', dated[1])}" if dated[1] else str(day)
    beside = (
        PurePosixPath(one.name).suffix for one in interview.files if one.name.rpartition("/")[0] == folder
    )
    usual = [ending for ending, _ in Counter(beside).most_common() if ending in (".txt", ".md", ".docx")]
    wanted = [ending for ending, cue in FORMATS.items() if cue.search(folded(FILE_NAME.sub("", request)))]
    ruled = [found for line in lines if OF_FILES.search(folded(line)) for found in _ENDING.findall(line)]
    endings = Counter(PurePosixPath(one.name).suffix for one in interview.files)
    is_office = endings[".docx"] > endings[".txt"] + endings[".md"]
    has_workbooks = any(one.name.endswith(".xlsx") for one in interview.files)
    is_table = bool(re.search(r"(?i)\b(?:таблиц|csv)", request))
    script = [".py"] * bool(re.search(r"(?i)\b(?:скрипт|script)", request))
    table = [".csv" if "csv" in folded(request) or not has_workbooks else ".xlsx"] * is_table
    return stem, next(
        iter((*wanted, *script, *table, *ruled[: bool(folder)], *usual)), ".docx" if is_office else ".txt"
    )
