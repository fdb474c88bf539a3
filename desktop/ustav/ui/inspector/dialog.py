"""“What the model saw” shows the exact request of a step, and labels each piece with where it came from."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from ustav.core.history.requests import Part, SentRequest
from ustav.core.models.providers import wire_body
from ustav.core.notices.notice import Problem
from ustav.core.request.send import estimate
from ustav.ui.kit.code import copy_text
from ustav.ui.kit.controls import Combo, button, typed_text
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.icons import icon
from ustav.ui.kit.labels import SMALL, Line, tip
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.tasks import Tasks
from ustav.ui.kit.theme import font
from ustav.wording.language import tr, trn
from ustav.wording.notices import word
from ustav.wording.rules import rule_title


def _name(part: Part) -> tuple[str, str]:
    """Return a part's icon and title."""
    if part.rule:
        return "scroll-text", rule_title(part.rule)
    by_origin = {
        "base": ("settings", tr("Ustav's own instructions")),
        "model": ("cpu", tr("Instructions for this model")),
        "plan": ("list-checks", tr("Open steps of the plan")),
        "remark": ("info", tr("A remark from Ustav")),
        "summary": ("fold-vertical", tr("Summary of earlier messages")),
        "offers": ("list", tr("Skills and roles on offer")),
        "files": ("folder", tr("The date and the names of the files")),
        "listed": ("list", tr("Rules on request")),
        "check": ("shield-alert", tr("A check that failed")),
        "skill": ("graduation-cap", tr("An active skill")),
        "role": ("users", tr("The subagent's role")),
        "report": ("users", tr("A subagent's answer")),
        "attachment": ("paperclip", tr("Attachment")),
    }
    by_role = {
        "user": ("user", tr("Your message")),
        "assistant": ("bot", tr("The model's answer")),
        "tool": ("wrench", tr("A tool's result")),
    }
    icon_name, title = by_origin.get(part.origin) or by_role[part.role]
    start = " ".join(part.text[:80].split()) or ", ".join(call.name for call in part.calls)
    return icon_name, f"{title}: {start}" if part.origin == "history" else title


def _source(part: Part) -> str:
    place = {
        "system": tr("in the system message"),
        "user": tr("in a user message"),
        "assistant": tr("in the model's message"),
        "tool": tr("in a tool's result"),
    }[part.role]
    return f"{part.rule.id} · {place}" if part.rule else place


Fetch = Callable[[], Awaitable[SentRequest]]


class Inspector(Dialog):
    def __init__(self, parent: QWidget, title: str, steps: Sequence[Fetch]) -> None:
        super().__init__(parent, title)
        self._steps, self._tasks = steps, Tasks(self)
        self._pieces: list[tuple[str, str]] = []
        names = {str(n): tr("Request {n} of {total}", n=n + 1, total=len(steps)) for n in range(len(steps))}
        self._step = Combo(tr("Request"), names)
        self._step.setCurrentIndex(len(steps) - 1)
        self._step.setMinimumWidth(190)
        self._total, self._about = Line(tone="muted", scale=SMALL), Line(tone="muted", scale=SMALL)
        self._list, self._text = QListWidget(), QPlainTextEdit(readOnly=True)
        self._list.setAccessibleName(tr("Parts of the request"))
        self._list.setFixedWidth(290)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._text.setAccessibleName(tr("Text"))
        self._text.setFont(font(mono=True))
        right = column(self._about, self._text, spacing=4, grow=self._text)
        body = row(self._list, right, spacing=12, grow=right)
        copy = button(tr("Copy"), lambda: copy_text(typed_text(self._text)), icon_name="copy")
        footer = row(copy, STRETCH, button(tr("Close"), self.accept))
        self.setLayout(
            column(row(self._step, STRETCH, self._total), body, footer, spacing=12, margins=16, grow=body)
        )
        self._step.setHidden(len(steps) == 1)
        self.resize(920, 570)
        self._step.currentIndexChanged.connect(self._load)
        self._list.currentRowChanged.connect(self._show_piece)
        self._load()

    def _load(self) -> None:
        self._tasks.replace("load", self._show_step(self._steps[self._step.currentIndex()]))

    async def _show_step(self, fetch: Fetch) -> None:
        try:
            built = await fetch()
        except Problem as problem:
            self._list.clear()
            self._about.setText(word(problem.notice))
            return
        body = await asyncio.to_thread(lambda: wire_body(built.target, built.request))
        whole = await asyncio.to_thread(json.dumps, body, ensure_ascii=False, indent=2)
        pieces = []
        for part in built.parts:
            calls = "".join(f"\n{call.name}({call.arguments})" for call in part.calls)
            pieces.append((*_name(part), _source(part), (part.text + calls).lstrip("\n")))
        if built.tools:
            tools = json.dumps(
                [msgspec.to_builtins(tool) for tool in built.tools], ensure_ascii=False, indent=1
            )
            pieces.append(("wrench", tr("Descriptions of the tools"), "", tools))
        total = await asyncio.to_thread(lambda: estimate(built.request))
        whole = re.sub(r"[A-Za-z0-9+/]{2000,}", lambda found: found[0][:60] + "…", whole)  # Pictures.
        pieces.append(("braces", tr("The whole request, as JSON"), "", whole))
        self._total.setText(
            f"{built.target.model.name} · " + trn("About {n} token", "About {n} tokens", total)
        )
        self._list.clear()
        self._pieces = [(source, text) for _, _, source, text in pieces]
        for icon_name, title, source, _ in pieces:
            item = QListWidgetItem(
                icon(icon_name, "accent" if icon_name == "scroll-text" else "muted"), title
            )
            item.setToolTip(tip(source))
            self._list.addItem(item)
        self._list.setCurrentRow(next((n for n, part in enumerate(built.parts) if part.rule), 0))

    def _show_piece(self, index: int) -> None:
        source, text = self._pieces[index] if index >= 0 else ("", "")
        self._about.setText(source)
        self._text.setPlainText(text)
