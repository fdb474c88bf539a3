"""One problem of a rule is shown with the ways to deal with it."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from ustav.ui.kit.controls import Action, button
from ustav.ui.kit.labels import SMALL, TextBlock
from ustav.ui.kit.layout import Flow, column, framed


def finding_view(sentence: str, actions: Mapping[str, Action]) -> QWidget:
    layout = column(TextBlock(sentence, "warning", SMALL), spacing=1)
    if actions:
        layout.addLayout(
            Flow(*(button(name, action, "link") for name, action in actions.items()), spacing=10)
        )
    return framed(layout)
