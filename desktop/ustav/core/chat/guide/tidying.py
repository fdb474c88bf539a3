"""The model says which files go where. A request to delete is about a file or about a line in one."""

import asyncio
import re
from pathlib import PurePosixPath

from ustav.core.chat.guide.cues import CLAUSE, EACH, FILE_NAME, FILLER, VERB
from ustav.core.chat.guide.editing import edit
from ustav.core.chat.guide.interview import Interview, OffTrackError
from ustav.core.chat.guide.naming import folder_for
from ustav.core.chat.guide.ranking import Ranking, UserFile, words_of
from ustav.core.chat.guide.scope import Scope, scope_of
from ustav.core.chat.guide.wishes import Wish
from ustav.core.models.messages import Form
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.tools.files.delete_files import DELETE_FILES
from ustav.core.tools.files.move_files import MOVE_FILES
from ustav.core.workspace.words import folded

MAX_LISTED, ARROW = 60, " -> "
LEAST_SHARE = 0.7
_CONDITION = re.compile(r"(?i)\b(?:котор\w+|где|уже|только|that|which|where|already|only)\b")
_A_FOLDER = re.compile(r"(?i)(?<!из )(?<!в )\bпапку\b|\b(?:rename|move) (?:the )?(?:\S+ )?folder\b")
_DESTINATION = re.compile(
    r"(?i)\b(?:в|во|к|to|into|called|named|as|на|как)\s+(?!.*\b(?:в|во|to|into)\s)(.+)$", re.DOTALL
)
_IN_A_FILE = re.compile(r"\b(?:из(?! папк)|внутри|в файле|from(?! the \S+ folder)|off|out of|inside)\b")


def _listed(files: list[UserFile]) -> str:
    return defused("Files:\n" + "\n".join(file.name for file in files))


async def move(interview: Interview, wish: Wish) -> None:
    found = _DESTINATION.search(wish.text)
    what, where = (wish.text[: found.start()], found[1]) if found else (wish.text, "")
    folder = await folder_for(interview, FILE_NAME.sub(" ", where))
    if _A_FOLDER.search(what) and (source := await folder_for(interview, what)):
        files = [UserFile(interview.path(source), source, [])]
        folder = "" if folder == source else folder
    else:
        files = await asyncio.to_thread(_candidates, what, where, folder, interview.files)
    if not 0 < len(files) <= MAX_LISTED:
        raise OffTrackError
    form = Form(tuple(file.name + ARROW for file in files), True, len(files), most_tokens=80 * len(files))
    about = (*(file.path for file in files), interview.path(folder or ".") / "new")
    material = _listed(files) + defused(f"\n\nFolders:\n{folder}/") * bool(folder)
    text = f"List what to move or rename, one file in a line: old path{ARROW}new path"
    reply = await interview.ask(Question(text, form, about, wish.text, material))
    pairs = [(old, new) for old, _, new in (line.partition(ARROW) for line in reply.split("\n"))]
    # A model that has named the folder for one file has left it out for another on purpose.
    default = "" if any("/" in new for _, new in pairs) else folder
    names, sources = {file.name for file in files}, dict[str, str]()
    for old, new in pairs:
        new = new if "(" in wish.text + old else new.partition(" (")[0]  # That is a remark of the model's.
        if old in names and old not in sources.values() and new.strip(" ./`\"'"):
            sources.setdefault(_target(old, new, wish.text, default), old)
    if not (listed := [{"from": old, "to": new} for new, old in sources.items() if old != new]):
        raise OffTrackError
    meant = names if EACH.search(folded(what)) else names.intersection(old for old, _ in pairs if folder)
    interview.left += sorted(meant.difference(sources.values()))
    await interview.edit(MOVE_FILES, {"moves": listed})


def _candidates(what: str, where: str, folder: str, files: list[UserFile]) -> list[UserFile]:
    """The model is shown only the files that match best, as it is apt to move all that it is shown."""
    outside = [file for file in files if not (folder and file.name.startswith(f"{folder}/"))]
    scope = scope_of(what, outside)
    ranking = scope.ranking if scope.ranking.files or folder else scope_of(f"{what} {where}", outside).ranking
    if ranking.typed_out:
        return ranking.best_named()
    least = LEAST_SHARE * max(ranking.scores.values(), default=0)
    best = [file for file in ranking.files if ranking.scores[file.name] >= least] or scope.files
    if not _CONDITION.search(what):
        return best
    # It is about those whose text says a certain thing.
    both = Ranking(f"{what} {where}", best)
    hits = {name: len(set(words).difference(both.in_name[name])) for name, words in both.in_text.items()}
    return [file for file in best if hits[file.name] == max(hits.values())]


def _target(old: str, given: str, request: str, folder: str) -> str:
    """A file keeps its ending and, unless the request names another, its directory."""
    source, typed = PurePosixPath(old), folded(request)
    new = PurePosixPath(given := given.strip(" `\"'«»").replace("\\", "/").lstrip("/"))
    if given.endswith("/") or folded(given) == folded(folder):
        return (new / source.name).as_posix()
    if new.suffix != source.suffix and not (new.suffix and folded(new.suffix) in typed):
        new = new.with_name(
            (new.stem if re.fullmatch(r"\.[a-z]{1,4}", new.suffix) else new.name) + source.suffix
        )
    spaced = new.stem.replace("_", " ")
    if folded(new.stem) not in typed and (place := typed.find(folded(spaced))) >= 0:
        new = new.with_stem(request[place : place + len(spaced)])
    return (new if len(new.parts) > 1 else PurePosixPath(folder or source.parent, new)).as_posix()


async def remove(interview: Interview, wish: Wish) -> None:
    scope = await asyncio.to_thread(scope_of, wish.text, interview.files)
    if not (files := _whole_files(scope)):
        await edit(interview, wish)
        return
    if len(files) > MAX_LISTED:
        raise OffTrackError
    form = Form(tuple(file.name for file in files), most_lines=len(files), most_tokens=2000)
    text, about = "List the files to delete, one in a line.", tuple(file.path for file in files)
    reply = await interview.ask(Question(text, form, about, wish.text, _listed(files)))
    if not (paths := [name for name in form.starts if name in reply.split("\n")]):
        raise OffTrackError
    interview.left += [name for name in form.starts if name not in paths and scope.is_wide]
    await interview.edit(DELETE_FILES, {"paths": paths})


def _whole_files(scope: Scope) -> list[UserFile]:
    """Files go only if the request has no word beyond their names. Any other may be about what is in them."""
    files, text = scope.ranking.best_named(), folded(scope.request)
    names = folded(" ".join(file.name for file in files))
    rest = " ".join(word for word in re.findall(r"\w+", VERB.sub(" ", text)) if not FILLER.match(word))
    is_only_names = all(word.search(names) for word in words_of(rest))
    return files if is_only_names and not (_IN_A_FILE.search(text) or CLAUSE.search(text)) else []
