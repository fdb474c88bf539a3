"""Templates are common rules that are ready to add."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from ustav.core.checks.kinds.protect import Protect
from ustav.core.checks.registry import read_checks
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.operations import usable_name
from ustav.core.rules.rule import Trigger
from ustav.core.rules.sources.fields import STRICTNESS
from ustav.core.workspace.folders import is_directory
from ustav.core.workspace.patterns import pattern_for


def _source() -> dict[str, Any]:
    return tomllib.loads((files("ustav_resources") / "rule_templates.toml").read_text(encoding="utf-8"))


def templates(language: str, folder: Path | None) -> list[Draft]:
    """A template that is about a project goes into `folder`, if there is one."""
    drafts = []
    for template in _source()["template"]:
        # A language may have its own words in a check, and its own folders.
        template.update(template[language])
        patterns = tuple(template.get("filePattern", ()))
        trigger = Trigger.PATTERN if patterns else STRICTNESS[template.get("strictness", "system")]
        place = None if template.get("personal") else folder
        checks, adjust = read_checks(template.get("checks")), template.get("adjust", False)
        drafts.append(
            Draft(
                template["name"],
                template["text"],
                place,
                trigger,
                patterns,
                checks=checks,
                needs_adjusting=adjust,
            )
        )
    return drafts


def hands_off(language: str, folder: Path, protected: Path) -> Draft:
    """Draft a rule that protects a file or a directory inside the folder."""
    words, parts = _source()["hands_off"][language], protected.relative_to(folder).parts
    pattern = pattern_for(parts, is_directory(protected))
    name, text = words["name"].format(name=protected.name), words["text"].format(name="/".join(parts) or ".")
    return Draft(usable_name(name), text, folder, checks=(Protect((pattern,)),))
