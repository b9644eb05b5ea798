"""Case variants: values that differ only in letter case, and the choice of a canonical one."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.spelling.typos import MIN_RATIO
from workbench.compute.grouping import commonest, totals
from workbench.compute.lexicon import folded, word_frequencies
from workbench.compute.text_patterns import has, has_among, lengths
from workbench.table.arrays import Array, Ints, Mask, overlaid, same, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.text import case_folded, composed, is_acronym, recased, value_shapes
from workbench.table.units import known_unit

SAMPLE_VALUES = 2_000
# This is the Zipf frequency of a word that everyone knows.
COMMON_WORD = 4.0
# This matches caps lock left on, a shift key held too long or by chance, and a shouted word.
_SLIPPED_SHIFT = (
    r"(^|\PL)\p{Ll}(\p{Lu}{4}|[AEIOU]\p{Lu})|\p{Lu}{2}\p{Ll}{2}|\p{Lu}{5}"
    r"|\p{Ll}\p{Lu}\p{Ll}\p{Lu}|\p{Lu}\p{Ll}{3,}\p{Lu}(\PL|$)"
)
_INNER_CAPITAL = r"\pL\p{Lu}|(^|\PL)\p{Ll}+/\p{Lu}"


class Casing(IntEnum):
    """A rank for a value's capitals, from the worst to those most worth keeping."""

    CARELESS = 0  # all small, all capitals, or a slip of the shift key
    PARTLY = 1  # Royal oak
    TITLE = 2  # Royal Oak
    USUAL = 3  # as the column writes its other values
    CHOSEN = 4  # McAllen, WFH, mmol/L, Bank of Korea


@dataclass(frozen=True)
class CaseVariants:
    """The canonical spelling of each of a column's distinct values."""

    best: Array  # the tidy value itself, where it has no variant
    # True where the best spelling is certainly no worse than the value's own.
    no_worse: Mask
    rows: Ints  # how many rows have the best spelling


def case_variants(column: Column) -> CaseVariants:
    tidy = composed(column.distinct_tidy)
    twinned, groups = _grouped(column, tidy)
    no_worse, best_rows = np.ones(len(tidy), bool), column.counts.copy()
    if not twinned.any():
        return CaseVariants(tidy, no_worse, best_rows)
    spellings = Cells.of(tidy.filter(twinned))
    text, rows = spellings.values, totals(spellings.codes, column.counts[twinned], 0)
    group = np.zeros(len(text), np.int64)
    group[spellings.codes] = np.unique(groups, return_inverse=True)[1]
    voters = ~twinned & ~column.distinct_missing
    sample = np.flatnonzero(voters)[:: int(voters.sum()) // SAMPLE_VALUES + 1]
    leaders = text.take(commonest(group, rows)[:SAMPLE_VALUES])
    best, safe = _best(text, rows, group, _usual_case(tidy.take(sample), leaders))
    no_worse[twinned], best_rows[twinned] = safe[spellings.codes], rows[best[spellings.codes]]
    return CaseVariants(
        overlaid(tidy, twinned, text.take(best[spellings.codes])), no_worse, best_rows
    )


def _grouped(column: Column, tidy: Array) -> tuple[Mask, Ints]:
    """Mark the values that have a case variant, and give each of those its group's number."""
    # Variants have shapes that differ only in case, which rules most values out at little cost.
    shapes = column.shapes
    folded_shapes = Cells.of(value_shapes(case_folded(shapes.values)))
    suspect = (folded_shapes.counts[folded_shapes.codes] > 1)[shapes.codes]
    suspect &= ~column.distinct_missing
    keys = Cells.of(case_folded(tidy.filter(suspect)))
    twinned = keys.counts[keys.codes] > 1
    suspect[suspect] = twinned
    return suspect, keys.codes[twinned]


def _usual_case(others: Array, leaders: Array) -> str:
    """Elect the column's usual case. Each distinct value has one vote, however common it is."""

    def votes(text: Array) -> Ints:
        upper, lower = to_mask(pc.utf8_is_upper(text)), to_mask(pc.utf8_is_lower(text))
        mixed = ~upper & ~lower & has(text, r"\p{Lu}")
        title, sentence = (same(text, recased(text, case)) for case in ("title", "sentence"))
        cases = (mixed, lower, upper, mixed & title & ~sentence, mixed & sentence & ~title)
        return np.array([case.sum() for case in cases])

    mixed, lower, upper, title, sentence = votes(others) * 3 + votes(leaders) * 2
    if max(lower, upper) > mixed:
        return "lower" if lower >= upper else "upper"
    return "sentence" if sentence > max(3, 2 * title) else "title"


def _best(text: Array, rows: Ints, group: Ints, usual_case: str) -> tuple[Ints, Mask]:
    """Return the best spelling of each one's group, and whether that is certainly no worse."""
    top = rows[commonest(group, rows)][group]
    upper = to_mask(pc.utf8_is_upper(text))
    titled = same(text, recased(text, "title")) & ~upper & ~to_mask(pc.utf8_is_lower(text))
    casings = _casings(text, upper, titled, usual_case)
    # A short word in capitals is an acronym or is shouted, and often only its rows can tell.
    short = has_among(text, upper & (usual_case != "upper"), r"^\p{Lu}{2,6}$")
    spelt_out = has_among(text, short, r"^[B-DF-HJ-NP-TV-XZ]+$")
    acronym = short.copy()
    acronym[short] = is_acronym(text.filter(short))
    casings[spelt_out | (acronym & (rows == top))] = Casing.CHOSEN
    rival = np.zeros(group.max() + 1, np.int64)
    np.maximum.at(rival, group[~upper], rows[~upper])
    shouted = ~acronym & (rival[group] >= MIN_RATIO * rows)
    unsure = short & (casings != Casing.CHOSEN) & ~shouted
    word = unsure & ~acronym
    unsure[word] = word_frequencies(folded(text.filter(word))).anywhere < COMMON_WORD
    casings[unsure & (rows > rival[group])] = Casing.CHOSEN

    eligible = (MIN_RATIO * rows >= top) | (casings == Casing.USUAL)
    # Of MIT Press and MIT press, or Neo-Soul and NEO-soul, the second has let a capital drop.
    capitalised = has_among(text, ~upper, r"^\p{Lu}")
    rank = 2 * casings + (titled & (casings == Casing.CHOSEN))
    best = commonest(group, np.where(eligible, rank * (rows.max() + 1) + rows, 0))[group]
    leads = rows[best] >= MIN_RATIO * rows
    # Bytedance is no less a name than ByteDance, so good capitals yield only to more rows.
    earned = (casings <= Casing.PARTLY) | (rows[best] > rows) | spelt_out[best]
    no_worse = np.where(rank[best] == rank, leads, (rank[best] > rank) & earned)
    no_worse &= ~titled | titled[best] | ~capitalised[best] | (casings[best] == Casing.USUAL)
    no_worse &= (casings < Casing.CHOSEN) & ~unsure
    no_worse &= (~unsure[best] | (casings == Casing.CARELESS)) & (MIN_RATIO * rows[best] >= rows)
    # Capitals after the first may be a name's, which no habit of writing small outweighs.
    lower = recased(text, "lower")
    named = has_among(text, capitalised & (casings > Casing.CARELESS), r"[ -]\p{Lu}")
    no_worse &= ~(named & same(text, lower)[best])
    # Maße and Masse share their capitals, MASSE, and are two words.
    are_twins = upper | upper[best] | same(lower, lower.take(best))
    no_worse &= ~upper | ~np.isin(group, group[~are_twins])
    return np.where(are_twins, best, np.arange(len(best))), no_worse


def _casings(text: Array, upper: Mask, titled: Mask, usual_case: str) -> Ints:
    lower = to_mask(pc.utf8_is_lower(text))
    mixed = ~upper & ~lower
    mixed &= ~has_among(text, mixed & ~titled, _SLIPPED_SHIFT)
    chosen = has_among(text, mixed, _INNER_CAPITAL) | has_among(text, titled, r"(^| )\p{Ll}")
    chosen |= has_among(text, mixed | (upper & (usual_case != "lower")), r"^\S*\d\S*$")
    sentence = mixed & same(text, recased(text, "sentence"))
    initial = upper & (lengths(text) == 1)
    usual = {"lower": lower, "upper": upper, "title": titled | initial, "sentence": sentence}[
        usual_case
    ]
    unit = lower & (lengths(text) <= 4)
    unit[unit] = [known_unit(word) is not None for word in text.filter(unit).to_pylist()]
    kinds = {
        Casing.USUAL: unit,
        Casing.CHOSEN: chosen,
        Casing.TITLE: titled & ~usual,
        Casing.PARTLY: mixed & ~usual,
    }
    return np.select([*kinds.values(), usual], [*kinds, Casing.USUAL], Casing.CARELESS)
