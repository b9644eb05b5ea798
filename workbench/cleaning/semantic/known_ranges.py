"""The valid ranges of well-known quantities, looked up by the column's name."""

import math
from dataclasses import dataclass

from workbench.table.arrays import Floats, Mask
from workbench.table.column_names import name_words


@dataclass(frozen=True)
class KnownRange:
    low: float
    high: float
    fact: str

    def excludes(self, numbers: Floats) -> Mask:
        return (numbers < self.low) | (numbers > self.high)


def _never_negative(*names: str) -> dict[str, KnownRange]:
    return {name: KnownRange(0, math.inf, f"A {name} cannot be negative") for name in names}


_RANGES = {
    "age": KnownRange(0, 122, "An age lies between 0 and about 120"),
    **dict.fromkeys(("latitude", "lat"), KnownRange(-90, 90, "A latitude lies between -90 and 90")),
    **dict.fromkeys(
        ("longitude", "lon", "lng"), KnownRange(-180, 360, "A longitude lies between -180 and 180")
    ),
    **dict.fromkeys(
        ("percent", "percentage", "pct"), KnownRange(0, 100, "A share lies between 0 and 100%")
    ),
    **dict.fromkeys(
        ("year", "yr", "founded", "born", "built"),
        KnownRange(1000, 2100, "This is no plausible year"),
    ),
    "probability": KnownRange(0, 1, "A probability lies between 0 and 1"),
    "ph": KnownRange(0, 14, "A pH lies between 0 and 14"),
    **_never_negative("price", "cost", "fare", "fee", "salary", "wage", "rent", "count"),
    **_never_negative("weight", "mass", "height", "length", "width", "distance", "duration"),
    **_never_negative("population", "volume", "speed", "size"),
    "area": KnownRange(0, math.inf, "An area cannot be negative"),
}
# These must be the column's whole name, since `hours` and `month_total` are other things.
_WHOLE_NAMES = {
    # Month 0 is the start of a study, or January to some programs.
    "month": KnownRange(0, 12, "A year has 12 months"),
    "hour": KnownRange(0, 24, "An hour of the day lies between 0 and 24"),
}
# With one of these in its name, a quantity is compared or transformed, and may be anything.
_DERIVED = {
    *("change", "diff", "difference", "delta", "growth", "gain", "loss", "net", "log", "z"),
    *("error", "residual", "offset", "margin", "return", "index", "scaled", "vs", "variance"),
    *("inflation", "yoy", "roi", "profit", "lost", "gained"),
}
# These may be negative, because of returns, overdrafts, frosts and basements.
_SIGNED = {"qty", "quantity", "amount", "balance", "temp", "temperature", "floor", "adjustment"}
# These are never zero in a living person or a real object.
_NEVER_ZERO = {
    *("glucose", "insulin", "cholesterol", "chol", "bmi", "bp", "systolic", "diastolic", "pulse"),
    *("pressure", "thickness", "height", "weight", "mass", "haemoglobin", "hemoglobin", "heart"),
}


def known_range(name: str) -> KnownRange | None:
    words = name_words(name)
    if _DERIVED.intersection(words):
        return None
    whole = _WHOLE_NAMES.get(" ".join(words))
    return whole or next((_RANGES[word] for word in reversed(words) if word in _RANGES), None)


def may_be_negative(name: str) -> bool:
    return not (_DERIVED | _SIGNED).isdisjoint(name_words(name))


def is_never_zero(name: str) -> bool:
    words = name_words(name)
    return bool(_NEVER_ZERO.intersection(words)) and not _DERIVED.intersection(words)
