import random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from workbench.table.arrays import (
    CACHED_BYTES,
    has_double_space,
    is_visible_ascii,
    marks_before,
    matches,
    not_ascii,
    single_spaced,
    texts,
    translated,
)

ASCII = [*map(chr, range(128)), "", None, r"\pL", "aB", "Ab1", "]a", "[a", "\\a"]


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"^\pL+$", r"\PL", r"\p{Ll}\p{Lu}", r"(?i)\p{Lu}", r"(?i)\PL", r"(?i)\p{Lo}|1"),
        *(r"^[\pL\d]$", r"^[^]\pL]$", r"^[[:digit:]\pL]$", r"[\]\p{Lu}]\pL", r"\[\pL", r"\\pL"),
        *(r"\Q\pL\E", r"\\\pL"),
    ],
)
def test_a_pattern_matches_what_re2_says_whether_or_not_all_is_ascii(pattern):
    for text in map(texts, (ASCII, [*ASCII, "é", "Σ", "字"])):
        expected = pc.match_substring_regex(text, pattern).fill_null(False).to_pylist()
        assert matches(text, pattern).tolist() == expected


@pytest.mark.parametrize("odd", [" ", "\t", "\x7f", "é"])
def test_one_odd_character_is_seen_in_any_chunk_but_not_outside_a_slice(odd):
    text = texts(["a!", None, "~", odd])
    assert is_visible_ascii(text[:3])
    assert not is_visible_ascii(pa.chunked_array([text[:3], text[3:]]))


@pytest.mark.parametrize("part", [slice(None), slice(0), slice(1, 4), slice(3, None), slice(5, 6)])
def test_scans_of_the_bytes_say_what_the_values_do(part):
    # The second value has two spaces where one piece of the bytes ends and the next begins.
    values = ["a ", " " + "a" * (CACHED_BYTES - 4) + "  a", None, "", "a b", "é a"][part]
    text = texts(["pad  é", *values, "pad  é"])[1:-1]
    swapped = translated(text, bytes.maketrans(b"a", b"z"))
    assert swapped.to_pylist() == [value and value.replace("a", "z") for value in values]
    assert has_double_space(text).tolist() == ["  " in (value or "") for value in values]
    assert not_ascii(text).tolist() == [not (value or "").isascii() for value in values]


@pytest.mark.parametrize("size", [0, 1, 56, 57, 63, 64, 65, 128, 1000])
def test_marks_are_counted_as_a_running_sum_counts_them(size):
    marks = np.random.default_rng(size).random(size) < 0.6
    assert marks_before(marks, np.arange(size + 1)).tolist() == [0, *np.cumsum(marks)]


@pytest.mark.parametrize("seed", range(5))
def test_runs_of_spaces_are_found_and_collapsed_within_values_only(seed):
    chance = random.Random(seed)
    values = ["".join(chance.choices("  aé", k=chance.randrange(6))) for _ in range(300)]
    # Arrow may keep the bytes of a value that is made null.
    is_kept = [chance.random() < 0.9 for _ in values]
    validity = pa.array(is_kept).buffers()[1]
    text = pa.Array.from_buffers(pa.string(), 300, [validity, *texts(values).buffers()[1:]])[seed:]
    values = text.to_pylist()
    assert has_double_space(text).tolist() == ["  " in (value or "") for value in values]
    collapsed = single_spaced(pc.ascii_trim(text, " ")).to_pylist()
    assert collapsed == [value and " ".join(value.split()) for value in values]
