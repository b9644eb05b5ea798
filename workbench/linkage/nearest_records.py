"""Each record's nearest neighbours in another table, by the cosine of TF-IDF vectors.

A record's tokens are its fields' character trigrams, words and whole values. Trigrams find a model
number however it is hyphenated, and the longer tokens stay rare in a large table.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import batches, text_batches
from workbench.compute.grouping import sorted_set
from workbench.linkage.match_fields import MatchField
from workbench.linkage.normalisation import without_spaces
from workbench.table.arrays import Array, Floats, Ints, concatenated_bytes, joined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The search follows the rarest tokens, as far as they bring this many pairs together.
SEARCHED_PAIRS = 12_000_000
_RECORDS_AT_ONCE = 10_000
_TRIGRAM_BITS, _SCORE_BITS = 18, 16
# A word or a whole value weighs this much beside a trigram.
_LONG_TOKEN = 0.5


class RecordVectors:
    """A unit vector for each record in each field, which is zero for a gap."""

    def __init__(self, fields: Sequence[MatchField], rows: Ints) -> None:
        self._fields = [_vectors(field, rows) for field in progress.track(fields)]

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Return a matrix of fields by pairs."""
        found = np.empty((len(self._fields), len(left)))
        for batch in batches(len(left), 2 * _RECORDS_AT_ONCE):
            for place, vectors in enumerate(self._fields):
                found[place, batch] = (vectors[left[batch]] * vectors[right[batch]]).sum(axis=1)
        return found

    def nearest(self, split: int, weights: Floats, count: int) -> tuple[Ints, Ints]:
        """Pair each record with the `count` nearest on the other side of `split`."""
        from scipy.sparse import hstack

        parts = [v * np.float32(w**0.5) for v, w in zip(self._fields, weights, strict=True)]
        vectors = hstack(parts, format="csr")
        ours, theirs = vectors[:split], vectors[split:]
        uses = [np.bincount(side.indices, minlength=vectors.shape[1]) for side in (ours, theirs)]
        pairs = uses[0] * uses[1]
        tokens = np.flatnonzero(pairs)
        tokens = tokens[np.argsort(pairs[tokens], kind="stable")]
        tokens = np.sort(tokens[np.cumsum(pairs[tokens]) <= SEARCHED_PAIRS])
        products = ours[:, tokens] @ theirs[:, tokens].T.tocsr()
        left, right = _largest(products, count)
        other_right, other_left = _largest(products.T.tocsr(), count)
        return np.append(left, other_left), np.append(right, other_right) + split


def _largest(matrix: csr_array, count: int) -> tuple[Ints, Ints]:
    """Return the rows and columns of each row's largest items, which lie between 0 and 1."""
    bits, found = matrix.shape[1].bit_length(), []
    for batch in batches(matrix.shape[0], _RECORDS_AT_ONCE):
        some = matrix[batch]
        sizes = np.diff(some.indptr)
        lacking = ((1 - some.data.clip(max=1)) * (2**_SCORE_BITS - 1)).astype(np.int64)
        rows = np.repeat(np.arange(len(sizes)), sizes)
        ordered = np.sort((rows << _SCORE_BITS | lacking) << bits | some.indices)
        row, nth = np.nonzero(np.arange(count) < sizes[:, None])
        found.append([row + batch.start, ordered[some.indptr[row] + nth] & (1 << bits) - 1])
    rows, columns = np.concatenate(found, axis=1)
    return rows, columns


def _vectors(field: MatchField, rows: Ints) -> csr_array:
    from scipy.sparse import csr_array, eye_array, hstack

    def marked(values: Ints, tokens: Ints, width: int, weight: float) -> csr_array:
        starts = np.append(0, np.cumsum(np.bincount(values, minlength=len(field) + 1)))
        items = np.full(len(tokens), weight, np.float32), np.int32(tokens), np.int32(starts)
        return csr_array(items, shape=(len(field) + 1, width))

    # The spare last row has no tokens, and is what a gap's code of -1 indexes.
    parts = [eye_array(len(field) + 1, len(field), dtype=np.float32, format="csr") * _LONG_TOKEN]
    if field.kind in ("words", "code"):
        parts.append(marked(*_trigrams(field.spelled), 1 << _TRIGRAM_BITS, 1))
    if field.kind == "words":
        parts.append(marked(*field.words.uses(), _LONG_TOKEN))
    vectors = hstack(parts, format="csr")[field.codes_at(rows)]
    progress.report()
    uses = np.bincount(vectors.indices, minlength=vectors.shape[1])
    vectors.data *= np.log1p(len(rows) / uses.clip(min=1), dtype=np.float32)[vectors.indices]
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _trigrams(text: Array) -> tuple[Ints, Ints]:
    """Hash each value's distinct runs of three bytes. Return the values' indices and the hashes."""
    found = []
    for batch in text_batches(text):
        padded = joined(" ", without_spaces(text[batch]), " ")
        content = np.frombuffer(concatenated_bytes(padded), np.uint8).astype(np.uint32)
        values = np.repeat(np.arange(len(padded)) + batch.start, pc.binary_length(padded))
        runs = content[:-2] << 16 | content[1:-1] << 8 | content[2:]
        hashes = runs * np.uint32(2654435761) >> 32 - _TRIGRAM_BITS
        found.append(sorted_set((values[2:] << _TRIGRAM_BITS | hashes)[values[2:] == values[:-2]]))
    keys = np.concatenate(found)
    return keys >> _TRIGRAM_BITS, keys & (1 << _TRIGRAM_BITS) - 1
