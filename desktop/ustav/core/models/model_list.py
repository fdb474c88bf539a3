"""Servers of the compatible family tell of their models, and each has its own words for it."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace as amended

from ustav.core.models.connection import Connection, Json
from ustav.core.models.messages import Facts
from ustav.core.notices.models import ServerNotCompatible
from ustav.core.notices.notice import Problem

_CONTEXT_FIELDS = ("max_model_len", "context_length", "max_context_length", "context_window")


def _facts(entry: Json) -> Facts:
    length = next((entry[name] for name in _CONTEXT_FIELDS if isinstance(entry.get(name), int)), 0)
    modalities = (entry.get("architecture") or {}).get("input_modalities")
    capabilities = entry.get("capabilities")
    vision = capabilities.get("vision") if isinstance(capabilities, dict) else None
    return Facts(length, vision="image" in modalities if modalities else vision)


async def list_models(connection: Connection) -> dict[str, Facts]:
    known = {name: Facts(length) for name, length in connection.preset.known_models.items()}
    try:
        listing = await connection.fetch("/models")
        with connection.expecting_the_contract():
            prefix = connection.preset.model_format.format(folder=connection.model.folder_id, model="")
            return {
                str(entry["id"]).removeprefix(prefix): _facts(entry) for entry in listing["data"] or []
            } | known
    except Problem as problem:
        if known and isinstance(problem.notice, ServerNotCompatible):
            return known
        raise


async def describe(connection: Connection) -> Facts:
    facts = (await list_models(connection)).get(connection.model.model, Facts())
    # These two tell the context that the model was really loaded with, and only at addresses of their own.
    for path, read in (("/props", _llama_cpp), ("/api/v1/models", _lm_studio)):
        if connection.local and not facts.context_length:
            with suppress(Problem), connection.expecting_the_contract():
                told = await connection.fetch(connection.address.removesuffix("/v1") + path)
                length, vision = read(told, connection.model.model)
                facts = amended(facts, context_length=int(length), vision=vision)
    return facts


def _llama_cpp(told: Json, _: str) -> tuple[int, Any]:
    return told["default_generation_settings"]["n_ctx"], told.get("modalities", {}).get("vision")


def _lm_studio(told: Json, name: str) -> tuple[int, Any]:
    (model,) = (model for model in told["models"] if model["key"] == name)
    loaded = [instance["config"]["context_length"] for instance in model["loaded_instances"]]
    return min(loaded, default=0), model.get("capabilities", {}).get("vision")
