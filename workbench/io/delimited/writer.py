"""Writing a table as CSV or tab-separated text."""

import codecs
from typing import BinaryIO

from workbench.compute.threads import map_row_batches
from workbench.io.delimited.lines import csv_fields, csv_lines, header_line
from workbench.io.formula_guard import guarded
from workbench.io.source import Source
from workbench.table.arrays import same, texts
from workbench.table.table import Table
from workbench.wording import counted


def with_guard(table: Table) -> tuple[Table, list[str]]:
    """Put an apostrophe before each cell and name that a spreadsheet would run as a formula."""
    result, count = table, 0
    names = guarded(texts(table.names)).to_pylist()
    for column, name in zip(table.columns, names, strict=True):
        safe = column
        if column.cells.is_text and (text := guarded(column.distinct)) is not column.distinct:
            count += int(column.counts[~same(text, column.distinct)].sum())
            safe = column.rewritten(text)
        if name != column.name:
            count += 1
            safe = safe.renamed(result.free_name(name))
        if safe is not column:
            result = result.replacing(safe)
    note = (
        f"{counted(count, 'cell')} that a spreadsheet would run as a formula got a leading "
        "apostrophe. Exact output leaves it out."
    )
    return result, [note] if count else []


def csv_separator(source: Source) -> str:
    """Use the source's separator if it was a CSV file or had semicolons, and otherwise a comma."""
    separator = source.resolved.separator or ","
    names = f"{source.name} {source.resolved.member or ''}".lower()
    return separator if separator == ";" or ".csv" in names else ","


def write_delimited(file: BinaryIO, table: Table, separator: str, source: Source) -> None:
    # Excel reads UTF-8 only after a byte-order mark, so one is written unless the source was UTF-8
    # without it.
    if codecs.lookup(source.resolved.encoding or "utf-8").name != "utf-8":
        file.write(codecs.BOM_UTF8)
    file.write(header_line(table.names, separator, source.line_ending))
    fields = [(csv_fields(column.distinct, separator), column.codes) for column in table.columns]

    def lines(rows: slice) -> memoryview:
        cells = [text.take(codes[rows]) for text, codes in fields]
        return csv_lines(cells, separator, source.line_ending)

    for batch in map_row_batches(table, lines):
        file.write(batch)
