"""Detection of rows that are not records: repeated headers, units, totals and footnotes."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.io.header_detection import NUMBER_PATTERN
from workbench.io.source import Source
from workbench.io.table_builder import build_table
from workbench.io.totals import FOOT_ROWS, SWAYED_ROWS, find_totals
from workbench.table.arrays import Ints, Mask, matches, may_hold, same, texts
from workbench.table.column import Column
from workbench.table.meaning import DecimalMark
from workbench.table.remarks import (
    ERROR_VALUE,
    NON_RECORD_KINDS,
    PLAIN_TOTAL_LABEL,
    TOTAL_LABEL,
    Remark,
    RemarkKind,
)
from workbench.table.table import Table
from workbench.table.text import tidied

_COLUMNS_JUDGED = 200
_NOTE = re.compile(
    r"(?i)(notes?|sources?|footnotes?|quelle|fuente|fonte|hinweis|remarks?)\s*\d*\s*[:.]"
    r"|[*†‡©¹²³].* |# |```|[(\[]\w[)\]] |\(?\d+ (rows?|records?)\b|copyright\b"
    r"|(generated|exported|printed|created|downloaded|last updated) (on|at|by|from)\b|end of \w+$"
)
# This text reads as a footnote, though a title or a name might match too.
_PROSE = re.compile(
    r"(?i).*(\w: | [a-z]{4,}\.$|\b(is|are|was|were|(in|ex)clud(es?|ing)|subject to|as (of|at))\s"
    r"|\w{4}ed (by|on|at|from|to|in)\b|\b(amounts|figures|prices|values|data) in )"
    r"|(page \d|confidential|provisional|for internal)"
)


def remark(
    kind: RemarkKind, table: Table, column: Column, positions: Ints, counts: Ints | None = None
) -> Iterator[Remark]:
    """Yield one remark on these rows, unless there are none."""
    if len(positions):
        rows = tuple(table.rows.ids[positions].tolist())
        along = () if counts is None else tuple(counts.tolist())
        yield Remark(kind=kind, column=column.id, rows=rows, counts=along)


def with_row_remarks(
    table: Table,
    source_rows: Ints,
    ends: list[int],
    decimal: DecimalMark | None,
    is_sheet: bool = False,
) -> Table:
    """Add remarks on non-records and error cells, and infer types again without those rows.

    `source_rows` skips a number at each empty row. `ends` is where each sheet stops.
    """
    if len(table) == 0:
        return table
    remarks = [*_non_records(table, source_rows, ends), *_error_cells(table, is_sheet)]
    table = replace(table, remarks=(*table.remarks, *remarks))
    return _reinferred_from_records(table, decimal)


def with_non_records(source: Source) -> Source:
    """Add remarks on non-records to a typed source, which may derive from a file that had them."""
    table = source.table
    remarks = _non_records(table, np.arange(len(table)), [len(table)]) if len(table) else []
    return replace(source, table=replace(table, remarks=(*table.remarks, *remarks)))


def _non_records(table: Table, source_rows: Ints, ends: list[int]) -> list[Remark]:
    judged = table.with_columns(table.columns[:_COLUMNS_JUDGED])
    remarks = list(_repeated_headers(judged))
    if len(table) > 1 and len(table.columns) > 1:
        remarks += _units_row(judged)
    for start, end in itertools.pairwise([0, *ends]):
        if end - start > 1 and len(table.columns) > 1:
            part = judged
            if len(ends) > 1:
                # The last column of stacked sheets names the sheet, also in a row of notes.
                part = judged.only(table.names[:-1][:_COLUMNS_JUDGED]).select(np.arange(start, end))
            notes = list(_footnotes(part, source_rows[start:end]))
            remarks += [*notes, *find_totals(part, end - len(notes))]
    return remarks


def _reinferred_from_records(table: Table, decimal: DecimalMark | None) -> Table:
    odd = [row for r in table.remarks if r.kind in NON_RECORD_KINDS for row in r.rows]
    if not odd or len(table) > max(SWAYED_ROWS, 20 * len(odd)):
        return table
    data = table.without_rows(table.rows.positions(odd))
    values = {column.name: column.cells.values.take(column.codes) for column in data.columns}
    pairs = zip(table.columns, build_table(values, decimal).columns, strict=True)
    return table.replacing(
        *(replace(c, meaning=twin.meaning) for c, twin in pairs if c.meaning.type == "text")
    )


def _error_cells(table: Table, is_sheet: bool) -> Iterator[Remark]:
    for column in table.columns:
        if column.cells.is_text and may_hold(column.distinct, b"#"):
            # In a text file, #N/A is a common way to write a missing value.
            errors = matches(column.distinct, ERROR_VALUE)
            errors &= is_sheet | ~same(column.distinct, "#N/A")
            yield from remark("error_cell", table, column, column.rows_with(errors))


def _repeated_headers(table: Table) -> Iterator[Remark]:
    named = [c for c in table.columns if not re.fullmatch(r"column_\d+|surplus_*|sheet", c.name)]
    if not named or (len(named) == 1 and named[0].meaning.type == "text"):
        return
    if not all(column.cells.is_text for column in named):
        return
    positions = None
    for column in sorted(named, key=lambda column: len(column.cells.values)):
        name = tidied(texts([column.name]))[0].as_py().lower()
        names = {name, re.sub(r"_\d+$", "", name)}
        text = column.distinct if positions is None else column.text_at(positions)
        folded = pc.utf8_lower(tidied(text))
        found: Mask = np.any([same(folded, name) for name in names], axis=0)
        positions = column.rows_with(found) if positions is None else positions[found]
        if not len(positions):
            return
    if positions is not None:
        yield from remark("repeated_header", table, named[0], positions)


def _units_row(table: Table) -> Iterator[Remark]:
    """Detect a first row of units such as `kg` above columns of numbers, or one of only dashes."""
    top = np.arange(min(len(table), 20))
    firsts = [(column, column.text_at(top[:1])[0].as_py().strip()) for column in table.columns]
    filled = [(column, first) for column, first in firsts if first]
    if len(filled) > 1 and all(re.fullmatch(r"[-=:]+", first) for _, first in filled):
        yield from remark("units_row", table, filled[0][0], top[:1])
        return
    units = []
    for column, first in filled:
        if matches(column.text_at(top[1:]), NUMBER_PATTERN).mean() > 0.5:
            if re.match(r"\W*\d", first) or first.lower() == column.name.lower():
                return
            if not re.fullmatch(r"(?i)#?n/?a|n\.a\.|null|none|nan|unknown|[-?.]+", first):
                units.append((column, first))
    is_marked = any(re.fullmatch(r"[(\[].+[)\]]", unit) for _, unit in units)
    if len(units) > 1 or is_marked:
        yield from remark("units_row", table, units[0][0], top[:1])


def _footnotes(table: Table, source_rows: Ints) -> Iterator[Remark]:
    positions = np.arange(max(0, len(table) - FOOT_ROWS), len(table))
    text = [pc.utf8_trim_whitespace(column.text_at(positions)) for column in table.columns]
    filled = np.array([~same(cells, "") for cells in text]).T
    numbers = np.array([matches(cells, NUMBER_PATTERN) for cells in text]).T
    counts = filled.sum(axis=1)
    most_cells = max(1, min(3, counts.max() // 3))
    thin = (counts <= most_cells) & (counts > 0) & (counts > numbers.sum(axis=1))
    if thin.all():
        return
    start = int(np.flatnonzero(~thin)[-1]) + 1
    of_numbers = numbers[:start].sum(axis=0) > 0.8 * np.maximum(1, filled[:start].sum(axis=0))
    is_unusual = counts.max() > 2 and not thin[:start].any()
    is_note = False
    is_closed = any(matches(cells, PLAIN_TOTAL_LABEL)[start - 1] for cells in text[:3])
    for row in range(start, len(positions)):
        place, position = int(filled[row].argmax()), positions[row]
        cell = text[place][row].as_py()
        if matches(texts([cell]), TOTAL_LABEL)[0] and numbers[row].any():
            is_closed |= matches(texts([cell]), PLAIN_TOTAL_LABEL)[0]
            continue
        above, words = text[place][:start].to_pylist(), len(cell.split())
        longest, most_words = max(map(len, above)), max(len(value.split()) for value in above)
        # A cell like those above it could be one more value, in a record that has little else.
        is_unlike = len(cell) > longest + 3 or words > most_words + 1
        is_sentence = words > (3 if cell.endswith(".") else 7)
        is_apart = source_rows[position] > source_rows[position - 1] + 1
        is_apart &= is_unusual and source_rows[-1] - source_rows[0] < 1.5 * len(table) + 5
        is_note = is_note or bool(
            (_NOTE.match(cell) and not any(map(_NOTE.match, above)))
            or (place == 0 and is_sentence and len(cell) > 2 * longest)
            or (is_unlike and (is_apart or is_closed))
            or (of_numbers[place] and is_unlike and re.search(r"[^\W\d]{2} +[^\W\d]", cell))
        )
        is_prose = _PROSE.match(cell) and not any(map(_PROSE.match, above))
        kind: RemarkKind = "footnote" if is_note else "thin_last_row"
        if not is_note and counts[row] == 1 and ((place == 0 and is_prose) or is_closed):
            kind = "closing_note"
        if kind != "thin_last_row" or is_unusual:
            yield from remark(kind, table, table.columns[place], positions[row : row + 1])
