"""Drift in a column of categories: new ones, vanished ones, and another mix."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.cleaning.drift.profile import MAX_CATEGORIES, Categories, numbered_shape
from workbench.cleaning.drift.significance import (
    SURPRISING,
    Shift,
    confidence_in,
    percent,
    surprise_of_shares,
)
from workbench.compute.categories import labels_of
from workbench.compute.grouping import ColumnGrouping
from workbench.engine.finding import Confidence
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.dates import are_month_names
from workbench.wording import counted, listed, quoted

# Where more of the rows than this had a rare value, as among names, new values are usual.
MAX_RARE = 0.1
# A list is closed if each of its categories had this many rows, so that even one new row is news.
WELL_KNOWN = 5
MODERATE, LARGE = 0.15, 0.3
# In a longer list than this, as of suppliers, a few come and go with every delivery. That is
# turnover as long as they have less than this share of the rows, and none has half of that.
SHORT_LIST, TURNOVER = 30, 0.2


def category_shifts(column: Column, known: Categories, filled_before: int) -> Iterator[Shift]:
    if known.rare > MAX_RARE * filled_before or len(column.counts) > 100 * MAX_CATEGORIES:
        return
    if not len(labels := labels_of(column)):
        return
    places = known.places_of(labels)
    comparison = _Comparison(labels, places, known, filled_before)
    if comparison.moves_on():
        return
    changes = list(filter(None, [comparison.new(), comparison.vanished()]))
    yield from changes
    if all(shift.confidence == "possible" for shift in changes) and (mix := comparison.mix()):
        yield mix


class _Comparison:
    def __init__(self, labels: ColumnGrouping, places: Ints, known: Categories, total: int) -> None:
        self._labels, self._places, self._known = labels, places, known
        self._before, self._of_before = np.array(known.counts), total
        self._now = np.bincount(places + 1, labels.counts, len(known.counts) + 1)[1:]
        self._of_now = int(labels.counts.sum())
        # The more categories there are, the likelier that one of them strays by chance.
        self._allowance = math.log(len(known.counts))
        # A file that is sorted by a column still has the same categories, unless others took over.
        self._is_renewed = self._now.sum() <= 0.5 * self._of_now
        self._clustering = known.clustering if self._is_renewed else 1

    def moves_on(self) -> bool:
        """Whether the column names a period or a batch, and this delivery has the next ones."""
        # Periods need not end where deliveries do, so two may have one in common.
        if are_month_names(self._labels.text()):
            return True
        if not self._is_renewed:
            return False
        new = np.flatnonzero(self._places < 0)
        text, shape = self._labels.text(new), self._known.shape
        return bool(shape) and numbered_shape(text, self._labels.counts[new]) == shape

    def new(self) -> Shift | None:
        counts, new = self._labels.counts, self._places < 0
        if not new.any():
            return None
        rows = int(counts[new].sum())
        # A recipe does not list its rare categories, and some were rare only by chance.
        unlisted = self._of_before - self._before.sum()
        due = self._known.rare + unlisted
        together = self._surprise(due, rows) * (rows / self._of_now > due / self._of_before)
        due, most = min(unlisted, WELL_KNOWN), counts[new].max()
        is_more = most / self._of_now > due / self._of_before
        largest = self._surprise(due, most) * is_more - self._allowance
        shares = counts[new] / self._of_now
        confidence = self._graded(max(together, largest), shares)
        is_closed = not self._known.rare and self._before.min() >= WELL_KNOWN
        if not confidence and is_closed and not self._labels.column.meaning.is_quantity:
            is_news = most >= WELL_KNOWN and not self._is_turnover(shares)
            confidence = "likely" if is_news else "possible"
        if not confidence:
            return None
        order = np.flatnonzero(new)[np.argsort(-counts[new], kind="stable")]
        names = listed(map(quoted, self._labels.text(order).to_pylist()))
        earlier = "few or none" if unlisted else "none"
        reason = (
            f"{names} {'has' if len(order) == 1 else 'have'} {counted(rows, 'row')} "
            f"({percent(rows / self._of_now)}), and had {earlier} in the earlier delivery."
        )
        return Shift(confidence, "New categories", reason, self._rows_with(new))

    def vanished(self) -> Shift | None:
        surprises = np.array([self._surprise(count, 0) for count in self._before]) - self._allowance
        gone = np.flatnonzero((self._now == 0) & (surprises >= SURPRISING))
        shares = self._before[gone] / self._of_before
        if not len(gone) or not (confidence := self._graded(surprises[gone].max(), shares)):
            return None
        names = counted(len(gone), "category", "categories")
        if self._known.names:
            order = gone[np.argsort(-self._before[gone], kind="stable")]
            names = listed(quoted(self._known.names[place]) for place in order)
        share = percent(shares.sum())
        reason = f"{names} had {share} of the earlier delivery's rows, and none of these."
        return Shift(confidence, "Vanished categories", reason)

    def mix(self) -> Shift | None:
        was, now = self._before / self._of_before, self._now / self._of_now
        surprises = np.array(list(map(self._surprise, self._before, self._now))) - self._allowance
        with np.errstate(divide="ignore"):
            folds = np.where(now > 0, np.exp(np.abs(np.log(now / was))), 1)
        # A small category that grows severalfold matters as much as a large one that moves a lot.
        change = (
            np.abs(now - was) * np.where(folds >= 4, 3, 1) * (now > 0) * (surprises >= SURPRISING)
        )
        if change[place := int((change + 1e-9 * now).argmax())] < MODERATE:
            return None
        confidence = confidence_in(surprises[place], self._known.clustering, change[place] >= LARGE)
        name = self._labels.text(np.flatnonzero(self._places == place))[0].as_py()
        reason = (
            f"{quoted(name)} has {percent(now[place])} of the rows, "
            f"and had {percent(was[place])} in the earlier delivery."
        )
        return Shift(confidence, "Another mix of categories", reason) if confidence else None

    def _surprise(self, before: float, now: float) -> float:
        return surprise_of_shares(before, self._of_before, now, self._of_now)

    def _graded(self, surprise: float, shares: Floats) -> Confidence | None:
        """Grade the coming or going of categories that have these shares of the rows."""
        if self._is_turnover(shares):
            return None
        return confidence_in(surprise, self._clustering, shares.sum() >= 0.01)

    def _is_turnover(self, shares: Floats) -> bool:
        is_long = len(self._before) > SHORT_LIST
        return bool(is_long and shares.sum() < TURNOVER and shares.max() < TURNOVER / 2)

    def _rows_with(self, marked: Mask) -> Mask:
        return np.asarray(np.append(marked, False)[self._labels.of_rows])
