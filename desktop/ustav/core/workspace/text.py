"""This is the one decoder. Every text file that Ustav reads or changes goes through it."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import chardetng_py

from ustav.core.notices.files import EncodingTooNarrow, FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.workspace.line_diff import align

SAMPLE_BYTES = 1 << 16
BOM = "\ufeff"
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ENDING = re.compile(r"\r\n|\r|\n")
_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# A byte that its encoding does not have is kept in the text as one of these, so that it is written back.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def split_lines(text: str) -> list[str]:
    """Return the lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return LINE.findall(text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass(frozen=True)
class Text:
    """This holds a file's text, with all that is needed to write it back the way it was saved."""

    path: Path
    exact: str = ""
    codec: str = "utf-8"
    bom: str = ""

    @property
    def content(self) -> str:
        """This is the text as it is read, with LF line endings."""
        return _as_read(self.exact)

    def rewritten(self, content: str) -> bytes:
        """Return the file's bytes with this content. Lines that stay keep their bytes."""
        return self.encoded(_follow_old_lines(self.exact, content))

    def replaced(self, old: str, new: str) -> str:
        """Return the exact text with `old` replaced, whatever its line endings."""

        def with_endings(found: re.Match[str]) -> str:
            endings = _ENDING.findall(found[0])
            if "\n" in with_lf(new) and not found[0].endswith(("\r", "\n")):
                endings.append(self._ending_near(found.end()))
            first, *rest = with_lf(new).split("\n")
            return first + "".join(endings[min(n, len(endings) - 1)] + line for n, line in enumerate(rest))

        any_ending = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
        return re.sub(any_ending.join(map(re.escape, with_lf(old).split("\n"))), with_endings, self.exact)

    def _ending_near(self, place: int) -> str:
        found = _ENDING.search(self.exact, place)
        return found[0] if found else self._last_ending

    @cached_property
    def _last_ending(self) -> str:
        return str(next(reversed(_ENDING.findall(self.exact)), "\n"))

    def encoded(self, exact: str) -> bytes:
        try:
            return (self.bom + exact).encode(self.codec, "surrogateescape")
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise Problem(EncodingTooNarrow(path=self.path, encoding=self.codec, letter=letter)) from error


def _as_read(exact: str) -> str:
    return with_lf(exact if exact.isascii() else _STRAY_BYTE.sub("\ufffd", exact))


def _is_utf8(data: bytes) -> bool:
    """A cut or a stray byte breaks a letter or two of UTF-8, and another encoding breaks nearly all."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode()) if "\ufffd" in text else 0
    return not broken or 4 * broken - 2 <= len(text) - len(text.encode("ascii", "ignore"))


def codec_of(data: bytes) -> str | None:
    """Name the encoding of a file or of a part of one. Return None if it is not text."""
    if data[:2] in _BY_BOM or 0 in data:
        return _BY_BOM.get(data[:2])
    return "utf-8" if _is_utf8(data) else codecs.lookup(chardetng_py.detect(data)).name


def decode(data: bytes, path: Path, codec: str | None = "") -> Text:
    """Whoever wrote the bytes can name their `codec`."""
    if codec := codec or codec_of(data):
        with suppress(UnicodeError):
            text = data.decode(codec, "surrogateescape")
            # Some encodings have two spellings of a letter, and an edit would change the one to the other.
            if codec == "utf-8" or text.encode(codec, "surrogateescape") == data:
                return Text(path, text.removeprefix(BOM), codec, BOM * text.startswith(BOM))
    raise Problem(FileNotText(path=path))


def decode_mixed(data: bytes) -> str:
    """Read a log or a command's output, where one program writes UTF-8 and the next a legacy page.

    The bytes may be cut anywhere. The result is for reading, never for writing back.
    """
    if "\ufffd" not in (whole := data.decode(errors="replace")):
        return whole
    lines = data.splitlines(keepends=True)
    legacy = dict.fromkeys(line for line in lines if not _is_utf8(line))
    codec = codec_of(b"".join(legacy)[:SAMPLE_BYTES]) or "utf-8"
    return "".join(line.decode(codec if line in legacy else "utf-8", "replace") for line in lines)


def _follow_old_lines(old: str, new: str) -> str:
    """Give the new text the old one's line endings. A line that stays keeps its stray bytes too."""
    if not (styles := set(_ENDING.findall(old))):
        return new
    new = with_lf(new)
    if len(styles) == 1 and not _STRAY_BYTE.search(old):
        return new.replace("\n", styles.pop())
    old_lines, new_lines = split_lines(old), split_lines(new)
    endings = [line[len(line.rstrip("\r\n")) :] for line in old_lines]
    endings[-1] = endings[-1] or endings[-2]
    result = []
    for tag, old_start, old_end, new_start, new_end in align(list(map(_as_read, old_lines)), new_lines):
        for shift, line in enumerate(new_lines[new_start:new_end]):
            ending = endings[max(0, min(old_start + shift, old_end - 1))]
            result.append(old_lines[old_start + shift] if tag == "equal" else line.replace("\n", ending))
    return "".join(result)
