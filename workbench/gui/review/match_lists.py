"""The keys of a join, listed by what became of them. This module does not use Qt."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from workbench.compute.grouping import Grouping
from workbench.history.editing import table_before
from workbench.history.history import History
from workbench.history.revision import Entry
from workbench.table.arrays import Ints, to_mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.joins.compared_columns import Compared
from workbench.transform.joins.join import KeyedStep, as_keyed
from workbench.transform.joins.similar_rows import SimilarRows

# What is `unused` is in the second table, and the rest in this one.
Fate = Literal["doubtful", "unmatched", "matched", "unused"]


@dataclass(frozen=True, eq=False)
class MatchLists:
    entry: Entry
    step: KeyedStep
    # The table as it was before the step.
    table: Table
    compared: list[Compared]
    # It is None for a join on equal keys.
    similar: SimilarRows | None
    # The rows of each fate, grouped by key.
    keys: dict[Fate, Grouping]

    @classmethod
    def of(cls, history: History, entry: Entry, step: KeyedStep) -> MatchLists:
        table, similar = table_before(history, entry), None
        if step.on:
            keys = step.join_keys(table, entry.learned)
            compared = [Compared((here,), (there,)) for here, there in step.key_columns(table)]
            lost = np.flatnonzero(keys.partners == 0)
            lists: dict[Fate, Grouping] = {"unmatched": Grouping.of(keys.here[lost], lost)}
        else:
            similar = step.similar_rows(table, entry.learned)
            keys, compared = similar.keys(), list(similar.compared)
            is_lost = (keys.partners == 0) & ~similar.is_doubtful

            def ranked(rows: Ints, sign: int) -> Grouping:
                rows = rows[np.argsort(sign * similar.probabilities[rows], kind="stable")]
                return Grouping.of(similar.linker.here[rows], rows)

            # Each list starts with what is likeliest to belong in another.
            lists = {
                "doubtful": ranked(np.flatnonzero(similar.is_doubtful), -1),
                "unmatched": ranked(np.flatnonzero(is_lost), -1),
                "matched": ranked(np.flatnonzero(keys.partners), 1),
            }
        lists["unused"] = Grouping.of(keys.there[keys.unused], keys.unused)
        return cls(entry, step, table, compared, similar, lists)

    def columns(self, is_there: bool) -> list[Column]:
        return [c for each in self.compared for c in (each.there if is_there else each.here)]

    def found_there(self, text: str) -> Ints:
        """Return a row of each record of the second table that holds all of these words."""
        assert self.similar is not None
        found = np.ones(len(self.step.table.table), bool)
        for word in text.split():
            found &= np.logical_or.reduce(
                [
                    to_mask(pc.match_substring(c.distinct, word, ignore_case=True))[c.codes]
                    for c in self.columns(is_there=True)
                ]
            )
        rows = np.flatnonzero(found)
        return Grouping.of(self.similar.linker.there[rows], rows).firsts


def keyed_steps(entries: Iterable[Entry]) -> list[tuple[Entry, KeyedStep]]:
    return [(entry, step) for entry in entries if (step := as_keyed(entry.step))]


def text_of(columns: Sequence[Column], row: int, joiner: str = " ") -> str:
    return joiner.join(filter(None, (c.text_at(np.array([row]))[0].as_py() for c in columns)))
