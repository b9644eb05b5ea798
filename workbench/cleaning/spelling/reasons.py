"""Why a value is doubted: its strongest evidence, and the sentence that gives it."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.spelling.terms import Terms
from workbench.compute.excerpts import cut_short
from workbench.engine.scorer import POSSIBLE
from workbench.table.arrays import Array, Floats, Ints, Mask, joined, texts
from workbench.table.cells import Cells
from workbench.table.text import value_shapes
from workbench.wording import counted, listed, quoted, shortened

MAX_NAMED = 5


class Cause(IntEnum):
    MARKS = 0
    REORDERED = 1
    ABBREVIATED = 2
    MISTYPED = 3
    WORD_IN_COLUMN = 4
    WORD_IN_LANGUAGE = 5
    # From here on, no correction is known.
    OFF_PATTERN = 6
    OUTSIDE_SET = 7
    UNKNOWN_WORD = 8
    CHARACTERS = 9


_DIFFERENCES = {
    Cause.MARKS: "only punctuation, spacing or accents differ",
    Cause.REORDERED: "this has the same words in another order",
    Cause.ABBREVIATED: "one may be short for the other",
    Cause.MISTYPED: "this looks like a slip in typing it",
}


def causes(evidence: Callable[[str], Floats], whole: Mask, by_word: Mask) -> Ints:
    """Name each term's strongest evidence. `whole` and `by_word` mark how it was corrected."""
    off_pattern = evidence("shape_share") < evidence("column_shape_agreement") / 4
    strongest_first = {
        Cause.MARKS: whole & (evidence("neighbour_letter_edits") == 0),
        Cause.REORDERED: whole & (evidence("neighbour_rewording") == 1),
        Cause.ABBREVIATED: whole & (evidence("neighbour_rewording") == 2),
        Cause.MISTYPED: whole,
        Cause.WORD_IN_COLUMN: by_word & (evidence("correction_uses") > 0),
        Cause.WORD_IN_LANGUAGE: by_word,
        # A term outside the sample has no evidence of its own but its shape.
        Cause.OFF_PATTERN: np.isnan(evidence("rows"))
        | off_pattern & (evidence("column_digit_share") > 0.25),
        Cause.OUTSIDE_SET: (evidence("rarity") >= 4) & (evidence("terms_above") <= 60),
        Cause.UNKNOWN_WORD: (evidence("word_level") == 0) & (evidence("class_after_3_excess") < 2),
    }
    return np.select(list(strongest_first.values()), list(strongest_first), Cause.CHARACTERS)


def reasons_for(
    cause: Ints, terms: Terms, probability: Floats, variants: Array, targets: Array, counts: Ints
) -> Array:
    """Write a sentence for each doubtful term. `probability` has an item for every term."""
    reasons = pa.nulls(len(cause), pa.string())
    for each in map(Cause, np.flatnonzero(np.bincount(cause)).tolist()):
        own = cause == each
        odd, right = cut_short(variants.filter(own)), cut_short(targets.filter(own))
        parts: tuple[Array | str, ...]
        if each in _DIFFERENCES:
            parts = _rows(counts[own], "says", "say"), right, f"”, and {_DIFFERENCES[each]}."
        elif each == Cause.WORD_IN_COLUMN:
            slip = "” looks like a slip in typing it."
            parts = _rows(counts[own], "has", "have"), right, "”, and “", odd, slip
        elif each == Cause.WORD_IN_LANGUAGE:
            parts = "“", odd, "” is seldom written, and is a slip away from “", right, "”."
        else:
            parts = (pa.repeat(_about_the_rest(each, terms, probability < POSSIBLE), len(odd)),)
        reasons = pc.replace_with_mask(reasons, own, joined(*parts))
    return reasons


def _rows(counts: Ints, singular: str, plural: str) -> Array:
    counts, index = np.unique(counts, return_inverse=True)
    heads = (counted(count, f"row {singular}", f"rows {plural}") for count in counts.tolist())
    return texts([f"{head} “" for head in heads]).take(index)


def _about_the_rest(cause: Cause, terms: Terms, sound: Mask) -> str:
    if cause == Cause.UNKNOWN_WORD:
        return "It has a word that neither the word lists nor the other rows have."
    if cause == Cause.CHARACTERS:
        return "It has a character that the other rows hardly ever have in such a place."
    counts, total = terms.counts * sound if sound.any() else terms.counts, terms.counts.sum()
    if cause == Cause.OFF_PATTERN:
        shapes = Cells.of(value_shapes(terms.text)).codes
        rows = np.bincount(shapes, counts)
        model = terms.text[int((counts * (shapes == rows.argmax())).argmax())].as_py()
        return (
            f"{int(rows.max()):,} of {total:,} rows have a pattern like "
            f"{quoted(shortened(model, 40))}, and this differs in its characters or length."
        )
    commonest = np.argsort(-counts, kind="stable")[: min(MAX_NAMED, np.count_nonzero(counts))]
    names = [quoted(shortened(name, 30)) for name in terms.text.take(commonest).to_pylist()]
    return (
        f"{counts[commonest].sum():,} of {total:,} rows say {listed(names, joiner='or')}, "
        "and this is rare and unlike the usual values."
    )
