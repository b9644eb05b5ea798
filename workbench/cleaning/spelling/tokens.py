"""Tokenising a column's values into list items or words, and joining them again."""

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


class Tokens:
    """The tokens of all distinct values, end to end. The arrays have one item per token."""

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

    def rewritten(self, tokens: Ints, targets: Ints) -> Array:
        """Respell these tokens, given in ascending order. Other values become null."""
        old = self._lists.items.take(tokens)
        edge = "".join(rf"\x{{{ord(mark):x}}}" for mark in self._padding)
        parts = pc.extract_regex(old, rf"(?s)^(?P<lead>[{edge}]*).*?(?P<tail>[{edge}]*)$")
        new = _cased_like(self.terms.text.take(targets), old)
        changed: Mask = np.zeros(len(self._lists.items), bool)
        changed[tokens] = True
        whole = self._lists.rewritten(
            changed, joined(parts.field("lead"), new, parts.field("tail"))
        )
        touched = np.bincount(self.owners[tokens], minlength=len(whole)) > 0
        return pc.if_else(touched, whole, NO_TEXT)


def _cased_like(new: Array, old: Array) -> Array:
    new = pc.if_else(pc.utf8_is_title(old), recased(new, "title"), new)
    new = pc.if_else(pc.utf8_is_upper(old), recased(new, "upper"), new)
    return pc.if_else(
        pc.and_(pc.utf8_is_lower(old), pc.utf8_is_title(new)), recased(new, "lower"), new
    )
