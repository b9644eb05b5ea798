"""Remarks: what a reader noticed about rows and cells, which the table no longer shows."""

from typing import Literal, get_args

from workbench.declarations import Declared

NonRecordKind = Literal[
    "repeated_header",
    "units_row",
    "totals_row",
    "closing_total",
    "labelled_total",
    "footnote",
    "closing_note",
]
RemarkKind = Literal[
    "short_row",
    "long_row",
    "extra_separator",
    "swallowed_rows",
    "unclosed_quote",
    "error_cell",
    NonRecordKind,
    "thin_last_row",
    "numbers_as_text",
]

NON_RECORD_KINDS: tuple[RemarkKind, ...] = get_args(NonRecordKind)
# These kinds of row lie, or may lie, below the table's last record.
NOTES: tuple[RemarkKind, ...] = ("footnote", "closing_note", "thin_last_row")
ERROR_VALUE = r"^#(N/A|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|UNKNOWN|DATA)!|NAME\?)$"
_TOTAL = (
    r"(grand |sub-? ?|sous-)?(totals?|totale|totaal)|total g[eé]n[eé]ral|sum|summa|razem"
    r"|(gesamt|zwischen)?summe|gesamt|insgesamt|итого|всего|合计|合計|小计|小計"
)
PLAIN_TOTAL_LABEL = rf"(?i)^\s*({_TOTAL})[\s:]*$"
TOTAL_LABEL = rf"(?i)^\s*({_TOTAL}|(grand |sub-? ?)?totals?:? .*|.+ (sub-?)?totals?)[\s:]*$"


class Remark(Declared):
    """One kind of anomaly in some rows. It outlives deleted rows, so look its ids up first."""

    kind: RemarkKind
    # The id of the column whose cells show it, and so show whether it has been repaired.
    column: str
    # The rows are empty for a remark on the whole column.
    rows: tuple[int, ...]
    # For short and long rows, the number of cells that each one's line had.
    counts: tuple[int, ...] = ()
