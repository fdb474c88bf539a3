"""This module turns a model's settings into a client.

It owns the connections and the built-in model's process.
"""

import asyncio
from contextlib import suppress

from msgspec.structs import replace as amended

from ustav.core.lazy_imports import load_network
from ustav.core.models.anthropic import MESSAGES
from ustav.core.models.builtin.catalogue import model_file, require_gguf
from ustav.core.models.builtin.client import BuiltinClient, builtin_body
from ustav.core.models.builtin.runtime import Runtime
from ustav.core.models.connection import Connection, Json
from ustav.core.models.gigachat import GIGACHAT
from ustav.core.models.messages import Facts, Listener, ModelClient, Reply, Request
from ustav.core.models.ollama import OLLAMA
from ustav.core.models.openai_chat import CHAT_COMPLETIONS
from ustav.core.models.openai_responses import RESPONSES
from ustav.core.models.presets import address_of
from ustav.core.models.wire import Target
from ustav.core.notices.notice import Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import ModelSettings

WIRES = {
    "openai-compatible": CHAT_COMPLETIONS,
    "openai": RESPONSES,
    "anthropic": MESSAGES,
    "ollama": OLLAMA,
    "gigachat": GIGACHAT,
}
LEARNING_SECONDS = 5


def wire_body(target: Target, request: Request) -> Json:
    """Return the request as it goes over the wire. It holds no key."""
    if target.model.provider == "builtin":
        return builtin_body(target, request)
    return WIRES[target.model.provider].body(target, request)


class ServiceClient:
    def __init__(self, model: ModelSettings, key: str) -> None:
        self._model, self._wire = model, WIRES[model.provider]
        self.connection: Connection = self._wire.connect(model, key)
        self.facts = Facts(model.context_length)
        self._learned = False

    async def learn(self) -> None:
        # A local server may be started again with another context, and asking it costs nothing.
        known = self._learned and not self.connection.local
        if not known and not (self._model.context_length and self._wire is CHAT_COMPLETIONS):
            with suppress(Problem, TimeoutError):
                async with asyncio.timeout(LEARNING_SECONDS):
                    await self.describe()

    async def describe(self) -> None:
        told = await self._wire.describe(self.connection)
        lengths = filter(None, (self._model.context_length, told.context_length))
        self.facts, self._learned = amended(told, context_length=min(lengths, default=0)), True

    async def models(self) -> dict[str, Facts]:
        return await self._wire.models(self.connection)

    async def read_ahead(self, fixed: Request, likely: Request, listen: Listener) -> None:
        """Nothing goes to a service before the user sends it."""

    async def complete(self, request: Request, listen: Listener) -> Reply:
        target = Target(self._model, self.facts)
        body = await asyncio.to_thread(self._wire.body, target, request)
        return await self._wire.complete(self.connection, target, request, body, listen)


class Providers:
    def __init__(self, keychain: Keychain) -> None:
        self.keychain = keychain
        self._runtime = Runtime()
        self._clients: dict[tuple[ModelSettings, str], ServiceClient] = {}

    async def client(self, model: ModelSettings) -> ModelClient:
        """Nothing is started or contacted until it is used."""
        if model.provider != "builtin":
            return await self.service(model)
        await asyncio.to_thread(load_network)
        return BuiltinClient(self._runtime, model)

    async def service(self, model: ModelSettings, typed_key: str = "") -> ServiceClient:
        await asyncio.to_thread(load_network)
        key = typed_key or await asyncio.to_thread(
            self.keychain.key_for, address_of(model), model.api_key_env
        )
        known = (amended(model, name="", base_system_message="", vision=False), key)
        if known not in self._clients:
            self._clients[known] = ServiceClient(model, key)
        return self._clients[known]

    async def load_builtin(self, model: ModelSettings, listen: Listener) -> None:
        await asyncio.to_thread(require_gguf, model_file(model.model))
        await asyncio.to_thread(load_network)
        await BuiltinClient(self._runtime, model).load(listen)

    async def release_builtin(self) -> None:
        """Give the built-in model's memory back; it starts again when it is next needed."""
        await self._runtime.stop()

    async def close(self) -> None:
        await self._runtime.stop()
        for client in self._clients.values():
            await client.connection.close()
