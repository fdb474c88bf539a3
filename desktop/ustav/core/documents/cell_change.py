"""A changed cell is shown, and stored in the chat, with the headings of its row and its column."""

from msgspec import Struct, field


class CellChange(Struct, frozen=True, omit_defaults=True):
    sheet: str = field(name="sheet")
    address: str = field(name="address")
    row: str = field(default="", name="row")
    column: str = field(default="", name="column")
    old: str = field(default="", name="old")
    new: str = field(default="", name="new")
    # These are given if the formula itself has changed, or has no result.
    old_formula: str = field(default="", name="old_formula")
    new_formula: str = field(default="", name="new_formula")
    # Nobody has changed it: its formula gives another result.
    is_recalculated: bool = field(default=False, name="recalculated")
    is_number: bool = field(default=False, name="is_number")
