"""Presets describe the known services. Their names and quirks are data, in services.toml."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import msgspec

from ustav.core.models.http import base_address
from ustav.core.settings.schema import ModelSettings, Provider

COMPATIBLE: Provider = "openai-compatible"


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    provider: Provider = COMPATIBLE
    address: str = ""
    # A server that the user runs, and where else it often listens.
    local: bool = False
    other_addresses: tuple[str, ...] = ()
    key_page: str = ""
    certificate_page: str = ""
    key_header: str = "Authorization"
    key_format: str = "Bearer {key}"
    token_url: str = ""
    scopes: tuple[str, ...] = ()
    # `{folder}` stands for the model's `folderId`.
    headers: dict[str, str] = {}
    model_format: str = "{model}"
    # For a service that lists no models, or not their context.
    known_models: dict[str, int] = {}
    vision: bool = False
    asks_for_usage: bool = True
    call_ids: str = r"[A-Za-z0-9_-]{1,40}"
    no_user_after_tool: bool = False
    # What a stream means that ends in good order but gives no reason.
    unstated_finish: str = "stop"
    # Fields of its own answers that it wants back, and what to send where another model wrote the answer.
    echoes: tuple[str, ...] = ()
    assistant_defaults: dict[str, Any] = {}
    call_defaults: dict[str, Any] = {}
    # It caches, or signs reasoning, only for a history in which no message has changed.
    keeps_history: bool = False
    # Models whose names start so are cached only where a request says.
    cache_marks_for: tuple[str, ...] = ()
    # Its 429 means a spending cap unless it says how long to wait.
    limit_without_wait_is_final: bool = False

    @property
    def needs_folder(self) -> bool:
        return "{folder}" in self.model_format


@cache
def presets() -> dict[str, Preset]:
    return msgspec.toml.decode(
        (files("ustav_resources") / "services.toml").read_bytes(), type=dict[str, Preset]
    )


def preset_name(model: ModelSettings) -> str:
    """Return the preset that is named, or else that of the provider or of a hosted service's address.

    There may be none.
    """
    suitable = {name: preset for name, preset in presets().items() if preset.provider == model.provider}
    if model.preset in suitable or model.provider in suitable:
        return model.preset if model.preset in suitable else model.provider
    hosted = (name for name, preset in suitable.items() if not preset.local)
    return next(
        (name for name in hosted if urlsplit(suitable[name].address).netloc in model.api_base.split("/")), ""
    )


@lru_cache(maxsize=32)
def preset_of(model: ModelSettings) -> Preset:
    return presets().get(preset_name(model), Preset())


def address_of(model: ModelSettings) -> str:
    address = base_address(model.api_base or preset_of(model).address)
    if model.provider == "ollama":  # People paste the address of its compatible interface.
        return address.removesuffix("/v1").removesuffix("/api")
    return address
