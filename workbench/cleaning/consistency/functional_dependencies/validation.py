"""Telling a dependency with some slips from a mere tendency."""

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.compute.grouping import sorted_set, totals
from workbench.table.arrays import Floats, Ints, Mask

# However short the table, this many exceptions are allowed.
FEW = 2
# A vote fills a gap if votes as clear as it foretell this share of the filled cells.
FILL_ACCURACY = 0.9
_CLARITIES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)


def exception_rate(tally: Contingency, key_columns: int, table_columns: int) -> float | None:
    """The share of rows that break the dependency, or None if it does not hold. Mangled copies
    of the right value are no exceptions."""
    counted = (tally.size > 1) & ~_placeholders(tally)
    tests = int((tally.size - 1)[counted].sum())
    votes = tally.votes * counted[tally.group]
    rivals = votes[tally.dissents & tally.established[tally.value]].sum()
    if not tests or rivals > max(FEW, 0.15 * tests) or votes[tally.dissents].sum() > 0.35 * tests:
        return None
    # Two columns together single out so many rows that they seem to settle anything.
    if key_columns > 1 and tests < 0.65 * tally.size.sum():
        return None
    votes = np.where(tally.damaged, 0, votes)
    dissent = votes * tally.dissents
    shares = totals(tally.value, votes, len(tally.target)) / votes.sum()
    allowed = _allowed(tally, key_columns, shares)
    largest = tally.size.argmax()
    elsewhere = tests - tally.size[largest] * counted[largest]
    within = (
        (rivals, allowed * tests),
        (dissent.sum(), 2 * allowed * tests),
        # Neither one huge group nor one recurring exception may hide a tendency.
        (dissent[tally.group != largest].sum(), 2 * allowed * elsewhere),
        (totals(tally.value, dissent, len(shares)).max(), min(allowed, 0.05) * tests),
    )
    if any(count > max(FEW, limit) for count, limit in within):
        return None
    # The key must do far better than always guessing the commonest value.
    if dissent.sum() > 0.22 * (1 - shares.max()) * votes.sum() or _often_split(tally, dissent):
        return None
    agreed = counted & (tally.top > 1)
    surprise = -((tally.top[agreed] - 1) * np.log(shares[tally.winner[agreed]])).sum()
    by_luck = dissent.sum() * np.log(tests / max(1, dissent.sum())) + 2 * np.log(table_columns) + 3
    return float(dissent.sum() / tests) if surprise >= by_luck and agreed.sum() > 1 else None


def _placeholders(tally: Contingency) -> Mask:
    """A key such as “unknown” gathers rows that have nothing in common."""
    mixed = (tally.size >= 8) & (tally.top < 0.6 * tally.size)
    few = (
        mixed.sum() <= 0.1 * (tally.size >= 4).sum()
        and tally.size[mixed].sum() <= 0.05 * tally.size.sum()
    )
    return np.asarray(mixed & few)


def _allowed(tally: Contingency, key_columns: int, shares: Floats) -> float:
    """Columns with few values go together for many reasons; with many, only by definition."""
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
    """Slips strike all groups alike. Real exceptions gather in some and spare the others.
    None where the groups are too small or too few to tell."""
    dissent = tally.votes * (tally.dissents & tally.established[tally.value])
    large = (tally.size >= 8) & ~_placeholders(tally)
    if large.sum() < 8 or not dissent.any():
        return None
    size, struck = tally.size[large], totals(tally.group, dissent, len(large))[large]
    rate = np.clip(struck.sum() / size.sum(), 1e-9, 0.99)
    spread = (np.square(struck - rate * size) / (size * rate * (1 - rate))).mean()
    # Slips in some values spell the right one, so the rates never agree exactly.
    return bool(spread <= 1.8 + 0.05 * rate * size.mean())


def spares_the_commonest(tally: Contingency) -> bool:
    """Slips would strike the rows of the commonest value too. Exceptions that only ever lead to
    it have a cause, as when some rows give the country of the head office."""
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


def clear_enough(tally: Contingency) -> Mask:
    """The groups that can be trusted where the dependency holds only for some: most counties lie
    in one state, though some names recur. Each row in turn is hidden and foretold by its group."""

    def band(top: Ints, size: Ints) -> Ints:
        return np.asarray(2 * np.digitize(top / (size + 1), _CLARITIES) + (top == size))

    bands = band(
        tally.top[tally.group] - ~tally.dissents, (tally.size[tally.group] - 1).clip(min=0)
    )
    tried = totals(bands, tally.votes, 2 * len(_CLARITIES) + 2)
    right = totals(bands, tally.votes * ~tally.dissents, len(tried))
    reliable = right >= FILL_ACCURACY * (tried + 3)
    return np.asarray(reliable[band(tally.top, tally.size)] & (2 * tally.top > tally.size))
