"""Reading a ledger file and applying its lines to the source. No step is run."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.compute.grouping import sorted_set
from workbench.errors import WorkbenchError
from workbench.history.ledger import BOOKKEEPING, LEDGER_SCHEMA, row_texts
from workbench.io.formula_guard import unescaped
from workbench.io.read_back import parts_of, read_listing
from workbench.table.arrays import Array, Ints, same, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.row_ids import gather_rows
from workbench.table.table import Rows, Table
from workbench.table.train_test import BOOKKEEPING_IDS
from workbench.wording import quoted

_ON_ROWS = ("changed", "row_removed", "row_added", "rows_reordered")
_ON_COLUMNS = ("column_added", "column_removed", "column_renamed", "columns_reordered")
ACTIONS = (*_ON_ROWS, *_ON_COLUMNS, "meaning_changed", "table_replaced")


class DisagreementError(Exception):
    """The files can be read, and do not agree. The message names the first difference."""


def read_ledger(path: Path) -> pa.Table:
    """Read the lines of a ledger file, or of a batch's folder, without their reasons."""
    nothing = LEDGER_SCHEMA.empty_table().drop_columns("reason")
    files = progress.track(parts_of(path))
    return pa.concat_tables([nothing, *(_read_lines(file, nothing.schema) for file in files)])


def _read_lines(path: Path, schema: pa.Schema) -> pa.Table:
    if (lines := read_listing(path, schema)) is None:
        raise WorkbenchError(
            f"{path.name} is not a ledger: a table with the columns {', '.join(schema.names)}, "
            "in which steps and rows are whole numbers."
        )
    if unknown := set(lines["action"].unique().to_pylist()) - set(ACTIONS):
        raise WorkbenchError(f"{path.name} has an unknown action, {quoted(min(unknown))}.")
    if lines["step"].null_count:
        raise WorkbenchError(f"{path.name} has a line without a step.")
    return lines


def without_apostrophes(lines: pa.Table) -> pa.Table:
    for name in ("column", "before", "after"):
        text = pa.chunked_array(map(unescaped, lines[name].chunks), pa.string())
        lines = lines.set_column(lines.column_names.index(name), name, text)
    return lines


def reading_options(lines: pa.Table) -> dict[str, Any]:
    if len(lines) and lines["step"][0].as_py() == 0:
        return dict(_parsed(lines["after"][0].as_py(), dict))
    return {}


def replay_ledger(source: Table, lines: pa.Table) -> Table:
    """Apply the lines to the source, as text. Each `before` must be what the table held."""
    table = source.with_columns(
        column.with_cells(column.cells.mapped(column.distinct)) for column in source.columns
    )
    for step in progress.track(list(_runs(lines, "step"))):
        if number := step["step"][0].as_py():
            try:
                table = _after_step(table, step)
            except DisagreementError as error:
                raise DisagreementError(f"Step {number} of the ledger {error}") from error
    return table


def _after_step(start: Table, lines: pa.Table) -> Table:
    table = start
    for run in _runs(lines, "action"):
        action = run["action"][0].as_py()
        if action == "changed":
            for of_column in _runs(run, "column"):
                table = _with_changes(table, of_column)
        elif action in _ON_ROWS:
            table = _with_rows(table, start, action, run)
        else:
            table = _with_columns(table, action, run.to_pylist())
    return table


def _with_columns(table: Table, action: str, lines: list[dict[str, Any]]) -> Table:
    if action == "table_replaced":
        return Table((), Rows.numbered(0))
    if action == "columns_reordered":
        names = _parsed(lines[-1]["after"], list)
        if sorted(map(str, names)) != sorted(table.names):
            raise DisagreementError("puts other columns in order than the table has.")
        return table.only(names)
    if action == "column_added":
        empty = Cells.from_codes(np.zeros(len(table), np.int32), texts([""]))
        return _of_columns(table, [*table.columns, *(_added(line, empty) for line in lines)])
    columns = {column.name: column for column in table.columns}
    for line in lines:
        column = _named(table, line["column"])
        if action == "column_removed":
            columns.pop(column.name, None)
        elif action == "column_renamed":
            columns[column.name] = column.renamed(line["after"])
        else:
            changes = _parsed(line["after"] or "{}", dict)
            meaning = Meaning.from_parameters(column.meaning.model_dump() | changes)
            columns[column.name] = replace(column, meaning=meaning)
    return _of_columns(table, list(columns.values()))


def _with_rows(table: Table, start: Table, action: str, lines: pa.Table) -> Table:
    ids = _ids(lines)
    if action == "row_added":
        if (present := table.rows.find(ids) >= 0).any():
            raise DisagreementError(f"adds row {ids[present.argmax()]}, which is already there.")
        origins = np.concatenate([np.arange(len(table)), np.full(len(ids), -1)])
        return gather_rows(table, origins, np.concatenate([table.rows.ids, ids]))
    positions = _positions(table, ids)
    if action == "row_removed":
        _expect(row_texts(start, _positions(start, ids)), lines, ids, "")
        return table.without_rows(positions)
    try:
        places = lines["after"].cast(pa.int64()).to_numpy() - 1
    except pa.ArrowInvalid as error:
        raise WorkbenchError("The ledger moves a row to a place that is no number.") from error
    if not np.array_equal(np.sort(places), sorted_set(positions)):
        raise DisagreementError("moves rows to places that other rows still hold.")
    order = np.arange(len(table))
    order[places] = positions
    return table.select(order)


def _with_changes(table: Table, lines: pa.Table) -> Table:
    column, ids = _named(table, lines["column"][0].as_py()), _ids(lines)
    positions = _positions(table, ids)
    _expect(column.text_at(positions), lines, ids, f" of {quoted(column.name)}")
    cells = column.cells.replaced(positions, lines["after"].combine_chunks())
    return table.replacing(column.with_cells(cells))


def _expect(held: Array, lines: pa.Table, ids: Ints, where: str) -> None:
    if (other := ~same(held, lines["before"].combine_chunks())).any():
        first = int(other.argmax())
        said, was = contrasted(lines["before"][first].as_py(), held[first].as_py())
        raise DisagreementError(f"says that row {ids[first]}{where} was {said}, but it was {was}.")


def contrasted(one: str, other: str) -> tuple[str, str]:
    """Quote two texts, starting long ones shortly before their first difference."""
    shared = next(
        (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
        min(len(one), len(other)),
    )
    if shared > 40:
        one, other = (f"…{text[shared - 20 :]}" for text in (one, other))
    return quoted(one), quoted(other)


def _runs(lines: pa.Table, name: str) -> Iterator[pa.Table]:
    """Yield the runs of consecutive lines that agree in one column."""
    if len(lines):
        starts = np.flatnonzero(~same(lines[name][1:], lines[name][:-1])) + 1
        for start, end in pairwise([0, *starts.tolist(), len(lines)]):
            yield lines.slice(start, end - start)


def _ids(lines: pa.Table) -> Ints:
    if lines["row"].null_count:
        raise WorkbenchError(f"A {quoted(lines['action'][0].as_py())} line has no row.")
    return np.asarray(lines["row"].to_numpy())


def _positions(table: Table, ids: Ints) -> Ints:
    positions = table.rows.find(ids)
    if (absent := positions < 0).any():
        raise DisagreementError(f"names row {ids[absent.argmax()]}, which is not there.")
    return positions


def _named(table: Table, name: str) -> Column:
    if name not in table:
        raise DisagreementError(f"names the column {quoted(name)}, which is not there.")
    return table[name]


def _of_columns(table: Table, columns: list[Column]) -> Table:
    if len({column.name for column in columns}) < len(columns):
        raise DisagreementError("gives two columns one name.")
    if len({column.id for column in columns}) < len(columns):
        raise DisagreementError("gives two columns one job.")
    return table.with_columns(columns)


def _added(line: dict[str, Any], cells: Cells) -> Column:
    settings = _parsed(line["after"] or "{}", dict)
    id = settings.pop(BOOKKEEPING, None)
    column = Column(line["column"], cells, Meaning.from_parameters(settings))
    return replace(column, id=id if id in BOOKKEEPING_IDS else f"+{column.token}")


def _parsed(text: str, kind: type) -> Any:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, kind):
        raise WorkbenchError(f"The ledger has {quoted(text)} where it should have JSON.")
    return parsed
