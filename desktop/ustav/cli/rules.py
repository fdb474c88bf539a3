"""This module implements `ustav rules`."""

import json
import threading

from ustav.cli.console import harmless
from ustav.core.models.builtin.catalogue import stated_context
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.doctor.doctor import Doctor
from ustav.core.rules.rule import Rule
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_checks, rule_title, state_word, when_it_applies, word_finding


def list_rules(workspace: Workspace, settings: Settings, as_json: bool) -> bool:
    """List the rules, and tell whether any has a problem."""
    catalogue = Catalogue(workspace)
    catalogue.search(settings, threading.Event())
    rules = Doctor(
        catalogue.snapshot(settings), settings, catalogue.inventories, stated_context(settings.model)
    ).examined()
    if as_json:
        print(json.dumps([_record(rule, workspace) for rule in rules], ensure_ascii=False, indent=2))
    else:
        print(harmless("\n".join(_lines(rule, workspace) for rule in rules)) or tr("No rules yet."))
    return any(rule.problems for rule in rules)


def _record(rule: Rule, workspace: Workspace) -> dict[str, object]:
    return {
        "id": rule.id,
        "title": rule_title(rule),
        "path": str(rule.path),
        "trigger": rule.trigger,
        "patterns": rule.patterns,
        "state": rule.state,
        "reason": word(rule.reason, workspace) if rule.reason else "",
        "problems": [word_finding(problem, workspace) for problem in rule.problems],
    }


def _lines(rule: Rule, workspace: Workspace) -> str:
    notices = [rule.reason] if rule.reason and rule.reason not in rule.problems else []
    lines = [word_finding(notice, workspace) for notice in (*notices, *rule.problems)]
    remarks = "".join(f"\n{'':11}{line}" for line in (*describe_checks(rule.checks), *lines))
    return f"{state_word(rule.state):10} {rule_title(rule)} · {when_it_applies(rule)} [{rule.id}]{remarks}"
