"""An extract: the rows that a database gave, as bytes.

A project keeps the extract in place of a file. So it holds nothing else of the database, and it
opens without a connection.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.table_builder import typed_table, with_declared_text
from workbench.io.type_unification import Values
from workbench.wording import listed, quoted

# Its length keeps Arrow's buffers aligned.
_MARK = b"Workbench database extract 1".ljust(31) + b"\n"
_FLAGS = ("is_declared_text", "has_written_fractions")


def would_write() -> WorkbenchError:
    return WorkbenchError(
        "the query would change the database, or gives no table. "
        "Workbench only reads: give one SELECT statement."
    )


def chosen_table(tables: Sequence[str], options: ReadOptions) -> str | None:
    """Return the table that was asked for, in any letter case, or the only one. None is a query."""
    if options.query:
        if options.table:
            raise WorkbenchError("give a table or a query, not both.")
        return None
    if not tables:
        raise WorkbenchError("it holds no table that you may read.")
    names = listed(map(quoted, tables), 12)
    if not (asked := options.table):
        if len(tables) > 1:
            raise WorkbenchError(f"choose a table, or give a query. It has {names}.")
        return tables[0]
    alike = [asked] if asked in tables else [t for t in tables if t.casefold() == asked.casefold()]
    if len(alike) != 1:
        raise WorkbenchError(f"it has no table {quoted(asked)}, only {names}.")
    return alike[0]


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def packed_extract(
    names: Sequence[str], columns: Sequence[Values], system: str, table: str | None
) -> bytes:
    """`system` says which database it is, and `table` is None for a query."""
    about = {flag: [getattr(values, flag) for values in columns] for flag in _FLAGS}
    facts = {"about": json.dumps({**about, "system": system, "table": table})}
    rows = pa.table([values.cells for values in columns], list(names), metadata=facts)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write_table(rows)
    return b"".join([_MARK, sink.getvalue()])


def extracted_rows(extract: bytes) -> pa.Table:
    return pa.ipc.open_stream(memoryview(extract)[len(_MARK) :]).read_all()


@reader("database", signature=_MARK)
def read_extract(file: RawFile) -> Source:
    rows = extracted_rows(file.data)
    about, asked = json.loads(rows.schema.metadata[b"about"]), file.options
    names, account = column_names(rows.column_names)
    columns = {
        name: replace(Values(cells), **{flag: about[flag][place] for flag in _FLAGS})
        for place, (name, cells) in enumerate(
            zip(names, rows.slice(0, file.most_rows).columns, strict=True)
        )
    }
    table, text_columns = with_declared_text(typed_table(columns, asked.decimal), columns)
    chosen = about["table"]
    return Source(
        table,
        file.name,
        kind="database",
        resolved=ReadOptions(table=chosen, query=asked.query, decimal=asked.decimal),
        account=(about["system"], f"table {quoted(chosen)}" if chosen else "a query", *account),
        text_columns=text_columns,
    )
