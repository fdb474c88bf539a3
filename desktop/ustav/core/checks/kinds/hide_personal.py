"""`hidePersonal` keeps personal data from the model. `core/privacy/` hides it, and this reports."""

import re
from typing import Annotated, Any

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import FinishedTurn
from ustav.core.checks.verdict import IDLE, Outcome, Verdict, unchecked
from ustav.core.notices.checks import UnreadableCheck
from ustav.core.notices.notice import Notice, Problem, marked, marked_plural
from ustav.core.privacy.stand_ins import NAME

_KINDS = {
    "phone": marked("phone numbers"),
    "email": marked("email addresses"),
    "passport": marked("Russian passports"),
    "snils": marked("SNILS numbers"),
    "inn": marked("INN numbers"),
    "card": marked("bank cards"),
}
_RUSSIAN = dict(zip(("телефон", "почта", "паспорт", "снилс", "инн", "карта"), _KINDS, strict=True))
EVERY_KIND = tuple(_KINDS)


class UnknownData(UnreadableCheck, tag="check_unknown_data"):
    value: str
    known: str
    says = marked(
        "Ustav cannot hide “{value}”. It hides {known}, and names, which start with a capital letter."
    )


class ValuesHidden(Notice, tag="values_hidden"):
    n: int
    says = marked_plural("{n} value was hidden from the model.", "{n} values were hidden from the model.")


class NothingToHide(Notice, tag="nothing_to_hide"):
    says = marked("Ustav found no such data in what the model got.")


class PicturesNotHidden(Notice, tag="pictures_not_hidden"):
    hidden: int
    says = marked(
        "The model got a picture, in which Ustav can hide nothing. Values hidden in text: {hidden}."
    )


def _read(item: Any) -> list[Any]:
    if item is True:
        return list(_KINDS)
    if isinstance(item, dict) and item.keys() <= {"kinds", "names"}:
        kinds, names = (
            one if isinstance(one := item.get(key, []), list) else [one] for key in ("kinds", "names")
        )
        return [
            *kinds,
            *(name.title() if isinstance(name, str) and name.islower() else name for name in names),
        ]
    return [item]


def _known(typed: tuple[str, ...]) -> tuple[str, ...]:
    values = []
    for value in filter(None, (" ".join(one.split()) for item in typed for one in re.split("[,;\n]", item))):
        kind = _RUSSIAN.get(value.lower(), value.lower().replace("e-mail", "email"))
        # A misspelt kind must not pass for a name.
        if kind not in _KINDS and (value.islower() or not re.search(r"[^\W\d_]{2}", value)):
            raise Problem(UnknownData(value=value[:40], known=", ".join(_KINDS)))
        values.append(kind if kind in _KINDS else value)
    return tuple(dict.fromkeys(values))


class HidePersonal(Check, frozen=True):
    key = "hidePersonal"
    title = marked("Hide personal data from the model")
    hint = marked(
        "The model gets stand-ins, and you and your files get the real values. "
        "Ustav cannot hide what is in a picture, a postal address, or a name that is not listed here."
    )
    does = (
        "Puts a [stand-in](personal-data.md) for each value in all that "
        "goes to the model, and puts the value back in files and answers"
    )
    does_not = "Hide what is in a picture, or a name that is not listed"
    scoped = is_told = False

    what: Annotated[
        Texts,
        Input(
            f"personal data that the model must not see: any of {', '.join(_KINDS)}, and people's names",
            marked("Names to hide, one to a line"),
            _known,
            tuple(_KINDS.items()),
            read=_read,
        ),
    ]

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(_KINDS.keys() & self.what)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.what) - self.kinds

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        if not turn.sent:
            return IDLE
        count = sum(len(turn.sent.values.get(kind, ())) for kind in (*self.kinds, *[NAME] * bool(self.names)))
        if turn.sent.has_pictures:
            return unchecked(PicturesNotHidden(hidden=count))
        return Verdict(Outcome.HELD, ValuesHidden(n=count) if count else NothingToHide())
