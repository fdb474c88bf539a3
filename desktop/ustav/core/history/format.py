"""Chats are stored as JSON, under the tags and keys that their classes spell out."""

import json
import zlib
from pathlib import Path
from typing import Any

import msgspec

from ustav.core.notices.notice import Notice, notice_from

# A damaged row can raise any of these.
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, zlib.error, msgspec.MsgspecError)


def _plain(value: object) -> object:
    if isinstance(value, Notice):
        return {"code": value.tag, "values": value.values, "detail": value.detail}
    return str(value)


def _typed(wanted: type, plain: Any) -> object:
    if wanted is Notice:
        return notice_from(plain["code"], plain["values"], plain["detail"])
    return Path(plain) if wanted is Path else plain


def encode(value: object) -> bytes:
    # It goes through `json`, because msgspec refuses a file name that is not valid Unicode.
    plain = msgspec.to_builtins(value, enc_hook=_plain, str_keys=True)
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def decode_stored(data: bytes, kind: Any) -> Any:
    return msgspec.convert(json.loads(data), kind, dec_hook=_typed)
