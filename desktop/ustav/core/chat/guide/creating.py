"""The guide finds the place for a new file. The model names it, gets that place's rules, and writes it."""

import asyncio
import os
import re
from collections import Counter
from datetime import date
from pathlib import PurePosixPath

from ustav.core.chat.guide.cues import FILE_NAME, OF_FILES
from ustav.core.chat.guide.interview import Interview, OffTrackError, fenced
from ustav.core.chat.guide.ranking import UserFile, words_of
from ustav.core.chat.guide.set_wording import set_words
from ustav.core.chat.guide.wishes import Wish
from ustav.core.documents.formats import is_document
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.question import Question
from ustav.core.tools.files.write_file import WRITE_FILE
from ustav.core.workspace.words import folded

MAX_LINES, MAX_TOKENS, MAX_WORDINGS, NAME_LETTERS = 200, 1500, 4, 60
_OF_NAMES = re.compile(
    r"(?i)\b(?:называ|названи|им(?:я|ена|ени) файл|именуй"
    r"|file ?names?|named|name (?:the|each|every|new|files))"
)
_NAMING = {
    False: "Give this document a title of two or three words. Reply with the title only.",
    True: "Дай этому документу название из двух-трёх слов. Напиши только название.",
}


async def create(interview: Interview, wish: Wish) -> None:
    name = await _name(interview, wish.text)
    if is_document(name) or await asyncio.to_thread(os.path.lexists, path := interview.path(name)):
        raise OffTrackError
    form, language = (
        Form(most_lines=MAX_LINES, fenced=True, most_tokens=MAX_TOKENS),
        " in Russian" * is_russian(wish.text),
    )
    order = f"Write the text of {name}{language}. Say only what the request says, and follow any rules above."
    if not (text := await interview.ask(Question(order, form, (path,)))):
        raise OffTrackError
    inputs = interview.asker.inputs()
    for wording in await asyncio.to_thread(lambda: list(set_words(inputs, path, wish.text))[:MAX_WORDINGS]):
        if wording.are_in(text):
            continue
        if wording.can_be_put_in:
            text = wording.put_into(text)
        else:
            order = f"Write the new text of {name} with this done. Keep everything else exactly as it is."
            material = f"Today is {date.today()}.\n\n{fenced(name, text)}"
            again = await interview.ask(Question(order, form, (path,), wording.sentence, material))
            text = again if wording.are_in(again) and len(again) > len(text) / 2 else text
    await interview.edit(WRITE_FILE, {"path": name, "content": f"{text}\n"})


async def folder_for(interview: Interview, request: str) -> str:
    """Return the directory that the request speaks of most, or nothing for the top."""
    folders = [UserFile(interview.path(name), f"{name}.", []) for name in interview.folders]
    ranking = await interview.rank(request, folders)
    return min((one.name[:-1] for one in ranking.best_named()), key=len, default="")


async def _name(interview: Interview, request: str) -> str:
    known = [folded(file.name) for file in interview.files]
    typed = (found.replace("\\", "/") for found in FILE_NAME.findall(request))
    name = next((one for one in typed if not any(f"/{n}".endswith(f"/{folded(one)}") for n in known)), "")
    if "/" in name:
        return name
    folder = await folder_for(interview, request.replace(name, " ") if name else request)
    if not folder:  # A rule may say where such a file goes.
        lines = (
            line for rule in interview.asker.fixed.rules.all if rule.active for line in rule.text.split("\n")
        )
        words = words_of(request)
        said = (
            line
            for line in map(folded, lines)
            if OF_FILES.search(line) and any(w.search(line) for w in words)
        )
        folder = await folder_for(interview, " ".join(said))
    if not name:
        beside = [PurePosixPath(one.name) for one in interview.files if one.name.rpartition("/")[0] == folder]
        endings = Counter(one.suffix for one in beside if one.suffix in (".txt", ".md"))
        inputs, place = interview.asker.inputs(), interview.path(folder or ".") / "new.txt"
        rules = (*inputs.rules.all, *await asyncio.to_thread(inputs.rules.on_the_way, place.parent))
        is_ruled = any(rule.active and _OF_NAMES.search(rule.text) for rule in rules)
        order = (
            _NAMING[is_russian(request)] + f" Today is {date.today()}. Follow the rules on names." * is_ruled
        )
        asked = Question(order, Form(goes_on=True, most_tokens=40), (place,) * is_ruled, request)
        given = PurePosixPath((await interview.ask(asked)).rpartition(": ")[2].strip(" `\"'«»*."))
        ending = (
            given.suffix
            if given.suffix in (".csv", ".py", ".json", ".html")
            else max(endings, key=endings.__getitem__, default=".txt")
        )
        stem = " ".join(re.findall(r"[\w-]+", given.stem))[:NAME_LETTERS] or "new"
        numbered = (f"{stem}{f' {n}' * (n > 1)}{ending}" for n in range(1, 1000))
        name = next(one for one in numbered if folded(f"{folder}/{one}".lstrip("/")) not in known)
    return f"{folder}/{name}" if folder else name
