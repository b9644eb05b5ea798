"""The quick measures of how alike records are, against plain ones."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.invented import Inventor
from workbench.compute.chunking import even_batches
from workbench.compute.lexicon import FAMILIAR, are_familiar, word_frequencies
from workbench.linkage import inverted_index, match_fields, token_lists
from workbench.linkage.inverted_index import InvertedIndex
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


@pytest.mark.parametrize("reach", [3, 10_000])
def test_a_record_meets_those_that_share_a_token_as_far_as_it_can_reach(monkeypatch, reach):
    monkeypatch.setattr(match_fields, "_MANY_VALUES", 0)
    monkeypatch.setattr(inverted_index, "KEYS_AT_ONCE", 50)
    monkeypatch.setattr(inverted_index, "SEARCHED_PAIRS", 0)
    monkeypatch.setattr(inverted_index, "PAIRS_PER_RECORD", reach)
    inventor = Inventor()
    names = [f"{inventor.word(4)} {inventor.word(3)}".lower() for _ in range(150)]
    theirs = [*names[:20], *(f"{name}q" for name in names[20:100]), ""]
    ours = ["", *names[1:]]
    (field,) = fields_of({"name": [*ours, *theirs], "row": range(251)})[:1]
    index = InvertedIndex([field], 150)
    index.complete([FieldVectors(field, 150)])
    records, sizes, others = index.followed(slice(0, 150))
    met = set(zip(np.repeat(records, sizes).tolist(), (others - 150).tolist(), strict=True))

    def trigrams(name):
        padded = f" {name.replace(' ', '')} "
        return {padded[at : at + 3] for at in range(len(padded) - 2)}

    alike = {
        (left, right)
        for left, right in np.ndindex(150, 101)
        if trigrams(ours[left]) & trigrams(theirs[right])
    }
    assert {(n, n) for n in range(1, 100)} <= met
    assert np.bincount(records, sizes).max() <= reach
    assert alike <= met or reach == 3
    # Hashed trigrams now and then collide.
    assert len(met - alike) <= 0.01 * len(met)


@pytest.mark.parametrize("count", [0, 1, 100, 101, 499, 1_000])
def test_even_batches_cover_all_and_keep_the_cores_equally_busy(monkeypatch, count):
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 2)
    parts = [range(count)[batch] for batch in even_batches(count, 100)]
    assert [n for part in parts for n in part] == list(range(count))
    assert max(map(len, parts)) <= 100
    assert len(parts) == 1 if count <= 100 else len(parts) % 2 == 0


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
