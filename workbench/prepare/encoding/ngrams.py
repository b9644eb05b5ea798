"""Latent semantic analysis of text: TF-IDF of character n-grams, reduced by a truncated SVD."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.sampling import at_most
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Floats, Ints, concatenated_bytes, joined
from workbench.table.column import Column
from workbench.table.text import case_folded, composed
from workbench.wording import quoted

MAX_NGRAMS, MAX_ROWS, MAX_CHARACTERS = 4_000, 10_000, 2_000
HASH_BITS = 20
# So many characters' n-grams stay in the processor's cache.
_CHARACTERS_AT_ONCE = 200_000
_MIXER = np.uint32(0x9E3779B1)


class TextModel(TypedDict):
    """The arrays are in base64, since they have a hundred thousand numbers."""

    # The commonest n-grams' hashes, as uint32, and their inverse document frequencies, as float16.
    ngrams: str
    weights: str
    # Each n-gram's part in each component, as int8, and what 1 stands for in each component.
    loadings: str
    units: list[float]


def fit_text(column: Column, components: int) -> TextModel:
    from sklearn.utils.extmath import randomized_svd

    sample = at_most(np.flatnonzero(~column.missing), MAX_ROWS)
    # In order of their text, so that neither row order nor other rows change the result.
    found = pc.value_counts(column.distinct_tidy.take(column.codes[sample]))
    found = found.take(pc.sort_indices(found.field("values")))
    text, rows = found.field("values"), np.asarray(found.field("counts"), float)
    counts = _counts(_words(text), np.arange(2**HASH_BITS, dtype=np.int32), 2**HASH_BITS)
    frequencies = rows @ counts.sign()
    present = np.flatnonzero(frequencies)
    ngrams = np.sort(present[np.argsort(-frequencies[present], kind="stable")[:MAX_NGRAMS]])
    if len(text) < 2 or not len(ngrams):
        raise WorkbenchError(f"{quoted(column.name)} needs two different texts to learn from.")
    weights = (1 + np.log((1 + rows.sum()) / (1 + frequencies[ngrams]))).astype("<f2")
    matrix = _tf_idf(counts[:, ngrams], weights)
    progress.report()
    weighted = matrix.multiply(np.sqrt(rows, dtype=np.float32)[:, None]).tocsr()
    _, lengths, axes = randomized_svd(weighted, components, n_iter=5, random_state=0)
    axes = axes[lengths > 1e-4 * lengths[0]]
    # Together the new columns vary as much as one z-score.
    variance = np.trace(np.atleast_2d(np.cov((matrix @ axes.T).T, aweights=rows, ddof=0)))
    units = np.abs(axes).max(axis=1) / 127
    return {
        "ngrams": _packed(ngrams.astype("<u4")),
        "weights": _packed(weights),
        "loadings": _packed(np.rint(axes.T / units).astype("i1")),
        "units": [float(f"{unit:.4g}") for unit in units / np.sqrt(max(variance, 1e-4))],
    }


def text_components(text: Array, model: TextModel) -> Floats:
    """Return a row of scores for each component. A text with no known n-gram gets zeros."""
    ngrams, weights = _unpacked(model["ngrams"], "<u4"), _unpacked(model["weights"], "<f2")
    units = np.array(model["units"], np.float32)
    axes = _unpacked(model["loadings"], "i1").reshape(len(ngrams), len(units)) * units
    places = np.full(2**HASH_BITS, -1, np.int32)
    places[ngrams] = np.arange(len(ngrams))
    scores = np.empty((len(units), len(text)))
    for rows, words in _pieces(_words(text)):
        scores[:, rows] = (_tf_idf(_counts(words, places, len(ngrams)), weights) @ axes).T
    return np.round(scores, 4, out=scores)


def _words(text: Array) -> Array:
    """Fold the case, and put a space on either side of each word."""
    start = case_folded(composed(pc.utf8_slice_codeunits(text, 0, MAX_CHARACTERS)))
    return joined(" ", start, " ")


def _pieces(words: Array) -> Iterator[tuple[slice, Array]]:
    pieces = np.cumsum(pc.binary_length(words), dtype=np.int64) // _CHARACTERS_AT_ONCE
    starts = np.flatnonzero(np.diff(pieces, prepend=-1))
    for start, stop in zip(progress.track(starts), [*starts[1:], len(words)], strict=False):
        yield slice(start, stop), words[start:stop]


def _counts(words: Array, places: NDArray[np.int32], width: int) -> Any:
    """Count the 3-grams and 4-grams within words, in a sparse matrix with a row for each text."""
    from scipy.sparse import csr_array

    whole = str(concatenated_bytes(words), "utf-8") + "   "
    letters = np.frombuffer(whole.encode("utf-32-le"), "<u4").clip(min=ord(" "))
    is_letter = letters > ord(" ")
    threes = ((letters[:-3] * _MIXER + letters[1:-2]) * _MIXER + letters[2:-1]) * _MIXER
    hashes = np.stack([threes, (threes + letters[3:]) * _MIXER], axis=1)
    found = places.take(hashes >> (32 - HASH_BITS))
    is_inside = np.stack([is_letter[1:-2], is_letter[1:-2] & is_letter[2:-1]], axis=1)
    kept = np.flatnonzero(is_inside & (found >= 0))
    ends: Ints = np.searchsorted(kept, 2 * np.cumsum(pc.utf8_length(words), dtype=np.int64))
    entries = np.ones(len(kept), np.float32), found.take(kept), np.append([0], ends)
    matrix = csr_array(entries, (len(words), width))
    matrix.sum_duplicates()
    return matrix


def _tf_idf(counts: Any, weights: NDArray[Any]) -> Any:
    """Weigh the counts in place, and give each row the length 1."""
    counts.data *= weights.astype(np.float32).take(counts.indices)
    lengths = np.sqrt(counts.power(2) @ np.ones(counts.shape[1], np.float32))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts


def _packed(numbers: NDArray[Any]) -> str:
    return base64.b64encode(numbers.tobytes()).decode()


def _unpacked(text: str, kind: str) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text), kind)
