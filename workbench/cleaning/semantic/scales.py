"""Short codes that everyone knows. Without them, XS beside S and M looks like SS beside S."""

import numpy as np

from workbench.table.arrays import Array, Ints, Mask, among, matches
from workbench.table.text import case_folded

MAX_TERMS = 60
# Each pair answers its question in full, but for other, unknown, diverse, not stated or partly.
ANSWER_PAIRS = (
    *(("f", "m"), ("n", "y"), ("f", "t")),
    *(("female", "male"), ("no", "yes"), ("false", "true")),
)
THIRD_LETTERS = ("o", "u", "x", "d", "n", "p")
_SCALES = {
    "sizes": r"(X{0,3}|[2-6]X)[SL]|M",
    "compass points": r"[NESW]|[NS][EW]|NN[EW]|SS[EW]|E[NS]E|W[NS]W",
    "grades": r"[A-G][-+]?|A\*",
    "ratings": r"(A{1,3}|B{1,3}|C{1,3}|D)[-+]?",
    "blood groups": r"(A|B|AB|O) ?[-+]?",
    "roman numerals": r"X{0,3}(IX|IV|V?I{0,3})[ABCabc]?",
}


def on_a_scale(text: Array, counts: Ints) -> Mask:
    """Mark the values of a scale that nearly all rows keep to, with at least two of its values."""
    found = np.zeros(len(counts), bool)
    if len(counts) <= MAX_TERMS and matches(text, r"^\S{1,3}$").sum() >= 2:
        for pattern in _SCALES.values():
            members = matches(text, f"^({pattern})$")
            if counts[members].sum() >= 0.8 * counts.sum() and (counts[members] > 1).sum() >= 2:
                found |= members
    return found


def beside_two_answers(text: Array, counts: Ints) -> Mask:
    """Mark the values in a column of two answers, such as F and M, that are no usual third."""
    is_common = (counts > 1) & (5 * counts >= counts.max())
    common = case_folded(text.take(np.flatnonzero(is_common)[:3]))
    if tuple(sorted(common.to_pylist())) not in ANSWER_PAIRS:
        return np.zeros(len(counts), bool)
    return ~among(case_folded(text), THIRD_LETTERS)
