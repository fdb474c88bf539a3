"""In an answer, the name of a file is a link to it, and to the page, clause or cell that is named with it."""

import asyncio
import re
from urllib.parse import unquote

from ustav.core.documents.mentions import Mention, file_named, mentions_in, place_in
from ustav.core.history.entries import files_met
from ustav.core.notices.files import FileMissing
from ustav.ui.kit.markdown import FILE_SCHEME, MarkdownView
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState


class AnswerView(MarkdownView):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._tasks = state, Tasks(self)
        self._mentions: list[Mention] = []
        self.file_clicked.connect(self._follow)

    def finish(self) -> None:
        self.flush()
        if re.search(r"\w\.[A-Za-z]", self.source):
            self._tasks.start(self._link())

    async def _link(self) -> None:
        workspace, history = self._state.folders.workspace, tuple(self._state.conversation.history)
        passages = self.passages()
        texts = [re.sub("[\u2028\u2029\ufdd0\ufdd1]", "\n", one.document().toRawText()) for one in passages]

        def find() -> list[list[Mention]]:
            known = files_met(history)
            return [list(mentions_in(text, workspace, known)) for text in texts]

        for passage, found in zip(passages, await asyncio.to_thread(find), strict=True):
            numbered = enumerate(found, len(self._mentions))
            passage.link(
                [(one.start, one.start + len(one.name), f"{FILE_SCHEME}:{n}") for n, one in numbered]
            )
            self._mentions += found

    def _follow(self, target: str) -> None:
        if target.startswith(f"{FILE_SCHEME}:"):
            mention = self._mentions[int(target.partition(":")[2])]
            self._state.documents.open_at(mention.path, mention.place)
        else:
            self._tasks.start(self._open_linked(unquote(target)))

    async def _open_linked(self, target: str) -> None:
        name, workspace = re.split("[#:]", target)[0], self._state.folders.workspace
        known = files_met(self._state.conversation.history)
        if path := await asyncio.to_thread(file_named, name, workspace, known):
            self._state.documents.open_at(path, place_in(target, len(name)))
        else:
            self._state.intents.complain.emit(FileMissing(path=workspace.start / name))
