"""A request is tried again after a passing fault."""

import asyncio
import random
from collections.abc import Awaitable, Callable

from msgspec import Struct

from ustav.core.models.failures import Passing
from ustav.core.models.messages import Reply
from ustav.core.notices.notice import Notice

# The pause before each further try, in seconds.
PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
MAX_WAIT = 120


class Retrying(Struct, frozen=True):
    why: Notice
    attempt: int
    attempts: int
    seconds: float


async def with_retries(ask: Callable[[], Awaitable[Reply]], tell: Callable[[Retrying], None]) -> Reply:
    for attempt, pause in enumerate(PAUSES, 2):
        try:
            return await ask()
        except Passing as fault:
            seconds = pause * random.uniform(0.75, 1) if fault.wait is None else fault.wait
            if seconds > MAX_WAIT:
                raise
            tell(Retrying(fault.notice, attempt, len(PAUSES) + 1, seconds))
        await asyncio.sleep(seconds)
    return await ask()
