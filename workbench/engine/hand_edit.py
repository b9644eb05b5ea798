"""A cell that the user corrected, which is a label to learn from."""

from typing import NamedTuple


class HandEdit(NamedTuple):
    column: str  # the column's id
    row: int  # the row's id
    before: str
    after: str
    # Whether a step on many cells has changed the column since.
    is_overtaken: bool = False
