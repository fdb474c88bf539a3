"""The model mixes into a new text whatever it is shown, so it is shown only what the text is made from."""

from collections.abc import Sequence

from ustav.core.chat.guide.cues import AFTER_A_SAMPLE, DICTATING, FROM_A_SOURCE, IN_A_PLACE, LETTERHEAD
from ustav.core.chat.guide.ranking import Ranking, UserFile, words_of
from ustav.core.chat.guide.text_kinds import PROSE, kind_asked_for
from ustav.core.documents.formats import has_ending
from ustav.core.request.answer_language import is_russian
from ustav.core.workspace.words import folded

MAX_SOURCES = 2


def sources_of_new_text(request: str, files: Sequence[UserFile]) -> list[UserFile]:
    text, ranking = folded(request), Ranking(request, files)
    named = [one for one in ranking.files if ranking.in_name[one.name]]
    # Only names count here, and a ranking would go through each file's text again.
    names = [UserFile(one.path, one.name, []) for one in named]
    pointed_at, looked_in = (
        Ranking(" ".join(cue.findall(text)), names).in_name for cue in (FROM_A_SOURCE, IN_A_PLACE)
    )
    kind = words_of(asked.name) if (asked := kind_asked_for(request)) else []
    is_dictated_letter = asked and asked.name in ("Письмо", "Letter") and DICTATING.search(text)

    def is_source(file: UserFile) -> bool:
        if LETTERHEAD.search(name := folded(file.name)):
            return False
        if folded(file.path.name) in text or pointed_at[file.name] or AFTER_A_SAMPLE.search(text):
            return True
        if not has_ending(name, PROSE):  # A letter that says that prices rise is not to list them all.
            return not is_dictated_letter or bool(looked_in[file.name])
        if any(word.search(name) for word in kind):  # It would give the new one its addressee and subject.
            return False
        # A notice for drivers is not made from «памятка водителю», nor from "driver rules".
        words = words_of(file.path.stem)
        noun = words[:1] if is_russian(file.path.stem) else words[-1:]
        return not DICTATING.search(text) or any(word.search(text) for word in noun)

    return list(filter(is_source, named))[:MAX_SOURCES]
