"""These are the core's live objects. The parts of the state hold them, and no panel is given them."""

from collections.abc import Awaitable, Callable

from ustav.core.changes.snapshots import Snapshots
from ustav.core.chat.setup import Services
from ustav.core.mcp.servers import Servers
from ustav.core.models.providers import Providers
from ustav.core.notices.notice import Notice
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import language


class Core:
    def __init__(
        self,
        settings: Callable[[], Awaitable[Settings]],
        complain: Callable[[Notice], object],
        servers_changed: Callable[[], object],
    ) -> None:
        keychain = Keychain()
        self.services = Services(
            settings,
            Providers(keychain),
            Snapshots(),
            Database(complain),
            Servers(keychain, servers_changed),
            language,
        )
        # It is replaced when other folders are opened.
        self.catalogue = Catalogue(Workspace())

    async def close(self) -> None:
        await self.services.servers.close()
        await self.services.providers.close()
        await self.services.database.close()
