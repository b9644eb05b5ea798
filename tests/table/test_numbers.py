from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.table.arrays import texts
from workbench.table.meaning import Meaning
from workbench.table.numbers import in_convention, parse_numbers
from workbench.table.units import converted, known_unit, multiplied, without_float_noise

DECIMALS = st.decimals(-(10**12), 10**12, places=4).map(lambda number: f"{number + 0:f}")


@pytest.mark.parametrize(
    ("text", "decimal", "plain", "unit"),
    [
        ("1,234.50", ".", "1234.50", ""),
        ("1.234,50", ",", "1234.50", ""),
        ("1 234,5 €", ",", "1234.5", "€"),
        ("12,34,567", ".", "1234567", ""),
        ("-$5", ".", "-5", "$"),
        ("(1,200.50)", ".", "-1200.50", ""),
        ("4.1M", ".", "4100000", ""),
        ("4,1M", ",", "4100000", ""),
        ("€2.5m", ".", "2500000", "€"),
        ("2.5m", ".", "2.5", "m"),
        ("300 K", ".", "300", "K"),
        ("5'9\"", ".", "69", "ft+in"),
        ("6 ft 1 in", ".", "73", "ft+in"),
        ("3,5", ".", None, ""),
        ("1,23,4", ".", None, ""),
        ("(3)", ".", None, ""),
        ("--3", ".", None, ""),
        ("5 lb 3 oz", ".", None, ""),
    ],
)
def test_numbers_are_taken_apart(text, decimal, plain, unit):
    parts = parse_numbers(texts([text]), decimal)
    spellings, codes = parts.units
    assert (parts.plain[0].as_py(), spellings[codes[0]]) == (plain, unit)


@given(DECIMALS, st.sampled_from([(".", ","), (",", "."), (",", " "), (".", "")]), st.booleans())
def test_what_is_written_in_a_convention_reads_back(plain, marks, money):
    unit = {"prefix": "$"} if money else {"suffix": " kg"}
    meaning = Meaning(type="number", decimal=marks[0], thousands=marks[1], **unit)
    written = in_convention(texts([plain]), meaning)
    assert parse_numbers(written, marks[0]).plain.to_pylist() == [plain]


@given(st.lists(st.text("0123456789.,-+ $%kKMe'\"()€", max_size=8), max_size=10))
def test_any_text_is_read_or_left(values):
    parts = parse_numbers(texts(values), ".")
    for plain, value in zip(parts.plain.to_pylist(), parts.values, strict=True):
        assert plain is None or float(plain) == value


@given(DECIMALS, st.integers(-9, 9))
def test_powers_of_ten_are_exact(plain, power):
    product = multiplied(texts([plain]), Fraction(10) ** power)[0].as_py()
    assert Decimal(product) == Decimal(plain).scaleb(power)


@pytest.mark.parametrize(
    ("plain", "source", "target", "result"),
    [
        ("176", "lbs", "kg", "79.832"),
        ("69", "inches", "cm", "175.26"),
        ("212", "°F", "°C", "100"),
        ("32", "°F", "°C", "0"),
        ("-40", "°C", "°F", "-40"),
        ("90", "min", "hours", "1.5"),
        ("7", "%", "fraction", "0.07"),
    ],
)
def test_units_convert(plain, source, target, result):
    assert converted(texts([plain]), known_unit(source), known_unit(target))[0].as_py() == result


def test_only_float_noise_is_rounded_away():
    values = ["0.055999999999999994", "0.30000000000000004", "0.3333333333333333", "1.0000000001"]
    assert without_float_noise(texts(values)).to_pylist() == ["0.056", "0.3", *values[2:]]
