"""Models' services, search services and MCP servers are reached through here, with their keys."""

import asyncio

from PySide6.QtCore import QObject, Signal

from ustav.core.mcp.connection import Status
from ustav.core.mcp.entries import ServerEntry
from ustav.core.mcp.keys import forget_secrets, without_secrets
from ustav.core.models.local_servers import Server, reach
from ustav.core.models.providers import ServiceClient
from ustav.core.settings.keychain import require_sendable
from ustav.core.settings.schema import DocsSearch, ModelSettings, WebSearch
from ustav.core.tools.results import Link
from ustav.core.web.services import search_docs, search_web
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.core import Core
from ustav.ui.state.intents import Intents
from ustav.ui.state.settings import SettingsState
from ustav.wording.language import tr


class Connections(QObject):
    servers_changed = Signal()

    def __init__(self, core: Core, settings: SettingsState, intents: Intents, tasks: Tasks) -> None:
        super().__init__(intents.parent())
        self._providers, self._servers = core.services.providers, core.services.servers
        self._keychain, self._settings, self._intents, self._tasks = (
            self._providers.keychain,
            settings,
            intents,
            tasks,
        )
        self._wanted_servers = settings.current.mcp_servers
        settings.changed.connect(self._follow_settings)

    @property
    def server_statuses(self) -> dict[str, Status]:
        return self._servers.statuses(self._settings.current)

    def start_servers(self, restart: str = "") -> None:
        self._tasks.start(self._servers.follow(self._settings.current, restart))

    def sign_in(self, name: str) -> None:
        from ustav.ui.kit.dialogs import open_page

        loop = asyncio.get_running_loop()
        self._tasks.start(
            self._servers.sign_in(name, lambda address: loop.call_soon_threadsafe(open_page, address))
        )

    async def sign_out(self, name: str) -> None:
        await self._servers.sign_out(name, self._settings.current)

    async def service(self, model: ModelSettings, typed_key: str = "") -> ServiceClient:
        return await self._providers.service(model, typed_key)

    async def reach(self, model: ModelSettings, typed_key: str) -> Server:
        return await reach(self._providers, model, typed_key)

    async def release_builtin(self) -> None:
        await self._providers.release_builtin()

    async def try_search(self, service: WebSearch | DocsSearch, query: str) -> list[Link]:
        if isinstance(service, DocsSearch):
            return await search_docs(query, "", service, self._keychain)
        return await search_web(query, service, self._keychain)

    async def store_key(self, address: str, key: str) -> None:
        require_sendable(key)
        if not await asyncio.to_thread(self._keychain.store, address, key):
            self._warn_of_lost_key()

    async def forget_key(self, address: str) -> None:
        await asyncio.to_thread(self._keychain.forget, address)

    async def store_secrets(self, entry: ServerEntry) -> ServerEntry:
        """Return the server's entry with references in the place of its secrets."""
        bare, lasting = await asyncio.to_thread(without_secrets, entry, self._keychain)
        if not lasting:
            self._warn_of_lost_key()
        return bare

    def forget_secrets(self, old_entry: object) -> None:
        """Forget those that no server in the settings uses any more."""
        self._tasks.start(
            asyncio.to_thread(forget_secrets, old_entry, self._keychain, self._settings.current.mcp_servers)
        )

    def _warn_of_lost_key(self) -> None:
        self._intents.announce.emit(
            tr("This computer has no keychain, so the key is kept only until you close Ustav.")
        )

    def _follow_settings(self) -> None:
        before, self._wanted_servers = self._wanted_servers, self._settings.current.mcp_servers
        if self._servers.in_use and before != self._wanted_servers:
            self.start_servers()
