import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.table.arrays import texts
from workbench.table.text import mended, recased, shaped, tidied


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        (" Leeds\u00a0", "Leeds"),
        ("Le\u200beds", "Leeds"),
        ("New \t York", "New York"),
        ("two\nlines", "two\nlines"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("RamÃ\u00adrez", "RamÃ\u00adrez"),
    ],
)
def test_tidying(text, tidy):
    assert tidied(texts([text])).to_pylist() == [tidy]


@given(st.text(" \t\u00a0\u200b\ufeffab\n", max_size=8))
def test_tidying_keeps_the_letters_and_is_final(text):
    tidy = tidied(texts([text]))
    assert [c for c in tidy[0].as_py() if c in "ab"] == [c for c in text if c in "ab"]
    assert tidied(tidy).equals(tidy)


@given(
    st.lists(st.sampled_from([*"aZ éíàñüŁš’€", "日本", "мир"]), max_size=8).map("".join),
    st.sampled_from(["latin-1", "cp1252"]),
)
def test_misread_text_is_restored_and_sound_text_is_left(text, encoding):
    misread = "".join(bytes([b]).decode(encoding, "ignore") or chr(b) for b in text.encode())
    assert mended(texts([misread])).to_pylist() == [text]


@pytest.mark.parametrize(
    "text", ["SÃO PAULO", "“IRMÃ”", "«CAFÉ»", "R&D; sales", "Âge", "café…”", "voilà »"]
)
def test_sound_text_is_not_mended(text):
    assert mended(texts([text])).to_pylist() == [text]


def test_html_codes_and_double_misreading_are_mended():
    assert mended(texts(["Tom &amp; Zo&euml;", "RÃƒÂ©my"])).to_pylist() == ["Tom & Zoë", "Rémy"]


def test_title_case_minds_apostrophes_and_ordinals():
    assert recased(texts(["o'neil's 3RD"]), "title").to_pylist() == ["O'Neil's 3rd"]


def test_shapes_of_a_slice():
    assert shaped(texts(["x", "AB-12", "né 7"])[1:]).to_pylist() == ["AA-99", "aé 9"]
