"""Telling two entries of one record from two records that are merely related.

A patient's admissions, a household's members and a product's sizes all agree in many fields. But
they differ in the same fields every time, and copy the rest letter for letter. Separate entries of
one record differ anywhere, and are spelt differently. So a difference between two rows counts
against them as far as the rows that have it are otherwise exact copies.
"""

import numpy as np

from workbench.linkage.comparison_vectors import (
    CLOSE,
    DIFFERENT,
    SAME,
    SIMILAR,
    UNKNOWN,
    VARIANT,
)
from workbench.linkage.fellegi_sunter import FellegiSunter, RecordPairs
from workbench.table.arrays import Floats, Mask

# The log odds of one record for alike rows that differ in nothing but slips.
UNDOUBTED = 4.0
# What one difference takes from those odds, and how much more in a field that always differs.
DIFFERENCE, INCONSTANCY = 3.6, 2.5
# What an address or a contact gives back, since these change, and vouch for a reworded name.
CONTACT = 1.3
# Another name at another address is another place, whatever phone number the two share.
ELSEWHERE = 7.0
# A difference stops counting once this share of its pairs were retyped, and counts in full at
# `RAMP` less. An ever-changing date or amount needs more, and shared contacts need less.
RETYPED, RAMP, FOR_FACTS, PER_CONTACT = 0.72, 0.4, 0.3, 0.21
# A field whose constancy is lower than this tells records apart.
CONSTANT = 0.4


def odds_of_one_record(model: FellegiSunter, pairs: RecordPairs, alike: Floats) -> Floats:
    """Return each pair's log odds of being one record, from its log odds of being alike."""
    fields, levels = model.fields, pairs.levels
    weights = (1 / (1 + np.exp(-alike))).astype(np.float32)

    def having(*roles: str) -> Mask:
        return np.array([[field.role in roles] for field in fields])

    known, words = levels != UNKNOWN, np.array([[field.kind == "words"] for field in fields])
    lone = np.array([(f.codes_at(pairs.left) < 0) != (f.codes_at(pairs.right) < 0) for f in fields])
    contacts, facts = having("address", "contact"), having("date", "amount")
    # A source or a newly issued id differs between entries as well as between records.
    telling = ~having("source", "surrogate")
    name = np.flatnonzero(having("name"))[:1]

    # A field's constancy is how often alike rows agree in it, beyond chance.
    filled, chance = known @ weights, model.by_chance[:, SAME]
    agreement = (np.where(words, levels < VARIANT, levels == SAME) @ weights + 1) / (filled + 1)
    constancy = np.float32((agreement - chance) / (1 - chance).clip(min=0.3)).clip(0, 1)[:, None]
    identifying = (contacts | having("name")) & (constancy > CONSTANT)
    slips = (levels == CLOSE) & (words | identifying)
    # In a field of options, a gap is one of the options.
    options = (constancy < CONSTANT / 2) & (filled > lone @ weights)[:, None]
    unlike = (known & (levels != SAME) & ~slips | lone & options) & telling
    retyped = _retyped(
        model, unlike, ((levels > SAME) & (levels <= SIMILAR) | lone) & identifying, weights
    )

    shared = ((contacts | having("surrogate")) & (levels <= SIMILAR)).sum(axis=0).clip(max=2)
    doubt = np.zeros(len(pairs))
    for index, level in enumerate(levels):
        changing = max(1 - constancy[index, 0], unlike[index] @ weights / (filled[index] + 1))
        # A household and the shops of a mall share their contacts too.
        vouching = np.sqrt(shared) / (1 + (level >= VARIANT) * (index in name))
        lacking = RETYPED + FOR_FACTS * facts[index] * changing - PER_CONTACT * vouching
        excused = contacts[index] * (1 - changing) + words[index] * (level <= SIMILAR) * shared
        cost = DIFFERENCE + INCONSTANCY * changing - CONTACT * excused
        doubt = np.maximum(
            doubt, unlike[index] * cost * ((lacking - retyped[index]) / RAMP).clip(0, 1)
        )
    # Retyping may excuse a date of entry, but not a second measurement as well.
    doubt += INCONSTANCY * (((1 - constancy) * facts)[:, 0] @ unlike - 1).clip(min=0)
    if retyped.max() < RETYPED - RAMP:
        # Where rows are events, another source or id marks another event.
        usual = telling[:, 0] & (filled > weights.sum() / 3)
        reissued = (~telling & known & (levels != SAME)).any(axis=0) & ~slips.any(axis=0)
        doubt += reissued * (1 + DIFFERENCE * (1 - constancy[usual].min(initial=1)))
    moved = (levels[having("address")[:, 0]][:1] == DIFFERENT).any(axis=0)
    renamed = (levels[name] > CLOSE).any(axis=0)
    return np.asarray(np.minimum(alike - ELSEWHERE * (moved & renamed), UNDOUBTED - doubt))


def _retyped(model: FellegiSunter, unlike: Mask, respelt: Mask, weights: Floats) -> Floats:
    """Return, for each field, the share of the pairs unlike in it that respell an unrelated one."""
    shares, everywhere = np.zeros(len(unlike)), respelt.sum(axis=0)
    for family in map(np.concatenate, model.families):
        elsewhere = weights * (everywhere > respelt[family].sum(axis=0))
        shares[family] = unlike[family] @ elsewhere / (unlike[family] @ weights + 1)
    return shares
