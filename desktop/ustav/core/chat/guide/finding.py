"""The file that a request is about is found by its words. Where they find none, the model helps."""

import asyncio
import re
from collections import Counter

from ustav.core.chat.guide.excerpts import is_code
from ustav.core.chat.guide.interview import Interview, OffTrackError
from ustav.core.chat.guide.ranking import EMAIL, PHONE, Ranking, UserFile
from ustav.core.chat.guide.scope import Scope
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused

MAX_CHOICES, OPENING_LETTERS = 30, 50
LEAST_SHARE = 0.6
NO_FILE = "None of these"
_OF_CODE = re.compile(
    r"(?i)\b(?:почин|баг|функци|скрипт|код\b|программ|возвраща|счита|падает|bug|function|script|crash|return|code\b)"
)


async def likely_files(interview: Interview, scope: Scope) -> tuple[Ranking, list[UserFile]]:
    """Return at least one file, the likeliest first."""
    ranking, code = scope.ranking, list(filter(is_code, scope.allowed))
    files = [file for file in ranking.files if file.lines]
    if code and _OF_CODE.search(scope.request) and not ranking.typed_out:
        files = list(filter(is_code, files))
        if not files and is_russian(scope.request):  # Code is written in English.
            asked = Question("Translate that into English.", Form(goes_on=True), request=scope.request)
            files = (ranking := await interview.rank(await interview.ask(asked), code)).files
    if scope.is_wide and (reached := [file for file in files if file in scope.files]):
        return ranking, await asyncio.to_thread(_by_what_they_share, reached, ranking)
    if files:
        least = LEAST_SHARE * ranking.scores[files[0].name]
        return ranking, [file for file in files if ranking.scores[file.name] >= least]
    return ranking, [await chosen_file(interview, scope.request, scope.allowed)]


def _by_what_they_share(files: list[UserFile], ranking: Ranking) -> list[UserFile]:
    """A wide change starts where the words match best, or else with the commonest phone or address."""
    values = {
        file.name: set(re.findall(f"{EMAIL}|{PHONE}", "\n".join(file.lines))) for file in files[:MAX_CHOICES]
    }
    holders = Counter(value for found in values.values() for value in found)

    def promise(file: UserFile) -> tuple[float, int]:
        shared = max(map(holders.__getitem__, values.get(file.name, ())), default=0)
        return round(sum(ranking.weights[word] for word in ranking.in_text[file.name]), 1), shared

    return sorted(files, key=promise, reverse=True)


async def chosen_file(interview: Interview, request: str, among: list[UserFile]) -> UserFile:
    files = {file.name: file for file in among if file.lines}
    if not 0 < len(files) <= MAX_CHOICES:
        raise OffTrackError
    if interview.only and len(among) == 1:
        return among[0]
    openings = (
        f"{name}: {' '.join(' '.join(file.lines[:9]).split())[:OPENING_LETTERS]}"
        for name, file in files.items()
    )
    material = defused("The files, and how each begins:\n" + "\n".join(openings))
    name = await interview.choose(
        "Which file is this about? Reply with its name.", [*files, NO_FILE], request, material
    )
    if name not in files:
        raise OffTrackError
    return files[name]
