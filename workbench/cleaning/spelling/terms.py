"""A column's vocabulary: its distinct values, its list items or its words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from workbench.table.arrays import Array, Floats, Ints

Evidence: TypeAlias = dict[str, ArrayLike]


@dataclass(frozen=True, eq=False)
class Terms:
    """Terms that differ in more than letter case, or a sample of them."""

    text: Array  # the commonest way of writing each
    counts: Ints
    weights: Floats  # how many terms of the whole vocabulary each stands for

    @classmethod
    def of(cls, text: Array, counts: Ints) -> Terms:
        return cls(text, counts, np.ones(len(counts)))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def rows(self) -> Floats:
        return self.counts * self.weights

    def share(self, amounts: ArrayLike, by_rows: bool = False) -> float:
        """Average something over the terms, or over their rows."""
        weights = self.rows if by_rows else self.weights
        return float((weights * np.asarray(amounts)).sum() / weights.sum())
