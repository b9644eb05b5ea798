"""The check for missing values: empty cells, marks such as N/A, and structural missingness."""

from collections.abc import Iterator

import numpy as np

from workbench import progress
from workbench.cleaning.explanatory_columns import Explanation, condition_for, neighbours
from workbench.cleaning.flagging import Problem, repeated
from workbench.cleaning.missing.imputation.impute import Impute
from workbench.cleaning.missing.not_applicable import DeclareNotApplicable
from workbench.compute.column_kinds import is_prose
from workbench.compute.distribution import Distribution
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding
from workbench.engine.fix import Fix, Replacing, Restating
from workbench.engine.step import Step, unless_quantity
from workbench.table.arrays import Ints, among, same
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.formulas.formula import column_reference
from workbench.table.missing_markers import ALL_MARKERS, CERTAIN_MARKERS, ZERO_MARKERS
from workbench.table.table import Table
from workbench.transform.edits import SetMissing
from workbench.wording import listed, quoted

# Past this share of gaps, a column may well be optional.
OPTIONAL_SHARE = 0.5
_OPTIONAL_WORDS = {
    *("note", "notes", "comment", "comments", "remark", "remarks", "optional"),
    *("middle", "nickname", "suffix", "fax"),
}


@table_check("gap")
def gaps(table: Table) -> Iterator[Finding]:
    for place, column in enumerate(progress.track(table.columns)):
        if not column.distinct_missing.any():
            continue
        if column.distinct_missing.all():
            # An empty column is reported by `irrelevant_columns`, so only its marks are flagged.
            written = column.rows_with(~same(column.distinct_tidy, ""))
            yield from _marked_gaps(table, column, written, only_these=False)
            continue
        positions = column.rows_with(column.distinct_missing)
        expected = np.zeros(len(positions), bool)
        if condition := condition_for(positions, neighbours(table, place), len(table)):
            expected = condition.distinct[condition.column.codes[positions]]
            reason = f"Where {condition.text} this is nearly always missing, so it may not apply."
            offer = _declaration(column, condition)
            problem = Problem("gap", "possible", "Not applicable", reason, offer=offer, shared=True)
            yield from problem.in_rows(table, column, positions[expected])
        empty = same(column.distinct_tidy, "")[column.codes[positions]]
        yield from _marked_gaps(table, column, positions[~expected & ~empty], bool(expected.any()))
        applicable = len(table) - int(expected.sum())
        filled = len(table) - len(positions)
        yield from _empty_cells(table, column, positions[~expected & empty], filled, applicable)


def _declaration(column: Column, condition: Explanation) -> Step | None:
    values = condition.column.distinct.filter(condition.distinct).to_pylist()
    if any('"' in value for value in values):
        return None
    choices = ", ".join(f'"{value}"' for value in values)
    formula = f"{column_reference(condition.column.name)} in [{choices}]"
    return DeclareNotApplicable(columns=(column.name,), where="if", condition=formula)


def _marked_gaps(table: Table, column: Column, positions: Ints, only_these: bool) -> list[Finding]:
    if not len(positions):
        return []
    marks = column.distinct_tidy.take(np.flatnonzero(np.bincount(column.codes[positions])))
    by_certainty: dict[tuple[Confidence, type[Fix], str], list[str]] = {}
    for mark in sorted(marks.unique().to_pylist()):
        by_certainty.setdefault(_certainty(column, mark), []).append(mark)
    found = []
    for (confidence, fix, why), values in by_certainty.items():
        held = positions[among(column.distinct_tidy, values)[column.codes[positions]]]
        rows = tuple(table.rows.ids[held].tolist()) if only_these else None
        step = SetMissing(columns=(column.name,), values=tuple(values), rows=rows)
        reason = f"{listed(map(quoted, values), joiner='or')} {why}."
        title = f"Gaps written as {listed(values, most=3, joiner='or')}"
        problem = Problem("gap", confidence, title, reason, fix=fix(step), shared=True)
        found += problem.in_rows(table, column, held, repeated("", len(held)))
    return found


def _certainty(column: Column, mark: str) -> tuple[Confidence, type[Fix], str]:
    """Say how certain it is that this mark is a gap, which type of fix empties it, and why."""
    if any(each.lower() not in ALL_MARKERS for each in column.meaning.missing):
        # Somebody declared these marks, to tell a refusal from a question that was not asked.
        return "sure", Replacing, "is declared missing. An empty cell would no longer say why"
    plain = "stands for a missing value, but other programs take it for text"
    if column.meaning.type == "text" and mark.lower() not in (*CERTAIN_MARKERS, "nan"):
        # Only the file's other columns show that this mark means a gap.
        return "likely", Restating, plain
    if mark.lower() in ZERO_MARKERS and column.meaning.is_quantity:
        numbers = Distribution.of(column)
        # A column that writes its zeros as 0 means something else by a dash.
        if numbers.size and 0 not in numbers.values and 3 * numbers.minimum <= numbers.maximum:
            return "likely", Replacing, "is read as a missing value, but may stand for zero"
    return "sure", Restating, plain


def _empty_cells(
    table: Table, column: Column, positions: Ints, filled: int, applicable: int
) -> list[Finding]:
    if not len(positions):
        return []
    evidence = f"{filled:,} of {applicable:,} rows have a value here"
    is_remark = not _OPTIONAL_WORDS.isdisjoint(name_words(column.name))
    is_remark = is_remark or (filled < 0.9 * applicable and is_prose(column))
    if filled < (1 - OPTIONAL_SHARE) * applicable or is_remark:
        reason = f"{evidence}, so the column may be optional."
        shared = "Its column is often left empty, and may be optional."
        problem = Problem("gap", "possible", "Empty, perhaps optional", reason, shared=shared)
        return problem.in_rows(table, column, positions)
    offer: Step | None = None
    is_unique = len(column.counts) > 0.5 * filled > 10 and not column.meaning.is_quantity
    if column.meaning.role != "identifier" and not is_unique:
        offer = Impute(
            columns=(column.name,), method="mode" if unless_quantity(column) else "median"
        )
        if applicable < len(table):
            offer = offer.limited_to(table.rows.ids[positions])
    reason = f"It is empty, while {evidence}."
    # Columns that are empty in the very same rows were left out together.
    cause = f"{len(positions)} {hash(positions.tobytes())}"
    problem = Problem("gap", "sure", "Missing values", reason, offer=offer, cause=cause)
    return problem.in_rows(table, column, positions)
