"""A small model that is told of tools cannot even answer from a text, so it gets questions without them."""

from pathlib import Path

from msgspec import Struct

from ustav.core.models.messages import Form


class Question(Struct, frozen=True):
    """`text` follows the user's message. Unless its `form` binds, the user reads the reply as the answer."""

    text: str = ""
    form: Form | None = None
    # The rules for these files go with it.
    about: tuple[Path, ...] = ()
    # With a `request`, the model gets that and the `material` in the place of the history.
    request: str = ""
    material: str = ""

    @property
    def is_aside(self) -> bool:
        return bool(self.form and self.form.binds)
