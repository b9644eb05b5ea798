"""Telling two entries of one record from two records that are merely related.

A patient's admissions, a country's years, a household's members and a product's sizes all agree
in many fields. What gives them away is that they differ in the same fields every time, whereas
mistakes fall anywhere.
"""

from itertools import combinations

import numpy as np

from workbench.cleaning.duplicates.comparison_vectors import (
    CLOSE,
    DIFFERENT,
    PARTLY,
    SAME,
    SIMILAR,
    UNKNOWN,
    VARIANT,
)
from workbench.cleaning.duplicates.fellegi_sunter import FellegiSunter, RecordPairs
from workbench.compute.grouping import sorted_set
from workbench.table.arrays import Floats, Mask

# A field separates records if similar pairs agree in it less often than this, beyond chance.
RARELY = 0.35
# A true match agrees in at least this share of the separating fields.
MOSTLY = 0.81


def share_a_name(model: FellegiSunter, pairs: RecordPairs) -> Mask:
    """Mark the pairs that agree in one of the most informative identifying fields."""
    names = np.array([field.is_name for field in model.fields])
    names &= model.information >= 0.7 * model.information[names].max()
    agrees = pairs.levels <= SIMILAR
    for wholes, parts in model.families:
        # Two sizes of a product have the same brand.
        agrees[parts] &= ~(pairs.levels[wholes] == VARIANT).any(axis=0)
    return np.asarray(agrees[names].any(axis=0))


def agree_in(model: FellegiSunter, pairs: RecordPairs, separating: Mask) -> Mask:
    """Mark the pairs that the separating fields do not tell apart, allowing for a typo."""
    fields = [field for field, chosen in zip(model.fields, separating, strict=True) if chosen]
    filled = np.array(
        [np.maximum(*map(f.codes_at, (pairs.left, pairs.right))) >= 0 for f in fields]
    )
    levels = pairs.levels[separating]
    agreed = np.where(levels == SIMILAR, 0, _agreement(model, pairs)[separating])
    doubtful = np.select([np.isin(levels, (CLOSE, SIMILAR)), levels == UNKNOWN], [0.5, 0.7])
    agreed = np.maximum(agreed, doubtful) * filled
    weights = model.information[separating]
    by_count = agreed.sum(axis=0) > MOSTLY * filled.sum(axis=0)
    return np.asarray(by_count & (weights @ agreed > MOSTLY * (weights @ filled)))


def separating_fields(model: FellegiSunter, alike: RecordPairs) -> Mask:
    known = (alike.levels != UNKNOWN).sum(axis=1)
    observed = _agreement(model, alike).sum(axis=1) / np.maximum(known, 1)
    chance = (model.by_chance * _credit(model)[:, :UNKNOWN]).sum(axis=1)
    rarely = (observed - chance < RARELY * (1 - chance)) & (chance < 0.7)
    rarely &= [not field.is_surrogate for field in model.fields]
    separating = rarely & (known >= max(1, 0.3 * len(alike)))
    return np.asarray(separating & (not _were_typed_again(model, alike, separating)))


def differ_as_relatives(model: FellegiSunter, alike: RecordPairs) -> Mask:
    """Mark the pairs that differ in name and date, or in two fields that mostly differ together."""
    differs = (alike.levels >= VARIANT) & (alike.levels != UNKNOWN)
    known = alike.levels != UNKNOWN
    dates = [field.meaning.type == "date" for field in model.fields]
    renamed = np.isin(alike.levels[model.name_field], (PARTLY, VARIANT, DIFFERENT)).any(axis=0)
    found = renamed & differs[dates].any(axis=0)
    for one, other in combinations(range(len(model.fields)), 2):
        both = differs[one] & differs[other]
        either = (differs[one] | differs[other]) & known[one] & known[other]
        if both.sum() >= max(2, 0.5 * either.sum()):
            found |= both
    return np.asarray(found)


def _were_typed_again(model: FellegiSunter, alike: RecordPairs, separating: Mask) -> bool:
    """Whether most pairs spell their names differently, as retyped records do and events do not. A
    date of entry or a source that differs too does then not make them two records."""
    if separating.sum() > min(2, len(separating) / 2):
        return False
    is_name = np.array([field.is_name for field in model.fields])
    if (is_name & separating).any():
        respelt = (alike.levels[model.name_field] == CLOSE).any(axis=0)
    else:
        respelt = np.isin(alike.levels[is_name], (CLOSE, SIMILAR)).any(axis=0)
    # In a long run of events, one misspelt row makes many misspelt pairs.
    in_runs = len(alike) > len(sorted_set(alike.left, alike.right))
    return bool(respelt.sum() > (0.8 if in_runs else 0.5) * len(alike))


def _agreement(model: FellegiSunter, pairs: RecordPairs) -> Floats:
    return np.take_along_axis(_credit(model), pairs.levels, axis=1)


def _credit(model: FellegiSunter) -> Floats:
    """Return a matrix of fields by levels that says how far each level counts as agreement."""
    credit = np.zeros((len(model.fields), UNKNOWN + 1))
    credit[:, SAME] = 1
    credit[:, CLOSE] = [field.tolerates_typos for field in model.fields]
    credit[[field.kind == "words" for field in model.fields], SIMILAR : PARTLY + 1] = 1, 0.3
    return credit
