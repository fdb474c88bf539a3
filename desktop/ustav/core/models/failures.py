"""Tells from a server's refusal what went wrong. The status alone is not enough: 429 may mean no funds."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from ustav.core.notice import Code, Problem

MAX_DETAIL = 2000
_BY_WORDS = (
    (
        Code.CONTEXT_FULL,
        r"context_length_exceeded|exceeds the (context window|available context size)|prompt is too long"
        r"|maximum context length|input token count(?!.*quota)|(greater|longer) than the context length"
        r"|exceed_context_size|exceeds? (the )?context (length|limit)",
    ),
    (
        Code.NO_FUNDS,
        r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|credit balance is too low"
        r"|api usage limits|payment_required",
    ),
    (Code.REGION_REFUSED, r"territory not supported|location is not supported|unsupported_country"),
    (Code.BAD_KEY, r"api_key_invalid|api key not valid|valid api key|can't decode 'authorization'"),
    (Code.NO_TOOL_SUPPORT, r"does not support tools|enable-auto-tool-choice|support tool use"),
    (
        Code.UNKNOWN_MODEL,
        r"model_not_found|model.{0,100}(not found|does not exist|not exist)"
        r"|(not a valid|invalid|no such) model|not_found_error.{0,40}model",
    ),
    (Code.SERVER_BUSY, r"overloaded|rate_limit|slow_down|resource_exhausted"),
)
_BY_STATUS = {
    401: Code.BAD_KEY,
    402: Code.NO_FUNDS,
    403: Code.BAD_KEY,
    404: Code.SERVER_NOT_COMPATIBLE,
    405: Code.SERVER_NOT_COMPATIBLE,
    413: Code.CONTEXT_FULL,
    **dict.fromkeys((408, 409, 429, 502, 503, 504, 529), Code.SERVER_BUSY),
}


class Passing(Problem):
    """A fault that may be gone in a moment. `wait` is how long the server asked for, in seconds."""

    wait: float | None = None


def refusal(status: int, body: str, headers: Mapping[str, str], address: str, model: str) -> Problem:
    """An error inside a stream has the status 200, and may carry a status of its own."""
    detail = body[:MAX_DETAIL]
    if status == 200 and (inner := re.search(r'"(?:code|status)":\s*"?([45]\d\d)\b', detail)):
        status = int(inner[1])
    by_status = Code.SERVER_NOT_COMPATIBLE if 300 <= status < 400 else _BY_STATUS.get(status)
    by_words = (code for code, words in _BY_WORDS if re.search(words, detail, re.IGNORECASE))
    code = next(by_words, by_status or Code.SERVER_ERROR)
    passes = code is Code.SERVER_BUSY or (code is Code.SERVER_ERROR and not 400 <= status < 500)
    if not {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passes):
        return Problem(code, f"HTTP {status}: {detail}", address=address, model=model)
    passing = Passing(code, f"HTTP {status}: {detail}", address=address, model=model)
    passing.wait = _seconds(headers.get("retry-after", ""))
    return passing


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
