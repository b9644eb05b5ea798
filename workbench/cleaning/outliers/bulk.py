"""The bulk of a column's numbers, and the evidence of how a value stands to it."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.compute.distribution import Distribution
from workbench.table.arrays import Floats, Ints, Mask

Evidence = dict[str, ArrayLike]

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
# These are the numbers that people and programs write for “none”.
CUSTOMARY_CODES = np.sort(
    [sign * code for code in (*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9) for sign in (-1, 1)]
    + [-9, -9.9, -9.99, -777, -888, -7777, -8888, -32768, 32767, 65535, 2147483647]
)
_POWERS = 10.0 ** np.arange(1, 13)
_POINTS = 201


def is_customary_code(numbers: Floats) -> Mask:
    return np.asarray(
        CUSTOMARY_CODES.take(CUSTOMARY_CODES.searchsorted(numbers), mode="clip") == numbers
    )


def magnitude(numbers: Floats) -> Floats:
    """Return the logarithm of each number's size, which is NaN for zero."""
    return np.log10(np.where(numbers == 0, np.nan, np.abs(numbers)))


def last_place(numbers: Floats) -> Floats:
    """Return the power of ten of each number's last nonzero digit: 2 for 1200, -1 for 6.1."""
    lowest = np.floor(magnitude(numbers)) - 11
    digits = np.rint(numbers / 10.0**lowest)[:, None] / _POWERS
    return np.asarray(lowest + (digits == np.floor(digits)).sum(axis=1))


def _digits(numbers: Floats) -> Floats:
    return np.asarray(np.floor(magnitude(numbers)) - last_place(numbers) + 1)


class Spread:
    """The centre and the robust deviation of a few numbers, leaving out NaN."""

    def __init__(self, numbers: Floats) -> None:
        known = np.sort(numbers[np.isfinite(numbers)])
        self.sorted = known if len(known) else np.full(1, np.nan)
        self.centre = (self.at(0.4999) + self.at(0.5001)) / 2
        distances = np.sort(np.abs(self.sorted - self.centre))
        self.deviation = 1.48 * distances[len(distances) // 2] or distances.mean()

    def at(self, share: float) -> np.float64:
        return np.float64(self.sorted[round(share * (len(self.sorted) - 1))])

    def score(self, numbers: Floats) -> Floats:
        return np.asarray((numbers - self.centre) / self.deviation)


class Bulk:
    """What is usual in a column. Its commonest value counts for no more than the next, and codes
    for nothing, so that a spike of zeros or of -999 cannot pass for the bulk."""

    def __init__(self, numbers: Distribution) -> None:
        self.values, self.counts, self.size = numbers.values, numbers.counts, numbers.size
        if (same := self.values[1:] == self.values[:-1]).any():
            starts = np.flatnonzero(np.append(True, ~same))
            self.values, self.counts = self.values[starts], np.add.reduceat(self.counts, starts)
        commonest, weights = self.counts.argmax(), self.counts.copy()
        self.mode, self.mode_count = self.values[commonest], self.counts[commonest]
        weights[commonest] = 1
        weights[commonest] = weights.max()
        if len(weights) > 3:
            weights[[0, -1]] *= ~is_customary_code(self.values[[0, -1]])
        self._ranks = np.cumsum(weights)
        points = min(_POINTS, self._ranks[-1])
        ranks = (np.arange(points) + 0.5) * (self._ranks[-1] / points)
        usual = self.values[self._ranks.searchsorted(ranks)]
        self.linear, self.log = Spread(usual), Spread(magnitude(usual))
        is_code = self._likeness_to_a_code(np.array([self.mode]))[0] > 1
        is_amid = self.mode * self.linear.centre > 0
        self.is_constant = is_amid and not is_code and 2 * self.mode_count > self.size
        self._central = usual[np.abs(usual - self.linear.centre) <= self.linear.deviation]
        self.places = Spread(last_place(self._central))

    def place_of(self, numbers: Floats) -> Ints:
        """Find the nearest of the values, which were levelled where rounding alone parted them."""
        above = np.minimum(self.values.searchsorted(numbers), len(self.values) - 1)
        below = np.maximum(above - 1, 0)
        return np.where(numbers - self.values[below] < self.values[above] - numbers, below, above)

    def end_of_tail(self, start: float) -> float:
        """Follow the values out from `start` for as long as each lies close to the one before."""
        side, at = 1 if start > self.linear.centre else -1, self.place_of(np.array([start]))[0]
        tail = np.append([start], self.values[at::side])
        tail = tail[side * (tail - start) >= 0]
        reach = np.minimum(np.abs(tail - self.linear.centre), np.abs(tail))
        return float(tail[np.append(np.abs(np.diff(tail)) > reach[:-1] / 2, True).argmax()])

    def evidence(self, numbers: Floats) -> Evidence:
        linear, at, usual = self.linear, self.place_of(numbers), self.linear.sorted
        score, count, last = linear.score(numbers), self.counts[at], len(self.values) - 1
        high, places, sizes = score > 0, last_place(numbers), magnitude(numbers)
        inner = np.where(high, at - 1, np.minimum(at + 1, last))

        def reach(share: float) -> Floats:
            return np.abs(np.where(high, linear.at(share), linear.at(1 - share)) - linear.centre)

        others, distance = self.size - self.mode_count, np.abs(numbers - linear.centre)
        below_mode = self.values.searchsorted(self.mode)
        mode = np.array([self.mode])
        digits, usual_digits = _digits(numbers), Spread(_digits(self._central)).at(0.9)
        return {
            "size": self.size,
            "distinct_share": (last + 1) / self.size,
            "mode_share": self.mode_count / self.size,
            "mode_digits": np.nan_to_num(_digits(mode))[0],
            # Noise falls on both sides of a constant, and seldom twice on one value.
            "scatter": self.is_constant * min(below_mode, last - below_mode) * (last / others) ** 2,
            "variety_beside_mode": last / others,
            "mode_score": np.abs(linear.score(mode))[0],
            # People who depart from a default choose round numbers.
            "round_share": (usual % 5 == 0).mean(),
            "against_mode": count / self.mode_count,
            "from_mode": np.abs(numbers / self.mode - 1),
            "steps_from_mode": np.abs(numbers - self.mode) / 10.0**self.places.centre,
            "relative_spread": linear.deviation / abs(linear.centre),
            "log_spread": self.log.deviation,
            "steps_in_spread": linear.deviation / 10.0**self.places.centre,
            "tail_weight": reach(0.95) / reach(0.75),
            "skew": reach(0.8) / (linear.at(0.8) - linear.at(0.2)),
            "negative_share": (self.values.searchsorted(0) - (numbers < 0)) / last,
            "nearness_to_zero": 1 - linear.at(0.03) / linear.centre,
            "priced_share": (np.floor(usual) % 50 == 49).mean(),
            "count": count,
            "share": count / self.size,
            "spike": count / self.counts[inner],
            "is_zero": numbers == 0,
            "is_negative": numbers < 0,
            "is_code": self._likeness_to_a_code(numbers),
            "score": np.abs(score),
            "log_score": np.abs(self.log.score(sizes)),
            "ratio": np.abs(sizes - self.log.centre),
            "tail_score": distance / reach(0.9),
            "opposite_score": np.abs(linear.score(self.values[np.where(high, 0, last)])),
            "mirrored_score": np.abs(linear.score(-numbers)),
            "digits": digits - usual_digits,
            "finer": self.places.at(0.1) - places,
            **self._gap_evidence(at, high),
        }

    def _likeness_to_a_code(self, numbers: Floats) -> Ints:
        """Return 3 for a customary code, 2 for a lowest negative that recurs, and 1 for -1."""
        lowest = self.values[0]
        recurs = (numbers == lowest) & (lowest < -1) & (lowest % 1 == 0)
        recurs &= self.counts[0] > 2 * self.counts[1]
        return np.select([is_customary_code(numbers), recurs, numbers == -1], [3, 2, 1])

    def _gap_evidence(self, at: Ints, high: Mask) -> Evidence:
        """Describe the widest gap between each value and the centre, and what lies beyond it."""
        centre, last = self.linear.centre, len(self.values) - 1
        middle = int(self.values.searchsorted(centre))
        inside, outside = at.copy(), at.copy()
        for side, step, end in ((high, 1, at.max()), (~high, -1, at.min())):
            start = min(max(middle - (step > 0), 0), last)
            if len(path := np.arange(start, end + step, step)) > 1:
                away = np.abs(self.values[path] - centre) + 2 * self.linear.deviation
                widths = np.abs(np.diff(self.values[path])) / away[:-1]
                records = np.flatnonzero(widths >= np.maximum.accumulate(widths))
                passed = records.searchsorted((at[side] - start) * step) - 1
                inside[side] = path[records[np.maximum(passed, 0)]]
                outside[side] = inside[side] + step
        near, far = self.values[inside], self.values[outside]
        gap, total = np.abs(far - near), self._ranks[-1]
        beyond = np.where(high, total - self._ranks[inside], self._ranks[outside])
        return {
            "gap": gap / self.linear.deviation,
            "gap_to_edge": gap / np.abs(near - centre),
            "gap_ratio": np.abs(magnitude(far) - magnitude(near)),
            "edge_score": np.abs(self.linear.score(near)),
            "beyond_gap": beyond,
            "beyond_gap_share": beyond / total,
            "repeats_beyond_gap": beyond / np.where(high, last - inside, inside),
            "beyond_gap_span": np.abs(self.values[np.where(high, last, 0)] - far) / gap,
        }
