"""This module writes a rule as the model reads it."""

import html
import re
from itertools import chain

from ustav.core.rules.rule import Block, Rule, Trigger
from ustav.core.rules.sources.imports import imported_files
from ustav.core.workspace.folders import Workspace

PLAN_BLOCK, ATTACHMENT_BLOCK, SUMMARY_BLOCK = "open_plan_steps", "attached_file", "summary_of_earlier_chat"
SKILL_BLOCK, REPORT_BLOCK = "active_skill", "subagent_report"
_NAMES = "|".join([*Block, PLAN_BLOCK, ATTACHMENT_BLOCK, SUMMARY_BLOCK, SKILL_BLOCK, REPORT_BLOCK])
_TAG_START = re.compile(rf"<(?=\s*/?\s*({_NAMES}))", re.IGNORECASE)


def defused(text: str) -> str:
    """It can neither close a block nor open one."""
    return _TAG_START.sub("&lt;", text)


def block(name: str, text: str, /, **attributes: str) -> str:
    labels = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{labels}>\n{defused(text)}\n</{name}>"


def rule_block(rule: Rule, workspace: Workspace, text: str | None = None) -> str:
    source = workspace.for_model(rule.path) if rule.real_path and rule.folder else ""
    if text is None:
        text = rule.sent_text.strip("\n") or rule.description
        if rule.kept_lines is not None:
            how = f"For the rest, read_file {source or rule.path} with offset={rule.kept_lines}."
            if any(imported_files(rule.sent_text)):
                how = f"For the rest, read the files that {source} names with @."
            text += f"\n[Project instruction truncated. {how}]"
    governs = ""
    if rule.directory and (rule.trigger is Trigger.FOLDER or len(workspace.folders) > 1):
        whole_folder = rule.directory in workspace.folders
        governs = str(rule.directory) if whole_folder else workspace.for_model(rule.directory)
    values = ((check.key, chain(*check.values.values())) for check in rule.checks if check.is_told)
    enforced = "; ".join(f"{key}: {', '.join(texts)}" for key, texts in values)[:500]
    files = ", ".join(rule.patterns)
    return block(rule.block, text, source=source, directory=governs, files=files, enforced=enforced)
