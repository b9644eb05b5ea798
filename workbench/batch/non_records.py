"""Detection of non-records across the partitions of a batch.

One piece of a file is not enough: it does not end where the file does, and it lacks the rows that a
total sums up.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add

from workbench.batch.input_splits import InputSplit, LineRange
from workbench.batch.loading import CombinedInput, LoadedFile
from workbench.batch.partitions import Partition
from workbench.batch.workers import Workers
from workbench.io.totals import FOOT_ROWS, ColumnSums
from workbench.table.remarks import NOTES, Remark


def remarks_on(whole: CombinedInput, workers: Workers) -> tuple[Remark, ...]:
    """Return the remarks that reading each file whole would give, with the batch's row ids."""
    remarks: list[Remark] = []
    before = 0
    for file, parts in zip(whole.files, whole.parts_by_file(), strict=True):
        if len(parts) == 1:
            remarks += _shifted(file.pieces[0].remarks, before)
        else:
            remarks += _of_pieces(file, parts, before, workers)
        before += file.rows
    return tuple(remarks)


def _of_pieces(
    file: LoadedFile, parts: Sequence[Partition], before: int, workers: Workers
) -> Iterator[Remark]:
    starts = list(itertools.accumulate((part.rows for part in parts), initial=before))
    for piece, start in zip(file.pieces, starts, strict=False):
        kinds = ("repeated_header", "units_row") if start == before else ("repeated_header",)
        yield from _shifted((each for each in piece.remarks if each.kind in kinds), start)

    first = max(n for n, start in enumerate(starts) if not n or starts[-1] - start >= FOOT_ROWS)
    last, foot = file.input.pieces[-1], file.pieces[-1].remarks
    if isinstance(last, LineRange) and isinstance(earlier := file.input.pieces[first], LineRange):
        reading = partial(_remarks_in, replace(last, start=earlier.start))
        [foot] = workers.run("Looking for footnotes", [reading])
    else:
        first = len(parts) - 1
    notes = _shifted((each for each in foot if each.kind in NOTES), starts[first])
    yield from notes

    last_row = starts[-1] - len(notes)
    tallies = workers.run("Looking for totals", [partial(_tally, part) for part in parts])
    yield from reduce(add, tallies).remarks(last_row)


def _remarks_in(piece: InputSplit) -> tuple[Remark, ...]:
    return next(piece.read()).table.remarks


def _tally(part: Partition) -> ColumnSums:
    return ColumnSums.of(part.load())


def _shifted(remarks: Iterable[Remark], by: int) -> list[Remark]:
    return [each.changed(rows=tuple(row + by for row in each.rows)) for each in remarks]
