"""The checks for missing values disguised as dates or words, such as 1900-01-01 or Unknown."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from workbench.cleaning.flagging import Problem, rows_holding, value_check
from workbench.engine.fix import Fix, Replacing, Restating
from workbench.table.arrays import Mask, among
from workbench.table.column import Column
from workbench.table.missing_markers import AMBIGUOUS_MARKERS, may_be_a_value, spellings_of
from workbench.transform.columns import SetMeaning
from workbench.transform.edits import SetMissing
from workbench.wording import quoted

# These are the epochs of common programs and databases, and the last day that they allow.
SENTINEL_DAYS = np.array(
    [
        "0001-01-01",
        "1753-01-01",
        "1899-12-30",
        "1899-12-31",
        "1900-01-01",
        "1970-01-01",
        "9999-12-31",
    ],
    "datetime64[D]",
)
# Among this many different names, a word such as "unknown" is not one more of them.
MANY_VALUES = 50
CENTURY = np.timedelta64(36_525, "D")


def _disguised_gaps(
    column: Column, held: Mask, fix: type[Fix], title: str, reason: str, shared: bool | str = False
) -> Problem:
    """Describe values that likely stand for a gap, with the fix that empties them."""
    values = tuple(sorted(column.distinct_tidy.filter(held).unique().to_pylist()))
    step, blanks = SetMissing(columns=(column.name,), values=values), pa.repeat("", len(held))
    return Problem("gap", "likely", title, reason, held, blanks, fix(step), shared=shared)


@value_check("gap")
def placeholder_dates(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "date":
        return
    days = column.distinct_moments.astype("datetime64[D]")
    customary = np.isin(days.view(np.int64), SENTINEL_DAYS.view(np.int64))
    if not customary.any() or not len(rest := days[~customary & ~np.isnat(days)]):
        return
    margin = np.timedelta64(5 * 365, "D")
    apart = customary & ((days < rest.min() - margin) | (days > rest.max() + margin))
    reason = (
        f"Programs write this day for “none”; the others run from {rest.min()} to {rest.max()}."
    )
    # Somebody was born on 1970-01-01, and 9999-12-31 says that there is no end.
    unreal = apart & (days < rest.min() - CENTURY)
    for held, fix in ((unreal, Restating), (apart & ~unreal, Replacing)):
        if held.any():
            yield _disguised_gaps(column, held, fix, "Placeholder dates", reason)


@value_check("gap")
def words_for_gaps(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "text":
        return
    many = len(column.counts) >= MANY_VALUES
    for word in spellings_of(column.cells, AMBIGUOUS_MARKERS):
        if word in column.meaning.missing or word == "Nan" or may_be_a_value(column.cells, word):
            continue
        held, title = among(column.distinct_tidy, [word]), f"{quoted(word)} may be a gap"
        # Blank and Missing may be somebody's name or state; NA and a dash are not.
        if (many and not word.istitle()) or not word[0].isalpha():
            reason = f"{quoted(word)} is a usual way to write “no value”, and is unlike the rest."
            # A single word may be meant, and so may a dash among few answers.
            fix = Restating if many and not word.isalpha() else Replacing
            if held.any():
                yield _disguised_gaps(column, held, fix, title, reason, shared=True)
        elif rows_holding(column, held) < len(column):
            reason = f"{quoted(word)} may be an answer of its own, or stand for a missing value."
            offer = SetMeaning(columns=(column.name,), missing=(*column.meaning.missing, word))
            yield Problem("gap", "possible", title, reason, held, offer=offer, shared=True)
