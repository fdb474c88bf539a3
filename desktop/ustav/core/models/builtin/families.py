"""Each family of models needs its own sampling, and some need their chat template mended."""

import mmap
import struct
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from ustav.core.models.connection import Json
from ustav.core.workspace.files import explained

# These are from the models' cards, for answers without thinking. The names are llama.cpp's.
_SAMPLING: dict[str, Json] = {
    "smollm3": {"temp": 0.6, "top_p": 0.95, "top_k": 0, "min_p": 0},
    "qwen35": {"temp": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0, "penalty_present": 1.5},
}
# Paths and the text to replace have to be copied exactly; llama.cpp's own default is 0.8.
_USUAL_SAMPLING: Json = {"temp": 0.3}
_HEADER_BYTES, _STRING = 64 << 20, 8


class Family(Struct, frozen=True):
    sampling: Json
    # It is empty where the file's own template serves.
    template: str


def family_of(path: Path) -> Family:
    with (
        explained(path),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        architecture, template = (
            _text_of(data, k) for k in (b"general.architecture", b"tokenizer.chat_template")
        )
    if (
        architecture == "smollm3"
    ):  # Its own leaves earlier calls out, and has today's date in its first lines.
        mended = (files("ustav_resources") / "prompts" / "smollm3.jinja").read_text(encoding="utf-8")
    else:
        # Qwen's rewrites earlier answers at each new message, and the model then reads that whole turn again.
        mended = template.replace("loop.index0 > ns.last_query_index", "true") * (architecture == "qwen35")
    return Family(_SAMPLING.get(architecture, _USUAL_SAMPLING), mended)


def _text_of(data: mmap.mmap, key: bytes) -> str:
    """Return a string of the GGUF header. The gguf package needs NumPy, and seconds for a file."""
    label = struct.pack("<Q", len(key)) + key + struct.pack("<I", _STRING)
    if (place := data.find(label, 0, _HEADER_BYTES)) < 0:
        return ""
    start = place + len(label) + 8
    length = min(int.from_bytes(data[start - 8 : start], "little"), _HEADER_BYTES)
    return data[start : start + length].decode(errors="replace")
