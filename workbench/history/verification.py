"""Verification of an exported table against what the source and the ledger give."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.history.ledger_replay import DisagreementError, contrasted
from workbench.io.json_text import STARTS_NESTED, canonical_json
from workbench.io.raw_grid import column_names
from workbench.io.read_back import ExportedTable
from workbench.io.writing import WRITABLE_FORMATS
from workbench.table.arrays import Array, Chunks, Ints, as_text, matches, same
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.typed import typed
from workbench.wording import counted, quoted

# Formats spell one moment, or one number, in several ways.
_MOMENT_SPELLING = (
    (r"^(\d{4}-\d\d-\d\d)T", r"\1 "),
    (r"(:\d\d(?:\.\d+)?[-+]\d\d):(\d\d)$", r"\1\2"),
    (r"(:\d\d\.\d*[1-9])0+", r"\1"),
    (r" 00:00:00$", ""),
)
_NUMBER_SPELLING = ((r"^(-?\d+\.\d*[1-9])0+$", r"\1"), (r"^(-?\d+)\.0+$", r"\1"), (r"^-0$", "0"))


@dataclass(frozen=True)
class _Mismatch:
    positions: Ints
    expected: Array
    found: Array


def compare(expected: Table, output: ExportedTable) -> None:
    """Raise `DisagreementError` for the first difference, reading row by row."""
    suffix = output.suffix
    if output.ragged is not None:
        raise DisagreementError(
            f"A line of the output has too many or too few cells: {quoted(output.ragged)}."
        )
    is_json = WRITABLE_FORMATS[suffix].is_json
    if is_json and not output.names and not len(expected):
        return
    if output.has_objects and sorted(output.names) == sorted(expected.names):
        expected = expected.only(output.names)
    _compare_names(column_names(expected.names)[0] if is_json else expected.names, output)
    height = len(output.columns[0])
    columns = output.columns
    if suffix == ".xlsx" and height < len(expected):
        # A sheet does not show the empty rows at its end.
        short = len(expected) - height
        if all(column.missing[height:].all() for column in expected.columns):
            columns = [pa.chunked_array([*c.chunks, pa.nulls(short, c.type)]) for c in columns]
            height = len(expected)
    shared, has_types = min(height, len(expected)), bool(WRITABLE_FORMATS[suffix].write_typed)
    pairs = list(zip(expected.columns, columns, strict=True))
    first: tuple[int, str] | None = None
    for column, cells in progress.track(pairs):
        mismatch = _closest(column, cells[:shared], has_types)
        if len(mismatch.positions) and (first is None or mismatch.positions[0] < first[0]):
            place = int(mismatch.positions[0])
            found, wanted = contrasted(
                mismatch.found[place].as_py(), mismatch.expected[place].as_py()
            )
            where = f"Row {place + 1:,} of the output (id {expected.rows.ids[place]})"
            what = f"has {found} in {quoted(column.name)}, where source and ledger give {wanted}"
            first = place, f"{where} {what}."
    sentences = [first[1]] if first else []
    if height != len(expected):
        sentences.append(
            f"The output has {counted(height, 'row')}; source and ledger give {len(expected):,}."
        )
    if sentences:
        raise DisagreementError(" ".join(sentences))


def _compare_names(names: list[str], output: ExportedTable) -> None:
    for place, (name, found) in enumerate(zip(names, output.names, strict=False), start=1):
        if name != found:
            raise DisagreementError(
                f"Column {place} of the output is {quoted(found)}, "
                f"where source and ledger give {quoted(name)}."
            )
    if len(names) != len(output.names):
        raise DisagreementError(
            f"The output has {counted(len(output.names), 'column')}; "
            f"source and ledger give {len(names):,}."
        )


def _closest(column: Column, cells: Chunks, has_types: bool) -> _Mismatch:
    """Find the encoding with the fewest mismatches. A single one must fit the whole column."""
    closest = None
    for distinct, found in _encodings(column, cells.combine_chunks(), has_types):
        expected = distinct.take(column.codes[: len(found)])
        mismatch = _Mismatch(np.flatnonzero(~same(expected, found)), expected, found)
        if closest is None or len(mismatch.positions) < len(closest.positions):
            closest = mismatch
        if not len(closest.positions):
            break
    assert closest is not None
    return closest


def _encodings(column: Column, cells: Array, has_types: bool) -> Iterator[tuple[Array, Array]]:
    """Yield each way that the distinct values may have been written, with the text to match."""
    found = as_text(cells)
    yield column.distinct, found
    if not has_types:
        return
    marks = column.distinct_missing & ~same(column.distinct_tidy, "")
    converted = as_text(typed(column).distinct)
    without_gaps = pc.if_else(column.distinct_missing, "", column.distinct)
    yield converted, found
    yield without_gaps, found
    yield pc.if_else(marks, "", column.distinct), found
    if matches(column.distinct, STARTS_NESTED).any():
        encoded = found.dictionary_encode()
        respelt = canonical_json(encoded.dictionary).take(encoded.indices)
        yield canonical_json(without_gaps), respelt
    is_moment = column.meaning.type == "date" or pa.types.is_temporal(cells.type)
    if is_moment or column.meaning.type == "number":
        spelling = _MOMENT_SPELLING if is_moment else _NUMBER_SPELLING
        encoded = found.dictionary_encode()
        respelt = _respelt(encoded.dictionary, spelling).take(encoded.indices)
        yield _respelt(converted, spelling), respelt
        yield _respelt(without_gaps, spelling), respelt


def _respelt(values: Array, spelling: Iterable[tuple[str, str]]) -> Array:
    for pattern, replacement in spelling:
        values = pc.replace_substring_regex(values, pattern, replacement)
    return values
