"""The check for names that their column's vocabulary does not know, or knows as one member."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from workbench.cleaning.flagging import Problem, example, rows_holding, value_check
from workbench.cleaning.semantic.near_names import is_related_name, may_be_meant, nearest_keys
from workbench.cleaning.semantic.semantic_types import semantic_type_of, valid_values
from workbench.cleaning.semantic.vocabulary import (
    CODE_LENGTH,
    Names,
    Vocabulary,
    is_no_answer,
    key_of,
)
from workbench.compute.chunking import as_strings
from workbench.compute.text_patterns import has
from workbench.engine.finding import Confidence
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import Mask, overlaid, texts, to_mask
from workbench.table.column import Column

# A value is rare beside one that has this many times its rows.
RARER = 4
# A column keeps to the vocabulary if no more values than this are its owner's own.
MAX_BEYOND = 2


@value_check("spelling", "format")
def unknown_names(column: Column) -> Iterator[Problem]:
    if not isinstance(kind := semantic_type_of(column), Vocabulary):
        return
    valid, values = valid_values(column), as_strings(column.distinct_tidy)
    commonest = [place for place in np.argsort(-column.counts, kind="stable") if valid[place]]
    yield _several_ways(column, kind, values, commonest)
    unknown = ~valid & ~column.distinct_missing & ~is_no_answer(column.distinct_tidy)
    if unknown.any():
        yield from _unknown(column, kind, values, commonest, unknown)


def _several_ways(column: Column, kind: Vocabulary, values: list[str], valid: list[int]) -> Problem:
    """Flag a member's other names, for the commonest one of the column's usual sort."""
    names, places = kind.names, defaultdict(list)
    is_code = np.array([len(key_of(values[place])) <= CODE_LENGTH for place in valid])
    codes_are_usual = np.average(is_code, weights=column.counts[valid]) > 0.5
    for place in np.array(valid)[np.argsort(is_code != codes_are_usual, kind="stable")]:
        if key_of(values[place]) not in names.former and (member := names.member(values[place])):
            places[member].append(place)
    suggestions: list[str | None] = [None] * len(values)
    for usual, *others in places.values():
        # What differs only in case is left to the check of case.
        for place in (p for p in others if values[p].casefold() != values[usual].casefold()):
            suggestions[place] = values[usual]
    right = texts(suggestions)
    title = f"One {kind.title} written several ways"
    reason = f"Other rows have another name for the same {kind.title}."
    return Problem("spelling", "likely", title, reason, to_mask(right.is_valid()), right, Restating)


def _unknown(
    column: Column, kind: Vocabulary, values: list[str], valid: list[int], unknown: Mask
) -> Iterator[Problem]:
    names, places = kind.names, np.flatnonzero(unknown)
    used = {key_of(values[place]): place for place in reversed(valid)}
    spelling = _spellings(names, {key: values[place] for key, place in used.items()})
    text, counts = column.distinct_tidy.take(places), column.counts[places]
    keys = [key_of(values[place]) for place in places]
    nearest = list(nearest_keys(keys, spelling, used, names))
    right = texts([near and spelling[near] for near in nearest])
    is_near = to_mask(right.is_valid())
    is_code = np.array([len(n or key) <= CODE_LENGTH for key, n in zip(keys, nearest, strict=True)])
    is_related = np.array([is_related_name(values[place], names) for place in places])
    twin_rows = np.array([column.counts[used[near]] if near in used else 0 for near in nearest])
    has_twin = counts * RARER <= twin_rows
    is_common = (counts * RARER > np.median(column.counts[valid])) & ~has_twin
    # A value that is used as steadily as the members are is the owner's choice.
    is_steady = is_common & (counts > 2)
    # Indian is no slip for India, nor Columbia always one for Colombia.
    is_word = is_near & ~is_code & ~has_twin
    is_word[is_word] = may_be_meant(text.filter(is_word), names)
    misspelt = is_near & ~is_code & ~is_steady & ~is_word

    # Where the owner's list goes beyond ours in several places, one more is no surprise.
    lists_all, is_junk = kind.coverage == "all", has(text, r"^[^\pL\p{Sc}]+$|\pL\d+\pL")
    own = is_steady | (is_related & ~has_twin) | (is_common & ~(is_code & lists_all))
    beyond = (own & ~misspelt & ~is_junk).sum() + (not lists_all) * len(names.others & used.keys())
    is_strict = beyond <= max(MAX_BEYOND, has_twin.sum() / RARER)
    is_stray = has_twin | (~is_related & ~is_word & (kind.coverage != "some"))
    stray = ~misspelt & ~is_steady & (is_junk | (is_stray & is_strict))
    # Any code is near some other, which says little unless that is much commoner.
    is_near &= ~is_code | (has_twin & is_strict)
    doubtful = ~misspelt & ~stray & (is_near | (~is_related & ~is_steady))

    suggestions = overlaid(pa.nulls(len(values), pa.string()), unknown, right)

    def marking(marked: Mask) -> Mask:
        return np.bincount(places[marked], minlength=len(values)) > 0

    reason = f"No {kind.title} is spelt like this, and just one is spelt nearly so."
    title = f"Misspelt {kind.title}"
    yield Problem("spelling", "likely", title, reason, marking(misspelt), suggestions, Restating)
    known = valid_values(column)
    reason = (
        f"{rows_holding(column, known):,} other rows hold {kind.noun}, such as "
        f"{example(column, known)}, and this is not known as one."
    )
    shown: dict[Confidence, Mask] = {"likely": stray, "possible": doubtful}
    for confidence, marked in shown.items():
        problem = partial(Problem, "format", confidence)
        title = f"Nearly {kind.noun}"
        yield problem(title, reason, marking(marked & is_near), suggestions, Replacing)
        yield problem(f"Not {kind.noun}", reason, marking(marked & ~is_near))


def _spellings(names: Names, used: dict[str, str]) -> dict[str, str]:
    """Spell each key that a value may have been meant as: those in use, and the other names of
    the column's language in its letter case. Any code is near too many others."""
    usual = max(names.spellings.values(), key=lambda keys: len(keys.keys() & used))
    sample = "".join(used.values())
    recase = str.upper if sample.isupper() else str.lower if sample.islower() else str
    return {key: recase(name) for key, name in usual.items() if len(key) > CODE_LENGTH} | used
