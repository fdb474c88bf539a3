"""A server's refusal tells what went wrong. The status alone is not enough: 429 may mean no funds."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from ustav.core.notices.models import (
    BadKey,
    ContextFull,
    NoFunds,
    NoToolSupport,
    PrivacySetting,
    RegionRefused,
    RequestTooLarge,
    ServerBusy,
    ServerError,
    ServerNotCompatible,
    ServiceBlocked,
    UnknownModel,
    WrongKindOfAccount,
)
from ustav.core.notices.notice import Problem

MAX_DETAIL = 2000
_BY_WORDS = (
    (RequestTooLarge, r"request too large for .{0,200}tokens per min"),
    (ServiceBlocked, r"access denied by security policy"),
    (PrivacySetting, r"no endpoints .{0,60}data policy"),
    (WrongKindOfAccount, r"not fully includes consumed scope"),
    (
        ContextFull,
        r"context_length_exceeded|exceeds the (context window|available context size)|prompt is too long"
        r"|maximum context length|input token count(?!.*quota)|(greater|longer) than the context length"
        r"|exceed_context_size|exceeds? (the )?context (length|limit)|context size has been exceeded"
        r"|trying to keep the first \d+ tokens|input tokens "
        r"must be no more than|text length is .{0,40}outside",
    ),
    (
        NoFunds,
        r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|credit balance is too low"
        r"|api usage limits|payment_required",
    ),
    (
        RegionRefused,
        r"territory not supported|location is not supported|unsupported_country|request not allowed",
    ),
    (BadKey, r"api_key_invalid|api key not valid|valid api key|can't decode 'authorization'"),
    (NoToolSupport, r"does not support tools|enable-auto-tool-choice|support tool use"),
    (
        UnknownModel,
        r"model_not_found|model.{0,100}(not found|does not exist|not exist)"
        r"|(not a valid|invalid|no such) model|not_found_error.{0,40}model",
    ),
    (ServerBusy, r"overloaded|rate_limit|slow_down|resource_exhausted"),
)
_BY_STATUS = {
    401: BadKey,
    402: NoFunds,
    403: BadKey,
    404: ServerNotCompatible,
    405: ServerNotCompatible,
    413: ContextFull,
    **dict.fromkeys((408, 409, 429, 502, 503, 504, 529), ServerBusy),
}


class Passing(Problem):
    """This fault may be gone in a moment. `wait` is how long the server asked for, in seconds."""

    wait: float | None = None


def refusal(status: int, body: str, headers: Mapping[str, str], address: str, model: str) -> Problem:
    """An error inside a stream has the status 200, and may carry a status of its own."""
    detail = body[:MAX_DETAIL]
    if status == 200 and (inner := re.search(r'"(?:code|status)":\s*"?([45]\d\d)\b', detail)):
        status = int(inner[1])
    by_status = ServerNotCompatible if 300 <= status < 400 else _BY_STATUS.get(status)
    by_words = (kind for kind, words in _BY_WORDS if re.search(words, detail, re.IGNORECASE))
    kind = next(by_words, by_status or ServerError)
    passes = kind is ServerBusy or (kind is ServerError and not 400 <= status < 500)
    if not {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passes):
        return Problem(kind(address=address, model=model, detail=f"HTTP {status}: {detail}"))
    passing = Passing(kind(address=address, model=model, detail=f"HTTP {status}: {detail}"))
    in_body = re.search(r'"retryDelay":\s*"([0-9.]+)s"', body)  # Google sends no header.
    passing.wait = _seconds(headers.get("retry-after") or (in_body[1] if in_body else ""))
    return passing


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
