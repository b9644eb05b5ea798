"""The quick measures of how alike records are, against plain ones."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.invented import Inventor
from workbench.compute.lexicon import FAMILIAR, are_familiar, word_frequencies
from workbench.linkage import token_lists
from workbench.linkage.match_fields import MatchField, UnpackedField
from workbench.linkage.normalisation import without_spaces
from workbench.linkage.numbered_words import NumberedWords
from workbench.linkage.record_vectors import FieldVectors
from workbench.linkage.sketches import SKETCH_ERROR, Sketches
from workbench.linkage.token_lists import TokenLists
from workbench.table.arrays import texts


def fields_of(rows):
    table = workbench.open(pd.DataFrame(rows)).table
    return [UnpackedField(MatchField(column)) for column in table.columns]


@pytest.mark.parametrize("width", [8, 2**20, 2**22 - 1, 2**30])
def test_shared_and_unshared_tokens_are_those_of_sets(monkeypatch, width):
    monkeypatch.setattr(token_lists, "KEYS_AT_ONCE", 6_000)
    chance = np.random.default_rng(0)
    used = [0, 1, 2, 3, width - 2, width - 1]
    sets = [set(chance.choice(used, size).tolist()) for size in chance.integers(0, 6, 40)]
    tokens = np.array([token for each in sets for token in each], np.int32)
    lists = TokenLists(np.cumsum([0, *map(len, sets)]), tokens, width)
    left, right = chance.integers(0, 40, (2, 3_000))
    twins, alone = set(), set()
    for merged in lists.merged(left, right):
        pairs, shared = merged.twins()
        twins |= set(zip((pairs + merged.first).tolist(), shared.tolist(), strict=True))
        alone |= set(map(tuple, merged.unshared().T.tolist()))
    given = list(enumerate((sets[a], sets[b]) for a, b in zip(left, right, strict=True)))
    assert twins == {(pair, token) for pair, (a, b) in given for token in a & b}
    assert alone == {(pair, int(token in b), token) for pair, (a, b) in given for token in a ^ b}


def test_cosines_weigh_trigrams_words_and_whole_values_by_their_rarity():
    names = ["red kettle", "red lamp", "kettle", "blue lamp", "red lamp"]
    (field,) = fields_of({"name": [*names, ""]})

    def tokens(name):
        padded = f" {name.replace(' ', '')} "
        trigrams = {("trigram", padded[at : at + 3]) for at in range(len(padded) - 2)}
        return {*trigrams, *(("word", word) for word in name.split()), ("whole", name)}

    marks = pd.DataFrame([dict.fromkeys(tokens(name), 1.0) for name in names]).fillna(0)
    kinds = [1 if kind == "trigram" else 0.5 for kind, _ in marks.columns]
    vectors = (marks * np.log1p(6 / marks.sum()) * kinds).to_numpy()
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    found = FieldVectors(field, 3).cosines(*np.divmod(np.arange(36), 6)).reshape(6, 6)
    assert found[:5, :5] == pytest.approx(vectors @ vectors.T, abs=1e-5)
    assert np.isnan([found[5], found[:, 5]]).all()


@pytest.mark.parametrize("kind", ["households", "products"])
def test_sketches_estimate_the_weighted_cosines(kind):
    inventor = Inventor()
    rows = [row for _ in range(400) for row in getattr(inventor, kind)()]
    fields = fields_of(rows)
    vectors = [FieldVectors(field, len(rows) // 2) for field in fields]
    weights = np.array([field.information for field in fields])
    weights /= weights.sum()
    left, right = np.arange(len(rows) - 1), np.arange(1, len(rows))
    exact = weights @ [field.cosines(left, right) for field in vectors]
    sketches = Sketches(vectors, weights)
    errors = np.abs(sketches.similarities(left, right) - exact)
    assert exact.std() > 0.25
    assert (errors < SKETCH_ERROR).mean() > 0.8
    assert errors.max() < 3 * SKETCH_ERROR
    assert sketches.nearest(np.array([7, 9]), slice(5, len(rows)), 1).tolist() == [[7], [9]]


def test_a_model_number_is_found_however_it_is_split_and_a_short_number_only_whole():
    names = ["Deck PSLX350H", "Belt deck PS-LX 350H", "Shelf 12", "Shelf 120", "Tall shelf 12", ""]
    (field,) = fields_of({"name": names})
    left, right = np.array([[0, 1], [2, 3], [2, 4], [0, 5]]).T
    shared, other, shares_model = NumberedWords(field).compared(left, right)
    assert shared == pytest.approx([1, 0, 1 / 3, 0])
    assert other == pytest.approx([0, 1 / 3, 0, 0])
    assert shares_model.tolist() == [True, False, False, False]


@pytest.mark.parametrize("values", [[], [""], [" "], ["a b", None, "", " é  ß ", "none"]])
def test_spaces_are_dropped_from_any_slice(values):
    expected = [value and value.replace(" ", "") for value in values]
    assert without_spaces(texts(["first one", *values])[1:]).to_pylist() == expected


def test_words_are_familiar_by_their_commonest_language():
    words = ["iceland", "strasse", "gemeente", "irelend", "zxqv", "iceland"]
    found = are_familiar(words).tolist()
    assert found == [True, True, True, False, False, True]
    assert found == (word_frequencies(texts(words)).anywhere >= FAMILIAR).tolist()
