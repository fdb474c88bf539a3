"""This module finds servers on this computer, and tries a service before it is saved."""

import asyncio
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ustav.core.models.messages import Message, Request
from ustav.core.models.presets import address_of, presets
from ustav.core.models.providers import Providers, ServiceClient
from ustav.core.notices.models import ServerNotCompatible
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings

SEARCH_SECONDS = 3
_TRIAL = Request(
    (Message("system", "This is a connection test."), Message("user", "Answer with one word: OK"))
)


class Server(Struct, frozen=True):
    """`model` holds the address that worked."""

    model: ModelSettings
    names: tuple[str, ...]


async def find_local_servers() -> list[Server]:
    async def look(model: ModelSettings) -> Server | None:
        client = ServiceClient(model, "")
        try:
            with suppress(Problem, TimeoutError):
                async with asyncio.timeout(SEARCH_SECONDS):
                    return Server(model, tuple(sorted(await client.models())))
            return None
        finally:
            await client.connection.close()

    candidates = (
        ModelSettings("", preset.provider, "", address, preset=name)
        for name, preset in presets().items()
        for address in (preset.address, *preset.other_addresses)
        if preset.local
    )
    return list(filter(None, await asyncio.gather(*map(look, candidates))))


async def reach(providers: Providers, model: ModelSettings, typed_key: str) -> Server:
    async def at(address: str) -> Server:
        there = replace(model, api_base=address)
        return Server(there, tuple(sorted(await (await providers.service(there, typed_key)).models())))

    address = address_of(model)
    try:
        return await at(address)
    except Problem as problem:
        if (
            not isinstance(problem.notice, ServerNotCompatible)
            or address.endswith("/v1")
            or model.provider == "ollama"
        ):
            raise
    return await at(f"{address}/v1")  # Local servers show their address without this part.


async def try_out(client: ServiceClient) -> None:
    """A list of models proves little: some services give it to anyone, and all to an empty account."""
    await client.complete(_TRIAL, lambda _: None)
