"""Invented tables of right numbers, for the kinds of column that published tables seldom have."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fitting.spoiler.sheet import Sheet
from workbench.table.arrays import Floats, Mask

T = TypeVar("T")
Made = tuple[str, NDArray[np.number]]

TABLES, COLUMNS = 260, 8
# Each is a name, a mean, a deviation and a number of decimals.
_MEASURES = (
    *(("age", 48, 16, 0), ("height", 170, 10, 0), ("weight", 78, 15, 1), ("pulse", 74, 12, 0)),
    *(("glucose", 115, 30, 0), ("bmi", 27, 6, 1), ("latitude", 45, 6, 4), ("ph", 7, 0.8, 1)),
    *(("percent", 60, 16, 1), ("year", 1985, 16, 0), ("thickness", 28, 9, 0)),
)


class _Inventor:
    """Each public method makes one kind of column, as its name and its numbers."""

    LONGEST = 3_000

    def __init__(self, seed: int) -> None:
        self._chance = np.random.default_rng(seed)
        self._rows = int(self._between(6, self.LONGEST))
        self._group = self._chance.geometric(self._between(0.3, 0.9), self._rows) - 1
        # Amounts in one table tend to be large in the same rows.
        self._largeness = self._chance.normal(0, 1, self._rows)

    def _between(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self._chance.random())

    def _some(self, low: float, high: float) -> Mask:
        return self._chance.random(self._rows) < self._between(low, high)

    def _one(self, *options: T) -> T:
        return options[self._chance.integers(len(options))]

    def _normal(self) -> Floats:
        return self._chance.normal(0, 1, self._rows)

    def _skewed(self, least: float, most: float) -> Floats:
        shared = self._one(0, 0, 0.6, 0.95)
        normal = shared * self._largeness + (1 - shared**2) ** 0.5 * self._normal()
        return np.asarray(np.exp(self._between(least, most) * normal))

    def _size(self) -> float:
        return self._between(10, 1e5)

    def measured(self) -> Made:
        name, mean, deviation, decimals = self._one(*_MEASURES)
        numbers = mean + deviation * self._normal().clip(-2.8, 3.2)
        if self._chance.random() < 0.2:
            name, numbers = self._one("insulin", "thickness"), 130 * self._skewed(0.3, 0.8)
        numbers = numbers.clip(max=100 if name == "percent" else None)
        return self._one(name, name, "measure"), numbers.round(decimals)

    def finer_below_one(self) -> Made:
        """Whole numbers reach down to one, and less is a fraction, as an infant's age is."""
        numbers = np.ceil(
            self._between(8, 40) * np.abs(1 + self._between(0.45, 0.9) * self._normal())
        )
        fractions = self._chance.uniform(0.05, 0.99, self._rows).round(2)
        return self._one("age", "hours"), np.where(self._some(0.004, 0.05), fractions, numbers)

    def reading(self) -> Made:
        noise = self._one(self._normal(), self._chance.uniform(-1.7, 1.7, self._rows))
        return "reading", self._size() * np.abs(1 + self._between(0.01, 0.4) * noise)

    def amount(self) -> Made:
        numbers = self._one(
            self._skewed(0.3, 2.5), self._skewed(0.8, 2.5) * ~self._some(0.01, 0.95)
        )
        return self._one("price", "value", "area"), self._size() * numbers

    def mostly_gains(self) -> Made:
        """Growth, corrections and logarithms go below zero now and then."""
        numbers = self._skewed(0.3, 1.5) * ~self._some(0.01, 0.6)
        numbers *= np.where(self._some(0.002, 0.08), -self._between(0.1, 1), 1)
        return "value", numbers * self._one(self._size(), self._between(0.02, 5))

    def giants(self) -> Made:
        """A few are vastly larger than the rest, or smaller, as with towns, pay and plots."""
        further = 1 + self._between(1, 30) * self._chance.pareto(2, self._rows)
        further = np.where(self._some(0.003, 0.15), further ** self._one(1, 1, 1, -1), 1)
        return "value", self._size() * self._skewed(0.3, 1.5) * further

    def count(self) -> Made:
        rate = self._between(0.02, 30) * self._skewed(0.05, 2)
        least = self._one(0, 0, 1, 1, 2)
        return "events", self._chance.poisson(rate) + least * ~self._some(0.0001, 0.02) * 1.0

    def scale(self) -> Made:
        levels = self._chance.binomial(self._one(2, 4, 6, 10), self._between(0.2, 0.95), self._rows)
        return "rating", (levels + self._one(0, 1, 1, -1, -2)) * self._one(1.0, 1, 1, 0.5, 10)

    def returns(self) -> Made:
        numbers = np.where(self._some(0.005, 0.1), -1, np.ceil(2 * self._skewed(0.5, 1)))
        return self._one("quantity", "qty"), numbers

    def signed(self) -> Made:
        numbers = self._chance.standard_t(self._between(1.5, 20), self._rows) + self._between(
            0.1, 3
        )
        return self._one("change", "temperature", "value"), numbers * self._between(1, 300)

    def choice(self) -> Made:
        """Most take the default, and the rest one of a few round options, such as a term."""
        options = self._chance.choice((1, 2, 3, 5, 7, 10, 12, 14, 20, 24, 30, 60, 90, 100, 365), 8)
        numbers = options[(self._chance.geometric(self._between(0.4, 0.9), self._rows) - 1) % 8]
        listed = np.ceil(4 * self._skewed(0.5, 1)) * self._one(10, 50, 100) - 1
        return "option", self._one(numbers * self._one(1.0, 1, 1, 1, 5, 100), listed)

    def capped(self) -> Made:
        numbers, cap = self._skewed(0.3, 1.2) * self._between(0.5, 4), self._one(1, 40, 100, 5000)
        return "share", self._one(np.minimum, np.minimum, np.maximum)(numbers, 1) * cap

    def series(self) -> Made:
        steps = self._chance.standard_t(self._between(2, 20), self._rows) + self._one(0, 0, 1)
        walk = np.cumsum(steps * self._between(0.001, 0.05)).clip(-9, 9)
        spell = np.cumsum(self._some(0.001, 0.3))
        levels = self._skewed(0.2, 2)[spell % self._rows] ** self._one(0, 1)
        return "level", self._size() * np.exp(walk) * levels

    def serial(self) -> Made:
        """Numbers are given out in turn, now and then from a new block, and may be shuffled."""
        steps = self._chance.geometric(self._one(1, 1, 0.8, 0.3, 0.02), self._rows)
        for start in self._chance.integers(0, self._rows, self._one(0, 0, 1, 2, 6)):
            steps[start] += int(self._between(10, 1e7))
        numbers = np.cumsum(steps) + self._one(0.0, round(self._between(100, 1e7)))
        moved = self._some(0.3, 1) & self._one(False, False, True)
        numbers[moved] = self._chance.permutation(numbers[moved])
        return self._one("id", "entry"), numbers

    def constant(self) -> Made:
        value = self._one(
            self._size(),
            round(self._size()),
            round(self._between(20, 1_000)),
            float(self._chance.integers(1990, 2030)),
        )
        return self._one("office", "district code"), np.full(self._rows, value, float)

    def nearby_codes(self) -> Made:
        offsets = self._chance.integers(0, int(self._between(5, 900)), self._rows)
        return self._one("zip", "site"), offsets * self._some(0.05, 1) + float(
            round(self._between(1e4, 1e5))
        )

    def grouped(self) -> Made:
        """The group sets the scale, and one group may have none at all."""
        scales = self._chance.lognormal(0, self._between(0.2, 2), self._group.max() + 1)
        scales[min(1, len(scales) - 1)] *= self._one(0, 1, 1)
        # Nothing could tell the one or two rows of a group from errors.
        scales[np.bincount(self._group) < 3] = scales[0]
        return "pay", self._size() * scales[self._group] * self._skewed(0.03, 0.4)

    def _written(self, numbers: Floats) -> list[str]:
        """Write with fixed decimals, to significant digits, or each as precisely as it came."""
        style = self._one("f", "f", "f", "g", "mixed")
        decimals = np.full(self._rows, self._one(0, 1, 2, 2, 4, 9) if numbers.max() > 9 else 2)
        if style == "mixed":
            decimals += self._some(0.01, 0.3) * self._one(1, 2)
        if (numbers.round(2) == numbers).all():
            return [f"{x + 0.0:.15g}" for x in numbers]
        if style == "g":
            digits = self._one(2, 3, 4, 6)
            return [f"{float(f'{x:.{digits}g}'):.15g}" for x in numbers]
        return [f"{round(x, d) + 0.0:.{d}f}" for x, d in zip(numbers, decimals, strict=True)]

    def _kinds(self) -> list[str]:
        kinds = [name for name in vars(_Inventor) if name[0].islower()]
        kinds += ["measured", "constant"] * 4 + [
            "reading",
            "giants",
            "giants",
            "choice",
            "choice",
            "count",
            "count",
            "serial",
        ]
        return kinds

    def _sheet(self) -> Sheet:
        kinds = self._kinds()
        columns = {"group": [f"kind {chr(97 + group % 26)}" for group in self._group]}
        for place in range(self._chance.integers(2, 2 * COLUMNS)):
            name, numbers = getattr(self, self._one(*kinds))()
            columns[f"c{place} {name}"] = self._written(numbers)
        return Sheet(columns)


class _Clerk(_Inventor):
    """Everyday sheets are short, and their columns regular, so that a slip shows at a glance."""

    LONGEST = 700

    def trend(self) -> Made:
        slope = self._between(0.3, 5) * self._one(1, 1, -1) / self._rows
        numbers = np.abs(
            1 + slope * (np.arange(self._rows) + self._between(0.1, 3) * self._normal())
        )
        return "meter", self._size() * numbers

    def tally(self) -> Made:
        least = self._one(1, 1, 2, 10)
        return "seats", least + self._chance.integers(0, self._one(6, 12, 30), self._rows) * 1.0

    def running_number(self) -> Made:
        return "id", np.arange(self._rows) + self._one(1.0, round(self._between(100, 1e6)) + 1.0)

    def list_price(self) -> Made:
        """A few articles cost just under a round sum, and 99 or 999 is one like any other."""
        sums = self._chance.choice((5, 10, 10, 15, 20, 25, 30, 50, 80, 100, 100, 100), 7)
        return self._one("price", "fee"), self._chance.choice(sums * 10.0 - 1, self._rows)

    def grade(self) -> Made:
        """A grade may bear the name of what it grades, and start at 0 or below."""
        levels = self._chance.integers(0, self._one(4, 5, 7, 9), self._rows) + self._one(0.0, 0, -1)
        return self._one("grade", "pressure grade"), levels

    def _kinds(self) -> list[str]:
        return ["constant"] * 6 + [
            "measured",
            "reading",
            "trend",
            "grouped",
            "tally",
            "tally",
            "grade",
            "choice",
            "list_price",
            "running_number",
        ]


def invented() -> Iterator[tuple[str, Sheet]]:
    for seed in range(2 * TABLES):
        yield f"invented {seed}", (_Inventor if seed < TABLES else _Clerk)(seed)._sheet()
