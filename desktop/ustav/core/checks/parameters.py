"""A check's fields are its parameters. Their annotations tell how each is read and asked for."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from ustav.core.notices.checks import CheckNotRelative
from ustav.core.notices.notice import Notice, Problem
from ustav.core.workspace.patterns import read_patterns

MAX_ITEMS = 100
_NOT_RELATIVE = re.compile(r"([A-Za-z]:|~|\.\.|/home|/Users)[/\\]")


class Input(Struct, frozen=True):
    """`about` tells a model what the value is. `clean` turns what was typed into what was meant."""

    about: str
    example: str = ""
    clean: Callable[[Any], Any] | None = None
    # These are the values that the form offers, each with its name.
    choices: tuple[tuple[str, str], ...] = ()
    # The form shows this before the field of a check that has several.
    label: str = ""
    # A rule file may give an item of a list as a mapping. These turn an item into texts, and a text back.
    read: Callable[[Any], list[Any]] | None = None
    written: Callable[[str], object] = str
    # The form shows what this makes of the values, in sentences. It runs on a worker thread.
    explain: Callable[[Sequence[str]], Sequence[Notice]] | None = None
    # The form offers these to click.
    offers: tuple[str, ...] = ()


OneText = Annotated[str, Meta(pattern=r"\A(?!\s*\Z)[^\x00]*\Z")]
Texts = Annotated[tuple[OneText, ...], Meta(min_length=1)]
Patterns = Annotated[Texts, "patterns"]
# Each is a word or phrase, alone or followed by `ARROW` and the one to use.
Pairs = Annotated[Texts, "pairs"]
ARROW = " → "
Number = Annotated[int, Meta(ge=1)]


class Parameter(Struct, frozen=True):
    """`name` is the field's, and `key` is what a rule file calls it."""

    name: str
    key: str
    shape: Literal["patterns", "pairs", "ticks", "lines", "line", "choice", "number"]
    input: Input
    required: bool
    default: object

    @property
    def is_list(self) -> bool:
        return self.shape in ("patterns", "pairs", "ticks", "lines")

    def cleaned(self, value: Any) -> Any:
        if self.shape == "patterns":
            value = read_patterns(list(value))
            if outside := next(filter(_NOT_RELATIVE.match, value), None):
                raise Problem(CheckNotRelative(pattern=outside[:80]))
        return self.input.clean(value) if self.input.clean else value


@cache
def parameters_of(kind: type[Struct]) -> tuple[Parameter, ...]:
    def parameter(declared: msgspec.structs.FieldInfo) -> Parameter:
        plain, *marks = get_args(declared.type)
        (given,) = (mark for mark in marks if isinstance(mark, Input))
        shapes = {int: "number", str: "choice" if given.choices else "line"}
        listed = next(
            (mark for mark in marks if isinstance(mark, str)), "ticks" if given.choices else "lines"
        )
        shape: Any = shapes.get(plain, listed)
        return Parameter(
            declared.name, declared.encode_name, shape, given, declared.required, declared.default
        )

    return tuple(map(parameter, msgspec.structs.fields(kind)))
