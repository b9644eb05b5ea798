"""The items of a column's lists, or the words of its values, and putting them together again."""

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.spelling.terms import Terms
from workbench.compute.grouping import commonest, totals
from workbench.compute.list_syntax import Lists
from workbench.compute.text_patterns import has
from workbench.table.arrays import NO_TEXT, Array, Ints, Mask, joined
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.text import case_folded, recased

_AROUND_WORDS = " .,;:!?()[]\"'"


class Pieces:
    """Arrays run along all pieces of all distinct values."""

    def __init__(self, column: Column, separator: str) -> None:
        self._padding = _AROUND_WORDS if separator == " " else " "
        text = pc.if_else(column.distinct_missing, "", column.distinct_tidy)
        self._lists = (Lists.plain if separator == " " else Lists.of)(text, separator)
        self.owners = self._lists.owners
        written = Cells.of(self._lists.items)
        bare = pc.utf8_trim(written.values, self._padding)
        if separator == " ":
            # House numbers and amounts are no words, and would make the vocabulary seem endless.
            bare = pc.if_else(has(bare, r"\pL"), bare, "")
        term = Cells.of(case_folded(bare)).codes
        uses = totals(written.codes, column.counts[self.owners], len(term))
        usual = commonest(term, uses)
        self.term_of: Ints = term[written.codes]
        self.terms = Terms(bare.take(usual), totals(term, uses, len(usual)))

    def rewritten(self, pieces: Ints, targets: Ints) -> Array:
        """The distinct values with these pieces (ascending) respelt; null for all others."""
        old = self._lists.items.take(pieces)
        edge = "".join(rf"\x{{{ord(mark):x}}}" for mark in self._padding)
        parts = pc.extract_regex(old, rf"(?s)^(?P<lead>[{edge}]*).*?(?P<tail>[{edge}]*)$")
        new = _cased_like(self.terms.text.take(targets), old)
        changed: Mask = np.zeros(len(self._lists.items), bool)
        changed[pieces] = True
        whole = self._lists.rewritten(
            changed, joined(parts.field("lead"), new, parts.field("tail"))
        )
        touched = np.bincount(self.owners[pieces], minlength=len(whole)) > 0
        return pc.if_else(touched, whole, NO_TEXT)


def _cased_like(new: Array, old: Array) -> Array:
    new = pc.if_else(pc.utf8_is_title(old), recased(new, "title"), new)
    new = pc.if_else(pc.utf8_is_upper(old), recased(new, "upper"), new)
    return pc.if_else(
        pc.and_(pc.utf8_is_lower(old), pc.utf8_is_title(new)), recased(new, "lower"), new
    )
