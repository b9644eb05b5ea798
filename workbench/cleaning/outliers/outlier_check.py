"""The checks for wrong numbers. One detector serves them all, and each reports its own faults."""

from collections.abc import Iterator
from functools import partial
from threading import Lock

import numpy as np

from workbench.cleaning.outliers.detector import numeric_columns, proposal
from workbench.cleaning.outliers.faults import Fault, Suspects
from workbench.compute.cache import cached_latest, cached_per_table
from workbench.compute.threads import parallel_map, threads_for
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.engine.learning import is_faint
from workbench.engine.scorer import FAINT, POSSIBLE, remembered_probabilities, suspected, tempered
from workbench.table.column import Column
from workbench.table.table import Table

_Found = list[tuple[Fault, Finding]]
# The checks may start together, and would each run the detector.
_one_at_a_time = Lock()


@table_check("gap")
def missing_value_codes(table: Table) -> Iterator[Finding]:
    return _findings(table, "code")


@table_check("gap")
def false_zeros(table: Table) -> Iterator[Finding]:
    return _findings(table, "zero")


@table_check("range")
def known_ranges(table: Table) -> Iterator[Finding]:
    return _findings(table, "impossible")


@table_check("range", "outlier")
def outliers(table: Table) -> Iterator[Finding]:
    return _findings(table, "outlier")


def _findings(table: Table, fault: Fault) -> Iterator[Finding]:
    with _one_at_a_time:
        found = _in_table(table)
    return (finding for own, finding in found if own == fault)


@cached_per_table
def _in_table(table: Table) -> _Found:
    def in_column(column: Column, category: Column | None, quantities: list[Column]) -> _Found:
        key = (table.rows.token, *(read and read.token for read in (column, category, *quantities)))
        find = partial(_in_column, table, column, category, quantities)
        return cached_latest("numbers", [column], key, find)

    found = parallel_map(in_column, list(numeric_columns(table)), threads_for(table))
    return [pair for each in found for pair in each]


@np.errstate(all="ignore")
def _in_column(
    table: Table, column: Column, category: Column | None, quantities: list[Column]
) -> _Found:
    # Beside a spike of fills the real values would look wrong, so the fills count as gaps. Once
    # they are scaled, they can no longer be told by their text.
    if column.fills and column.meaning.rescaled:
        return []
    column = column.with_meaning(missing=(*column.meaning.missing, *column.fills))
    if not (proposed := proposal(column, category, quantities)):
        return []
    found = proposed.candidates
    each = remembered_probabilities("numbers", found)
    # The few cells of a proposed value that were weighed speak together, and for all that hold it.
    codes = column.codes[proposed.rows]
    _, first, owners = np.unique(codes, return_index=True, return_inverse=True)
    is_whole = proposed.values[codes]
    each = np.where(is_whole, (np.bincount(owners, each) / np.bincount(owners))[owners], each)
    ruled_out_by_name = np.logical_or(found.evidence["out_of_range"], found.evidence["never_zero"])
    # The scorer says what is wrong, but an outlier is worth a look even if it is probably right.
    each = each.clip(min=POSSIBLE * proposed.stands_alone)
    # The scorer knows numbers as people write them, and takes scaled counts for noise.
    each = tempered(suspected(each, ruled_out_by_name), column.meaning.rescaled)

    def findings(at_least: float) -> _Found:
        if not len(doubted := np.flatnonzero(each >= at_least)):
            return []
        of_value = np.full(len(column.counts), -1, np.int32)
        of_value[codes[doubted]] = np.where(is_whole, first[owners], -1)[doubted]
        weighed = of_value[column.codes]
        weighed[proposed.rows[doubted]] = doubted
        return list(Suspects(table, proposed, weighed, each).findings())

    # What is shown is described against all that is not, the faint included.
    faint = findings(FAINT) if ((each >= FAINT) & (each < POSSIBLE)).any() else []
    return findings(POSSIBLE) + [pair for pair in faint if is_faint(pair[1])]
