"""A result has to fit the model's context, so it has a limit on its size."""

from collections.abc import Iterable

from msgspec import Struct

from ustav.core.shell.output import keep_output
from ustav.core.workspace.text import split_lines, with_lf

# A page or a server's JSON may be one line, and `read_file` pages by lines.
_LONGEST_LINE = 1000


MAX_RESULT_LINES = 2000
MAX_RESULT_BYTES = 50 * 1024
MIN_RESULT_BYTES = 4 * 1024
CLIPPED = "… [line clipped]\n"


# Kept free for the note that says how to go on.
_NOTE = "\n" + " " * 200


class SizeLimit(Struct, frozen=True):
    """This says how large a result may be."""

    lines: int = MAX_RESULT_LINES
    size: int = MAX_RESULT_BYTES

    @classmethod
    def for_context(cls, tokens: int) -> "SizeLimit":
        # At about four bytes to a token, one result takes at most a quarter of the context.
        return cls(size=max(MIN_RESULT_BYTES, min(MAX_RESULT_BYTES, tokens))) if tokens else cls()

    def less(self, text: str) -> "SizeLimit":
        return SizeLimit(
            self.lines - text.count("\n") - 1, self.size - len(text.encode(errors="replace")) - 1
        )

    def less_a_remark(self) -> "SizeLimit":
        """Leave room in a call that may change files: the pipeline may add a line on what it put back."""
        return self.less(" " * 500)

    def fit(self, lines: Iterable[str]) -> tuple[list[str], bool]:
        """Return the first lines that fit with a closing note, and whether there are more.

        A line too long for any result is clipped, so that paging gets past it.
        """
        limit = self.less(_NOTE)
        kept: list[str] = []
        size = limit.size
        for line in lines:
            size -= len(line.encode(errors="replace"))
            if kept and (size < 0 or len(kept) >= limit.lines):
                return kept, True
            if size < 0:
                start = line.encode(errors="replace")[: max(0, limit.size)].decode(errors="ignore")
                line = start + CLIPPED
            kept.append(line)
        return kept, False


def fitted(text: str, limit: SizeLimit) -> str:
    """The rest is saved where `read_file` can page it. Call it on a worker thread."""
    lines = split_lines(with_lf(text))
    if limit.fit(lines)[0] == lines:
        return "".join(lines)
    bare = (line.removesuffix("\n") for line in lines)
    lines = [
        f"{line[n : n + _LONGEST_LINE]}\n" for line in bare for n in range(0, len(line) or 1, _LONGEST_LINE)
    ]
    path = keep_output("".join(lines).encode(errors="replace"), ".txt")
    kept = limit.less(str(path)).fit(lines)[0]
    rest = f" For the rest, read_file {path} with offset={len(kept)}." if path else ""
    return f"{''.join(kept)}[Cut after line {len(kept)} of {len(lines)}.{rest}]"
