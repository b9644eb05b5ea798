"""What a reader noticed about rows and cells, which the table alone no longer shows."""

from typing import Literal

from workbench.declarations import Declared

RemarkKind = Literal[
    "short_row",
    "long_row",
    "swallowed_rows",
    "unclosed_quote",
    "error_cell",
    "repeated_header",
    "totals_row",
    "footnote",
]


class Remark(Declared):
    """One kind of oddity in some rows. It stays when they go; look the ids up before use."""

    kind: RemarkKind
    # The id of the column whose cells show it, and so show whether it has been repaired.
    column: str
    rows: tuple[int, ...]
    # Along `rows`, where the kind has one: a short row's cells, the lines that a quote swallowed.
    counts: tuple[int, ...] = ()
