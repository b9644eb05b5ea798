"""The quick ways of sorting and grouping, against the plain ones."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest
from scipy import sparse

from workbench.compute import chunking
from workbench.compute.grouping import distinct_pairs, ranges, ranks_within, renumbered, sorted_by
from workbench.linkage.clustering import connected_components
from workbench.table.arrays import texts


@pytest.mark.parametrize("largest", [1, 50, 2**31, 2**62])
@pytest.mark.parametrize("count", [0, 1, 500])
def test_rows_are_sorted_stably_by_keys_of_any_size(count, largest):
    chance = np.random.default_rng(0)
    first, second = chance.choice(chance.integers(0, largest, 9), (2, count))
    assert sorted_by(first, second).tolist() == np.lexsort((second, first)).tolist()


@pytest.mark.parametrize("keys", [(0, 3), (0, 400), (-200, 200), (0, 2**62)])
@pytest.mark.parametrize("count", [0, 1, 500])
def test_keys_of_any_range_are_numbered_by_first_appearance(count, keys):
    drawn = np.random.default_rng(0).integers(*keys, count)
    assert renumbered(drawn).tolist() == pd.factorize(drawn)[0].tolist()


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint64])
def test_keys_of_any_type_are_numbered_alike(kind):
    for keys, times in (([1, 0, 1], 1), ([127, 0, 127], 20)):
        assert renumbered(np.array(keys * times).astype(kind)).tolist() == [0, 1, 0] * times


@pytest.mark.parametrize("count", [0, 1, 300])
def test_ranges_pairs_and_ranks_are_those_of_plain_loops(count):
    chance = np.random.default_rng(count)
    starts, sizes = chance.integers(0, 9, count), chance.integers(0, 4, count)
    given = list(zip(starts, sizes, strict=True))
    assert ranges(starts, sizes).tolist() == [
        start + n for start, size in given for n in range(size)
    ]
    distinct, places = distinct_pairs(starts, sizes)
    assert (found := list(zip(*distinct, strict=True))) == sorted(set(given))
    assert [found[place] for place in places] == given
    scores = chance.permutation(count) / max(1, count)
    better = (starts[:, None] == starts) & (scores[:, None] < scores)
    assert ranks_within(starts, scores).tolist() == better.sum(axis=1).tolist()


@pytest.mark.parametrize("kinds", [1, 7, 5_000])
@pytest.mark.parametrize("count", [0, 10, 2_000])
def test_ranks_by_stretches_are_those_of_one_sort(monkeypatch, count, kinds):
    monkeypatch.setattr(chunking, "TEXTS_AT_ONCE", 64)
    text = texts([f"é{n}" for n in np.random.default_rng(0).integers(0, kinds, count)])
    expected = pc.rank(text, tiebreaker="dense").to_pylist()
    assert (chunking.alphabetical_ranks(text) + 1).tolist() == expected


@pytest.mark.parametrize("links", [0, 100, 250, 1_000])
def test_components_are_those_that_scipy_finds(links):
    left, right = np.random.default_rng(links).integers(0, 400, (2, links))
    graph = sparse.coo_array((np.ones(links), (left, right)), shape=(400, 400))
    expected = sparse.csgraph.connected_components(graph, directed=False)[1]
    assert connected_components(400, left, right).tolist() == renumbered(expected).tolist()
