"""The model gets the rules of a new file's place and writes it. The guide sees to what it forgets."""

import asyncio
import os
import re
from datetime import date

from ustav.core.chat.guide.cues import FILE_NAME, OF_FILES, VERB
from ustav.core.chat.guide.interview import Interview, NotTextError, OffTrackError, fenced
from ustav.core.chat.guide.naming import new_name
from ustav.core.chat.guide.ranking import words_of
from ustav.core.chat.guide.set_wording import set_words
from ustav.core.chat.guide.sifting import with_exact_addresses
from ustav.core.chat.guide.wishes import Wish
from ustav.core.documents.formats import is_document
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.question import Question
from ustav.core.tools.files.write_file import WRITE_FILE
from ustav.core.workspace.words import folded

MAX_LINES, MAX_TOKENS, MAX_WORDINGS = 200, 1500, 4
_FACT = re.compile(r"(?<= )[A-ZА-ЯЁ][a-zа-яё]{2,}|(?<![-.:/\d])\d{3,}(?![-.:/]?\d)")


async def create(interview: Interview, wish: Wish) -> None:
    name = await new_name(interview, wish.text)
    if is_document(name):
        raise NotTextError(name)
    if await asyncio.to_thread(os.path.lexists, path := interview.path(name)):
        raise OffTrackError
    form, language = (
        Form(most_lines=MAX_LINES, fenced=True, most_tokens=MAX_TOKENS),
        " in Russian" * is_russian(wish.text),
    )
    order = f"Write the text of {name}{language}. Say only what the request says, and follow any rules above."
    # If the chat has sent the model round in circles, it is asked again with the request alone.
    asked = Question(order, form, (path,)), Question(order, form, (path,), wish.text)
    if not (text := await interview.ask(asked[0]) or await interview.ask(asked[1])):
        raise OffTrackError
    redo = f"Write the new text of {name} with this done. Keep everything else exactly as it is."
    if missing := _left_out(wish.text, text):
        again = await interview.ask(
            Question(redo, form, (path,), f"Work this in: {missing}", fenced(name, text))
        )
        text = again if len(again) > len(text) else text
    inputs = interview.asker.inputs()
    for wording in await asyncio.to_thread(lambda: list(set_words(inputs, path, wish.text))[:MAX_WORDINGS]):
        if wording.are_in(text):
            continue
        if wording.can_be_put_in:
            text = wording.put_into(text)
        else:
            material = f"Today is {date.today()}.\n\n{fenced(name, text)}"
            again = await interview.ask(Question(redo, form, (path,), wording.sentence, material))
            text = again if wording.are_in(again) and len(again) > len(text) / 2 else text
    await interview.edit(
        WRITE_FILE, {"path": name, "content": with_exact_addresses(text, wish.text, "") + "\n"}
    )


def _left_out(request: str, text: str) -> str:
    """Return the request's clauses of which the text lacks a name, a number or all that was dictated."""

    def has(words: str) -> list[bool]:
        return [bool(word.search(folded(text))) for word in words_of(words)]

    order, _, dictated = FILE_NAME.sub("", request).partition(": ")
    clauses = [
        (one, is_dictated)
        for part, is_dictated in ((order, False), (dictated, True))
        for one in re.split(r"[,;.] ", part)
    ]
    return ", ".join(
        " ".join(_FACT.findall(clause)) if VERB.search(folded(clause)) and not is_dictated else clause
        for clause, is_dictated in clauses
        if (is_dictated and has(clause) and not any(has(clause)))
        or not (OF_FILES.search(folded(clause)) or all(has(" ".join(_FACT.findall(clause)))))
    )
