"""Common rules, ready to add."""

import tomllib
from importlib.resources import files
from pathlib import Path

from ustav.core.rules.editing import Draft
from ustav.core.rules.fields import STRICTNESS
from ustav.core.rules.rule import Trigger


def templates(language: str, folder: Path | None) -> list[Draft]:
    """One that is about a project goes into `folder`, if there is one."""
    source = (files("ustav_resources") / "rule_templates.toml").read_text(encoding="utf-8")
    drafts = []
    for template in tomllib.loads(source)["template"]:
        patterns = tuple(template.get("filePattern", ()))
        trigger = Trigger.PATTERN if patterns else STRICTNESS[template.get("strictness", "system")]
        place = None if template.get("personal") else folder
        drafts.append(Draft(template[language]["name"], template[language]["text"], place, trigger, patterns))
    return drafts
