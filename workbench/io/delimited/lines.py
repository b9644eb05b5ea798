"""CSV serialisation with minimal quoting. Arrow's own writer quotes every text cell or none."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.io.formula_guard import escaped
from workbench.table.arrays import (
    Array,
    concatenated_bytes,
    joined,
    matches,
    may_hold,
    overlaid,
    texts,
)

_FEWEST_LINES = 5_000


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
        if (lines := lines + len(batch)) >= _FEWEST_LINES:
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
