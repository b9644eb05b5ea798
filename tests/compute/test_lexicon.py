"""The short cuts in reading word lists and matching letters, against the libraries' own ways."""

import pyarrow.compute as pc
import pytest
import wordfreq

from workbench.compute.lexicon import word_frequencies
from workbench.compute.text_patterns import replaced
from workbench.table.arrays import texts


def test_commonness_is_wordfreqs_own():
    words = ["the", "ethanol", "managment", "qzxqzx"]
    expected = [wordfreq.zipf_frequency(word, "en") for word in words]
    assert word_frequencies(texts(words)).english == pytest.approx(expected)
    french = wordfreq.zipf_frequency("déjà", "fr", "small")
    assert word_frequencies(texts(["deja"])).abroad == pytest.approx([french])


@pytest.mark.parametrize("values", [["a-B 1$"], ["Ærø ½ €5", "çà^", "東京 Ω²", "e\u0301"], []])
@pytest.mark.parametrize(
    "pattern",
    [r"\pL", r"\P{Lu}", r"[^\PL[:ascii:]]|\pM", r"[\pN\pS*-]", r"\p{Sc}", r"\p{Han}|\p{Ll}"],
)
def test_narrowed_classes_match_what_the_full_ones_do(values, pattern):
    text = texts(values)
    assert replaced(text, pattern, "#") == pc.replace_substring_regex(text, pattern, "#")
