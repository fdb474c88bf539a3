"""The one decoder. Every text file that Ustav reads or changes goes through it."""

import codecs
import re
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ustav.core.notices.files import EncodingTooNarrow, FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.workspace.line_diff import DiffLine, align, diff_lines

ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1251 cp866 koi8-r cp1252"
SAMPLE_BYTES = 1 << 16
BOM = "\ufeff"
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ENDING = re.compile(r"\r\n|\r|\n")
_NOT_8_BIT_TEXT = re.compile(rb"[\x00-\x06\x0e-\x19]")
# Two threads that first call chardet together would each unpack its 22 MiB of tables.
_DETECTING = threading.Lock()
_SMALL_LETTERS = bytes.maketrans(bytes(range(0xC0, 0xE0)), bytes(range(0xE0, 0x100)))


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return LINE.findall(text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass(frozen=True)
class Text:
    """A file's text, with all that is needed to write it back the way it was saved."""

    path: Path
    exact: str = ""
    codec: str = "utf-8"
    bom: str = ""

    @property
    def content(self) -> str:
        """The text with LF line endings."""
        return with_lf(self.exact)

    def rewritten(self, content: str) -> bytes:
        """The file's bytes with this content; lines that stay keep their bytes."""
        return self.encoded(_follow_endings(self.exact, content))

    def replaced(self, old: str, new: str) -> str:
        """The exact text with `old` replaced, whatever its line endings."""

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
            return (self.bom + exact).encode(self.codec)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise Problem(EncodingTooNarrow(path=self.path, encoding=self.codec, letter=letter)) from error


def _telling_part(data: bytes) -> bytes:
    """What chardet is shown of a text. Left in, a page of English outvotes one Russian sentence."""
    if _NOT_8_BIT_TEXT.search(data):
        return data
    words = b" " + b" ".join(word for word in data.split() if not word.isascii())
    # Capitals of Windows-1251 are the small letters of KOI8-R, so spelling has to decide and not case.
    return words if re.search(rb"[\x80-\xbf\xe0-\xff]", words) else words + words.translate(_SMALL_LETTERS)


def codec_of(data: bytes) -> str | None:
    """None if it is not text. The bytes may be only the start of a file."""
    import chardet

    part = _telling_part(data)
    with _DETECTING:
        found = chardet.detect(
            part, max_bytes=len(part), include_encodings=ENCODINGS.split(), compat_names=False
        )
    # Codecs that add a BOM by themselves would change the byte order on saving.
    utf_16 = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    name = found["encoding"]
    return name and {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": utf_16}.get(name, name)


def decode(data: bytes, path: Path) -> Text:
    if (codec := codec_of(data)) is None:
        raise Problem(FileNotText(path=path))
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        raise Problem(FileNotText(path=path)) from error
    bom = BOM if text.startswith(BOM) else ""
    return Text(path, text.removeprefix(bom), codec, bom)


def decode_mixed(data: bytes) -> str:
    """For a log or a command's output, where one program writes UTF-8 and the next a legacy page.

    The bytes may be cut anywhere. The result is for reading, never for writing back.
    """
    whole = data.decode(errors="replace")
    if "\ufffd" not in whole:
        return whole
    lines = data.splitlines(keepends=True)
    legacy = dict.fromkeys(line for line in lines if _is_legacy(line))
    codec = (codec_of(b"".join(legacy)[:SAMPLE_BYTES]) if legacy else None) or "utf-8"
    return "".join(line.decode(codec if line in legacy else "utf-8", "replace") for line in lines)


def _is_legacy(line: bytes) -> bool:
    text = line.decode(errors="replace")
    # UTF-8 that was cut has a broken letter at an end; a legacy page breaks nearly all of them.
    return 8 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore"))


def _follow_endings(old: str, new: str) -> str:
    styles = set(_ENDING.findall(old))
    if not styles:
        return new
    new = with_lf(new)
    if len(styles) == 1:
        return new.replace("\n", styles.pop())
    old_lines, new_lines = split_lines(old), split_lines(new)
    endings = [line[len(line.rstrip("\r\n")) :] for line in old_lines]
    endings[-1] = endings[-1] or endings[-2]
    result = []
    for _, old_start, old_end, new_start, new_end in align([with_lf(x) for x in old_lines], new_lines):
        for shift, line in enumerate(new_lines[new_start:new_end]):
            ending = endings[max(0, min(old_start + shift, old_end - 1))]
            result.append(line.replace("\n", ending))
    return "".join(result)


def diff_bytes(old: bytes | None, new: bytes | None, path: Path) -> tuple[DiffLine, ...]:
    return diff_lines(*(split_lines(decode(data, path).content) if data else [] for data in (old, new)))
