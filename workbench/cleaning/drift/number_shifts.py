"""Drift in a column of numbers: another scale, in all rows or in one group, or another shape."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from workbench.cleaning.drift.profile import (
    Categories,
    GroupSizes,
    Numbers,
    groups_in,
    nonzero,
    shares_at,
    size_of,
)
from workbench.cleaning.drift.significance import (
    SURPRISING,
    Shift,
    confidence_in,
    percent,
    shares_compared,
    surprise_of_distance,
    surprise_of_shares,
)
from workbench.table.arrays import Floats
from workbench.table.column_names import counts_on
from workbench.table.table import Table
from workbench.wording import figure, quoted

# These are distances between cumulative distributions.
MODERATE, LARGE = 0.25, 0.5
# An amount must change by this factor to be on another scale.
MIN_FACTOR = 3
# Fewer rows than this speak for a group only where amounts scatter by less than about this share.
FEW_ROWS, STEADY = 3, 0.3
# Numbers that correlate this much with the rows' order were on the move in the earlier delivery.
TRENDING = 0.4


class NumberComparison:
    def __init__(self, table: Table, sample: Table, name: str, known: Numbers) -> None:
        self._table, self._sample, self._known = table, sample, known
        self._column, self._drawn = table[name], sample[name]
        self._ordered = np.sort(nonzero(self._drawn.numbers))

    def is_sequence(self) -> bool:
        """Whether it counts rows or time, so that each delivery has numbers of its own."""
        known = self._known
        if not (now := Numbers.of(self._drawn)):
            return False
        if known.is_serial and now.is_serial:
            return True
        if _calendar_digits(known) == _calendar_digits(now) > 0:
            return True
        power = self._power_of_ten() or 1
        are_whole = known.is_whole and now.is_whole
        if are_whole and counts_on(self._column.name):
            return 0.1 <= power <= 10
        if power != 1 or self._distance(self._ordered) < 0.9:
            return False
        was, width = (numbers.cuts[-1] - numbers.cuts[0] for numbers in (known, now))
        follows = are_whole and now.median > known.median and was >= 50 and 1 / 3 < width / was < 3
        return follows or now.trend * known.trend > 0.8 or was == width == 0

    def shift(self, groupings: Mapping[str, Categories]) -> Shift | None:
        """Give the one shift that explains the most."""
        if not len(self._ordered):
            return self._zeros()
        if factor := self._power_of_ten():
            reason = (
                f"The values are about {_times(factor)} the earlier delivery's: {self._medians}."
            )
            return Shift("likely", "Another scale", reason + " Is the unit the same?")
        in_groups = sorted(self._in_groups(groupings), key=lambda each: -each[0])
        found = [*(shift for _, shift in in_groups), self._zeros(), self._moved(), self._far()]
        return min(filter(None, found), key=lambda s: s.confidence == "possible", default=None)

    @property
    def _medians(self) -> str:
        now, before = (
            figure(float(f"{x:.4g}")) for x in (np.median(self._ordered), self._known.median)
        )
        return f"the median is {now}, and was {before}"

    def _distance(self, ordered: Floats) -> float:
        known = self._known
        shares = np.array(shares_at(np.array(known.cuts), ordered))
        return float(np.abs(shares - [known.below, known.up_to]).max())

    def _surprise(self, distance: float) -> float:
        return surprise_of_distance(distance, self._known.count, len(self._ordered))

    def _power_of_ten(self) -> float | None:
        """Return the power of ten by which the numbers differ, if it leaves little to explain."""
        change = (size_of(self._ordered) - self._known.size) / math.log(10)
        if (
            not (power := round(change))
            or abs(change - power) > 0.2 * abs(power)
            or abs(power) > 30
        ):
            return None
        distance, left = map(self._distance, (self._ordered, self._ordered / 10.0**power))
        fits = left < distance / 2 or (distance > 0.9 and abs(change - power) < 0.1)
        # So exact a coincidence is evidence too, which a short table needs.
        needed = SURPRISING / (3 if abs(power) > 1 and distance > 0.7 else 1)
        return 10.0**power if fits and self._surprise(distance) >= needed else None

    def _moved(self) -> Shift | None:
        distance = self._distance(self._ordered)
        if distance < MODERATE:
            return None
        known = self._known
        factor = math.exp(size_of(self._ordered) - known.size)
        is_rescaled = not 1 / MIN_FACTOR < factor < MIN_FACTOR
        is_large = distance >= LARGE or is_rescaled
        # A steady trend carries the next delivery about as far again. It is allowed twice that.
        reach = 2 * abs(known.trend) * (known.cuts[-1] - known.cuts[0])
        is_in_reach = abs(np.median(self._ordered) - known.median) <= reach and not is_rescaled
        clustering = math.inf if abs(known.trend) >= TRENDING and is_in_reach else known.clustering
        if not (confidence := confidence_in(self._surprise(distance), clustering, is_large)):
            return None
        if is_rescaled and self._distance(self._ordered / factor) < distance / 2:
            reason = (
                f"The values are about {_times(factor)} the earlier delivery's: {self._medians}."
            )
            return Shift(confidence, "Another scale", reason)
        cuts = np.array(known.cuts)
        below, up_to = shares_at(cuts, self._ordered)
        sides = [
            ("below", below, np.array(known.below)),
            ("above", 1 - up_to, 1 - np.array(known.up_to)),
        ]
        side, now, before = max(sides, key=lambda each: np.abs(each[1] - each[2]).max())
        at = np.abs(now - before).argmax()
        reason = (
            f"Of the values{' other than 0' * bool(known.zeros)}, {percent(now[at])} are {side} "
            f"{figure(cuts[at])}, against {percent(before[at])} in the earlier delivery; "
            f"{self._medians}."
        )
        return Shift(confidence, "Another distribution", reason)

    def _zeros(self) -> Shift | None:
        known, zeros = self._known, int((self._drawn.numbers == 0).sum())
        totals = known.zeros + known.count, zeros + len(self._ordered)
        before, now = known.zeros / totals[0], zeros / max(1, totals[1])
        surprise = surprise_of_shares(known.zeros, totals[0], zeros, totals[1])
        is_large = now - before >= LARGE or now > 10 * before
        if now - before < 0.15 or not (
            confidence := confidence_in(surprise, known.clustering, is_large)
        ):
            return None
        reason = shares_compared(now, "are 0", before)
        return Shift(confidence, "More zeros", reason)

    def _far(self) -> Shift | None:
        known, count = self._known, len(self._ordered)
        far = int(known.lie_far(self._ordered).sum())
        if far / count < max(0.02, 5 * known.far):
            return None
        surprise = surprise_of_shares(known.far * known.count, known.count, far, count)
        # Runs of like rows do not leave the range, but a trend does.
        clustering = known.clustering if abs(known.trend) > 0.7 else 1
        if not (confidence := confidence_in(surprise, clustering, far / count >= 0.05)):
            return None
        low, high = (figure(float(f"{x:.3g}")) for x in (known.cuts[0], known.cuts[-1]))
        reason = (
            f"Of the values, {percent(far / count)} lie far outside the earlier delivery's usual "
            f"range, which was {low} to {high}."
        )
        return Shift(
            confidence, "Far from the earlier range", reason, known.lie_far(self._column.numbers)
        )

    def _in_groups(self, groupings: Mapping[str, Categories]) -> Iterator[tuple[float, Shift]]:
        for by, before in self._known.by_group.items():
            if by not in groupings:
                continue
            groups = groups_in(self._sample[by], groupings[by])
            now = GroupSizes.of(self._drawn.numbers, groups, len(before.counts))
            if not (odd := _odd_group(before, now)):
                continue
            group, change, surprise = odd
            rows = groups_in(self._table[by], groupings[by]) == group
            name = self._table[by].text_at(np.flatnonzero(rows)[:1])[0].as_py()
            typical, was = (figure(float(f"{math.exp(s.means[group]):.2g}")) for s in (now, before))
            reason = (
                f"Where {by} is {quoted(name)}, the values are about {_times(math.exp(change))} "
                f"the earlier delivery's: typically {typical}, against {was}."
            )
            rows &= ~self._column.missing
            yield surprise, Shift("likely", "Another scale in one group", reason, rows)


def _calendar_digits(numbers: Numbers) -> int:
    """Return 4, 6 or 8 for numbers such as 2031, 203103 and 20310304, and 0 for any others."""
    for digits, unit in ((4, 1), (6, 100), (8, 10_000)):
        if numbers.is_whole and 1900 < numbers.cuts[0] / unit <= numbers.cuts[-1] / unit < 2100:
            return digits
    return 0


def _odd_group(before: GroupSizes, now: GroupSizes) -> tuple[int, float, float] | None:
    """Find the group whose amounts changed by a factor that neither their own scatter nor the other
    groups' changes explain. Return it, with the factor's logarithm and the surprise."""
    counts, means, deviations = (
        np.array([getattr(before, part), getattr(now, part)])
        for part in ("counts", "means", "deviations")
    )
    shared = np.flatnonzero((counts > 0).all(axis=0))
    if len(shared) < 2:
        return None
    counts, deviations = counts[:, shared], deviations[:, shared]
    changes, freedom = (means[1] - means[0])[shared], counts - 1
    squares = (freedom * deviations**2).sum(axis=0)
    pooled = squares.sum() / max(1, freedom.sum())
    # A small group's own scatter is a poor estimate, so it borrows that of all groups.
    variances = (squares + 4 * pooled) / (freedom.sum(axis=0) + 4) * (1 / counts).sum(axis=0)
    group = int((changes**2 / (variances + 0.01)).argmax())
    others, change = np.delete(changes, group), float(changes[group])
    excess = change - np.average(others, weights=1 / (np.delete(variances, group) + 0.01))
    between = (1.48 * np.median(np.abs(others - np.median(others)))) ** 2
    between = max(0, between - np.median(np.delete(variances, group)))
    degrees = freedom.sum() or len(others) - 1
    # This is the tail of Student's t, nearly.
    surprise = (
        degrees / 2 * math.log1p(excess**2 / (variances[group] + between + 0.01) / max(1, degrees))
    )
    # A lone value from a wide scatter is an outlier, and says nothing of its group.
    if counts[:, group].min() < FEW_ROWS and pooled + between > STEADY**2:
        return None
    is_large = min(abs(change), abs(excess)) >= math.log(MIN_FACTOR)
    if is_large and surprise >= SURPRISING + math.log(len(shared)):
        return int(shared[group]), change, surprise
    return None


def _times(factor: float) -> str:
    size = figure(float(f"{max(factor, 1 / factor):.2g}"))
    return f"{size} times" if factor > 1 else f"1/{size} of"
