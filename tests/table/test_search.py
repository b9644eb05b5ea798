"""Patterns and searches in any alphabet."""

import random
import re
import time
import unicodedata

import pytest

from workbench.errors import WorkbenchError
from workbench.table.arrays import texts
from workbench.table.search import as_pattern, captured, contains, fits_whole, replaced


def apart(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("pattern", "new", "value", "expected"),
    [
        (r"\bSt\b", "Street", "Stéphane St", "Stéphane Street"),
        (r"\bSt\b", "Street", apart("Stéphane St"), apart("Stéphane Street")),
        (r"\bул\b\.?", "улица", "ул. Мира, аул", "улица Мира, аул"),
        (r"\bRene\b", "x", apart("René"), apart("René")),
        (r"\bété\b", "x", "un été, sociétés", "un x, sociétés"),
        (r"\Bé\B", "e", "été fée", "été fee"),
        (r"\b", "|", "né là", "|né| |là|"),
        (r"\B", "-", "née", "n-é-e"),
        (r"(?m)^\b(\w)", r"[\1]\\", "é a\nö", "[é]\\ a\n[ö]\\"),
        (r"(\w+) (\w+)", r"\2 \1", "Łukasz Żółć", "Żółć Łukasz"),
        (r"\W+", "_", "हिन्दी भाषा", "हिन्दी_भाषा"),
        (r"[^\w\s]", "", "Ça va, Zoë?", "Ça va Zoë"),
        (r"[\W\d]", "", "año ٣ 4", "año"),
        (r"\d+", "#", "٣٤ or ３ or ²", "# or # or ²"),
        (r"\s+", " ", "a\u00a0\u3000b", "a b"),
        (r"\\w", "x", r"é\w", "éx"),
        (r"\Q\b.\E", "x", r"é\b.", "éx"),
        (r"[[:alpha:]]+\b", "x", "abé ab", "abé x"),
        (r"\x{e9}{2}\b", "x", "éé éé!", "x x!"),
        ("é", "e", apart("café"), "cafe"),
        (apart("é"), "e", "café", "cafe"),
        ("e", "3", apart("été de"), apart("été d3")),
        (r"\pM", "", apart("café"), "cafe"),
        ("(?i)strasse", "St", "Hauptstraße", "HauptSt"),
        (r"(?i)\bstraße\b", "St", "STRASSE", "St"),
        ("(?i)ß+", "_", "maßßss", "ma_"),
        ("(?i:ss)ss", "_", "ßß ßss", "ßß _"),
        ("(?i)οδος", "x", "ΟΔΟΣ οδοσ", "x x"),
        ("(?i)istanbul", "x", "İSTANBUL", "x"),
        ("(?i)ırmak", "x", "IRMAK", "x"),
    ],
)
def test_replacing_follows_unicode(pattern, new, value, expected):
    assert replaced(texts([None, value]), pattern, new).to_pylist() == [None, expected]


def test_patterns_agree_with_pythons():
    lots = random.Random(1)
    atoms = [r"\w", r"\W", r"\d", r"\s", r"\S", ".", "é", "w", "_", r"[^\Wé]", "[a-я]", "(é|a )"]
    values = ["".join(lots.choices("aw_é я٣1 -\n€😀", k=lots.randint(1, 9))) for _ in range(80)]
    for _ in range(150):
        pieces = [lots.choice(atoms) + lots.choice(["", "+", "+?", "{2}"]) for _ in range(2)]
        edges = lots.choices(["", r"\b", r"\B"], k=3)
        pattern = edges[0] + pieces[0] + edges[1] + pieces[1] + edges[2]
        found = [re.search(pattern, value) for value in values]
        assert replaced(texts(values), pattern, r"<\0>").to_pylist() == [
            re.sub(pattern, r"<\g<0>>", value) for value in values
        ], pattern
        assert captured(texts(values), f"({pattern})")[0].to_pylist() == [m and m[0] for m in found]
        assert fits_whole(texts(values), pattern).to_pylist() == [
            bool(re.fullmatch(pattern, value)) for value in values
        ]


def test_a_class_may_be_repeated_as_often_as_in_ascii():
    assert fits_whole(texts(["żółć", "ż ć"]), r"\b\w{1,1000}").to_pylist() == [True, False]


def test_no_pattern_hangs():
    start = time.process_time()
    assert not fits_whole(texts(["é" * 5_000 + "!"]), r"\b(\w+)+\b")[0].as_py()
    assert time.process_time() - start < 2


def test_a_broken_pattern_is_refused():
    with pytest.raises(WorkbenchError, match="cannot be used"):
        as_pattern(r"\b(é", is_pattern=True)


@pytest.mark.parametrize(
    ("value", "part"),
    [("Straße", "STRASSE"), ("ΟΔΟΣ", "οδος"), ("Kırıkkale", "KIRIK"), (apart("Zürich"), "zür")],
)
def test_a_search_ignores_case_and_how_accents_are_encoded(value, part):
    assert contains(texts([value, "x"]), part, match_case=False).to_pylist() == [True, False]
