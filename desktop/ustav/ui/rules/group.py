"""A group is a titled part of the rules panel."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from ustav.ui.kit.controls import Action, Menu, button
from ustav.ui.kit.labels import heading, hint
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.wording.language import number, tr

# Each row is a dozen widgets, so a long group is shown a page at a time.
FIRST_PAGE, NEXT_PAGE, LEAST_FOR_ALL = 10, 25, 3


class Group(QWidget):
    def __init__(
        self, title: str, show_more: Action, switch_all: Callable[[bool], None] | None = None
    ) -> None:
        super().__init__()
        self.limit, self.rows = FIRST_PAGE, column(spacing=2)
        self._more = button("", show_more, "link")
        self.empty = framed(column(spacing=2, margins=(8, 0, 4, 0)))

        self._switch_all = switch_all
        self._all = button(tr("Actions"), self._offer_switches, "quiet", "ellipsis")
        self._all.setAccessibleName(f"{self._all.accessibleName()}: {title}")
        head = row(heading(title), STRETCH, self._all, margins=(8, 8, 4, 0))
        more = row(self._more, STRETCH, margins=(24, 0, 0, 0))
        self.setLayout(column(head, self.empty, self.rows, more, spacing=4))

    def _offer_switches(self) -> None:
        if switch_all := self._switch_all:
            menu = Menu(self)
            menu.add(tr("Switch all of these on"), lambda: switch_all(True), "power")
            menu.add(tr("Switch all of these off"), lambda: switch_all(False), "power-off")
            menu.open_at(self._all)

    def offer_rest(self, total: int) -> None:
        self._more.setText(tr("{n} more", n=number(total - self.limit)))
        self._more.setHidden(total <= self.limit)
        self._all.setHidden(total < LEAST_FOR_ALL or not self._switch_all)

    def explain(self, text: str, action_name: str, action: Action) -> None:
        """Set what the group shows while it has no rules."""
        if layout := self.empty.layout():
            layout.addWidget(hint(text))
            layout.addWidget(button(action_name, action, "link"))
