"""A request is masked as it is built, so the inspector shows what the model got. A reply is unmasked."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace as amended

from ustav.core.checks.check import Check
from ustav.core.checks.kinds.hide_personal import HidePersonal
from ustav.core.history.entries import Answer, CallRecord, Entry, Report, UserMessage
from ustav.core.history.requests import Part
from ustav.core.models.messages import Form, Reply, ToolCall, ToolSpec
from ustav.core.notices.checks import HidingUnreadable
from ustav.core.notices.notice import Problem
from ustav.core.privacy.mask import Mask
from ustav.core.request.modes import prompt
from ustav.core.request.toolbox import TOOLS
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.rule import Kind, Rule
from ustav.core.rules.sources.reader import decoded
from ustav.core.tools.files.search_file_content import SEARCH
from ustav.core.tools.run_shell_command import RUN_COMMAND
from ustav.core.tools.tables.query_tables import QUERY_TABLES

MAX_HELD_LETTERS = 4000
# A command, the web and a server's tool can carry a value out, and so they get none.
_LOCAL_TOOLS = frozenset(tool.name for tool in TOOLS if not tool.online and tool is not RUN_COMMAND)


def require_readable(rules: RuleSet) -> None:
    """A slip in the rule must not let out what it was written to keep in."""
    for rule in rules.unreadable:
        is_entry = rule.kind in (Kind.CONFIG, Kind.FOREIGN_CONFIG)
        written = str(rule.entry) if is_entry else decoded(rules.content(rule.path), rule.path).content
        if re.search(r"(?i)hide[ _-]?pers", written):
            raise Problem(HidingUnreadable(name=rule.title))


def widened(mask: Mask, enforced: Iterable[tuple[Rule, Check]]) -> Mask:
    for check in (check for _, check in enforced if isinstance(check, HidePersonal)):
        mask.widen(check.kinds, check.names)
    return mask


def _texts_of(history: Sequence[Entry]) -> Iterator[tuple[str, bool]]:
    """Give each text, and whether the model had no hand in it."""
    for entry in history:
        if isinstance(entry, UserMessage | Answer):
            yield entry.text, isinstance(entry, UserMessage)
        elif isinstance(entry, CallRecord):
            yield entry.result.text, bool(entry.result.reads) and entry.call.name != QUERY_TABLES.name
        elif isinstance(entry, Report):
            yield from ((text, False) for text, _ in _texts_of(entry.entries))


def study(mask: Mask, history: Sequence[Entry]) -> None:
    """What is summarised or left out still tells which numbers are personal."""
    if mask.is_on:
        texts = list(_texts_of(history))
        mask.learn(text for text, _ in texts)
        mask.trust(text for text, is_given in texts if is_given)


def _mapped(value: Any, change: Callable[[str], str], only: str = "") -> Any:
    """Change each text of a JSON value or, with `only`, those under that key."""
    if isinstance(value, dict):
        return {
            key if only else change(key): _mapped(
                one, change, only * (key != only or not isinstance(one, str))
            )
            for key, one in value.items()
        }
    if isinstance(value, list):
        return [_mapped(one, change, only) for one in value]
    if only or not isinstance(value, str | int):
        return value
    return value if (changed := change(str(value))) == str(value) else changed


def _in_json(text: str, change: Callable[[str], str], only: str = "") -> str:
    try:
        value = json.loads(text, strict=False)
        return (
            text
            if (changed := _mapped(value, change, only)) == value
            else json.dumps(changed, ensure_ascii=False)
        )
    except (ValueError, RecursionError):
        return change(text)


def hidden_call(mask: Mask, call: ToolCall) -> ToolCall:
    return amended(call, arguments=_in_json(call.arguments, mask.hide)) if mask.is_on else call


def hidden_parts(mask: Mask, parts: Sequence[Part]) -> tuple[Part, ...]:
    if not mask.is_on:
        return tuple(parts)
    mask.learn(part.text for part in parts)
    mask.trust(part.text for part in parts if part.origin == "rule")

    def hidden(part: Part) -> Part:
        calls = tuple(hidden_call(mask, call) for call in part.calls)
        # Reasoning from before the rule is signed, so it can only be left out.
        is_clean = part.native and _in_json(part.native.data, mask.hide) == part.native.data
        return amended(part, text=mask.hide(part.text), calls=calls, native=part.native if is_clean else None)

    first, *rest = map(hidden, parts)
    return first, Part("system", "remark", prompt("stand_ins")), *rest


def hidden_tools(mask: Mask, tools: tuple[ToolSpec, ...]) -> tuple[ToolSpec, ...]:
    """A server may describe its tools with the name or the address of its account."""
    own = {tool.name for tool in TOOLS}
    return tuple(
        ToolSpec(one.name, mask.hide(one.description), _mapped(one.parameters, mask.hide, "description"))
        if mask.is_on and one.name not in own
        else one
        for one in tools
    )


def hidden_form(mask: Mask, form: Form | None) -> Form | None:
    return form and amended(form, starts=tuple(map(mask.hide, form.starts)))


def _shown_call(mask: Mask, call: ToolCall) -> ToolCall:
    if call.name not in _LOCAL_TOOLS:
        return call
    arguments = call.arguments
    if call.name == SEARCH.name:
        arguments = _in_json(arguments, lambda text: mask.show(text, re.escape), "pattern")
    return amended(call, arguments=_in_json(arguments, mask.show))


def shown_reply(mask: Mask, reply: Reply) -> Reply:
    if not mask.is_on:
        return reply
    return amended(
        reply, text=mask.show(reply.text), calls=tuple(_shown_call(mask, call) for call in reply.calls)
    )


class Unmasker:
    """A stand-in or an address may come in several pieces, so a stream is passed on a word at a time."""

    def __init__(self, mask: Mask) -> None:
        self._mask, self._held = mask, ""

    def take(self, piece: str) -> str:
        if not self._mask.is_on:
            return piece
        text = self._held + piece
        end = len(text) if len(text) > MAX_HELD_LETTERS else max(map(text.rfind, " \n")) + 1
        self._held = text[end:]
        return self._mask.show(text[:end])

    def finish(self) -> str:
        held, self._held = self._held, ""
        return self._mask.show(held)
