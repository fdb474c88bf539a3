"""The guide finds the file and the passage, the model rewrites it, and the guide takes the change further."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ustav.core.chat.guide import sifting
from ustav.core.chat.guide.cues import FORBIDDING, TRACKED
from ustav.core.chat.guide.excerpts import (
    clause_named,
    is_code,
    letters,
    put_back,
    replacements,
    to_add_to,
    to_change,
)
from ustav.core.chat.guide.finding import likely_files
from ustav.core.chat.guide.first_look import likely_reads, read_call
from ustav.core.chat.guide.interview import REWRITE, Interview, NotEditableError, OffTrackError, fenced
from ustav.core.chat.guide.mending import within_checks
from ustav.core.chat.guide.ranking import EMAIL, PHONE, Ranking, UserFile, spans
from ustav.core.chat.guide.scope import Scope, scope_of
from ustav.core.chat.guide.sheet_lines import cell_calls, without_copies
from ustav.core.chat.guide.swaps import Swaps, swaps_between
from ustav.core.chat.guide.wishes import Kind, Wish
from ustav.core.documents.formats import EXCEL, WORD, has_ending, is_document
from ustav.core.history.entries import CallRecord
from ustav.core.models.messages import Form
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.tools.files.append_to_file import APPEND
from ustav.core.tools.files.replace import REPLACE
from ustav.core.tools.tables.edit_cells import EDIT_CELLS
from ustav.core.workspace.words import folded

MAX_FILES_TRIED, MAX_FILES_WALKED, MAX_NEW_LINES = 2, 100, 20
_ORDERS = (
    REWRITE,
    "Edit the text of {name} above as the request says, and give the result.",
)
_DIAGNOSE = "In one sentence: which line is at fault, and what should it be?"
_VALUE = re.compile(
    rf"(?P<email>{EMAIL})|(?P<phone>{PHONE})|(?P<time>\b\d\d?:\d\d\b)|(?P<date>\b\d\d\.\d\d\.\d{{4}}\b)"
)
_SOURCE = re.compile(r"(?i)\b(?:из|как в|согласно|from|as in|according to) ((?:\S+ ?){1,3})")
_WHOLE_CLAUSE = re.compile(
    r"(?<!\bиз )(?<!\bв )(?<!from )(?<!\bin )\b(?:пункт|п\.|clause|раздел|section) ?\d"
)
_NOT_A_ROW = re.compile(r"(?i)\b(?:столб[ец]|колонк|column|лист\b|(?:an?|new) sheet)")
_ADDING_TO = re.compile(r"(?i)(?:%|процент\w*|per ?cent) (?:ко?|to) (?:вс|цен|кажд|all|ever|each|the pr)")
_OF_TODAY = re.compile(r"(?i)\b(?:сегодня|завтра|вчера|текущ\w+ дат|today|tomorrow|yesterday|current date)")


def _is_editable(file: UserFile) -> bool:
    return not is_document(file.name) or has_ending(file.name, (*WORD, *EXCEL))


@dataclass
class Editor:
    interview: Interview
    wish: Wish
    scope: Scope
    is_tracked: bool = False
    # This has the passages of other files that the request takes something from.
    sources: str = ""
    # The model has last been shown these lines.
    _shown: frozenset[int] = frozenset()

    async def run(self) -> None:
        scope, (ranking, files) = self.scope, await likely_files(self.interview, self.scope)
        if self.wish.kind is not Kind.REMOVE:
            files = await self._without_sources(files)
        if not any(map(_is_editable, files if scope.is_wide else files[:1])):
            raise NotEditableError(files[0].name)
        if has_ending(files[0].name, EXCEL) and await self._did_whole_rows(files[0]):
            return
        if scope.is_wide and scope.is_named and self.wish.kind in (Kind.ADD, Kind.REMOVE):
            await self._each(scope.files, ranking)
            return
        for file in list(filter(_is_editable, files))[:MAX_FILES_TRIED]:
            if lines := await self._rewritten(file, ranking):
                await self._spread(file, lines, ranking)
                return
        raise OffTrackError

    async def _did_whole_rows(self, file: UserFile) -> bool:
        # These load the readers of workbooks, which a launch can do without.
        from ustav.core.chat.guide.new_row import add_row
        from ustav.core.chat.guide.scaling import is_scaling, scale

        text, is_adding = self.wish.text, self.wish.kind is Kind.ADD
        if is_adding and _NOT_A_ROW.search(text):
            raise OffTrackError
        is_scaled = is_scaling(text) and (not is_adding or bool(_ADDING_TO.search(text)))
        if is_scaled or is_adding:
            await (scale if is_scaled else add_row)(self.interview, file, text)
        return is_scaled or is_adding

    async def _without_sources(self, files: list[UserFile]) -> list[UserFile]:
        """In «поставь в счёт цену из прайса» the price list is only read."""
        named = await self.interview.rank(" ".join(_SOURCE.findall(self.scope.request)))
        sources = named.best_named()[:1]
        others = [file for file in files if file not in sources and self.scope.ranking.in_name.get(file.name)]
        if not (sources and others):
            return files
        start = len(self.interview.asker.history)
        await self.interview.read(likely_reads(await self.interview.rank(self.scope.request, sources), ()))
        records = (one for one in self.interview.asker.history[start:] if isinstance(one, CallRecord))
        self.sources = "".join(fenced(sources[0].name, r.result.text.rstrip()) + "\n\n" for r in records)
        return others

    async def _each(self, files: Sequence[UserFile], ranking: Ranking) -> None:
        for count, file in enumerate(file for file in files if file.lines or file.is_unread):
            is_within = count < MAX_FILES_WALKED and file.lines and _is_editable(file)
            if not (lines := is_within and await self._rewritten(file, ranking)):
                self.interview.left.append(file.name)
            elif not await self._save(file, lines):
                return

    async def _save(self, file: UserFile, lines: list[str]) -> bool:
        fitted = (
            await within_checks(self.interview, file.path, "\n".join(lines), "\n".join(file.lines))
        ).split("\n")
        lines = lines if fitted == file.lines else fitted  # The check then says why nothing can change.
        if has_ending(file.name, EXCEL):
            if not (calls := await asyncio.to_thread(cell_calls, file, lines)):
                raise OffTrackError
            return await self.interview.edit(EDIT_CELLS, *calls)
        if file.lines == [""]:  # There is nothing to replace.
            return await self.interview.edit(APPEND, {"path": file.name, "content": "\n".join(lines).strip()})
        calls = await asyncio.to_thread(replacements, file.name, file.lines, lines)
        tracked = {"tracked": True} if self.is_tracked and has_ending(file.name, WORD) else {}
        return await self.interview.edit(REPLACE, *(call | tracked for call in calls))

    async def _without_clause(self, file: UserFile, place: int) -> list[str] | None:
        """The model has only to agree that this is the clause that is meant."""
        await self.interview.read([read_call(file, place, place + 1)])
        number, material = file.lines[place].split()[0], fenced(file.name, file.lines[place])
        await self.interview.choose("Which clause goes?", [number], self.wish.text, material, (file.path,))
        inner = number.rstrip(".") + "."
        end = next(
            (n for n in range(place + 1, len(file.lines)) if not file.lines[n].startswith(inner)),
            len(file.lines),
        )
        return file.lines[:place] + file.lines[end:]

    async def _rewritten(self, file: UserFile, ranking: Ranking, tries: int = 2) -> list[str] | None:
        """Return the file's new lines, or None if the model did not do what was asked."""
        clause = clause_named(file, self.wish.text)
        if (
            clause is not None
            and self.wish.kind is Kind.REMOVE
            and _WHOLE_CLAUSE.search(folded(self.wish.text))
        ):
            return await self._without_clause(file, clause)
        if self.wish.kind is Kind.ADD and not is_code(file):
            excerpts = await asyncio.to_thread(to_add_to, file, ranking, self.wish.text)
        elif clause is not None and re.match(r"\d+\.\d", file.lines[clause]):
            excerpts = [[clause]] * 2
        else:
            excerpts = await asyncio.to_thread(to_change, file, ranking, self.scope.is_wide)
        for count, places in enumerate(excerpts[:tries]):
            if not count:
                await self.interview.read(read_call(file, *span) for span in spans(places))
            elif swapped := await self._with_new_value(file, ranking):
                return swapped
            old, self._shown = [file.lines[place] for place in places], frozenset(places)
            form = Form(
                most_lines=len(old) + MAX_NEW_LINES, fenced=True, most_tokens=letters(file, places) + 300
            )
            today = f"Today is {date.today():%d.%m.%Y}.\n\n" * bool(_OF_TODAY.search(self.wish.text))
            material = today + self.sources + fenced(file.name, "\n".join(old))
            text = _ORDERS[count].format(name=file.name)
            if count and is_code(file):  # It finds a fault more often if it has said what the fault is.
                asked = Question(_DIAGNOSE, Form(goes_on=True, most_tokens=150), (), self.wish.text, material)
                text = f"{defused(await self.interview.ask(asked))}\n\n{text}"
            reply = await self.interview.ask(Question(text, form, (file.path,), self.wish.text, material))
            if reply and (lines := await asyncio.to_thread(self._accepted, file, places, reply)):
                return lines
        return None

    def _accepted(self, file: UserFile, places: list[int], reply: str) -> list[str] | None:
        old = [file.lines[place] for place in places]
        reply = sifting.with_exact_addresses(reply, self.wish.text, "\n".join(old))
        lines = put_back(file.lines, places, new := self._sifted(file, old, reply.split("\n")))
        was_sound, is_sound = (sifting.is_well_formed(file.name, "\n".join(x)) for x in (file.lines, lines))
        return lines if new != old and (is_sound or not was_sound) else None

    async def _with_new_value(self, file: UserFile, ranking: Ranking) -> list[str] | None:
        """Where the request brings one new value, the model has only to point at the old one."""
        text = "\n".join(file.lines)
        values = [found for found in _VALUE.finditer(self.wish.text) if found[0] not in text]
        if self.wish.kind in (Kind.ADD, Kind.REMOVE) or len(values) != 1:
            return None
        (value,), best = values, await asyncio.to_thread(ranking.best_lines, file.lines, 1)
        line = file.lines[best[0]] if best else ""
        if not (alike := {old[0]: old for old in _VALUE.finditer(line) if old.lastgroup == value.lastgroup}):
            return None
        asked = f"Which value in this line has to become {value[0]}? Reply with the old value."
        old = alike[
            await self.interview.choose(
                asked, list(alike), self.wish.text, fenced(file.name, line), (file.path,)
            )
        ]
        return put_back(file.lines, best, [line[: old.start()] + value[0] + line[old.end() :]])

    def _sifted(self, file: UserFile, old: list[str], new: list[str]) -> list[str]:
        words = self.scope.ranking.words
        if is_code(file) or (file.name.endswith(".json") and self.wish.kind in (Kind.ADD, Kind.REMOVE)):
            return sifting.with_changed_code(old, new)
        if self.wish.kind is Kind.ADD:
            return sifting.with_added_lines(old, new, self.wish.text, words)
        if self.wish.kind is Kind.REMOVE:
            named = self.scope.ranking.in_name.get(file.name, ())
            return sifting.without_removed(
                old, new, [word for word in words if word not in named], self.wish.text
            )
        changed = sifting.with_changed_lines(
            old, without_copies(old, new) if has_ending(file.name, EXCEL) else new, words
        )
        if self.wish.kind is Kind.SET and changed == old:
            return sifting.with_added_lines(old, new, self.wish.text, words)
        return changed

    async def _spread(self, file: UserFile, lines: list[str], ranking: Ranking) -> None:
        """Save the change, and make it in the other places that the request is about."""
        is_swap = self.wish.kind in (Kind.CHANGE, Kind.SET) and len(lines) == len(file.lines)
        swaps = swaps_between(file.lines, lines, self.scope) if is_swap else Swaps({}, [])
        if swaps.certain:
            lines = [
                swaps.applied(was) if was == now else now for was, now in zip(file.lines, lines, strict=True)
            ]
        if not await self._save(file, lines):
            return
        is_all_seen = self._shown >= {place for place, line in enumerate(file.lines) if line.strip()}
        if self.scope.is_wide and not (is_all_seen or swaps.certain or self.wish.kind is Kind.ADD):
            self.interview.left.append(file.name)
        others = [one for one in self.scope.files if one.name != file.name]
        if self.scope.is_wide and self.wish.kind is Kind.REMOVE:
            await self._each([one for one in others if ranking.in_text.get(one.name)], ranking)
        self.interview.left += [one.name for one in others if one.is_unread and swaps.old_words]
        for count, other in enumerate(await asyncio.to_thread(list, filter(swaps.may_concern, others))):
            new = await self._swapped(other, swaps, may_ask=count < MAX_FILES_WALKED)
            if new == other.lines:
                self.interview.left.append(other.name)
            elif not await self._save(other, new):
                return

    async def _swapped(self, file: UserFile, swaps: Swaps, may_ask: bool) -> list[str]:
        if not _is_editable(file):
            return file.lines
        new = await asyncio.to_thread(list, map(swaps.applied, file.lines))
        if new != file.lines and not (swaps.doubtful or self._has_own_rules(file)):
            return new
        near = await self.interview.rank(" ".join((*swaps.old_words, self.scope.request)), [file])
        rewritten = await self._rewritten(file, near, tries=1) if may_ask else None
        return await asyncio.to_thread(swaps.kept_of, file.lines, rewritten or file.lines)

    def _has_own_rules(self, file: UserFile) -> bool:
        """The model has to have them, so it makes that change itself."""
        rules = self.interview.asker.fixed.rules
        return bool(rules.on_the_way(file.path.parent) or rules.by_pattern(file.path))


def _scope_under_rules(wish: Wish, interview: Interview) -> Scope:
    """A file that a rule says to leave alone is not picked by a guess, nor reached from another."""
    lines = (line for rule in interview.asker.fixed.rules.general for line in folded(rule.text).split("\n"))
    spared = {
        f.name
        for line in filter(FORBIDDING.search, lines)
        for f in Ranking(line, interview.files).best_named()
    }
    spared -= Ranking(wish.text, interview.files).typed_out if spared else set()
    return scope_of(wish.text, [file for file in interview.files if file.name not in spared])


async def edit(interview: Interview, wish: Wish) -> None:
    bare = Wish(wish.kind, TRACKED.sub("", wish.text))
    await Editor(
        interview, bare, await asyncio.to_thread(_scope_under_rules, bare, interview), bare != wish
    ).run()
