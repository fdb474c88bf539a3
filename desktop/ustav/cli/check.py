"""This module implements `ustav check`."""

import json
import threading

from ustav.cli.console import FAILED, UNCHECKED, harmless, remark
from ustav.core.calls.folder_scan import Scanner, Spotted
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import Workspace
from ustav.wording.notices import word
from ustav.wording.scans import describe_scan, describe_spotted


def check_folder(workspace: Workspace, settings: Settings, as_json: bool) -> int:
    scan = Scanner(Catalogue(workspace).snapshot(settings), settings, threading.Event()).run()
    spotted = sorted(scan.spotted, key=lambda one: (one.is_unread, one.rule.title, one.path.parts))
    if as_json:
        print(json.dumps([_record(one, workspace) for one in spotted], ensure_ascii=False, indent=2))
    else:
        for one in spotted:
            print(harmless(f"{one.rule.title} · {describe_spotted(one, workspace)}"))
    remark(describe_scan(scan))
    return 0 if not spotted else UNCHECKED if spotted[0].is_unread else FAILED


def _record(one: Spotted, workspace: Workspace) -> dict[str, object]:
    return {
        "rule": one.rule.title,
        "id": one.rule.id,
        "check": one.check,
        "verdict": "unchecked" if one.is_unread else "broken",
        "path": workspace.for_model(one.path),
        "line": one.line or None,
        "found": one.found or None,
        "page": one.place.page or None,
        "cell": f"{one.place.sheet}!{one.place.cell}" if one.place.cell else None,
        "reason": word(one.why, workspace),
    }
