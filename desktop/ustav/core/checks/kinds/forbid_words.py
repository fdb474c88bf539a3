"""`forbidWords` keeps words and phrases, in any of their forms, out of files and answers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct

from ustav.core.checks.parameters import ARROW, Input, Pairs
from ustav.core.checks.phrases import WORD, phrase_of, places_of, plain_word
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.text_check import TextCheck
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import AnswerBreach, Breach, UnreadableCheck
from ustav.core.notices.notice import Notice, Problem, marked
from ustav.core.workspace.word_forms import in_form_of, is_other_noun, readings

NEAR_LETTERS = 60
MAX_NAMED, MAX_FORMS_SHOWN, MAX_ENTRY_LETTERS = 10, 24, 200
_QUOTES = " \t\n«»“”„\"'`"


class NotAWord(UnreadableCheck, tag="check_not_a_word"):
    text: str
    says = marked("“{text}” is not a word or a short phrase. To forbid it, use “Never add this text”.")


class WordsRefused(Breach, tag="words_refused"):
    path: Path
    words: str
    says = marked("The rule “{rule}” keeps these words out of {path}: {words}.")
    advice = (
        'The user\'s rule "{rule}" forbids these words in {path}, in any form: {words}. '
        "Word it without them. After an arrow stands the word to use."
    )


class WordsAdded(Breach, tag="words_added"):
    path: Path
    words: str
    says = marked("{path} has gained these words: {words}.")
    advice = (
        "{path} has gained forbidden words: {words}. Take them out. After an arrow stands the word to use."
    )


class WordsInAnswer(AnswerBreach, tag="words_in_answer"):
    words: str
    says = marked("The answer has these words: {words}.")
    advice = (
        "Your answer has forbidden words: {words}. Write all "
        "of it again without them, and do not mention them. "
        "After an arrow stands the word to use."
    )


class WordFound(Notice, tag="word_found"):
    words: str
    says = marked("Has {words}")


class FormsCaught(Notice, tag="forms_caught"):
    forms: str
    says = marked("Catches: {forms}")


def _read(item: Any) -> list[Any]:
    if isinstance(item, dict) and not item.keys() - {"word", "use"}:
        word, use = item.get("word"), item.get("use") or ""
        return [f"{word}{ARROW}{use}" if isinstance(word, str) and isinstance(use, str) else None]
    if isinstance(item, dict) and "word" not in item:
        return [one for word, use in item.items() for one in _read({"word": word, "use": use})]
    return [item]


def _listed(text: str) -> list[str]:
    """Commas part single words. In «Добрый день, коллеги» one belongs to the phrase."""
    pieces = re.split("[,;]", text)
    is_list = all(
        len(piece.split()) <= 1 or piece.strip()[0] in '«“"' for piece in pieces
    ) and not re.fullmatch(r"\s*«[^«»]*»\s*", text)
    return pieces if is_list else [text]


def _entries(typed: tuple[str, ...]) -> tuple[str, ...]:
    entries = []
    for entry in typed:
        words, _, use = re.sub("->|=>", "→", unicodedata.normalize("NFC", entry)).partition("→")
        use = " ".join(use.strip(_QUOTES).split())
        for word in filter(None, (" ".join(one.strip(_QUOTES).split()) for one in _listed(words))):
            if not WORD.search(word) or len(word + use) > MAX_ENTRY_LETTERS:
                raise Problem(NotAWord(text=word[:40]))
            entries.append(word + f"{ARROW}{use}" * bool(use))
    if not entries:
        raise Problem(NotAWord(text=typed[0][:40]))
    return tuple(dict.fromkeys(entries))


def _written(entry: str) -> object:
    word, _, use = entry.partition(ARROW)
    return {"word": word, "use": use} if use else word


def _forms_caught(entries: Sequence[str]) -> list[Notice]:
    def listed(forms: Sequence[str]) -> str:
        return ", ".join(forms[:MAX_FORMS_SHOWN]) + "…" * (len(forms) > MAX_FORMS_SHOWN)

    phrases = (phrase_of(entry.partition(ARROW)[0]).usual_forms() for entry in entries)
    return [
        FormsCaught(forms=(" + " if max(map(len, own)) > 1 else " ").join(map(listed, own)))
        for own in phrases
    ]


class Hit(Struct, frozen=True):
    word: str
    use: str
    found: str
    start: int

    @property
    def is_spelled_as_wanted(self) -> bool:
        """A pair such as «вы → Вы» or «счет → счёт» is about spelling alone."""
        if plain_word(self.word) != plain_word(self.use):
            return False
        pairs = zip(self.word, self.use, self.found, strict=False)
        return all(found != wrong for wrong, right, found in pairs if wrong != right)

    @property
    def told(self) -> str:
        return f"«{' '.join(self.found.split())}»" + f"{ARROW}«{self.use}»" * bool(self.use)


def _surroundings(hit: Hit, text: str) -> tuple[tuple[str | None, ...], ...]:
    """Give the word with both neighbours, with the one before, with the one after, and alone."""
    end, form = hit.start + len(hit.found), plain_word(hit.found)
    before = WORD.findall(text[max(0, hit.start - NEAR_LETTERS) : hit.start].rpartition("\n")[2])[-1:]
    after = WORD.findall(text[end : end + NEAR_LETTERS].partition("\n")[0])[:1]
    left, right = ("".join(map(plain_word, words)) for words in (before, after))
    return (left, form, right), (left, form, None), (None, form, right), (form,)


def _swapped(hit: Hit, text: str) -> str:
    """Return nothing where the word is a part of a name, or its neighbours would have to change with it."""
    found, word, use = map(plain_word, (hit.found, hit.word, hit.use))
    before = text[max(0, hit.start - NEAR_LETTERS) : hit.start]
    is_bound = re.search(r"(?i)(?:\b(?:об?|обо|со|ко|во|an?) |[«“\"/\\])\Z", before) or re.search(
        r"«[^«»\n]*\Z", before
    )
    is_clause = before.endswith(", ") and any(one.tag.POS == "PRTF" for one in readings(found))
    if is_bound or is_clause or not (use.isalpha() and word.isalpha()) or is_other_noun(found, word):
        return ""
    if not (form := in_form_of(found, word, use)) or (hit.found.isupper() and len(found) > 1):
        return form.upper()
    form = "".join(
        typed if plain_word(typed) == plain_word(own) else own
        for own, typed in zip_longest(form, hit.use[: len(form)], fillvalue="")
    )
    return form[0].upper() + form[1:] if hit.found[0].isupper() and hit.use.islower() else form


def _named(hits: Sequence[Hit]) -> str:
    return ", ".join(list({hit.word: hit.told for hit in hits}.values())[:MAX_NAMED])


class ForbidWords(TextCheck, frozen=True):
    key = "forbidWords"
    title = marked("Never use these words")
    hint = marked("Words or phrases, in any form and letter case. The agent has to word it differently.")
    does = (
        "Refuses an edit that brings a word or phrase into a file, in any Russian or "
        "English form and letter case, and names the word to `use`"
    )
    does_not = "Catch a word inside another, a synonym, or a verb of the other aspect"

    words: Annotated[
        Pairs,
        Input(
            'words that must not be used, each a text or {"word": …, "use": …}',
            clean=_entries,
            read=_read,
            written=_written,
            explain=_forms_caught,
        ),
    ]

    def hits(self, text: str) -> list[Hit]:
        uses = {word: use for word, _, use in (entry.partition(ARROW) for entry in self.words)}
        if not (places := list(places_of(list(uses), text))):
            return []
        # «Договор» may be forbidden in favour of «договор поставки».
        longer = [use for word, use in uses.items() if len(WORD.findall(use)) > len(WORD.findall(word))]
        allowed = (
            {n for _, start, end in places_of(longer, text) for n in range(start, end)} if longer else ()
        )
        hits = [
            Hit(word, uses[word], text[start:end], start)
            for word, start, end in places
            if start not in allowed
        ]

        return [hit for hit in hits if not hit.is_spelled_as_wanted]

    def added(self, text: str, old: str) -> list[Hit]:
        """A word was there before if the old text had it in that form, beside one of the same neighbours."""
        if not (hits := self.hits(text)) or not old:
            return hits
        before = Counter(key for hit in self.hits(old) for key in _surroundings(hit, old))
        new = list(hits)
        for size in (0, 1, 2):  # Those whose neighbours are both as they were claim their places first.
            rest = []
            for hit in new:
                if before[(keys := _surroundings(hit, text))[size]] > 0 and before[keys[3]] > 0:
                    before.subtract(keys if size == 0 else (keys[size], keys[3]))
                else:
                    rest.append(hit)
            new = rest
        return new

    def check_change(self, file: ChangedFile) -> Verdict:
        if file.deleted or file.same_content:
            return HELD
        if file.is_service():
            return IDLE
        if self.hits(file.new_text) and (hits := self.added(file.new_text, file.old_text)):
            return broken((WordsAdded if file.landed else WordsRefused)(path=file.path, words=_named(hits)))
        return HELD

    def check_answer(self, answer: str) -> Verdict:
        hits = self.hits(unicodedata.normalize("NFC", answer))
        return broken(WordsInAnswer(words=_named(hits))) if hits else HELD

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        for hit in () if file.is_service else self.hits(file.text()):
            yield Finding(WordFound(words=hit.told), hit.found, hit.start)

    def mended(self, text: str, old: str | None) -> str:
        pieces, done = list[str](), 0
        for hit in self.added(text, old or ""):
            if hit.start >= done and (form := _swapped(hit, text)):
                pieces += (text[done : hit.start], form)
                done = hit.start + len(hit.found)
        return "".join((*pieces, text[done:]))
