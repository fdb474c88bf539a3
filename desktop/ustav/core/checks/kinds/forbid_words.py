"""`forbidWords` keeps words and phrases, in any of their forms, out of files and answers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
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
from ustav.core.workspace.word_forms import in_form_of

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


def _entries(typed: tuple[str, ...]) -> tuple[str, ...]:
    entries = []
    for entry in typed:
        words, _, use = re.sub("->|=>", "→", unicodedata.normalize("NFC", entry)).partition("→")
        use = " ".join(use.strip(_QUOTES).split())
        for word in filter(None, (" ".join(one.strip(_QUOTES).split()) for one in re.split("[,;]", words))):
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
    def told(self) -> str:
        return f"«{' '.join(self.found.split())}»" + f"{ARROW}«{self.use}»" * bool(self.use)


def _named(hits: Sequence[Hit]) -> str:
    return ", ".join(list({hit.word: hit.told for hit in hits}.values())[:MAX_NAMED])


class ForbidWords(TextCheck, frozen=True):
    key = "forbidWords"
    title = marked("Never use these words")
    hint = marked("Words or phrases, in any form and letter case. The agent has to word it differently.")
    does = (
        "Refuses an edit after which the file has a word or phrase more often than before, in any Russian or "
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
        return [
            Hit(word, uses[word], text[start:end], start)
            for word, start, end in places
            if start not in allowed
        ]

    def added(self, text: str, old: str) -> list[Hit]:
        """Of a word that has become more frequent, give the places that are not in the old lines."""
        if not (hits := self.hits(text)):
            return []
        gained = Counter(hit.word for hit in hits) - Counter(hit.word for hit in self.hits(old))
        hits, lines = [hit for hit in hits if hit.word in gained], set(old.split("\n"))

        def line_of(hit: Hit) -> str:
            end = text.find("\n", hit.start)
            return text[text.rfind("\n", 0, hit.start) + 1 : end if end >= 0 else None]

        return [hit for hit in hits if line_of(hit) not in lines] or hits if old else hits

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
        end = len(text)
        for hit in reversed(self.added(text, old or "")):
            found, word, use = map(plain_word, (hit.found, hit.word, hit.use))
            is_simple = use.isalpha() and word.isalpha() and hit.start + len(hit.found) <= end
            if form := is_simple and in_form_of(found, word, use):
                is_capital = hit.found[0].isupper() or hit.use[0].isupper()
                form = (
                    form.upper()
                    if hit.found.isupper() or hit.use.isupper()
                    else form.capitalize()
                    if is_capital
                    else form
                )
                text, end = text[: hit.start] + form + text[hit.start + len(hit.found) :], hit.start
        return text
