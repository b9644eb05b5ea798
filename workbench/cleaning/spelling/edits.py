"""How two texts differ: by how many edits, where, and in which characters."""

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.spelling.code_points import CodePoints, sorts_of
from workbench.cleaning.spelling.terms import Evidence
from workbench.compute.edit_distance import edit_distances
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Floats, Ints

# Each further edit makes a typo about this much less probable.
EDIT_CHANCE = 0.01
_VOWELS = np.array(list(map(ord, "aeiouyAEIOUY")), np.uint64)
_LOOK_ALIKE = [ord(a) * ord(b) for a, b in ("O0", "o0", "l1", "I1", "Il", "S5", "B8", "Z2", "G6")]


def slip_chances(variants: Array, targets: Array, edits: Ints) -> Floats:
    """Weigh how readily each target turns into its variant. A key can be left out or swapped in one
    way, whereas a wrong or extra one is one of many."""
    longer = lengths(variants) - lengths(targets)
    swapped = (edits == 1) & (longer == 0) & (edit_distances(variants, targets, "Hamming") == 2)
    return np.asarray(EDIT_CHANCE ** edits.clip(1, 4) * np.where(swapped | (longer < 0), 5, 1))


def edit_evidence(variants: Array, targets: Array) -> Evidence:
    """Describe the stretch between the first and the last difference, letter case aside."""
    lower = pc.utf8_lower(variants), pc.utf8_lower(targets)
    size, target_size = map(lengths, lower)
    longer, shorter = np.maximum(size, target_size), np.minimum(size, target_size)
    start = longer - edit_distances(*lower, "Prefix")
    end = np.minimum(longer - edit_distances(*lower, "Postfix"), shorter - start)
    own, theirs = CodePoints(variants, ended=True), CodePoints(targets, ended=True)
    put, lost = size - start - end, target_size - start - end
    new, old = own.at(start) * (put > 0), theirs.at(start) * (lost > 0)
    edits = edit_distances(*lower)
    return {
        "edits": edits,
        "edits_per_character": edits / target_size,
        "longer_by": size - target_size,
        "same_start": start,
        "same_end": end,
        "swapped": (edits == 1) & (put == 2),
        "doubled": (put + lost == 1) & (new + old == own.at(start - 1)),
        "vowels": np.isin(new, _VOWELS) * 1 + np.isin(old, _VOWELS),
        "look_alike": (put * lost == 1) & np.isin(new * old, _LOOK_ALIKE),
        "sort_put": sorts_of(new),
        "sort_lost": sorts_of(old),
        "sort_before": sorts_of(own.at(start - 1)),
        "sort_after": sorts_of(own.at(size - end)),
    }
