"""The guide meets a rule's checks for a small model where it can, and mends what "Check the folder" found."""

import asyncio
import re
from datetime import date
from pathlib import Path, PurePosixPath

from ustav.core.chat.guide.excerpts import replacements
from ustav.core.chat.guide.first_look import read_call
from ustav.core.chat.guide.interview import Interview, fenced
from ustav.core.chat.guide.ranking import UserFile
from ustav.core.chat.guide.sheet_lines import cell_calls
from ustav.core.chat.guide.text_kinds import PROSE
from ustav.core.chat.guide.wishes import Wish
from ustav.core.checks.check import Check
from ustav.core.checks.kinds.file_names import FileNames
from ustav.core.checks.kinds.forbid_words import ForbidWords
from ustav.core.checks.kinds.require_text import RequireText
from ustav.core.checks.subjects import StoredFile
from ustav.core.documents.formats import EXCEL, WORD, has_ending, is_document
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.question import Question
from ustav.core.rules.catalogue import covers
from ustav.core.tools.files.append_to_file import APPEND
from ustav.core.tools.files.move_files import MOVE_FILES
from ustav.core.tools.files.replace import REPLACE
from ustav.core.tools.tables.edit_cells import EDIT_CELLS
from ustav.core.workspace.words import telling_stems

MAX_LINES_ASKED = 12
_DENIAL = re.compile(r"(?i)\b(?:не|нет|без|ни|no|not|never|without)\b|n['’]t\b")
_ORDERS = {
    False: (
        'Say this without the word "{found}". Change nothing else.',
        'Put "{use}" in the place of "{found}". Change nothing else.',
    ),
    True: (
        "Перепиши это без слова «{found}». Остальное не меняй.",
        "Замени «{found}» на «{use}» в нужном падеже. Остальное не меняй.",
    ),
}


def checks_for(interview: Interview, path: Path) -> list[Check]:
    inputs = interview.asker.inputs()
    return [
        check
        for rule, check in inputs.enforced
        if check.is_about_files and covers(rule, path, inputs.rules.reach)
    ]


def named_by_rule(interview: Interview, name: str, day: date) -> str:
    for check in checks_for(interview, interview.path(name)):
        if isinstance(check, FileNames):
            name = str((path := PurePosixPath(name)).with_name(check.fitted(path.name, day)))
    return name


async def within_checks(interview: Interview, path: Path, text: str, old: str | None = None) -> str:
    """A word is swapped where the dictionary can do it. The model rewrites each line that is left."""
    for check in checks_for(interview, path):
        if isinstance(check, RequireText) and not has_ending(path.name, PROSE):
            continue
        text = await asyncio.to_thread(check.mended, text, old)
        if isinstance(check, ForbidWords):
            text = await _reworded(interview, check, path, text, old or "")
    return text


async def _reworded(interview: Interview, check: ForbidWords, path: Path, text: str, old: str) -> str:
    hits, lines = await asyncio.to_thread(check.added, text, old), text.split("\n")
    for hit in hits[:MAX_LINES_ASKED]:
        line = lines[place := text.count("\n", 0, hit.start)]
        if hit.found not in line:
            continue
        order = _ORDERS[is_russian(line)][bool(hit.use)].format(found=hit.found, use=hit.use)
        form = Form(fenced=True, most_tokens=len(line) + 50)
        reply = await interview.ask(Question("", form, (path,), order, fenced(path.name, line)))
        if (
            reply.strip()
            and _says_the_same(line, reply, hit.found)
            and len(check.hits(reply)) < len(check.hits(line))
        ):
            lines[place] = reply
    return "\n".join(lines)


def _says_the_same(line: str, reply: str, found: str) -> bool:
    """Its figures and denials have to stay, and most of its other words."""
    stems, kept = telling_stems(line.replace(found, " ")), set(telling_stems(reply))
    exact = ([*re.findall(r"\d+", one), *map(str.lower, _DENIAL.findall(one))] for one in (line, reply))
    return (
        next(exact) == next(exact)
        and 3 * sum(stem in kept for stem in stems) >= 2 * len(stems)
        and len(reply) < 2 * len(line) + 20
    )


async def mend(interview: Interview, wish: Wish) -> None:
    named = set(re.findall(r"`([^`\n]+)`", wish.text))
    for file in [file for file in interview.files if file.name in named]:
        named.remove(file.name)
        if not await _mended(interview, file):
            interview.left.append(file.name)
    interview.left += sorted(named)


async def _mended(interview: Interview, file: UserFile) -> bool:
    """Tell whether nothing is left to do. It meets all the file's rules, since each would judge the edit."""
    checks, is_whole = checks_for(interview, file.path), True
    day = date.fromtimestamp((await asyncio.to_thread(file.path.stat)).st_mtime)
    # The edit guard wants the model to have had the file's rules.
    await interview.choose(
        "Which file is to be mended?", [file.name], f"Mend {file.name}.", about=(file.path,)
    )
    if file.lines and (not is_document(file.name) or has_ending(file.name, (*WORD, *EXCEL))):
        await interview.read([read_call(file, 0, 1)])
        lines = (await within_checks(interview, file.path, "\n".join(file.lines), "")).split("\n")
        formulas = " ".join(re.findall(r"\(=[^|\n]*", "\n".join(file.lines))) * has_ending(file.name, EXCEL)
        # A formula that counts or looks up the word would stop finding it.
        if any(check.hits(formulas) for check in checks if isinstance(check, ForbidWords)):
            return False
        if lines != file.lines and has_ending(file.name, EXCEL):
            calls = await asyncio.to_thread(cell_calls, file, lines)
            is_whole = bool(calls) and await interview.edit(EDIT_CELLS, *calls)
        elif lines != file.lines:
            is_whole = await interview.edit(
                REPLACE, *await asyncio.to_thread(replacements, file.name, file.lines, lines)
            )
        text = "\n".join(lines)
        missing = [one for check in checks if isinstance(check, RequireText) for one in check.missing(text)]
        if missing and has_ending(file.name, PROSE):
            is_whole &= await interview.edit(
                APPEND, {"path": file.name, "content": "\n" + "\n".join(missing)}
            )
            text += "\n" + "\n".join(missing)
    else:
        text = "\n".join(file.lines)
    if (name := named_by_rule(interview, file.name, day)) != file.name:
        is_whole &= await interview.edit(MOVE_FILES, {"moves": [{"from": file.name, "to": name}]})
    after = StoredFile(interview.path(name), False, lambda: text)
    return (
        is_whole
        and not file.is_unread
        and not await asyncio.to_thread(any, (any(check.check_stored(after)) for check in checks))
    )
