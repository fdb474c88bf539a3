"""This module translates for the window and the command line alike.

English is in the code, and the other languages are in .po files.
"""

import gettext
import io
import locale
import os
from datetime import date, datetime
from importlib.resources import files

LANGUAGES = {"ru": "Русский", "en": "English"}


class _Current:
    """The process speaks one language at a time, as it has one application object."""

    code = "en"
    catalogue = gettext.NullTranslations()


def system_language() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "ru" if name.lower().startswith("ru") else "en"


def use_language(code: str) -> None:
    _Current.code, _Current.catalogue = code, gettext.NullTranslations()
    if code != "en":
        import polib

        source = (files("ustav_resources") / "translations" / f"{code}.po").read_text(encoding="utf-8")
        _Current.catalogue = gettext.GNUTranslations(io.BytesIO(polib.pofile(source).to_binary()))


def language() -> str:
    return _Current.code


def tr(text: str, /, **values: object) -> str:
    translated = text and _Current.catalogue.gettext(
        text
    )  # An empty text is the key of the catalogue's header.
    return translated.format(**values) if values else translated


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """Return the form that suits the number, which fills `{n}`."""
    return _Current.catalogue.ngettext(one, many, n).format(n=number(n), **values)


def number(value: float, decimals: int = 0) -> str:
    written = f"{value:,.{decimals}f}"
    return written.replace(",", "\u00a0").replace(".", ",") if language() == "ru" else written


def clipped(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"


def share(part: int, whole: int) -> int:
    """Return the share in percent, or 0 if the whole is unknown.

    It is rounded up so that something never shows as nothing.
    """
    return -(-100 * part // whole) if whole else 0


def size(count: int) -> str:
    if count >= 10**9:
        return tr("{amount} GB", amount=number(count / 10**9, 1))
    if count >= 10**6:
        return tr("{amount} MB", amount=number(count / 10**6))
    return tr("{amount} KB", amount=number(count / 10**3))


def moment(timestamp: float) -> str:
    when = datetime.fromtimestamp(timestamp)
    if when.date() == date.today():
        return tr("today, {time}", time=when.strftime("%H:%M"))
    return f"{when:%d.%m.%Y, %H:%M}" if language() == "ru" else f"{when:%Y-%m-%d, %H:%M}"
