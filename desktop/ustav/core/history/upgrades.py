"""A chat is brought to today's format by these numbered steps, when it is first opened.

A step works on plain JSON and names no class, so it stays right whatever is renamed. A released step is
never changed.
"""

import re
from collections.abc import Callable
from itertools import chain
from typing import Any

Plain = dict[str, Any]

_ENTRY_TAGS = {"UserMessage": "user", "Asked": "request", "CallRecord": "call"}
_BLOCK_TAGS = {"CommandRun": "command", "WebFound": "links", "SkillLoaded": "skill", "Delegated": "subagent"}
_REFUSALS = {"check_protected": "protect", "check_command": "forbidCommand", "check_text": "forbidText"}
_REFUSALS |= {"check_regex": "forbidRegex", "check_ran_away": "forbidRegex"}


class _To2:
    """Format 1 had the names of classes for tags, held whole rules, and knew a check's rule by title."""

    def __init__(self, entries: list[Plain], requests: dict[str, list[Plain]]) -> None:
        self._requests = requests
        self._rules: dict[tuple[str, str], Plain] = {}
        for entry in entries:
            self._entry(entry)
        for piece in chain(*requests.values()):
            if line := piece.get("line"):
                line.update(rule=self._ref(line["rule"]), problems=line["rule"]["problems"])
            elif rule := piece.get("part", {}).get("rule"):
                piece["part"]["rule"] = self._ref(rule)

    @staticmethod
    def _ref(rule: Plain) -> Plain:
        return {key: rule[key] for key in ("id", "title", "folder")}

    def _rule(self, title: str, check: str) -> Plain:
        """Find the rule in the requests so far. One of them may have failed to be saved."""
        unknown: Plain = {"id": "", "title": title, "folder": None, "checks": {}}
        return self._rules.get(
            (title, re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", check)), unknown
        )

    def _entry(self, entry: Plain) -> None:
        entry["type"] = _ENTRY_TAGS.get(entry["type"], entry["type"].lower())
        for inner in (*entry.get("entries", ()), *entry.get("requests", ())):
            self._entry(inner)
        if entry["type"] == "request":
            for rule in (
                piece["line"]["rule"] for piece in self._requests.get(entry["id"], ()) if "line" in piece
            ):
                self._rules |= {
                    (rule["title"], key): rule for key, on in (rule.get("checks") or {}).items() if on
                }
        elif entry["type"] == "judged":
            entry["checks"] = list(map(self._check, entry["checks"]))
        elif entry["type"] == "call":
            self._call(entry)

    def _check(self, old: Plain) -> Plain:
        rule = self._rule(old["rule"], check := old["check"])
        values = rule["checks"].get(re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", check), [])
        outcome = (
            "broken"
            if old.get("broken")
            else "idle"
            if old.get("idle") and not old.get("stopped")
            else "held"
        )
        verdict = {"outcome": outcome, "why": old.get("broken")}
        return old | {"rule": self._ref(rule), "values": {"": values}, "verdict": verdict}

    def _call(self, record: Plain) -> None:
        result, shown = record["result"], record["result"]["shown"]
        record["instructions"] = [rule | {"rule": self._ref(rule)} for rule in record.get("instructions", ())]
        for one in record.get("protected", ()):
            rule = self._ref(self._rule(one["rule"], "protect"))
            one.update(rule=rule, check="protect", put_back=one.get("put_back", True))
        if not shown.get("covered", True):
            record["unwatched"] = {"code": "changes_not_watched", "values": {}, "detail": ""}
        result["reads"] = [shown] if shown["type"] == "FileRead" else shown.get("files", [])
        if (why := shown.get("why")) and (check := _REFUSALS.get(why["code"])):
            record["stopped_by"] = self._ref(self._rule(why["values"]["rule"], check)), check
            why["code"] = why["code"].replace("check_regex", "check_text")
        result["shown"] = self._block(shown)

    @staticmethod
    def _block(old: Plain) -> Plain:
        def done(code: str, detail: str = "", **values: object) -> Plain:
            return {"type": "done", "summary": {"code": code, "values": values, "detail": detail}}

        match old["type"]:
            case "FileRead" | "Listing":
                return done("read" if old["type"] == "FileRead" else "listed", path=old["path"])
            case "FilesRead":
                return done("read_many", n=len(old["files"]))
            case "Found":
                return done(
                    f"{old['what']}_found",
                    count=str(old["count"]) + "+" * old["more"],
                    subject=old["pattern"],
                )
            case "PageRead":
                return done("page_read", subject=old["link"]["address"])
            case "Remembered":
                return done("remembered", old["fact"], subject=old["fact"])
            case "ServerRun":
                call, code = old["errand"], "server_tool_failed" if old["failed"] else "server_tool_used"
                return done(code, call["detail"], subject=f"{call['party']} · {call['what']}")
            case "FileChange":
                return {"type": "edited", "diffs": [old]}
            case "Refusal":
                path = old.get("path") or old["why"]["values"].get("path")
                return old | {"type": "refusal", "paths": [path] if path and old.get("edit") else []}
        return old | {"type": _BLOCK_TAGS.get(old["type"], "plan")}


# Each changes a chat's entries, and the stored pieces of each of its requests, in place.
UPGRADES: tuple[Callable[[list[Plain], dict[str, list[Plain]]], object], ...] = (_To2,)
CHAT_FORMAT = len(UPGRADES) + 1
