"""A trial answers one question with a rule or without it. Nothing is changed, and no chat is kept."""

import asyncio
from dataclasses import replace

from ustav.core.calls.approvals import Approvals, Level
from ustav.core.calls.step import CallServices
from ustav.core.chat.setup import Services, bare_turn
from ustav.core.history.entries import UserMessage
from ustav.core.history.events import Emit
from ustav.core.request.masking import widened
from ustav.core.request.modes import Mode
from ustav.core.request.toolbox import READING_TOOLS, Toolbox
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.rule import Block, Rule, State, Trigger
from ustav.core.shell.runner import Runner


async def answer_in_trial(
    services: Services, catalogue: Catalogue, rule: Rule, with_it: bool, question: str, mode: Mode, emit: Emit
) -> None:
    """The rule is sent even if it is off or would wait for a file: otherwise both answers would lack it."""

    async def keep_nothing(*_: object) -> None:
        pass

    approvals = Approvals(emit, Level.NONE, attended=False)
    for_calls = CallServices(approvals, Runner(), services.snapshots, services.providers.keychain, emit)
    turn = await bare_turn(
        services, catalogue, [message := UserMessage(question)], mode, for_calls, keep_nothing
    )
    # The answer without a rule that hides personal data must not send that data.
    await asyncio.to_thread(widened, turn.mask, turn.rules.enforced)
    trigger = rule.trigger if rule.trigger is Trigger.EACH_MESSAGE else Trigger.ALWAYS
    forced = replace(rule, state=State.ACTIVE, trigger=trigger, condition="", block=Block.IMPORTANT)
    tools = tuple(tool for tool in READING_TOOLS if not mode.why_not(tool, turn.settings))
    turn = replace(turn, rules=turn.rules.varied(rule, [forced] * with_it), toolbox=Toolbox(tools))
    await turn.run(await turn.take(message))
