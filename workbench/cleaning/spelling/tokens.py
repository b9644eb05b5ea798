"""Splitting a column's lists into their items, and joining them again."""

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.spelling.terms import Terms
from workbench.compute.grouping import commonest, totals
from workbench.compute.list_syntax import Lists
from workbench.table.arrays import Array, Ints, joined
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.text import case_folded


class Tokens:
    """The items of all distinct values, end to end. The arrays have one entry per item."""

    def __init__(self, column: Column, separator: str) -> None:
        self._lists = Lists.of(
            pc.if_else(column.distinct_missing, "", column.distinct_tidy), separator
        )
        self.owners = self._lists.owners
        written = Cells.of(self._lists.items)
        bare = pc.utf8_trim(written.values, " ")
        term = Cells.of(case_folded(bare)).codes
        uses = totals(written.codes, column.counts[self.owners], len(term))
        usual = commonest(term, uses)
        self.term_of: Ints = term[written.codes]
        self.terms = Terms.of(bare.take(usual), totals(term, uses, len(usual)))
        self.first_owners = self.owners[np.unique(self.term_of, return_index=True)[1]]

    def rewritten(self, items: Ints, new: Array, place_of_term: Ints) -> Array:
        """Respell these items, given in ascending order, and return the lists that they are in."""
        changed = np.zeros(len(self.owners), bool)
        changed[items] = True
        parts = pc.extract_regex(
            self._lists.items.take(items), r"(?s)^(?P<lead> *).*?(?P<tail> *)$"
        )
        new = new.take(place_of_term[self.term_of[items]])
        whole = self._lists.rewritten(
            changed, joined(parts.field("lead"), new, parts.field("tail"))
        )
        return whole.take(self.owners[items])
