"""The model mixes into a new text whatever it is shown, so it is shown only what the text is made from."""

from collections.abc import Sequence

from ustav.core.chat.guide.cues import A_DOCUMENT, AFTER_A_SAMPLE, DICTATING, FROM_A_SOURCE, LETTERHEAD
from ustav.core.chat.guide.ranking import Ranking, UserFile
from ustav.core.workspace.words import folded

MAX_SOURCES = 2


def sources_of_new_text(request: str, files: Sequence[UserFile]) -> list[UserFile]:
    text, ranking = folded(request), Ranking(request, files)
    named = [one for one in ranking.files if ranking.in_name[one.name]]
    pointed_at = Ranking(" ".join(FROM_A_SOURCE.findall(text)), named).in_name
    kinds = [kind for kind in A_DOCUMENT.findall(text) if not kind.startswith(("нов", "new"))][:1]

    def is_source(file: UserFile) -> bool:
        if LETTERHEAD.search(name := folded(file.name)):
            return False
        if folded(file.path.name) in text or pointed_at[file.name] or AFTER_A_SAMPLE.search(text):
            return True
        # An earlier letter would give the new one its addressee and its subject.
        if any(kind in name for kind in kinds):
            return False
        return file.name in ranking.typed_out or not DICTATING.search(text)

    return list(filter(is_source, named))[:MAX_SOURCES]
