"""The theme sets the colours, fonts and style sheet, light or dark."""

import sys
import tomllib
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

_PALETTE = {
    QPalette.ColorRole.Window: "panel",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "surface",
    QPalette.ColorRole.AlternateBase: "panel",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.PlaceholderText: "faint",
    QPalette.ColorRole.Button: "surface",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "accent_fill",
    QPalette.ColorRole.HighlightedText: "on_accent",
    QPalette.ColorRole.Link: "accent",
}
MIN_POINT_SIZE = 10
TEXT_PERCENTS = (90, 100, 110, 125, 150)


@cache
def _tokens(name: str) -> dict[str, str]:
    return tomllib.loads((files("ustav_resources") / "themes" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def styled(sheet: str, theme: str, **values: str) -> str:
    """Return a style sheet with a theme's colours filled in."""
    template = (files("ustav_resources") / "themes" / sheet).read_text(encoding="utf-8")
    return Template(template).substitute(_tokens(theme), **values)


def theme_name() -> str:
    return "dark" if QApplication.palette().window().color().lightness() < 128 else "light"


def token(name: str) -> str:
    return _tokens(theme_name())[name]


def colour(name: str) -> QColor:
    return QColor(token(name))


def set_style_and_font(app: QApplication) -> None:
    app.setStyle("Fusion")
    base = app.font()
    if sys.platform == "linux":
        base.setFamilies(["Inter", base.family()])
    base.setPointSizeF(max(base.pointSizeF(), MIN_POINT_SIZE))
    app.setFont(base)


@cache
def _usual_points() -> float:
    return QApplication.font().pointSizeF()


def set_text_size(percent: int) -> None:
    """Widgets take their fonts when they are made, so the window has to be made anew."""
    usual, chosen = _usual_points(), QApplication.font()
    chosen.setPointSizeF(usual * min(max(percent, TEXT_PERCENTS[0]), TEXT_PERCENTS[-1]) / 100)
    if chosen != QApplication.font():
        QApplication.setFont(chosen)


def apply_palette(app: QApplication, wanted: str) -> None:
    """`wanted` is light, dark or system."""
    hints = app.styleHints()
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # The title bar and native dialogs follow this.
    hints.setColorScheme(schemes.get(wanted, Qt.ColorScheme.Unknown))
    if wanted == "system":
        wanted = "dark" if hints.colorScheme() == Qt.ColorScheme.Dark else "light"
    tokens = _tokens(wanted)
    palette = QPalette(QColor(tokens["surface"]), QColor(tokens["panel"]))
    for role, name in _PALETTE.items():
        palette.setColor(role, QColor(tokens[name]))
    if any(palette.color(role) != app.palette().color(role) for role in _PALETTE):
        app.setPalette(palette)


def apply_theme(app: QApplication, wanted: str) -> None:
    apply_palette(app, wanted)
    tick = str(files("ustav_resources") / "themes" / "tick.svg").replace("\\", "/")
    if (sheet := styled("style.qss", theme_name(), tick=tick)) != app.styleSheet():
        app.setStyleSheet(sheet)


def markdown_sheet() -> str:
    return styled("markdown.css", theme_name(), mono=", ".join(f"'{family}'" for family in mono_families()))


def font(scale: float = 1.0, bold: bool = False, mono: bool = False) -> QFont:
    chosen = QApplication.font()
    chosen.setPointSizeF(chosen.pointSizeF() * scale * (0.95 if mono else 1))
    if mono:
        chosen.setFamilies(mono_families())
        chosen.setFeature(QFont.Tag("calt"), 0)  # A ligature would redraw `>>` or `!=` in a command.
    if bold:
        chosen.setWeight(QFont.Weight.DemiBold)
    return chosen


@cache
def mono_families() -> list[str]:
    """Return only installed families: for one that is not, Qt may fall back to a proportional face."""
    liked = ("Consolas", "Menlo", "JetBrains Mono", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono")
    installed = [family for family in liked if QFontDatabase.hasFamily(family)]
    return installed[:1] or [QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()]
