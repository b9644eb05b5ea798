"""Turning text into CSV lines. Arrow's own writer quotes every text cell or none."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.files.formula_guard import escaped
from workbench.table.arrays import Array, joined, matches, may_hold, overlaid, run_together, texts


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
    """The lines for columns of fields that are already quoted."""
    if not fields or len(fields[0]) == 0:
        return memoryview(b"")
    if len(fields) == 1:
        # A bare empty line would not be read back as a row.
        fields = [pc.if_else(pc.equal(fields[0], ""), '""', fields[0])]
    return run_together(
        pc.binary_join_element_wise(*fields[:-1], joined(fields[-1], ending), separator)
    )


def header_line(names: Sequence[str], separator: str = ",", ending: str = "\n") -> bytes:
    return (separator.join(csv_fields(texts(names), separator).to_pylist()) + ending).encode()


def write_batches(
    file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch], exact: bool = False
) -> None:
    """Write a listing, such as the ledger, without holding all of it.

    Unless `exact`, formulas get an apostrophe, which `unescaped` takes off again.
    """
    file.write(header_line(schema.names))
    for batch in batches:
        columns = [pc.cast(column, pa.string()) for column in batch.columns]
        file.write(csv_lines([csv_fields(text if exact else escaped(text)) for text in columns]))
