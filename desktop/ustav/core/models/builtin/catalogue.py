"""The catalogue lists the models that Ustav offers to download."""

from pathlib import Path

from msgspec import Struct

from ustav.core.notices.models import ModelDamaged, ModelFileMissing
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.workspace.files import explained
from ustav.core.workspace.places import models_directory

DEFAULT_CONTEXT = 16384


class Offer(Struct, frozen=True):
    """`size` is for display. The hub is asked for the present size and hash, as a file can be replaced."""

    name: str
    repository: str
    file: str
    size: int
    memory_gigabytes: int

    @property
    def path(self) -> Path:
        return models_directory() / self.file


# The first is the recommended one.
OFFERS = (
    Offer("Qwen3.5 4B", "unsloth/Qwen3.5-4B-GGUF", "Qwen3.5-4B-Q4_K_M.gguf", 2_740_937_888, 8),
    Offer("Qwen3.5 9B", "unsloth/Qwen3.5-9B-GGUF", "Qwen3.5-9B-Q4_K_M.gguf", 5_680_522_464, 16),
    Offer("SmolLM3 3B", "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf", 1_915_305_312, 6),
)


def model_file(model: str) -> Path:
    """Return the file that a `model` setting names, by a catalogue name or a path."""
    return next((offer.path for offer in OFFERS if offer.name == model), Path(model).expanduser())


def require_gguf(path: Path) -> None:
    with explained(path):
        if not path.is_file():
            raise Problem(ModelFileMissing(path=path))
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise Problem(ModelDamaged(path=path))


def stated_context(model: ModelSettings | None) -> int:
    """Return what is known of any model's context without asking it, or 0 if nothing is."""
    return model.context_length or DEFAULT_CONTEXT * (model.provider == "builtin") if model else 0
