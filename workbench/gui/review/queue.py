"""The order in which problems are reviewed. This module does not use Qt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from workbench.engine.finding import Finding, Flagged
from workbench.engine.verdicts import are_duplicates
from workbench.gui.state.problems import Hit
from workbench.gui.state.sheet import Sheet
from workbench.table.arrays import Ints

# Longer lists of cells are gone through as the check gave them, so that no key waits for a sort.
MAX_SORTED = 5_000


@dataclass(frozen=True)
class ReviewQueue:
    """The open problems among the cells shown: finding by finding, the most probable first."""

    findings: list[Finding]
    sheet: Sheet
    # It tells whether a hit was decided so recently that the findings still hold it.
    is_decided: Callable[[Hit], bool]

    def rest_of_finding(self, hit: Hit, direction: int = 1) -> Hit | None:
        parts = hit.finding.flagged[::direction]
        later = parts[parts.index(hit.part) + 1 :]
        others = (other for part in later for other in self._hits(hit.finding, part, direction))
        return next(chain(self._hits(hit.finding, hit.part, direction, hit), others), None)

    def first_of(self, findings: list[Finding], direction: int = 1) -> Hit | None:
        """Return the first open hit of these findings; going backwards, its finding's last."""
        parts = ((finding, part) for finding in findings for part in finding.flagged[::direction])
        return next((hit for each in parts for hit in self._hits(*each, direction)), None)

    def beyond(self, finding: Finding, direction: int) -> list[Finding]:
        """Return the findings after this one, wrapping round at the end and back to it."""
        ordered = self.findings[::direction]
        start = ordered.index(finding) + 1 if finding in ordered else 0
        return ordered[start:] + ordered[:start]

    def _hits(
        self, finding: Finding, part: Flagged, direction: int, after: Hit | None = None
    ) -> Iterator[Hit]:
        if part.column and part.column not in self.sheet.column_numbers:
            candidates: Iterator[int] = iter([])
        elif part.rows is None:
            candidates = iter([] if after else [0])
        else:
            order = self._order(part, part.rows)[::direction]
            if after:
                order = order[int((order == after.index).argmax()) + 1 :]
                if part.groups is not None and are_duplicates(finding, part):
                    order = order[part.groups[order] != part.groups[after.index]]
            candidates = self._shown_among(part.rows, order)
        hits = (Hit(finding, part, index) for index in candidates)
        return (hit for hit in hits if not self.is_decided(hit))

    def _order(self, part: Flagged, rows: Ints) -> Ints:
        if len(part) > MAX_SORTED:
            return np.arange(len(part))
        places = self.sheet.rows.find(rows)
        if part.groups is not None:
            # A group is met at its last row, which is the repeat and not the original.
            return np.lexsort((-places, part.groups))
        if part.probabilities is None:
            return places.argsort()
        # Cells that are about as probable go down the rows, so that the grid does not leap about.
        return np.lexsort((places, -part.probabilities.round(1)))

    def _shown_among(self, rows: Ints, order: Ints) -> Iterator[int]:
        """The next one is nearly always close, so ever longer stretches are looked at."""
        size = 64
        while len(order):
            stretch, order, size = order[:size], order[size:], size * 8
            yield from map(int, stretch[self.sheet.rows.find(rows[stretch]) >= 0])
