"""The one decoder. Every text file that Ustav reads or changes goes through it."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from ustav.core.notice import Code, Problem
from ustav.core.workspace.diff import align

ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1251 cp866 koi8-r cp1252"
BOM = "\ufeff"
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NOT_8_BIT_TEXT = re.compile(rb"[\x00-\x06\x0e-\x19]")
_SMALL_LETTERS = bytes.maketrans(bytes(range(0xC0, 0xE0)), bytes(range(0xE0, 0x100)))


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return LINE.findall(text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
        try:
            return (self.bom + _follow_endings(self.exact, content)).encode(self.codec)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise Problem(
                Code.ENCODING_TOO_NARROW, path=self.path, encoding=self.codec, letter=letter
            ) from error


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
    found = chardet.detect(part, max_bytes=len(part), include_encodings=ENCODINGS.split(), compat_names=False)
    # Codecs that add a BOM by themselves would change the byte order on saving.
    utf_16 = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    name = found["encoding"]
    return name and {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": utf_16}.get(name, name)


def decode(data: bytes, path: Path) -> Text:
    if (codec := codec_of(data)) is None:
        raise Problem(Code.FILE_NOT_TEXT, path=path)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        raise Problem(Code.FILE_NOT_TEXT, path=path) from error
    bom = BOM if text.startswith(BOM) else ""
    return Text(path, text.removeprefix(bom), codec, bom)


def _follow_endings(old: str, new: str) -> str:
    styles = set(re.findall(r"\r\n|\r|\n", old))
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
