"""The spelling clusters that await a decision in a column, and the steps that merge them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.spelling.clustering import Misspellings, misspellings
from workbench.cleaning.spelling.spelling_check import spelling
from workbench.cleaning.spelling.words import cased_like
from workbench.compute.column_kinds import list_separator
from workbench.compute.list_items import items_of
from workbench.engine.scorer import POSSIBLE
from workbench.engine.step import Step
from workbench.engine.verdicts import Judged, folded
from workbench.table.arrays import Array, Ints, among, same, texts, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.text import case_folded
from workbench.table.verbatim import is_verbatim
from workbench.transform.edits import ReplaceValues
from workbench.transform.lists import RenameItems


@dataclass(frozen=True)
class Spelling:
    """One way of writing a whole value, an item of a list or a word."""

    text: str
    count: int
    is_word: bool
    is_likely: bool = False
    reason: str = ""


@dataclass(frozen=True)
class SpellingCluster:
    usual: Spelling
    variants: tuple[Spelling, ...]


def open_clusters(
    table: Table,
    column: Column,
    judged: Judged,
    most: int,
    first: str | None = None,
    at_least: float = POSSIBLE,
) -> tuple[list[SpellingCluster], int]:
    """Return at most `most` clusters, and how many there are in all. The cluster of the value
    `first` leads. The likely ones follow, those with the most cells first."""
    found = misspellings(column, table, at_least)
    spared = column.codes[_rows_judged_right(table, column, judged)]
    counts = (column.counts - np.bincount(spared, minlength=len(column.counts)))[found.distinct]
    kept = (counts > 0) & ~judged.told_apart(column.id, found.variants, found.targets)
    found, counts = found.taken(kept), counts[kept]
    cluster = Cells.of(case_folded(found.targets)).codes
    is_first = among(column.distinct.take(found.distinct), [first])
    cells, likely, wanted = (np.bincount(cluster, of) for of in (counts, found.likely, is_first))
    is_word = ~same(found.suggestions, found.targets) & (list_separator(column) is None)
    clusters = []
    for number in progress.track(np.lexsort((-cells, likely == 0, wanted == 0))[:most].tolist()):
        own = np.flatnonzero(cluster == number)
        clusters.append(_cluster(found.taken(own), counts[own], bool(is_word[own].any())))
    return clusters, len(cells)


def respelling(
    table: Table, column: Column, judged: Judged, wanted: Mapping[Spelling, str]
) -> list[Step]:
    """Make the steps that give each spelling its new text, except in cells judged to be right."""
    step: Step
    new_of = {old: new for old, new in wanted.items() if new != old.text}
    if separator := list_separator(column):
        if not (mapping := _matching(items_of(column, separator).text.unique(), new_of)):
            return []
        step = RenameItems(columns=(column.name,), separator=separator, mapping=mapping)
    else:
        if not (mapping := _reworded(column.distinct, new_of) | _matching(column.distinct, new_of)):
            return []
        step = ReplaceValues(columns=(column.name,), mapping=mapping)
    if not len(spared := _rows_judged_right(table, column, judged)):
        return [step]
    changed = column.cells.differences(step.apply(table, {})[column.name].cells)
    rows = changed[~np.isin(changed, spared)]
    if len(rows) == len(changed):
        return [step]
    return [step.changed(rows=tuple(table.rows.ids[rows].tolist()))] * bool(len(rows))


def _rows_judged_right(table: Table, column: Column, judged: Judged) -> Ints:
    return table.rows.positions(judged.rows_judged(spelling.__name__, column.id))


def _cluster(found: Misspellings, counts: Ints, is_word: bool) -> SpellingCluster:
    terms = Cells.of(case_folded(found.variants))
    firsts = np.unique(terms.codes, return_index=True)[1]
    variants = map(
        Spelling,
        found.variants.take(firsts).to_pylist(),
        np.bincount(terms.codes, counts).astype(int).tolist(),
        [is_word] * len(firsts),
        found.likely[firsts].tolist(),
        found.reasons.take(firsts).to_pylist(),
    )
    usual = Spelling(found.targets[0].as_py(), int(found.target_counts[0]), is_word)
    return SpellingCluster(usual, tuple(sorted(variants, key=lambda variant: -variant.count)))


def _matching(values: Array, new_of: Mapping[Spelling, str]) -> dict[str, str]:
    """Map each value to its spelling's new text, ignoring case and accents in the match."""
    place = pc.index_in(folded(values), folded(texts([old.text for old in new_of])))
    new = texts(list(new_of.values())).take(place)
    differs = to_mask(pc.not_equal(new, values))
    return dict(zip(*(side.filter(differs).to_pylist() for side in (values, new)), strict=True))


def _reworded(values: Array, new_of: Mapping[Spelling, str]) -> dict[str, str]:
    words = [(old.text, new) for old, new in new_of.items() if old.is_word]
    holding = np.zeros(len(values), bool)
    for word, _ in progress.track(words):
        holding |= to_mask(pc.match_substring(values, word, ignore_case=True))
    holding[holding] = ~is_verbatim(values.filter(holding))
    groups = "|".join(f"({re.escape(word)})" for word, _ in words)
    pattern = re.compile(rf"(?<![\w'’-])(?:{groups})(?![\w'’-])", re.I)
    reword = partial(
        pattern.sub, lambda found: cased_like(words[(found.lastindex or 1) - 1][1], found[0])
    )
    pairs = ((old, reword(old)) for old in values.filter(holding).to_pylist())
    return {old: new for old, new in pairs if new != old}
