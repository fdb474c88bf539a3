"""This page sets which services search the web and documentation."""

import asyncio

import msgspec
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from ustav.core.notices.notice import Problem
from ustav.core.notices.web import SearchEmpty
from ustav.core.settings.schema import DocsSearch, WebSearch
from ustav.core.settings.writer import set_values
from ustav.core.web.services import service_address
from ustav.core.workspace.places import config_path
from ustav.ui.kit.controls import Combo, button, field, line_edit
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.settings.value_pages import Page
from ustav.ui.state.application import AppState
from ustav.wording.language import tr, trn

TEST_QUERY = "python"


class _ServiceForm(QWidget):
    """What is typed is saved when a field is left."""

    def __init__(self, state: AppState, docs: bool) -> None:
        super().__init__()
        self._state, self._docs, self._tasks = state, docs, Tasks(self)
        self._saved = saved = (
            state.settings.current.docs_search if docs else state.settings.current.web_search
        )
        self._stored, self._lock = ("", ""), asyncio.Lock()
        self._about, self._note = hint(), Note(under_form=True)
        names = {
            "ddgs": tr("Public search engines, no key"),
            "searxng": "SearXNG",
            "tavily": "Tavily",
            "brave": "Brave",
        }
        self._provider = Combo(tr("Search service"), names)
        self._address = line_edit(tr("Address of Context7") if docs else tr("Address"), saved.api_base)
        self._key = line_edit(
            tr("Key for Context7") if docs else tr("Key"), example=tr("Leave empty to keep it")
        )
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._variable = line_edit(tr("Environment variable with the key"), saved.api_key_env, tr("Optional"))
        self._place = framed(field(self._address))
        self._keys = framed(row(field(self._key), field(self._variable), spacing=12))
        test = button(tr("Test"), lambda: self._tasks.replace("test", self._test()))
        test.setAccessibleName(tr("Test documentation search") if docs else tr("Test web search"))
        choice = framed(field(self._provider))
        self.setLayout(column(choice, self._about, self._place, self._keys, row(test, STRETCH), self._note))
        choice.setHidden(docs)
        if isinstance(saved, WebSearch):
            self._provider.choose(saved.provider)
        self._provider.activated.connect(self._change_provider)
        for edit in (self._address, self._key, self._variable):
            edit.editingFinished.connect(self._commit)
        self._show_fields()

    def hideEvent(self, event: QHideEvent) -> None:
        self._commit()

    def _typed(self) -> WebSearch | DocsSearch:
        fields = self._address.text().strip(), self._variable.text().strip()
        return DocsSearch(*fields) if self._docs else WebSearch(self._provider.currentData(), *fields)

    def _show_fields(self) -> None:
        provider = "docs" if self._docs else self._provider.currentData()
        self._about.setText(
            {
                "ddgs": tr("It works at once. The engines may refuse when they are asked often."),
                "searxng": tr("Your own server. Its settings have to allow the JSON format."),
                "tavily": tr("It has a small allowance without a key."),
                "brave": tr("It needs a key."),
                "docs": tr("Documentation of programming libraries comes from Context7. A key is optional."),
            }[provider]
        )
        usual = service_address(DocsSearch() if self._docs else WebSearch(self._provider.currentData()))
        self._address.setPlaceholderText(usual or "http://localhost:8888")
        self._place.setHidden(provider == "ddgs")
        self._keys.setHidden(provider in ("ddgs", "searxng"))

    def _change_provider(self) -> None:
        if isinstance(self._saved, WebSearch) and self._saved.provider != self._provider.currentData():
            for edit in (self._address, self._key, self._variable):  # They belong to the other service.
                edit.clear()
            self._note.hide()
            self._show_fields()
            self._commit()

    def _commit(self) -> "asyncio.Task[object]":
        """It goes on when the dialog is closed, so it takes what it needs now."""
        return self._state.tasks.start(self._save(self._typed(), self._key.text().strip()))

    async def _save(self, typed: WebSearch | DocsSearch, key: str) -> bool:
        state, section = self._state, "docsSearch" if self._docs else "webSearch"
        try:
            async with self._lock:
                address = service_address(typed) if typed != self._saved or key else ""
                if typed != self._saved:
                    old, new = msgspec.to_builtins(self._saved), msgspec.to_builtins(typed)
                    values = {f"{section}.{name}": value for name, value in new.items() if value != old[name]}
                    await state.writer.apply(lambda: set_values(config_path(), values))
                    self._saved = typed
                if key and self._stored != (address, key):
                    await state.connections.store_key(address, key)
                    self._stored = address, key
        except Problem as problem:
            state.intents.complain.emit(problem.notice)
            return False
        return True

    async def _test(self) -> None:
        if not await asyncio.shield(self._commit()):
            return
        self._note.say(tr("Searching for “{words}”…", words=TEST_QUERY))
        try:
            if not (links := await self._state.connections.try_search(self._typed(), TEST_QUERY)):
                raise Problem(SearchEmpty())
        except Problem as problem:
            self._note.complain(problem.notice)
        else:
            self._note.say(trn("It works: {n} result.", "It works: {n} results.", len(links)), "good")


class WebPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        docs = column(label(tr("Documentation"), bold=True), _ServiceForm(state, docs=True), spacing=6)
        self._lay_out(tr("Web search"), column(_ServiceForm(state, docs=False)), docs)
