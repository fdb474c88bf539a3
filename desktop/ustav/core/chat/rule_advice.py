"""Only a model can answer these questions about rules. Each is one request, made on a click."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from ustav.core.chat.setup import Services
from ustav.core.checks.check import Check, Checks
from ustav.core.checks.kinds.answer_language import LANGUAGE_NAMES
from ustav.core.checks.parameters import parameters_of
from ustav.core.checks.registry import KINDS, read_checks
from ustav.core.history.requests import Part, messages_of
from ustav.core.models.messages import Request
from ustav.core.notices.doctor import AdviceUnclear
from ustav.core.notices.notice import Problem
from ustav.core.privacy.mask import Mask
from ustav.core.request.masking import hidden_parts, require_readable, shown_reply, widened
from ustav.core.request.modes import prompt
from ustav.core.request.send import Sender
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.rule import Rule

# Half of the context, at four bytes to a token; and what is assumed where the context is not known.
BYTES_PER_TOKEN_OF_CONTEXT, USUAL_BYTES = 2, 60_000
LEAST_BYTES_OF_RULE = 400


async def _sender(services: Services, catalogue: Catalogue) -> Sender:
    settings = await services.settings()

    def mask() -> Mask:
        require_readable(rules := catalogue.snapshot(settings))
        return widened(Mask(), rules.enforced)

    client = await services.providers.client(settings.require_model())
    await client.learn()
    return Sender(client, lambda _: None, await asyncio.to_thread(mask))


async def _ask_for(kind: type, sender: Sender, task: str, material: str) -> Any:
    parts = await asyncio.to_thread(
        hidden_parts, sender.mask, (Part("system", "base", task), Part("user", "history", material))
    )
    reply = shown_reply(sender.mask, await sender.ask(Request(messages_of(parts))))
    # Models put words or a fence around it.
    for start in re.finditer(r"\{" if kind is dict else r"\[(?=\s*[{\]])", reply.text):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(reply.text, start.start())[0]
    raise Problem(AdviceUnclear(detail=reply.text[:1000]))


def _about(kind: type[Check]) -> str:
    return next((one.input.about for one in parameters_of(kind)), f"true, to {kind.title.lower()}")


async def propose_checks(services: Services, catalogue: Catalogue, text: str, names: Sequence[str]) -> Checks:
    """`names` are what the folder holds at its top."""
    kinds = (f"- {key}: {_about(kind)}" for key, kind in KINDS.items())
    task = prompt("checks").replace("{checks}", "\n".join(kinds))
    material = f"The project holds: {', '.join(names)[:1500]}\n\nThe rule:\n{text[:8000]}"
    proposed = await _ask_for(dict, await _sender(services, catalogue), task, material)
    proposed = proposed["checks"] if isinstance(proposed.get("checks"), dict) else proposed
    try:
        return read_checks({name: value for name, value in proposed.items() if value})
    except Problem as problem:
        raise Problem(AdviceUnclear(detail=json.dumps(proposed, ensure_ascii=False)[:1000])) from problem


class Contradiction(Struct, frozen=True):
    first: Rule
    second: Rule
    why: str


async def find_contradictions(
    services: Services, catalogue: Catalogue, rules: Sequence[Rule]
) -> tuple[list[Contradiction], bool]:
    """Return the contradictions, and whether the model was shown all of every rule."""
    sender = await _sender(services, catalogue)
    room = BYTES_PER_TOKEN_OF_CONTEXT * sender.client.facts.context_length or USUAL_BYTES
    shown = rules[: max(2, room // LEAST_BYTES_OF_RULE)]
    texts = [rule.text.strip().encode(errors="replace") for rule in shown]
    each = room if sum(map(len, texts)) <= room else room // len(shown)
    blocks = (
        f"Rule {number}{_scope(rule)}:\n{text[:each].decode(errors='ignore')}"
        for number, (rule, text) in enumerate(zip(shown, texts, strict=True), 1)
    )
    task = prompt("contradictions").replace("{language}", LANGUAGE_NAMES[services.language()])
    answer, found = await _ask_for(list, sender, task, "\n\n".join(blocks)), []
    numbered = {str(number): rule for number, rule in enumerate(shown, 1)}
    for pair in answer:
        with suppress(LookupError, TypeError):
            found.append(
                Contradiction(numbered[str(pair["first"])], numbered[str(pair["second"])], str(pair["why"]))
            )
    if answer and not found:
        raise Problem(AdviceUnclear(detail=json.dumps(answer, ensure_ascii=False)[:1000]))
    return found, len(shown) == len(rules) and each == room


def _scope(rule: Rule) -> str:
    places = [*rule.patterns, *([f"the folder {rule.directory.name}"] if rule.directory else [])]
    return f" (for {', '.join(places)})" if places else ""
