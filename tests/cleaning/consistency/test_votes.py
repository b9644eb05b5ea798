"""Cells that contradict other rows, in tables that are very dirty or only look so."""

import numpy as np
import pytest

from tests.support import table_of
from workbench.cleaning.consistency.dependency_check import dependencies
from workbench.cleaning.consistency.key_check import repeated_keys

_TOWNS = """
    Ashby Brill Corfe Dunmow Egham Frome Goole Hythe Ilkley Jarrow Kendal Louth Marlow Neston
    Oundle Poole Redcar Selby Thirsk Usk
"""
TOWNS = np.array(_TOWNS.split(), object)


def likely(**columns):
    """Return the suggestion for each likely cell, by its position and column."""
    table, cells = table_of(**{name: list(each) for name, each in columns.items()}), {}
    for finding in (*dependencies(table), *repeated_keys(table)):
        (part,) = finding.flagged
        assert not finding.restates
        if finding.confidence == "likely":
            assert part.probabilities.min() >= 0.9
            name, suggestions = table.by_id[part.column].name, part.suggestion_texts().to_pylist()
            cells |= {(row - 1, name): new for row, new in zip(part.rows, suggestions, strict=True)}
    return cells


def misspelt(values, rows, chance):
    values = values.copy()
    for row in rows:
        at = chance.integers(len(values[row]))
        values[row] = values[row][:at] + chance.choice(list("qxzjv")) + values[row][at:]
    return values


@pytest.mark.parametrize("seed", range(3))
def test_a_dependency_is_found_with_a_third_of_both_columns_misspelt(seed):
    chance = np.random.default_rng(seed)
    shop = chance.integers(40, size=900)
    shops = np.array([f"SH-{1000 + 7 * number}" for number in shop], object)
    in_shop, in_town = (chance.choice(900, 300, replace=False) for _ in range(2))
    towns = TOWNS[shop % 20]
    found = likely(shop=misspelt(shops, in_shop, chance), town=misspelt(towns, in_town, chance))
    mended = {row for (row, name), new in found.items() if name == "town" and new == towns[row]}
    assert len(mended) >= 0.8 * len(set(in_town) - set(in_shop))
    assert sum(row not in (in_town if name == "town" else in_shop) for row, name in found) <= 5


@pytest.mark.parametrize("count", [1, 10, 100])
def test_values_from_other_rows_are_outvoted(count):
    chance = np.random.default_rng(count)
    shop = chance.integers(40, size=900)
    wrong = chance.choice(900, count, replace=False)
    town = shop % 20
    town[wrong] = (town[wrong] + chance.integers(1, 20, count)) % 20
    found = likely(shop=shop + 500, town=TOWNS[town], phone=5_550_000 + 37 * shop)
    right = {(row, "town"): TOWNS[shop[row] % 20] for row in wrong}
    assert found.items() <= right.items()
    assert len(found) >= 0.8 * count


@pytest.mark.parametrize("seed", range(3))
def test_people_who_moved_are_not_corrected(seed):
    chance = np.random.default_rng(seed)
    born = chance.integers(20, size=600)
    lives = np.where(chance.random(600) < 0.15, chance.integers(20, size=600), born)
    assert likely(born=TOWNS[born], lives=TOWNS[lives]) == {}


@pytest.mark.parametrize("seed", range(3))
def test_ids_pasted_over_others_are_told_from_their_originals(seed):
    chance = np.random.default_rng(seed)
    ids = np.arange(7_000, 7_400)
    wrong = chance.choice(np.arange(100, 400), 40, replace=False)
    ids[wrong] = chance.choice(ids[:90:9], 40)
    found = likely(order_id=ids, town=chance.choice(TOWNS, 400), kg=chance.integers(9, size=400))
    rows = {row for row, name in found if name == "order_id"}
    assert len(rows & set(wrong)) >= 32
    assert len(found) - len(rows & set(wrong)) <= 4


@pytest.mark.parametrize("seed", range(3))
def test_values_that_repeat_by_chance_are_left(seed):
    chance = np.random.default_rng(seed)
    names = [" ".join(three) for three in chance.choice(TOWNS[:14], (300, 3))]
    prices, counts = chance.lognormal(4, 1, 300).round(2), chance.integers(2_000, size=300)
    assert likely(name=names, price=prices, count=counts) == {}
