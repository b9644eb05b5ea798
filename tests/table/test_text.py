import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.table.arrays import texts
from workbench.table.text import case_folded, composed, mended, recased, tidied, value_shapes
from workbench.table.verbatim import is_verbatim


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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("חיפה", "β-carotene", "本", "się", "değil", "på")),
        *((text, "cp1251") for text in ("Привет", "it’s")),
        *((text, "mac_roman") for text in ("Köln", "it’s")),
    ],
)
def test_other_scripts_and_code_pages_are_restored(text, encoding):
    misread = "".join(bytes([b]).decode(encoding, "ignore") or chr(b) for b in text.encode())
    assert mended(texts([misread])).to_pylist() == [text]


@pytest.mark.parametrize(
    "text",
    [
        "MANHÃ”",
        "ÞAÐ…",
        "2×²",
        "x = √π",
        "СІРІУС",
        "1\x9b46",
        "ShantÌ©",
        "Î² f\ufffd\ufffdr",
        "Î² é",
    ],
)
def test_text_that_only_resembles_a_misreading_is_left(text):
    assert mended(texts([text])).to_pylist() == [text]


def test_mending_keeps_quotation_marks_ligatures_and_widths():
    misread = "Мир «ﬁ» “Ａ”".encode().decode("cp1251")
    assert mended(texts([misread])).to_pylist() == ["Мир «ﬁ» “Ａ”"]


def test_html_codes_and_double_misreading_are_mended():
    assert mended(texts(["Tom &amp; Zo&euml;", "RÃƒÂ©my"])).to_pylist() == ["Tom & Zoë", "Rémy"]


def test_title_case_minds_apostrophes_and_ordinals():
    assert recased(texts(["o'neil's 3RD"]), "title").to_pylist() == ["O'Neil's 3rd"]


def test_shapes_of_a_slice():
    assert value_shapes(texts(["x", "AB-12", "né 7"])[1:]).to_pylist() == ["AA-99", "aé 9"]


@pytest.mark.parametrize(
    ("text", "case", "written"),
    [
        ("ΟΔΟΣ ΣΟΦΙΑΣ", "lower", "οδος σοφιας"),
        ("ΒΟΛΟΣ", "title", "Βολος"),
        (" ΚΑΛΟΣ ΚΑΙΡΟΣ", "sentence", " Καλος καιρος"),
        ("Gießen", "upper", "GIESSEN"),
        ("DİYARBAKIR AIRPORT", "lower", "diyarbakır airport"),
        ("ıspartalı ıtri", "upper", "ISPARTALI ITRİ"),
        ("IĞDIR", "title", "Iğdır"),
        ("e\u0301cole ze\u0301ro", "title", "E\u0301cole Ze\u0301ro"),
        ("MCDONALD'S", "title", "McDonald's"),
        ("jOHN DOE", "title", "John Doe"),
        ("nEw yOrk LoNdOn", "title", "New York London"),
        ("Tom LEE", "title", "Tom Lee"),
    ],
)
def test_case_follows_unicode(text, case, written):
    assert recased(texts(["ab", text]), case)[1].as_py() == written


@pytest.mark.parametrize(
    "name",
    [
        *("MacLeod & DeWitt", "IBM Research", "Henry VIII", "Ludwig van Beethoven", "iPhone"),
        *("Müller GmbH", "Côte d'Ivoire", "Bank of Korea", "NASA Ames", "Ann Roe PhD", "MySQL"),
    ],
)
def test_title_case_keeps_a_name_that_was_right(name):
    assert recased(texts([name]), "title").to_pylist() == [name]


def test_the_quick_way_maps_each_character_as_unicode_does():
    known = (chr(point) for point in range(1, 0x3100))
    each = [c for c in known if unicodedata.category(c) != "Cn" and c != "İ"]
    assert recased(texts(each), "lower").to_pylist() == [c.lower() for c in each]
    assert recased(texts(each), "upper").to_pylist() == [c.upper() for c in each]
    assert composed(texts(each)).to_pylist() == [unicodedata.normalize("NFC", c) for c in each]


def test_keys_ignore_case_and_the_encoding_of_accents():
    alike = ["Straße|STRASSE", "ΟΔΟΣ|οδος", "İZMİR|izmir", "KIRIK|Kırık", "ZÜRICH|Zu\u0308rich"]
    for pair in alike:
        assert len(case_folded(texts(pair.split("|"))).unique()) == 1
    assert len(case_folded(texts(["Zurich", "Zürich"])).unique()) == 2


@pytest.mark.parametrize(
    "text",
    [
        *('{"a":  1}', '["x  y"]', "[1, 2]", "<b>A &amp; B</b>", "x  = 1", "print('a  b')"),
        *(
            "SELECT a FROM b",
            "see https://a.org/?b=1&amp;c=2",
            "www.a.org",
            "C:\\My  Files",
            "/usr/Bin",
        ),
        *("src/app/main", "Report  2.PDF", "ls -l *", "a\tb\tc", "01\x1d17", "=A1*2"),
    ],
)
def test_verbatim_values(text):
    assert is_verbatim(texts([text])).all()


@pytest.mark.parametrize(
    "text",
    ["Leeds  North", "1/2/2020", "5 mg/dL", "<5", "AT&T", "item(s)", "N/A", "$1,200", "7:30 p.m."],
)
def test_ordinary_values_are_not_verbatim(text):
    assert not is_verbatim(texts([text])).any()
