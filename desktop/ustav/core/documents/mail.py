"""A saved message gives its sender, its subject and its text. Its attachments are named and not read."""

import re
from collections.abc import Iterable, Iterator
from email import message_from_bytes, policy
from email.message import MIMEPart
from pathlib import Path

from ustav.core.documents.model import Block, Parts, one_line, remark
from ustav.core.documents.package import OLD_CONTAINER
from ustav.core.documents.plain import plain_text
from ustav.core.notices.documents import PartNotRead
from ustav.core.workspace.files import digest

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def page_lines(page: str) -> Iterator[str]:
    from markdownify import markdownify

    text = markdownify(
        page,
        strip=["img", "b", "strong", "i", "em"],
        sup_symbol="^",
        escape_asterisks=False,
        escape_underscores=False,
    )
    return (line.rstrip() for line in re.sub(r"\n\s*\n", "\n\n", text).strip().splitlines())


def _message(
    headers: dict[str, object], body: str, is_page: bool, files: Iterable[tuple[str, bytes]], path: Path
) -> Parts:
    yield from (Block(f"{name}: {one_line(str(value))}") for name, value in headers.items() if value)
    yield from map(Block, ("", *(page_lines(body) if is_page else body.rstrip().splitlines())))
    for name, content in files:
        yield remark(f"attachment, not read: {one_line(name)}")
        yield PartNotRead(path=path, detail=digest(content))


def _text_of(part: MIMEPart) -> str:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    return str(part.get_content()) if part.get_content_charset() else plain_text(content) or ""


def read_mail(data: bytes, path: Path) -> Parts:
    if data.startswith(OLD_CONTAINER):
        yield from _read_outlook(data, path)
        return
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    body = message.get_body(("plain", "html"))
    leaves = (part for part in message.walk() if not part.is_multipart() and part is not body)
    # The same text as a web page is no attachment.
    others = (part for part in leaves if part.get_filename() or part is not message.get_body(("html",)))
    files = (
        (part.get_filename() or part.get_content_type(), str(part.get_payload()).encode(errors="replace"))
        for part in others
    )
    headers: dict[str, object] = {name: message[name] for name in _HEADERS}
    is_page = body is not None and body.get_content_subtype() == "html"
    yield from _message(headers, "" if body is None else _text_of(body), is_page, files, path)


def _read_outlook(data: bytes, path: Path) -> Parts:
    from oxmsg import Message

    message = Message.load(data)
    receivers = ", ".join(f"{one.name} <{one.email_address}>" for one in message.recipients)
    headers = dict[str, object](
        zip(_HEADERS, (message.sender, receivers, "", message.sent_date, message.subject), strict=True)
    )
    files = ((one.file_name or "", one.file_bytes or b"") for one in message.attachments)
    yield from _message(headers, message.body or message.html_body or "", not message.body, files, path)
