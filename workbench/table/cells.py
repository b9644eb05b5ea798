"""Dictionary-encoded storage of one column: its distinct values, and a code per row."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.table.arrays import Array, Ints, Mask, as_text, overlaid, same
from workbench.table.dictionary_encoding import dictionary_encode

T = TypeVar("T")

# Up to this many replaced cells are kept beside the shared storage instead of copying it.
MAX_SPARSE_EDITS = 10_000
# The latest few of them are kept apart, so that one more edit does not copy all the others.
_MAX_RECENT_EDITS = 64


@dataclass(frozen=True, eq=False)
class _Encoded:
    codes: Ints
    values: Array
    # If unused values were dropped, this marks which of the former ones are left.
    left: Mask | None = None


@dataclass(frozen=True, eq=False)
class _Edits:
    places: Ints  # ascending, in the storage's row order
    values: Array
    # These are older edits, which this layer overrides.
    under: _Edits | None = None

    @property
    def layers(self) -> list[_Edits]:
        return [self] if self.under is None else [self.under, self]

    def overridden(self, places: Ints, values: Array) -> _Edits:
        places = np.concatenate([self.places, places])
        unique, latest = np.unique(places[::-1], return_index=True)
        values = pa.concat_arrays([self.values, values]).take(len(places) - 1 - latest)
        return _Edits(unique, values, self.under)

    def flattened(self) -> _Edits:
        return self if self.under is None else self.under.overridden(self.places, self.values)


class Cells:
    """An immutable dictionary-encoded array. Each of `values` is distinct and used by a row.

    Removing rows or editing a few cells shares the storage, and only records the selection or
    the edits. `codes` and `values` are then worked out on first use, until `release`.
    Any thread may read.
    """

    def __init__(
        self, stored: _Encoded, selection: Ints | None = None, edits: _Edits | None = None
    ) -> None:
        self._stored = stored
        self._selection = selection
        self._edits = edits
        self._cache: dict[Hashable, Any] = {}
        self._selected_from: Callable[[], Cells | None] = lambda: None

    @classmethod
    def of(cls, values: Array | pa.ChunkedArray) -> Cells:
        """Encode one value per row."""
        return cls(_Encoded(*dictionary_encode(values)))

    @classmethod
    def from_codes(cls, codes: Ints, values: Array) -> Cells:
        """Build cells from codes into `values`, which may have repeats or unused entries."""
        merged = _merged(codes, values)
        return cls.among_distinct(merged.codes, merged.values)

    @classmethod
    def among_distinct(cls, codes: Ints, values: Array) -> Cells:
        """Build cells from codes into `values`, which may have unused entries but no repeats."""
        return cls(replace(_without_unused(_Encoded(codes, values)), left=None))

    @classmethod
    def from_arrow(cls, array: pa.DictionaryArray) -> Cells:
        return cls.from_codes(array.indices.to_numpy(), array.dictionary)

    def to_arrow(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(self.codes, self.values)

    def __len__(self) -> int:
        return len(self._stored.codes if self._selection is None else self._selection)

    @property
    def type(self) -> pa.DataType:
        return self._stored.values.type

    @property
    def is_text(self) -> bool:
        return bool(self.type == pa.string())

    @property
    def codes(self) -> Ints:
        return self._resolved().codes

    @property
    def values(self) -> Array:
        return self._resolved().values

    @property
    def text(self) -> Array:
        """The distinct values as text."""
        return self.cached("text", lambda: as_text(self.values))

    @property
    def counts(self) -> Ints:
        """How many rows hold each distinct value."""
        return self.cached("counts", lambda: np.bincount(self.codes, minlength=len(self.values)))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something from these cells once. `key` must name all else that it depends on."""
        known = self._cache
        if key not in known:
            progress.report()
            known[key] = compute()
        return cast(T, known[key])

    def cached_per_value(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cache an array or cells along `values`, or a dataclass of such, whose entries depend on
        their values alone. A choice of rows takes it over from the cells that it came from."""

        def inherited() -> T:
            source = self
            while (earlier := source._selected_from()) is not None:
                source = earlier
                if (known := source._cache.get(key)) is not None:
                    return cast(T, _narrowed(known, self._values_left_of(source)))
            return compute()

        return self.cached(key, inherited)

    def release(self) -> None:
        """Free everything that can be worked out again."""
        self._cache = {}

    def shares_storage(self, other: Cells) -> bool:
        """Whether the two differ by no more than a few edits and a choice of rows."""
        return self._stored is other._stored

    def buffers(self) -> dict[int, int]:
        """Map each buffer's identity to its size in bytes, so that shared ones count once."""
        pieces = [self._stored.codes, self._stored.values, self._selection]
        return {id(piece): piece.nbytes for piece in pieces if piece is not None}

    def values_at(self, positions: Ints) -> Array:
        """Return some rows' values, at a cost that does not depend on the column's length."""
        places = self._places(positions)
        values = self._stored.values.take(self._stored.codes[places])
        for edits in self._layers:
            index = np.searchsorted(edits.places, places).clip(max=len(edits.places) - 1)
            if (edited := edits.places[index] == places).any():
                values = overlaid(values, edited, edits.values.take(index[edited]))
        return values

    def text_at(self, positions: Ints) -> Array:
        if self.is_text or len(positions) * 2 < len(self):
            return as_text(self.values_at(positions))
        return self.text.take(self.codes[positions])

    def select(self, positions: Ints, shared: dict[int, Ints] | None = None) -> Cells:
        """Keep some rows, each at most once. Columns given one `shared` share their selection."""
        shared = {} if shared is None else shared
        if id(self._selection) not in shared:
            shared[id(self._selection)] = self._places(positions)
        selected = Cells(self._stored, shared[id(self._selection)], self._edits)
        selected._selected_from = weakref.ref(self)
        return selected

    def mapped(self, values: Array) -> Cells:
        """Replace each distinct value with the one in the same place of `values`."""
        if values.type == self.type and values.equals(self.values):
            return self
        return Cells(_merged(self.codes, values))

    def replaced(self, positions: Ints, values: Array) -> Cells:
        """Put values in some rows. A typed column turns to text if they do not fit its type."""
        if len(positions) == 0:
            return self
        fitted = _as_type(values, self.type)
        if fitted is None:
            return self.mapped(self.text).replaced(positions, values)
        places, edits = self._places(positions), self._edits
        if edits is None or len(edits.places) >= _MAX_RECENT_EDITS:
            edits = _Edits(places[:0], fitted[:0], edits and edits.flattened())
        edits = edits.overridden(places, fitted)
        sparse = Cells(self._stored, self._selection, edits)
        if sum(len(layer.places) for layer in edits.layers) <= MAX_SPARSE_EDITS:
            return sparse
        return Cells(_Encoded(sparse.codes, sparse.values))

    def differences(self, other: Cells) -> Ints:
        """Return the positions whose text differs in `other`, which has the same rows."""
        if self._stored is other._stored and _same_selection(self._selection, other._selection):
            return self.edited_since(other)
        if self.codes is other.codes:
            return np.flatnonzero(~same(self.text, other.text)[self.codes])
        # Most changes give all rows of one value the same new value, and those are compared once.
        image = np.empty(len(self.values), np.int32)
        image[self.codes] = other.codes
        differs = ~same(self.text, other.text.take(image))[self.codes]
        rest = np.flatnonzero(image[self.codes] != other.codes)
        differs[rest] = ~same(self.text.take(self.codes[rest]), other.text.take(other.codes[rest]))
        return np.flatnonzero(differs)

    def edited_since(self, other: Cells) -> Ints:
        """Return the positions whose text differs in `other`, which shares the storage. A row that
        `other` lacks is compared as it would be there."""
        unshared = set(self._layers) ^ set(other._layers)
        if not unshared:
            return np.empty(0, np.int64)
        positions = np.unique(np.concatenate([edits.places for edits in unshared]))
        if self._selection is not None:
            positions = np.flatnonzero(np.isin(self._selection, positions))
        aligned = Cells(self._stored, self._selection, other._edits)
        return positions[~same(self.text_at(positions), aligned.text_at(positions))]

    @property
    def _layers(self) -> list[_Edits]:
        return self._edits.layers if self._edits else []

    def _values_left_of(self, source: Cells) -> Mask | None:
        mine, theirs = self._resolved().left, source._resolved().left
        return mine if mine is None or theirs is None else mine[theirs]

    def _places(self, positions: Ints) -> Ints:
        return positions if self._selection is None else self._selection[positions]

    def _resolved(self) -> _Encoded:
        if self._selection is None and self._edits is None:
            return self._stored
        return self.cached("resolved", self._resolve)

    def _resolve(self) -> _Encoded:
        stored = _with_edits(self._stored, self._edits.flattened()) if self._edits else self._stored
        if self._selection is not None:
            stored = _Encoded(stored.codes.take(self._selection), stored.values)
        return _without_unused(stored)


def _merged(codes: Ints, values: Array) -> _Encoded:
    merging, distinct = dictionary_encode(values)
    if len(distinct) == len(values):
        return _Encoded(codes.astype(np.int32, copy=False), values)
    return _Encoded(merging[codes], distinct)


def _without_unused(stored: _Encoded) -> _Encoded:
    used = np.zeros(len(stored.values), bool)
    # Where there are few values, the first rows mostly use them all.
    for codes in np.split(stored.codes, [50 * len(used)]):
        used[codes] = True
        if used.all():
            return stored
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    return _Encoded(renumbered.take(stored.codes), stored.values.filter(used), used)


def _with_edits(stored: _Encoded, edits: _Edits) -> _Encoded:
    edit_codes, new = dictionary_encode(edits.values)
    # Looking the many up among the few builds only a small hash table.
    twin = pc.index_in(stored.values, new).fill_null(-1).to_numpy()
    code_of_new = len(stored.values) + np.arange(len(new), dtype=np.int32)
    code_of_new[twin[twin >= 0]] = np.flatnonzero(twin >= 0)
    codes = stored.codes.copy()
    codes[edits.places] = code_of_new[edit_codes]
    return _Encoded(codes, pa.concat_arrays([stored.values, new]))


def _narrowed(parsed: Any, kept: Mask | None) -> Any:
    if kept is None:
        return parsed
    if isinstance(parsed, Cells):
        return Cells.among_distinct(parsed.codes[kept], parsed.values)
    if isinstance(parsed, np.ndarray | pa.Array):
        return parsed[kept] if isinstance(parsed, np.ndarray) else parsed.filter(kept)
    parts = {field.name: _narrowed(getattr(parsed, field.name), kept) for field in fields(parsed)}
    return replace(parsed, **parts)


def _same_selection(left: Ints | None, right: Ints | None) -> bool:
    if left is None or right is None:
        return left is right
    return left is right or np.array_equal(left, right)


def _as_type(values: Array, kind: pa.DataType) -> Array | None:
    if values.type == kind:
        return values
    if kind == pa.string():
        return as_text(values)
    if values.type == pa.string():
        values = pc.if_else(pc.equal(values, ""), None, values)
    try:
        return pc.cast(values, kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
