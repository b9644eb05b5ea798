"""Turning text into CSV lines. Arrow's own writer quotes every text cell or none."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, joined, matches, overlaid, texts


def csv_fields(text: Array, separator: str = ",") -> Array:
    """Quote the values that need it."""
    text = pc.cast(text, pa.string()).fill_null("")
    special = matches(text, rf'["\r\n\x{{{ord(separator):x}}}]')
    if not special.any():
        return text
    escaped = pc.replace_substring(text.filter(special), '"', '""')
    return overlaid(text, special, joined('"', escaped, '"'))


def write_lines(file: BinaryIO, fields: Sequence[Array], separator: str = ",") -> None:
    """Write columns of fields that are already quoted."""
    if not fields or len(fields[0]) == 0:
        return
    if len(fields) == 1:
        # A bare empty line would not be read back as a row.
        fields = [pc.if_else(pc.equal(fields[0], ""), '""', fields[0])]
    lines = pc.binary_join_element_wise(*fields[:-1], joined(fields[-1], "\n"), separator)
    _, offsets, content = lines.buffers()
    file.write(content[: int(np.frombuffer(offsets, np.int32)[len(lines)])])


def write_header(file: BinaryIO, names: Sequence[str], separator: str = ",") -> None:
    write_lines(file, [csv_fields(texts([name]), separator) for name in names], separator)


def write_batches(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Write a listing, such as the ledger, without holding all of it."""
    write_header(file, schema.names)
    for batch in batches:
        write_lines(file, [csv_fields(column) for column in batch.columns])
