"""Checks a request against the types in a vendor's own SDK. A field that they do not know is a fault."""

import collections.abc
import types
import typing
from functools import cache

import typing_extensions


@cache
def _fields(kind):
    return typing_extensions.get_type_hints(kind, include_extras=True)


def fits(value, kind):
    """For SDKs whose requests are TypedDicts, which nothing checks when they run."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, typing_extensions.TypeAliasType):
        return fits(value, kind.__value__)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return fits(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, one) for one in arguments)
    if origin is typing.Literal:
        return value in arguments
    if typing_extensions.is_typeddict(kind):
        fields = _fields(kind)
        required = {name for name, field in fields.items() if typing.get_origin(field) is typing.Required}
        known = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return known and all(fits(item, fields[name]) for name, item in value.items())
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    if origin in (dict, collections.abc.Mapping):
        return isinstance(value, dict)
    return kind is typing.Any or (isinstance(kind, type) and isinstance(value, kind))


def survives(value, model):
    """For SDKs whose requests are pydantic models, which drop what they do not know."""

    def within(part, whole):
        if isinstance(part, dict):
            return all(name in whole and within(item, whole[name]) for name, item in part.items())
        if isinstance(part, list):
            return len(part) == len(whole) and all(map(within, part, whole))
        return part == whole

    return within(value, model.model_validate(value).model_dump(mode="json", by_alias=True))


def without(value, *names):
    """Less the fields that a service documents and the SDK lacks."""
    if isinstance(value, dict):
        return {name: without(item, *names) for name, item in value.items() if name not in names}
    return [without(item, *names) for item in value] if isinstance(value, list) else value
