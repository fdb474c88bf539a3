"""`ustav --self-check` uses the parts that load late and that `ustav ask` does not reach.

A frozen build holds only what its maker saw imported, so each build runs this on itself.
"""

import sys
from collections.abc import Callable

from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QApplication

from ustav.core.models.presets import presets
from ustav.core.rules.edit.templates import templates
from ustav.ui.app import prepare_application, qt_translator
from ustav.ui.help.about import licence_notices
from ustav.ui.help.guide import chapters
from ustav.ui.kit.highlight import lex
from ustav.ui.kit.icons import application_icon, icon
from ustav.ui.kit.markdown import parser
from ustav.wording.language import LANGUAGES


def _keychain() -> object:
    from keyring.backend import get_all_keyring

    get_all_keyring()
    native = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, "SecretService")
    module = sys.modules[f"keyring.backends.{native}"]
    # Each back end imports its binding inside a `try`, and passes for unavailable without it.
    return getattr(module, {"win32": "win32cred", "darwin": "api"}.get(sys.platform, "secretstorage"))


def _search() -> object:
    from ddgs import DDGS
    from ddgs.engines import ENGINES

    return DDGS() and [engine() for engine in ENGINES["text"].values()]


def _stemming() -> object:
    import snowballstemmer

    return snowballstemmer.stemmer("russian").stemWord("правилами") == "правил"


def _near_names() -> object:
    from anyascii import anyascii
    from rapidfuzz import fuzz, process

    return process.extractOne(anyascii("аренда"), ["arenda"], scorer=fuzz.WRatio, score_cutoff=100)


def _word_forms() -> object:
    from ustav.core.workspace.word_forms import forms_of

    return "заявок" in forms_of("заявка")


def _old_formats() -> object:
    from oxmsg import Message
    from python_calamine import CalamineWorkbook

    return Message.load, CalamineWorkbook.from_filelike


def check_parts() -> int:
    prepare_application(app := QApplication(sys.argv[:1]))
    icons = (application_icon(), icon("settings"))
    parts: dict[str, Callable[[], object]] = {
        "icons": lambda: all(any(one.pixmap(32).toImage().constBits()) for one in icons),
        "pictures": lambda: (
            {b"png", b"jpeg", b"gif", b"webp"}
            <= {bytes(name.data()) for name in QImageReader.supportedImageFormats()}
        ),
        "Qt's Russian": lambda: qt_translator("ru", app).translate("QPlatformTheme", "Cancel") == "Отмена",
        "guide": lambda: all(map(chapters, LANGUAGES)),
        "licences": lambda: "LESSER GENERAL PUBLIC" in licence_notices() or not hasattr(sys, "frozen"),
        "data": lambda: presets() and templates("ru", None),
        "Markdown": lambda: "<strong>" in parser().render("**a**"),
        "highlighting": lambda: lex("def f(): 1", "a.py", "default") and lex("a: 1", "yaml", "github-dark"),
        "keychain": _keychain,
        "web search": _search,
        "chat search": _stemming,
        "word forms": _word_forms,
        "near names": _near_names,
        "XLS and Outlook mail": _old_formats,
    }
    failed = False
    for name, check in parts.items():
        try:
            verdict = "ok" if check() else "FAILED"
        except Exception as error:
            verdict = f"FAILED: {error!a}"
        failed |= verdict != "ok"
        print(f"{name}: {verdict}")
    return failed
