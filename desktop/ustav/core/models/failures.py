"""Tells from a server's refusal what went wrong. The status alone is not enough: 429 may mean no funds."""

import re

from ustav.core.notice import Code, Problem

MAX_DETAIL = 2000

_BY_WORDS = (
    (
        Code.CONTEXT_FULL,
        r"context_length_exceeded|exceeds the (context window|available context size)|prompt is too long"
        r"|maximum context length|input token count|(greater|longer) than the context length",
    ),
    (Code.NO_FUNDS, r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded"),
    (Code.REGION_REFUSED, r"territory not supported|location is not supported"),
    (Code.BAD_KEY, r"api_key_invalid"),
    (Code.NO_TOOL_SUPPORT, r"does not support tools|enable-auto-tool-choice|support tool use"),
    (Code.UNKNOWN_MODEL, r"model_not_found|model.{0,100}(not found|does not exist)|not a valid model"),
)
_BY_STATUS = {
    401: Code.BAD_KEY,
    402: Code.NO_FUNDS,
    403: Code.BAD_KEY,
    404: Code.SERVER_NOT_COMPATIBLE,
    405: Code.SERVER_NOT_COMPATIBLE,
    408: Code.SERVER_BUSY,
    413: Code.CONTEXT_FULL,
    429: Code.SERVER_BUSY,
    502: Code.SERVER_BUSY,
    503: Code.SERVER_BUSY,
    504: Code.SERVER_BUSY,
}


def refusal(status: int, body: str, address: str, model: str, key: str) -> Problem:
    # Some servers quote the key that they refuse.
    detail = (body.replace(key, "…") if key else body)[:MAX_DETAIL]
    by_status = Code.SERVER_NOT_COMPATIBLE if 300 <= status < 400 else _BY_STATUS.get(status)
    by_words = (code for code, words in _BY_WORDS if re.search(words, detail, re.IGNORECASE))
    code = next(by_words, by_status or Code.SERVER_ERROR)
    return Problem(code, f"HTTP {status}: {detail}", address=address, model=model)
