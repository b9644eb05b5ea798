"""What is wrong with numbers that the scorer doubts, told from their strongest evidence."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.cleaning.explanatory_columns import NEARLY_ALL
from workbench.cleaning.flagging import corrected, emptying, repeated
from workbench.cleaning.outliers.bulk import is_customary_code, last_place, magnitude
from workbench.cleaning.outliers.detector import MIN_NUMBERS, Proposal
from workbench.cleaning.outliers.treatment import TreatOutliers
from workbench.cleaning.semantic.known_ranges import may_be_negative
from workbench.compute.distribution import Distribution
from workbench.engine.finding import Finding, Flagged, Kind
from workbench.engine.fix import Replacing, Restating
from workbench.engine.scorer import LIKELY, tempered, with_the_faint
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.numbers import write_numbers
from workbench.table.table import Table
from workbench.transform.edits import SetMissing
from workbench.wording import figure

MANY_EXTREMES = 4

Fault = Literal["code", "zero", "impossible", "outlier"]
Found = Iterator[tuple[Fault, Finding]]


class Suspects:
    """The doubted cells of one column. Each is reported once, as the first fault that fits it."""

    def __init__(self, table: Table, proposed: Proposal, weighed: Ints, probability: Floats):
        """`weighed` has, for each row, the place of the candidate that speaks for it, or -1."""
        self.table, self.proposed, self.bulk = table, proposed, proposed.bulk
        self.column = column = proposed.candidates.column
        self.rows = np.flatnonzero(weighed >= 0)
        self.weighed, self.codes = weighed[self.rows], column.codes[self.rows]
        self.probability, self.numbers = (
            probability[self.weighed],
            column.distinct_numbers[self.codes],
        )
        self.open = np.ones(len(self.rows), bool)
        left = column.counts - np.bincount(self.codes, minlength=len(column.counts))
        rest = column.distinct_numbers[(left > 0) & np.isfinite(column.distinct_numbers)]
        self.low, self.high = (float(rest.min()), float(rest.max())) if len(rest) else (0.0, 0.0)
        self.span = f"run from {figure(self.low)} to {figure(self.high)}"
        self.apart = (self.numbers < self.low) | (self.numbers > self.high)

    def findings(self) -> Found:
        is_as_written = not self.column.meaning.rescaled
        if is_as_written:
            yield from chain(self._gaps(), self._impossible(), self._moved_points())
        if self.bulk.size > MIN_NUMBERS:
            yield from chain(self._beside_a_constant() if is_as_written else (), self._outliers())

    def _evidence(self, name: str) -> Floats:
        return np.asarray(self.proposed.candidates.evidence[name])[self.weighed]

    def _claim(
        self, cells: Mask, kind: Kind, title: str, why: str
    ) -> Iterator[tuple[Mask, Finding]]:
        """Make a finding for each confidence of the marked cells that no other fault has taken."""
        cells, self.open = cells & self.open, self.open & ~cells
        for confidence, held in with_the_faint(self.probability * cells):
            if held.any():
                ids = self.table.rows.ids[self.rows[held]]
                flagged = Flagged(self.column.id, ids, probabilities=self.probability[held])
                yield held, Finding(kind, confidence, title, why, (flagged,))

    def _texts(self, cells: Mask) -> Array:
        return self.column.distinct_tidy.take(np.unique(self.codes[cells])).unique()

    def _corrected(self, finding: Finding, held: Mask, right: Array) -> Finding:
        flagged, steps = corrected(self.table, self.column, self.rows[held], right, None)
        flagged = replace(flagged, probabilities=self.probability[held])
        return replace(finding, flagged=(flagged,), fix=Replacing(*steps))

    def _gaps(self) -> Found:
        is_code = (self._evidence("is_code") > 0) | (self.numbers == 0)
        for code in np.unique(self.numbers[is_code & self.apart] + 0.0).tolist():
            own = f"{code:.12g} looks like a code for a missing value: the real values {self.span}."
            why = f"{code:.12g} stands apart from the real values, like a code for a missing one."
            title = f"Gaps written as {code:.12g}"
            for held, found in self._claim(self.numbers == code, "gap", title, why):
                values = tuple(sorted(self._texts(held).to_pylist()))
                step = SetMissing(columns=(self.column.name,), values=values)
                fix = (Restating if self._cannot_be_real(code) else Replacing)(step)
                blanks, reasons = repeated("", found.count), repeated(own, found.count)
                flagged = replace(found.flagged[0], suggestions=blanks, reasons=reasons)
                finding = replace(found, flagged=(flagged,), fix=fix, shared_cause=why)
                yield "code" if code else "zero", finding

    def _cannot_be_real(self, code: float) -> bool:
        """Whether this is a customary code that the column's name or sign rules out as a value. A
        price of -200 may be a refund, and one of 9999 a price."""
        if code != -1 and not is_customary_code(np.array(code)):
            return False
        if known := self.proposed.known:
            return not known.low <= code <= known.high
        largest = max(-self.low, self.high)
        if self.low < 0 or may_be_negative(self.column.name):
            return bool(code <= -999 and -code > 20 * largest)
        return bool(code <= -999 or (code <= -99 and -code > largest / 2))

    def _impossible(self) -> Found:
        known, negative = self.proposed.known, (self.numbers < 0) & (0 <= self.low < self.high)
        cells = known.excludes(self.numbers) if known else negative
        why = f"{known.fact if known else 'This is negative'}; the other values {self.span}."
        if known and _run_on(self.numbers[cells], known.high):
            self.probability = tempered(self.probability, cells)
        title = "Negative values" if negative[cells & self.open].all() else "Impossible values"
        for held, finding in self._claim(cells, "range", title, why):
            yield "impossible", replace(finding, offer=emptying(self.column, self._texts(held)))

    def _moved_points(self) -> Found:
        """Find the numbers that a power of ten makes typical, both in size and in precision."""
        if not self.open.any() or not self.bulk.log.deviation < 0.3:
            return
        places, numbers, own = self.bulk.places, self.numbers, last_place(self.numbers)
        distance = self.proposed.peers.magnitudes(self.rows) - magnitude(numbers)
        shift = np.maximum(np.rint(distance), places.at(0) - own)
        # One division of whole numbers gives the float nearest to the decimal result.
        digits, place = np.rint(numbers / 10.0**own), own + shift
        right = digits * 10.0 ** place.clip(min=0) / 10.0 ** (-place).clip(min=0)
        # A true extreme is as precise as the rest. An error has too many decimals, or too few.
        fits = np.where(distance > 0, own < places.at(0), (own > places.at(0.7)) & (shift < 0))
        fits &= (np.abs(distance) > 0.4) & (np.abs(distance - shift) < 5 * self.bulk.log.deviation)
        fits &= (right >= 0.9 * self.low) & (right <= 1.1 * self.high) & self.open
        if fits.any() and self.column.cells.is_text:
            # Moving the point of a 9M would only drop its letter.
            fits &= ~self.column.number_parts.abbreviated[self.codes]
        # Among many errors of other kinds, some fit by chance.
        fits &= 2 * fits.sum() >= self.open.sum()
        why = f"The other values {self.span}, and this fits them with its decimal point moved."
        for held, finding in self._claim(fits, "range", "Slipped decimal point", why):
            written = write_numbers(right[held], self.column.meaning)
            yield "outlier", self._corrected(finding, held, written)

    def _beside_a_constant(self) -> Found:
        bulk, usual = self.bulk, self.column.distinct_numbers == self.bulk.mode
        if bulk.is_constant and bulk.mode_count >= NEARLY_ALL * (bulk.size - len(self.rows)):
            text = self.column.distinct[int((self.column.counts * usual).argmax())].as_py()
            why = f"{bulk.mode_count:,} of the {bulk.size:,} values are {text}."
            cells = self.numbers != bulk.mode
            for held, finding in self._claim(cells, "outlier", "Unlike the usual value", why):
                yield "outlier", self._corrected(finding, held, pa.repeat(text, finding.count))

    def _outliers(self) -> Found:
        # Real tables have their few extremes, but seldom a crowd of them.
        is_few = (self.probability[self.open] >= LIKELY).sum() < MANY_EXTREMES
        self.probability = tempered(self.probability, is_few)
        score, jump, among_peers = map(self._evidence, ("score", "jump", "peer_score"))
        category, within = self.proposed.peers.category, ~self.apart | (score < 3)
        why = "The rows around it are close to one another, and far from this."
        in_series = within & (jump > np.fmax(2 * score, among_peers))
        found = list(self._claim(in_series, "outlier", "Break in the series", why))
        if category:
            why = f"Far from the values in the other rows with the same {category.name}."
            found += self._claim(
                within & (among_peers > score), "outlier", "Far from its peers", why
            )
        yield from (("outlier", finding) for _, finding in found)
        lower, upper = Distribution.of(self.column).quartiles()
        middle = f"half of them lie between {figure(lower)} and {figure(upper)}"
        why = f"Far from the other values: {middle if lower < upper else f'they {self.span}'}."
        has_fences = lower < upper and self.column.meaning.is_quantity
        for held, finding in self._claim(self.open, "outlier", "Far from the rest", why):
            ids = self.table.rows.ids[self.rows[held]]
            offer = TreatOutliers(columns=(self.column.name,)).limited_to(ids)
            yield "outlier", replace(finding, offer=offer if has_fences else None)


def _run_on(beyond: Floats, limit: float) -> bool:
    """Whether the values pass a limit without a break, as ages in months do that of years."""
    return len(np.unique(beyond[(beyond > limit) & (beyond < 1.2 * limit)])) >= MANY_EXTREMES
