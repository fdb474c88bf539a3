"""`ustav ask --receipt` writes each turn's receipt as JSON."""

import json
from pathlib import Path

from ustav.core.checks.kinds.hide_personal import PicturesNotHidden, ValuesHidden
from ustav.core.history.entries import CheckResult
from ustav.core.history.receipt import Receipt
from ustav.core.history.recorder import Recorder
from ustav.core.workspace.files import explained
from ustav.core.workspace.folders import Workspace
from ustav.wording.notices import word
from ustav.wording.rules import rule_title


async def receipt_record(receipt: Receipt, recorder: Recorder, workspace: Workspace) -> dict[str, object]:
    """Paths start at the first folder."""
    lines = await receipt.rule_lines(recorder)

    def check(result: CheckResult) -> dict[str, object]:
        return {
            "rule": result.rule.title,
            "id": result.rule.id,
            "check": result.check,
            "verdict": result.verdict.outcome,
            "reason": word(result.verdict.why, workspace) if result.verdict.why else "",
            "files": list(map(workspace.for_model, result.verdict.files)),
            "stopped": result.stopped,
            "hidden": why.n
            if isinstance(why := result.verdict.why, ValuesHidden)
            else why.hidden
            if isinstance(why, PicturesNotHidden)
            else 0,
        }

    def rules(sent: bool) -> list[dict[str, str]]:
        chosen = (line for line in lines if line.sent == sent)
        return [
            {"rule": rule_title(one.rule), "id": one.rule.id, "reason": word(one.why, workspace)}
            for one in chosen
        ]

    return {
        "changed": list(map(workspace.for_model, receipt.changed)),
        "notChanged": list(map(workspace.for_model, receipt.not_changed)),
        "checks": list(map(check, receipt.checks)),
        "rulesSent": rules(sent=True),
        "rulesNotSent": rules(sent=False),
    }


def write_receipts(path: Path, records: list[dict[str, object]]) -> None:
    with explained(path):
        path.write_text(json.dumps(records, ensure_ascii=False, indent=2) + "\n", "utf-8", "backslashreplace")
