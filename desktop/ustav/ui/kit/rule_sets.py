"""A file with a set of rules can be dropped anywhere on the window."""

from pathlib import Path

from PySide6.QtCore import QMimeData

from ustav.core.rules.sources.table import RULE_SET_ENDING


def dropped_rule_set(data: QMimeData) -> Path | None:
    names = (url.toLocalFile() for url in data.urls())
    return next((Path(name) for name in names if name.lower().endswith(RULE_SET_ENDING)), None)
