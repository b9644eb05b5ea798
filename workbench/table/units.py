"""Units as people spell them, and converting between them in decimal arithmetic."""

import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import NO_TEXT, Array, matches
from workbench.table.locales import currency_codes


@dataclass(frozen=True)
class Unit:
    """A unit of measure. A value times `factor`, plus `offset`, is in the base unit."""

    tag: str  # as it goes into a column's name
    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    @property
    def is_money(self) -> bool:
        return self.dimension.startswith("money")


# This suffix marks a number that was written as feet and inches, once it is all inches.
FEET_AND_INCHES = "ft+in"
PERCENT = Unit("percent", "share", Fraction(1, 100))
FRACTION = Unit("fraction", "share")

# For each dimension: a unit's spellings, its tag first, and its size. Plurals need no entry.
_MEASURES = {
    "mass": {
        "kg kilo kilogram kilogramme": "1",
        "g gr gram gramme": "0.001",
        "mg milligram": "1e-6",
        "mcg µg μg microgram": "1e-9",
        "tonne": "1000",
        "lb pound": "0.45359237",
        "oz ounce": "0.028349523125",
        "stone": "6.35029318",
    },
    "length": {
        "m metre meter": "1",
        "km kilometre kilometer": "1000",
        "cm centimetre centimeter": "0.01",
        "mm millimetre millimeter": "0.001",
        f'in inch inches " ″ {FEET_AND_INCHES}': "0.0254",
        "ft foot feet ' ′": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "area": {"m2 m² sqm": "1", "sqft ft²": "0.09290304", "ha hectare": "1e4", "km2 km²": "1e6"},
    "volume": {"l ltr litre liter": "1", "cl": "0.01", "ml cc millilitre milliliter": "0.001"},
    "time": {
        "s sec second": "1",
        "ms millisecond": "0.001",
        "min minute": "60",
        "h hr hour": "3600",
        "days day": "86400",
        "weeks wk week": "604800",
    },
    # Months differ in days, so they convert to years alone.
    "calendar": {"months mo month": "1", "years yr year": "12"},
    "speed": {"kmh km/h kph": "1", "mph": "1.609344", "mps m/s": "3.6"},
    "power": {"w watt": "1", "kw kilowatt": "1000"},
    "energy": {"kcal": "4.184", "kj": "1", "kwh": "3600"},
}
# These are known wherever they stand. Other currencies come from locale data, and only in capitals.
COMMON_CURRENCIES = {"usd": "us$", "eur": "€ euro", "gbp": "£", "inr": "₹", "cad": "c$ ca$"}
COMMON_CURRENCIES |= {"aud": "a$ au$", "brl": "r$", "jpy": "", "chf": "", "cny": ""}

_UNITS = {
    spelling: Unit(spellings.split()[0], dimension, Fraction(size))
    for dimension, units in _MEASURES.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
}
_UNITS |= {
    spelling: Unit(code, f"money {code}")
    for code, signs in COMMON_CURRENCIES.items()
    for spelling in (code, *signs.split())
}
# A bare $ agrees with USD, but a name should not claim which dollars they are.
_UNITS |= dict.fromkeys(("$", "dollar"), Unit("dollars", "money usd"))
_UNITS |= dict.fromkeys(("%", "percent", "pct"), PERCENT) | {"fraction": FRACTION}
_UNITS |= dict.fromkeys(("°c", "ºc", "celsius"), Unit("celsius", "temperature"))
_UNITS |= dict.fromkeys(
    ("°f", "ºf", "fahrenheit"), Unit("fahrenheit", "temperature", Fraction(5, 9), Fraction(-160, 9))
)
_UNITS |= dict.fromkeys(("★", "star"), Unit("stars", "stars"))
# Symbols in which case tells units apart: mW and MW, Mb and MB, nm and nM.
_CASE_MATTERS = re.compile(r"[A-Z]|[mM][A-Z][a-z]?|[a-zA-Zµμ][bBmM](ps|/s)?")


@lru_cache(maxsize=4096)
def known_unit(spelling: str) -> Unit | None:
    """Look a unit up in any spelling: `kg`, `Kgs.` and `kilograms` are one unit."""
    word = spelling.lower().replace(".", "").replace(" ", "")
    unit = _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)
    # Only symbols and currency codes need a closer look, and an address has neither.
    if len(word) > 3:
        return unit
    if len(word) == 1 and spelling.isupper() and word not in "lw":
        return None  # 12M and 4G are no lengths or masses
    if re.fullmatch("[a-z][MS]", spelling):
        return None  # nor are mM and mS lengths or times
    is_signed = re.fullmatch(r"[a-z]{0,2}[^$]", word) and unicodedata.category(word[-1]) == "Sc"
    if is_signed and word not in _UNITS:
        return Unit(spelling, f"money {word}")
    if not unit and re.fullmatch("[A-Z]{3}", spelling) and spelling in currency_codes():
        return Unit(word, f"money {word}")
    return unit


def unit_of(spelling: str) -> Unit:
    """Return a spelling's unit. An unknown word, such as `patients`, converts only to itself."""
    word = spelling.rstrip(".")
    word = word if _CASE_MATTERS.fullmatch(word) else word.lower()
    singular = word[:-1].rstrip() if len(word) > 2 and word.endswith("s") else word
    return known_unit(spelling) or Unit(word, f"count {singular}")


def unit_before_remark(spelling: str) -> Unit | None:
    """Find the unit in `oz. can`, but not in `kg per week`, where it is part of another unit."""
    first, _, remark = spelling.partition(" ")
    if not remark or re.match(r"(?i)per\b|/|a |an ", remark) or known_unit(remark):
        return None
    return known_unit(first)


def is_same_unit(one: Unit, other: Unit) -> bool:
    return (one.dimension, one.factor, one.offset) == (other.dimension, other.factor, other.offset)


def unit_in_name(words: list[str]) -> Unit | None:
    """Find the unit that ends a name such as `mass_kg` or `Height (cm)`, or is all of it."""
    return known_unit(words[-1]) if words and (len(words) > 1 or len(words[0]) > 2) else None


def converted(plain: Array, source: Unit, target: Unit) -> Array:
    factor = source.factor / target.factor
    return multiplied(plain, factor, (source.offset - target.offset) / target.factor)


def multiplied(plain: Array, factor: Fraction, offset: Fraction = Fraction(0)) -> Array:
    """Scale decimal text: exactly for powers of ten, else to two more places than the input."""
    if factor == 1 and not offset:
        return plain
    plain = pc.if_else(matches(plain, r"^-?\d{0,20}(\.\d{0,18})?$"), plain, NO_TEXT)
    finest = pc.max(pc.binary_length(pc.replace_substring_regex(plain, r"^[^.]*\.?", ""))).as_py()
    places = (finest or 0) + 2 + max(0, math.ceil(-math.log10(factor)))
    product = pc.multiply(plain.cast(pa.decimal256(38, 18)), _decimal(factor))
    return _written(pc.add(product, _decimal(offset)), places)


def without_float_noise(plain: Array) -> Array:
    """Round off floating-point artefacts, such as 0.055999999999999994 for 0.056."""
    noisy = matches(plain, r"^-?\d{1,9}\.\d{0,6}(0{9,}|9{9,})\d{1,2}$")
    noisy &= matches(plain, r"^.{17,20}$") & ~matches(plain, r"\.\d{19}|^-?0\.0{6}")
    if not noisy.any():
        return plain
    exact = pc.if_else(noisy, plain, NO_TEXT).cast(pa.decimal256(38, 18))
    return pc.coalesce(_written(exact, 6), plain)


def _decimal(number: Fraction) -> pa.Scalar:
    wide = Context(prec=60)
    value = wide.divide(Decimal(number.numerator), Decimal(number.denominator))
    return pa.scalar(wide.quantize(value, Decimal("1e-22")), pa.decimal256(36, 22))


def _written(numbers: Array, places: int) -> Array:
    rounded = pc.round(numbers, places, round_mode="half_towards_infinity")
    text = rounded.cast(pa.decimal256(76, places)).cast(pa.string())
    text = pc.replace_substring_regex(text, r"^0E.*|(\.\d*?)0+(E.*)?$", r"\1\2")
    text = pc.replace_substring_regex(text, r"\.(E|$)", r"\1")
    return pc.if_else(pc.equal(text, ""), "0", text)
