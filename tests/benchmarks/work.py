"""The work that is timed on the dirty table."""

import itertools

# Text with a few thousand values, numbers, dates, and text that is all distinct.
TEXT, NUMBER, DATE, DISTINCT = "city", "amount", "placed", "email"

COLUMN_STEPS = {
    "recase": {"step": "recase", "columns": TEXT, "case": "title"},
    "to_number": {"step": "standardise_numbers", "columns": NUMBER},
    "to_date": {"step": "standardise_dates", "columns": DATE, "order": "dmy"},
    "recase_distinct": {"step": "recase", "columns": DISTINCT, "case": "upper"},
}


def mixed_steps(rows):
    """Ten rounds of ten steps: whole columns rewritten, made and deleted, rows removed, edits."""
    cases = itertools.cycle(["upper", "lower"])
    for turn, case in zip(range(10), cases, strict=False):
        row, computed = 1 + turn * rows // 10, f"computed_{turn}"
        yield {"step": "recase", "columns": TEXT, "case": case}
        yield {"step": "edit_cell", "row": row, "column": "age", "after": "41"}
        yield {"step": "compute_column", "name": computed, "formula": f"price * quantity + {turn}"}
        yield {"step": "delete_rows", "rows": [row + 1, row + 2]}
        yield {"step": "recase", "columns": DISTINCT, "case": case}
        yield {"step": "scale", "columns": computed}
        yield {"step": "edit_cell", "row": row, "column": "customer", "after": "Ana Lima"}
        yield {"step": "recase", "columns": "product", "case": case}
        yield {"step": "round_numbers", "columns": "score", "decimals": 6 - turn // 2}
        yield {"step": "delete_columns", "columns": computed}


SMALL_CHANGES = {
    "an edit of a name": {"step": "edit_cell", "row": 7, "column": "customer", "after": "Ann Lee"},
    "an edit of a town": {"step": "edit_cell", "row": 8, "column": "city", "after": "Ely"},
    "an edit of a number": {"step": "edit_cell", "row": 9, "column": "price", "after": "401"},
    "a removed row": {"step": "delete_rows", "rows": [10]},
}
