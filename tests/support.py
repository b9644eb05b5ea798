"""Ways to build and compare tables, shared by all tests."""

import ctypes
import json
import os

import numpy as np
import pyarrow as pa

from workbench.io.source import Source
from workbench.io.table_builder import build_table
from workbench.project.project import Project

_DONE_ALREADY = ("column_removed", "column_renamed", "meaning_changed", "table_replaced")


def table_of(**columns):
    """A source table of text. A column is a list, or one string with `|` between its cells."""
    cells = {name: c.split("|") if isinstance(c, str) else c for name, c in columns.items()}
    return build_table({name: pa.array(map(str, c), pa.string()) for name, c in cells.items()})


def project_of(**columns):
    return Project(Source(table_of(**columns), "table.csv"))


def cells(project_or_table, name):
    table = getattr(project_or_table, "table", project_or_table)
    return table[name].text_at(np.arange(len(table))).to_pylist()


def contents(table):
    """Column names, row ids and every cell's text, in order."""
    return table.names, table.rows.ids.tolist(), [cells(table, name) for name in table.names]


def flagged(project, kind=None, at_least="possible"):
    """The (row id, column name) of each finding's cells; the column is "" for a whole row."""
    lines = project.findings()
    levels = ["sure", "likely", "possible"]
    lines = lines[lines.confidence.isin(levels[: levels.index(at_least) + 1]) & lines.row.notna()]
    lines = lines[lines.kind == kind] if kind else lines
    return set(zip(lines.row.tolist(), lines.column.tolist(), strict=True))


def accept_every_likely_fix(project):
    """As a reviewer would who agrees with them all, also with those that replace."""
    project.accept(project.accept("likely").awaiting)


def replay_ledger(source, ledger):
    """Apply a ledger line by line, as an auditor would, using none of the product's code."""
    names, ids, columns = contents(source)
    table = {
        n: dict(zip(ids, column, strict=True)) for n, column in zip(names, columns, strict=True)
    }
    for _, lines in ledger.groupby("step", sort=False):
        if (lines.action == "table_replaced").any():
            table, ids = {}, []
        renamed = lines[lines.action == "column_renamed"]
        for name in lines[lines.action == "column_removed"].column:
            del table[name]
        new_names = dict(zip(renamed.before, renamed.after, strict=True))
        table = {new_names.get(name, name): column for name, column in table.items()}
        moves = {}
        for line in lines.itertuples():
            if line.action == "changed":
                assert table[line.column].get(line.row, "") == line.before
                table[line.column][line.row] = line.after
            elif line.action == "row_removed":
                ids.remove(line.row)
            elif line.action == "row_added":
                ids.append(line.row)
            elif line.action == "column_added":
                table[line.column] = {}
            elif line.action == "columns_reordered":
                table = {name: table[name] for name in json.loads(line.after)}
            elif line.action == "rows_reordered":
                moves[int(line.after) - 1] = line.row
            else:
                assert line.action in _DONE_ALREADY
        ids = [moves.get(position, row) for position, row in enumerate(ids)]
    return list(table), ids, [[column.get(row, "") for row in ids] for column in table.values()]


# How the system says so. Windows and Wine each have words of their own.
NO_SUCH_FILE = ctypes.FormatError(2).rstrip(".") if os.name == "nt" else "No such file"
