"""What a reader noticed about rows and cells, which the table alone no longer shows."""

from typing import Literal

from workbench.declarations import Declared

RemarkKind = Literal[
    "short_row",
    "long_row",
    "extra_separator",
    "swallowed_rows",
    "unclosed_quote",
    "error_cell",
    "repeated_header",
    "units_row",
    "totals_row",
    "labelled_total",
    "footnote",
    "thin_last_row",
    "numbers_as_text",
]

ROWS_THAT_ARE_NOT_DATA: tuple[RemarkKind, ...] = (
    "repeated_header",
    "units_row",
    "totals_row",
    "labelled_total",
    "footnote",
)
ERROR_VALUE = r"^#(N/A|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|UNKNOWN|DATA)!|NAME\?)$"
_TOTAL = r"(grand |sub-? ?)?(totals?|totale|totaal)|sum|summe|gesamt|insgesamt|итого|合计|合計"
TOTAL_LABEL = rf"(?i)^\s*(({_TOTAL})|(grand |sub-? ?)total .*|totals? (for|of) .*|.+ total)[\s:]*$"


class Remark(Declared):
    """One kind of oddity in some rows. It stays when they go; look the ids up before use."""

    kind: RemarkKind
    # The id of the column whose cells show it, and so show whether it has been repaired.
    column: str
    # Empty for a remark on the whole column.
    rows: tuple[int, ...]
    # Along `rows`, for short and long ones: how many cells the line had.
    counts: tuple[int, ...] = ()
