"""A text that came from elsewhere, cut to the size of a result."""

from ustav.core.shell.output import keep_output
from ustav.core.tools.tool import SizeLimit
from ustav.core.workspace.text import split_lines, with_lf

# A page or a server's JSON may be one line, and `read_file` pages by lines.
_LONGEST_LINE = 1000


def fitted(text: str, room: SizeLimit) -> str:
    """The rest is saved where `read_file` can page it. Call it on a worker thread."""
    lines = split_lines(with_lf(text))
    if room.fit(lines)[0] == lines:
        return "".join(lines)
    bare = (line.removesuffix("\n") for line in lines)
    lines = [
        f"{line[n : n + _LONGEST_LINE]}\n" for line in bare for n in range(0, len(line) or 1, _LONGEST_LINE)
    ]
    path = keep_output("".join(lines).encode(errors="replace"), ".txt")
    kept = room.less(str(path)).fit(lines)[0]
    rest = f" For the rest, read_file {path} with offset={len(kept)}." if path else ""
    return f"{''.join(kept)}[Cut after line {len(kept)} of {len(lines)}.{rest}]"
