"""A request says how far a change goes: one file, the files of one kind, or all but some."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ustav.core.chat.guide import cues
from ustav.core.chat.guide.ranking import Ranking, UserFile
from ustav.core.workspace.words import folded


class Scope(Struct, frozen=True):
    # This is the request without what it says to leave alone, and these are the other files.
    request: str
    allowed: list[UserFile]
    ranking: Ranking
    # A change is repeated in these.
    files: list[UserFile]
    # The request speaks of several places, or names a file.
    is_wide: bool
    is_named: bool


def scope_of(request: str, files: Sequence[UserFile]) -> Scope:
    spared = {
        file.name
        for clause in cues.LEFT_ALONE.findall(request)
        for file in Ranking(clause, files).best_named()
    }
    rest, files = cues.LEFT_ALONE.sub(" ", request), [file for file in files if file.name not in spared]
    ranking, text = Ranking(rest, files), folded(rest)
    named, everywhere = ranking.best_named(), bool(cues.EVERYWHERE.search(text))
    in_a_folder = bool(re.search(r"\b(?:папк|folder)", text))
    is_wide = (
        everywhere
        or bool(spared and not named)
        or bool(cues.SEVERAL.search(text))
        or len(ranking.typed_out) > 1
    )
    is_wide |= len(named) > 1 and bool(cues.IN_SOME_THINGS.search(text))
    reached = named if named and (ranking.typed_out or in_a_folder or not everywhere) else files
    return Scope(rest, files, ranking, list(reached), is_wide, bool(named))
