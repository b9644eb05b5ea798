"""Validation of a candidate: is it a dependency with a few errors, or only a correlation?"""

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.compute.grouping import sorted_set, totals
from workbench.table.arrays import Floats, Ints, Mask

# However short the table, this many exceptions are allowed.
ALWAYS_ALLOWED = 2
# A vote fills a gap only if equally clear votes predict this share of the known cells.
FILL_ACCURACY = 0.9
_MAJORITY_BANDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)


def exception_rate(tally: Contingency, key_columns: int, table_columns: int) -> float | None:
    """Return the share of rows that violate the dependency, or None if it does not hold. Typos of
    the right value do not count as violations."""
    counted = (tally.size > 1) & ~_sentinel_groups(tally)
    tests = int((tally.size - 1)[counted].sum())
    votes = tally.votes * counted[tally.group]
    rivals = votes[tally.dissents & tally.established[tally.value]].sum()
    outvoted = votes[tally.dissents].sum()
    if not tests or rivals > max(ALWAYS_ALLOWED, 0.15 * tests) or outvoted > 0.35 * tests:
        return None
    # Two columns split the rows so finely that they seem to determine anything.
    if key_columns > 1 and tests < 0.65 * tally.size.sum():
        return None
    votes = np.where(tally.garbled, 0, votes)
    dissent = votes * tally.dissents
    shares = totals(tally.value, votes, len(tally.target)) / votes.sum()
    allowed = _tolerated_rate(tally, key_columns, shares)
    largest = tally.size.argmax()
    elsewhere = tests - tally.size[largest] * counted[largest]
    within = (
        (rivals, allowed * tests),
        (dissent.sum(), 2 * allowed * tests),
        # Neither one huge group nor one recurring exception may disguise a mere correlation.
        (dissent[tally.group != largest].sum(), 2 * allowed * elsewhere),
        (totals(tally.value, dissent, len(shares)).max(), min(allowed, 0.05) * tests),
    )
    if any(count > max(ALWAYS_ALLOWED, limit) for count, limit in within):
        return None
    # The key must do far better than always guessing the commonest value.
    if dissent.sum() > 0.22 * (1 - shares.max()) * votes.sum() or _often_split(tally, dissent):
        return None
    agreed = counted & (tally.top > 1)
    surprise = -((tally.top[agreed] - 1) * np.log(shares[tally.winner[agreed]])).sum()
    by_luck = dissent.sum() * np.log(tests / max(1, dissent.sum())) + 2 * np.log(table_columns) + 3
    return float(dissent.sum() / tests) if surprise >= by_luck and agreed.sum() > 1 else None


def _sentinel_groups(tally: Contingency) -> Mask:
    """Mark the groups whose key is a sentinel, such as “unknown”, that gathers unrelated rows."""
    mixed = (tally.size >= 8) & (tally.top < 0.6 * tally.size)
    few = (
        mixed.sum() <= 0.1 * (tally.size >= 4).sum()
        and tally.size[mixed].sum() <= 0.05 * tally.size.sum()
    )
    return np.asarray(mixed & few)


def _tolerated_rate(tally: Contingency, key_columns: int, shares: Floats) -> float:
    """Return the tolerated violation rate. It is lower for few values, which often correlate."""
    if key_columns > 1 or np.count_nonzero(tally.top > 1) < 5:
        return 0.015
    if shares.max() >= 0.6:
        return 0.025
    if tally.target.column.meaning.is_quantity:
        return 0.05
    values = np.count_nonzero(tally.established)
    scattered = evenly_scattered(tally)
    many = values >= 10 and shares.max() < 0.4 and scattered is not False
    return (0.05, 0.1, 0.15)[int(many) + int(values >= 4 and bool(scattered))]


def evenly_scattered(tally: Contingency) -> bool | None:
    """Test violations for overdispersion: errors strike all groups alike, real exceptions do not.
    The result is None where the groups are too small or too few to tell."""
    dissent = tally.votes * (tally.dissents & tally.established[tally.value])
    large = (tally.size >= 8) & ~_sentinel_groups(tally)
    if large.sum() < 8 or not dissent.any():
        return None
    size, struck = tally.size[large], totals(tally.group, dissent, len(large))[large]
    rate = np.clip(struck.sum() / size.sum(), 1e-9, 0.99)
    spread = (np.square(struck - rate * size) / (size * rate * (1 - rate))).mean()
    # Some errors happen to give the right value, so the rates never agree exactly.
    return bool(spread <= 1.8 + 0.05 * rate * size.mean())


def favours_the_mode(tally: Contingency) -> bool:
    """Whether violations lead to the commonest value but seldom away from it, unlike errors. They
    then have a cause, as when some rows give the country of the head office."""
    dissent = tally.votes * (tally.dissents & tally.established[tally.value])
    commonest = tally.target.counts.argmax()
    theirs = (tally.winner == commonest) & (tally.size > 1)
    expected = dissent.sum() * tally.size[theirs].sum() / max(1, tally.size[tally.size > 1].sum())
    towards = dissent[tally.value == commonest].sum()
    away = dissent[theirs[tally.group]].sum()
    return bool(expected >= 4 and 4 * away < expected and 2 * towards > dissent.sum())


def _often_split(tally: Contingency, dissent: Ints) -> bool:
    split = (dissent >= 0.2 * tally.size[tally.group]) & (
        dissent >= 3 - (tally.size[tally.group] < 8)
    )
    return bool(len(sorted_set(tally.group[split])) > 0.1 * np.count_nonzero(tally.size >= 4))


def reliable_groups(tally: Contingency) -> Mask:
    """Mark the groups whose vote is reliable, by leave-one-out accuracy among equally clear votes.
    This serves dependencies that hold only in part: most counties lie in one state, but not all."""

    def band(top: Ints, size: Ints) -> Ints:
        return np.asarray(2 * np.digitize(top / (size + 1), _MAJORITY_BANDS) + (top == size))

    bands = band(
        tally.top[tally.group] - ~tally.dissents, (tally.size[tally.group] - 1).clip(min=0)
    )
    tried = totals(bands, tally.votes, 2 * len(_MAJORITY_BANDS) + 2)
    right = totals(bands, tally.votes * ~tally.dissents, len(tried))
    reliable = right >= FILL_ACCURACY * (tried + 3)
    return np.asarray(reliable[band(tally.top, tally.size)] & (2 * tally.top > tally.size))
