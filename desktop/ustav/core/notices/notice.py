"""A notice is something that the core has to tell a person. Each kind is a class, declared once."""

from pathlib import Path
from typing import Any, ClassVar, Self, dataclass_transform

_KINDS: dict[str, type["Notice"]] = {}


def marked(text: str) -> str:
    """Mark a text for translation. It is translated where it is shown."""
    return text


def marked_plural(one: str, many: str) -> tuple[str, str]:
    """Mark a sentence whose form depends on the notice's field `n`."""
    return one, many


# A dataclass would be made at import, and making hundreds of them would slow the launch.
@dataclass_transform(kw_only_default=True)
class _Typed:
    """Annotations of subclasses become keyword arguments that mypy checks."""


class Notice(_Typed):
    """A subclass has a `tag`, by which chats store it, and annotated fields, which fill its sentences."""

    tag: ClassVar[str]
    # The user reads `says`. The model reads `advice`, which tells it what to do next.
    says: ClassVar[str | tuple[str, str]]
    advice: ClassVar[str] = ""
    fields: ClassVar[tuple[str, ...]] = ()
    # This is a library's or a server's own text, which is shown on demand.
    detail: str = ""

    def __init_subclass__(cls, tag: str = "") -> None:
        own = (name for name, kind in cls.__annotations__.items() if "ClassVar" not in str(kind))
        cls.fields = tuple(dict.fromkeys((*cls.fields, *own)))
        if tag:
            if _KINDS.setdefault(tag, cls) is not cls:
                raise TypeError(f"the tag {tag} is taken")
            cls.tag = tag

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    @property
    def values(self) -> dict[str, str | int]:
        values = ((name, getattr(self, name)) for name in self.fields)
        return {name: value if isinstance(value, int) else str(value) for name, value in values}

    def but(self, **values: object) -> Self:
        """Return a copy with other values."""
        return type(self)(**vars(self) | values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.values, other.detail) == (self.values, self.detail)

    def __hash__(self) -> int:
        return hash((self.tag, self.detail))

    def __repr__(self) -> str:
        return f"{self.tag} {self.values} {self.detail}".strip()


def notice_from(tag: str, values: dict[str, Any], detail: str) -> Notice:
    """Make the notice that was stored under this tag."""
    # A web address may stand for a path, and `Path` would spoil it.
    if "path" in values and "://" not in values["path"]:
        values = values | {"path": Path(values["path"])}
    return _KINDS[tag](detail=detail, **values)


class AboutPath(Notice):
    path: Path


class AboutAddress(Notice):
    address: str


class AboutName(Notice):
    name: str


class Problem(Exception):
    """This is an expected failure: bad input, or a fault outside the program."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice)
        self.notice = notice
