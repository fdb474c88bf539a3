"""Turns a model's settings into a client, and owns the connections and the built-in model's process."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ustav.core.models.builtin.client import BuiltinClient
from ustav.core.models.builtin.runtime import Runtime
from ustav.core.models.http import base_address
from ustav.core.models.messages import Listener, ModelClient, Reply, Request
from ustav.core.models.openai_chat import ChatCompletions, request_body
from ustav.core.notice import Code, Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import ModelSettings


@dataclass(frozen=True)
class CompatibleClient:
    server: ChatCompletions
    model: str
    context_length: int

    def body(self, request: Request) -> dict[str, Any]:
        return request_body(request, self.model, {})

    async def complete(self, request: Request, listen: Listener) -> Reply:
        return await self.server.stream(self.body(request), listen)


class Providers:
    def __init__(self, keychain: Keychain) -> None:
        self._keychain = keychain
        self._runtime = Runtime()
        self._servers: dict[tuple[str, str], ChatCompletions] = {}

    async def client(self, model: ModelSettings) -> ModelClient:
        """Nothing is started or contacted until the first request."""
        if model.provider == "builtin":
            return BuiltinClient(self._runtime, model)
        address = base_address(model.api_base)
        key = await asyncio.to_thread(self._keychain.key_for, model)
        return CompatibleClient(self._server(address, key), model.model, model.context_length)

    async def probe(self, typed_address: str, key: str) -> tuple[str, list[str]]:
        """The server's working address and the names of its models."""
        address = base_address(typed_address)
        try:
            return address, await self._server(address, key).model_names()
        except Problem as problem:
            if problem.code is not Code.SERVER_NOT_COMPATIBLE or address.endswith("/v1"):
                raise
        # Local servers show their address without this part.
        return f"{address}/v1", await self._server(f"{address}/v1", key).model_names()

    async def release_builtin(self) -> None:
        """Give the built-in model's memory back; it starts again when it is next needed."""
        await self._runtime.stop()

    async def close(self) -> None:
        await self._runtime.stop()
        for server in self._servers.values():
            await server.close()

    def _server(self, address: str, key: str) -> ChatCompletions:
        return self._servers.setdefault((address, key), ChatCompletions(address, key))
