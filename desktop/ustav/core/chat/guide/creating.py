"""The model gets the rules of a new file's place and writes it. The guide sees to what it forgets."""

import asyncio
import os
import re
from datetime import date
from pathlib import PurePosixPath

from ustav.core.chat.guide.cues import CONVERTING, FILE_NAME, FORMATS, LETTERHEAD, OF_FILES, VERB
from ustav.core.chat.guide.interview import REWRITE, Interview, NotEditableError, OffTrackError, fenced
from ustav.core.chat.guide.made_up import without_made_up
from ustav.core.chat.guide.mending import named_by_rule, within_checks
from ustav.core.chat.guide.naming import new_name
from ustav.core.chat.guide.ranking import words_of
from ustav.core.chat.guide.set_wording import set_words
from ustav.core.chat.guide.sifting import with_exact_addresses
from ustav.core.chat.guide.text_kinds import PROSE
from ustav.core.chat.guide.wishes import Wish
from ustav.core.documents.formats import WORD, has_ending
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.plain import build_question
from ustav.core.request.question import Question
from ustav.core.tools.files.write_file import WRITE_FILE
from ustav.core.workspace.words import folded

MAX_LINES, MAX_TOKENS, MAX_WORDINGS = 200, 1500, 4
_FACT = re.compile(r"(?<= )[A-ZА-ЯЁ][a-zа-яё]{2,}|(?<![-.:/\d])\d{3,}(?![-.:/]?\d)")
_MARKUP = re.compile(r"\s*<[?!]?\w+[^<>]*>")
# The model adds blanks for what a letterhead has already, and a title that names it.
_ON_THE_LETTERHEAD = re.compile(
    r"(?im)^(?:(?:\w+: )?\[[^\]\n]+\] *|.{0,20}(?:бланк|letterhead).{0,50})(?:\n|\Z)"
)


async def create(interview: Interview, wish: Wish) -> None:
    if await _converted(interview, wish):
        return
    name = named_by_rule(interview, await new_name(interview, wish.text), date.today())
    if await asyncio.to_thread(os.path.lexists, path := interview.path(name)):
        raise OffTrackError
    form, language = (
        Form(most_lines=MAX_LINES, fenced=True, most_tokens=MAX_TOKENS),
        " in Russian" * is_russian(wish.text),
    )
    what = "the table for {} as a Markdown table" if name.endswith(".xlsx") else "the text of {}"
    # Told of a .docx, the model may write XML.
    is_typeset = has_ending(name, (".docx", ".pdf"))
    shown = f'the document "{PurePosixPath(name).stem}"' if is_typeset else name
    order = (
        f"Write {what.format(shown)}{language}. Say only what the request says, and follow any rules above."
    )
    # If the chat has sent the model round in circles, it is asked again with the request alone.
    asked = Question(order, form, (path,)), Question(order, form, (path,), wish.text)
    for question in asked:
        if (text := await interview.ask(question)) and not (is_typeset and _MARKUP.match(text)):
            break
    else:
        raise OffTrackError
    text = _without_heading(text, name, wish.text)
    redo = REWRITE.format(name=name)
    if missing := _left_out(wish.text, text):
        again = await interview.ask(
            Question(redo, form, (path,), f"Work this in: {missing}", fenced(name, text))
        )
        text = _without_heading(again, name, wish.text) if len(again) > len(text) else text
    inputs = interview.asker.inputs()
    if has_ending(name, PROSE):
        parts = (await asyncio.to_thread(build_question, inputs, asked[0])).parts
        # Today's year, which comes with the list of files, is wrong for a day in January.
        seen = " ".join(part.text for part in parts if part.origin != "files")
        text = without_made_up(text, wish.text, seen)
    for wording in await asyncio.to_thread(lambda: list(set_words(inputs, path, wish.text))[:MAX_WORDINGS]):
        if wording.are_in(text) and not wording.are_at_both_ends(text):
            continue
        if wording.can_be_put_in:
            text = wording.put_into(text)
        else:
            material = f"Today is {date.today()}.\n\n{fenced(name, text)}"
            again = await interview.ask(Question(redo, form, (path,), wording.sentence, material))
            text = again if wording.are_in(again) and len(again) > len(text) / 2 else text
    if template := await _letterhead(interview, wish.text, name):
        text = re.sub(r"\n{3,}", "\n\n", _ON_THE_LETTERHEAD.sub("", text)).strip()
    text = await within_checks(interview, path, text)
    arguments: dict[str, object] = {"path": name, "content": with_exact_addresses(text, wish.text, "") + "\n"}
    await interview.edit(WRITE_FILE, arguments | template)


def _without_heading(text: str, name: str, request: str) -> str:
    """The model may head the text with the file's name, or with one that it would have liked better."""
    path = PurePosixPath(name)
    headings = [re.escape(path.name)]
    if has_ending(name, PROSE):
        headings.append(f"{re.escape(path.stem)}(?=:)")
        # The name may also stand below the first lines that a rule sets.
        text = re.sub(rf"(?<=\n\n){re.escape(path.name)}:?\n\n", "", text)
        # Several such names are a list of files.
        others = re.findall(rf"[\w-]+{re.escape(path.suffix)}\b", text)
        if len(others) == 1 and folded(others[0]) not in folded(request):
            headings.append(f"{re.escape(others[0])}(?![.!])")
    return re.sub(rf"\A\W*(?:\w+:? )?(?:.*/)?(?:{'|'.join(headings)})\W*\n", "", text).strip("\n") or text


async def _letterhead(interview: Interview, request: str, name: str) -> dict[str, object]:
    if not (name.endswith(".docx") and LETTERHEAD.search(folded(request))):
        return {}
    files = [file for file in interview.files if has_ending(file.name, WORD)]
    named = [file for file in files if LETTERHEAD.search(folded(file.name))]
    ranking = await interview.rank(request, files)
    if not (
        found := [f for f in files if f.name in ranking.typed_out]
        or [f for f in ranking.files if f in named]
        or named
    ):
        raise OffTrackError
    return {"template": found[0].name}


async def _converted(interview: Interview, wish: Wish) -> bool:
    """A model that is to save a file in another format would write a new text that is only like it."""
    text = folded(FILE_NAME.sub(" ", wish.text))
    ending = next((ending for ending, cue in FORMATS.items() if cue.search(text)), "")
    is_new_text = any(verb.lastgroup == "write" for verb in VERB.finditer(text))
    if is_new_text or not ending or not (CONVERTING.search(text) or re.search(r"\b(?:из|from)\b", text)):
        return False
    if len(sources := (await interview.rank(wish.text)).best_named()) != 1:
        return False
    source = sources[0]
    if not has_ending(source.name, (".csv",) if ending == ".xlsx" else (".md", ".txt")) or not source.lines:
        raise NotEditableError(source.name)
    name = source.name.rpartition(".")[0] + ending
    await interview.choose("Name the new file.", [name], wish.text, about=(interview.path(name),))
    await interview.edit(WRITE_FILE, {"path": name, "content": "\n".join(source.lines)})
    return True


def _left_out(request: str, text: str) -> str:
    """Return the request's clauses of which the text lacks a name, a number or all that was dictated."""

    def has(words: str) -> list[bool]:
        return [bool(word.search(folded(text))) for word in words_of(words)]

    order, _, dictated = re.sub(r"\b(?:Word|Excel)\b", "", FILE_NAME.sub("", request)).partition(": ")
    clauses = [
        (one, is_dictated)
        for part, is_dictated in ((order, False), (dictated, True))
        for one in re.split(r"[,;.] ", part)
        # «Заведи на это файл» may come last, and is no part of the text.
        if not (is_dictated and VERB.search(folded(one)) and OF_FILES.search(folded(one)))
    ]
    return ", ".join(
        " ".join(_FACT.findall(clause)) if VERB.search(folded(clause)) and not is_dictated else clause
        for clause, is_dictated in clauses
        if (is_dictated and has(clause) and not any(has(clause)))
        or not (OF_FILES.search(folded(clause)) or all(has(" ".join(_FACT.findall(clause)))))
    )
