"""Writing CSV and TSV with minimal quoting. Arrow's own writer quotes every text cell or none."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.threads import map_row_batches
from workbench.io.formula_guard import escaped, guarded
from workbench.io.source import Source
from workbench.table.arrays import (
    Array,
    concatenated_bytes,
    joined,
    matches,
    may_hold,
    overlaid,
    same,
    texts,
)
from workbench.table.table import Table
from workbench.wording import counted

_MIN_LINES = 5_000


def csv_fields(text: Array, separator: str = ",") -> Array:
    """Quote the values that need it."""
    text = pc.cast(text, pa.string()).fill_null("")
    if not may_hold(text, b'"\r\n' + separator.encode()):
        return text
    special = matches(text, rf'["\r\n\x{{{ord(separator):x}}}]')
    if not special.any():
        return text
    doubled = pc.replace_substring(text.filter(special), '"', '""')
    return overlaid(text, special, joined('"', doubled, '"'))


def csv_lines(fields: Sequence[Array], separator: str = ",", ending: str = "\n") -> memoryview:
    """Join columns of already quoted fields into lines."""
    if not fields or len(fields[0]) == 0:
        return memoryview(b"")
    if len(fields) == 1:
        # A bare empty line would not be read back as a row.
        fields = [pc.if_else(pc.equal(fields[0], ""), '""', fields[0])]
    return concatenated_bytes(
        pc.binary_join_element_wise(*fields[:-1], joined(fields[-1], ending), separator)
    )


def header_line(names: Sequence[str], separator: str = ",", ending: str = "\n") -> bytes:
    return (separator.join(csv_fields(texts(names), separator).to_pylist()) + ending).encode()


def write_batches(
    file: BinaryIO,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    exact: bool = False,
    separator: str = ",",
) -> None:
    """Write a listing, such as the ledger, without holding all of it.

    Unless `exact`, formulas get an apostrophe, which `unescaped` takes off again.
    """
    file.write(header_line(schema.names, separator))
    for batch in _coalesced(batches):
        fields = [_listed_fields(column, exact, separator) for column in batch.columns]
        file.write(csv_lines(fields, separator))


def _coalesced(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Merge small batches, since one line costs nearly as much to write as a thousand."""
    held, lines = [], 0
    for batch in batches:
        held.append(batch)
        if (lines := lines + len(batch)) >= _MIN_LINES:
            yield pa.concat_batches(held) if len(held) > 1 else batch
            held, lines = [], 0
    if held:
        yield pa.concat_batches(held)


def _listed_fields(values: Array, exact: bool, separator: str) -> Array:
    """Quote a listing's column. It often repeats one value, which is then quoted only once."""
    is_one_value = len(values) > 1 and values[1:].equals(values[:-1])
    text = pc.cast(values[:1] if is_one_value else values, pa.string())
    fields = csv_fields(text if exact else escaped(text), separator)
    return pa.repeat(fields[0], len(values)) if is_one_value else fields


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

    file.writelines(map_row_batches(table, lines))
