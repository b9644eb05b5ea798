"""Shared storage must behave exactly as a plain list does."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from workbench.table.arrays import texts
from workbench.table.cells import Cells

words = st.sampled_from(["", "a", "A", "b", "é", "c d"])


def listed(cells):
    by_codes = cells.text.take(cells.codes).to_pylist()
    assert cells.text_at(np.arange(len(cells))).to_pylist() == by_codes
    assert sorted(cells.text.to_pylist()) == sorted(set(by_codes))
    return by_codes


def lengths(cells):
    return cells.cached_per_value(
        "lengths", lambda: np.array([len(v) for v in cells.text.to_pylist()])
    )


@given(st.lists(words, min_size=1, max_size=40), st.data())
def test_any_chain_of_changes_matches_a_list(plain, data):
    cells, kept = Cells.of(texts(plain)), []
    lengths(cells)
    for change in data.draw(st.lists(st.sampled_from(["select", "edit", "map"]), max_size=8)):
        places = st.integers(0, len(plain) - 1)
        some = np.array(data.draw(st.lists(places, min_size=1, unique=True)))
        before, old = cells, list(plain)
        if change == "select":
            cells, plain = cells.select(some), [plain[n] for n in some]
        elif change == "edit":
            new = [data.draw(words) for _ in some]
            cells = cells.replaced(some, texts(new))
            plain = [dict(zip(some, new, strict=True)).get(n, text) for n, text in enumerate(plain)]
        else:
            cells = cells.mapped(texts([text.upper() for text in cells.text.to_pylist()]))
            plain = [text.upper() for text in plain]
        if change != "select":
            differing = [n for n in range(len(old)) if old[n] != plain[n]]
            assert before.differences(cells).tolist() == differing
        assert listed(cells) == plain
        assert listed(before) == old
        kept.append(before)
        assert lengths(cells).tolist() == list(map(len, cells.text.to_pylist()))


def test_edits_and_removals_copy_no_storage():
    cells = Cells.of(texts(map(str, range(1000))))
    edited = cells.replaced(np.array([5]), texts(["five"]))
    assert edited.buffers() == cells.buffers()
    assert len(edited.select(np.arange(500)).buffers().keys() - cells.buffers().keys()) == 1


def test_a_typed_column_stays_typed_while_edits_fit():
    cells = Cells.of(pa.array([1, None, 9_100_000_000_000_000_011]))
    assert cells.replaced(np.array([1]), texts(["7"])).type == pa.int64()
    assert listed(cells.replaced(np.array([1]), texts(["n/a"]))) == [
        "1",
        "n/a",
        "9100000000000000011",
    ]


@given(st.lists(st.tuples(words, words), max_size=40))
def test_unrelated_columns_differ_where_their_text_does(pairs):
    left, right = (Cells.of(texts([pair[side] for pair in pairs])) for side in (0, 1))
    assert left.differences(right).tolist() == [n for n, (a, b) in enumerate(pairs) if a != b]


def test_a_choice_of_rows_does_not_parse_again():
    cells = Cells.of(texts(["a", "bb", "ccc", "dddd"]))
    lengths(cells)
    fewer = cells.select(np.array([3, 1, 2]))
    assert fewer.select(np.array([0, 1])).cached_per_value("lengths", list).tolist() == [2, 4]


@given(st.integers(-(10**20), 10**20), st.integers(0, 18))
def test_a_decimal_reads_without_an_exponent(digits, scale):
    number = Decimal(digits).scaleb(-scale)
    cells = Cells.of(pa.array([number, None], pa.decimal128(38, scale)))
    assert cells.text.to_pylist() == [f"{number:f}", ""]
