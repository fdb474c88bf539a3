"""A check's fields are its parameters. Their annotations tell how each is read and asked for."""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from ustav.core.notices.checks import CheckNotRelative
from ustav.core.notices.notice import Problem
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


OneText = Annotated[str, Meta(pattern=r"\A(?!\s*\Z)[^\x00]*\Z")]
Texts = Annotated[tuple[OneText, ...], Meta(min_length=1)]
Patterns = Annotated[Texts, "patterns"]
Number = Annotated[int, Meta(ge=1)]


class Parameter(Struct, frozen=True):
    """`name` is the field's, and `key` is what a rule file calls it."""

    name: str
    key: str
    shape: Literal["patterns", "lines", "line", "choice", "number"]
    input: Input
    required: bool

    @property
    def is_list(self) -> bool:
        return self.shape in ("patterns", "lines")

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
        shape: Any = shapes.get(plain, "patterns" if "patterns" in marks else "lines")
        return Parameter(declared.name, declared.encode_name, shape, given, declared.required)

    return tuple(map(parameter, msgspec.structs.fields(kind)))
