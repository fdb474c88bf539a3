"""A group is a titled part of the rules panel."""

from PySide6.QtWidgets import QWidget

from ustav.ui.kit.controls import Action, button
from ustav.ui.kit.labels import heading, hint
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.wording.language import number, tr

# Each row is a dozen widgets, so a long group is shown a page at a time.
FIRST_PAGE, NEXT_PAGE = 10, 25


class Group(QWidget):
    def __init__(self, title: str, show_more: Action) -> None:
        super().__init__()
        self.limit, self.rows = FIRST_PAGE, column(spacing=2)
        self._more = button("", show_more, "link")
        self.empty = framed(column(spacing=2, margins=(8, 0, 4, 0)))
        head = row(heading(title), margins=(8, 8, 0, 0))
        more = row(self._more, STRETCH, margins=(24, 0, 0, 0))
        self.setLayout(column(head, self.empty, self.rows, more, spacing=4))

    def offer_rest(self, total: int) -> None:
        self._more.setText(tr("{n} more", n=number(total - self.limit)))
        self._more.setHidden(total <= self.limit)

    def explain(self, text: str, action_name: str, action: Action) -> None:
        """Set what the group shows while it has no rules."""
        if layout := self.empty.layout():
            layout.addWidget(hint(text))
            layout.addWidget(button(action_name, action, "link"))
