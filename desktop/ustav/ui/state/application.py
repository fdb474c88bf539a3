"""All that outlives the window's widgets."""

from PySide6.QtCore import QObject

from ustav.core.settings.window_state import WindowState
from ustav.ui.state.conversation import Conversation
from ustav.ui.state.documents import Documents
from ustav.ui.state.downloader import Downloader
from ustav.ui.state.rule_changes import RuleChanges
from ustav.ui.state.session import Session


class AppState:
    """Panels connect its signals to their own methods, never to lambdas, which would outlive the panel."""

    def __init__(self, owner: QObject, remembered: WindowState) -> None:
        self.session = Session(owner, remembered)
        self.intents = self.session.intents
        self.conversation = Conversation(self.session)
        self.documents = Documents(self.session)
        self.rule_changes = RuleChanges(self.session)
        self.downloader = Downloader(self.session)

    async def close(self) -> None:
        await self.conversation.close()
        await self.session.close()
