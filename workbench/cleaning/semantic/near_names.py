"""Which member of a vocabulary an unknown value may stand for."""

from collections.abc import Container, Iterable, Iterator
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from workbench.cleaning.semantic.vocabulary import (
    CODE_LENGTH,
    Names,
    key_of,
    words_of,
)
from workbench.compute.chunking import batches
from workbench.compute.lexicon import (
    EVERYDAY,
    spaced_words,
    split_words,
    word_frequencies,
)
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Mask, among

# A name of this many letters is still itself after two slips.
LONG_NAME = 9


def members_meant(text: Array, names: Names) -> list[str | None]:
    """Return the member that each value names or clearly misspells, going by the value alone."""
    values = text.to_pylist()
    members = list(map(names.member, values))
    places = [
        place
        for place, value in enumerate(values)
        if len(key_of(value)) > CODE_LENGTH + 1 and not names.knows(value)
    ]
    keys = [key_of(values[place]) for place in places]
    near = dict(zip(places, nearest_keys(keys, names.spellings["en"], (), names), strict=True))
    slips = np.array([place for place in places if near[place]], np.int64)
    for place in slips[~may_be_meant(text.take(slips), names)]:
        members[place] = names.members[str(near[place])]
    return members


def may_be_meant(text: Array, names: Names) -> Mask:
    """Mark the values that name something else, as Siberia does, or whose every word is an
    everyday one or is in some member's name."""
    if not len(text):
        return np.zeros(0, bool)
    is_named = [key_of(value) in names.lookalikes for value in text.to_pylist()]
    words, owners = split_words(spaced_words(text))
    known = among(words, _parts_of(names)[0]) | (lengths(words) <= CODE_LENGTH)
    known |= word_frequencies(words).english >= EVERYDAY
    return np.asarray((np.bincount(owners[~known], minlength=len(text)) == 0) | is_named)


def nearest_keys(
    keys: list[str], known: Iterable[str], used: Container[str], names: Names
) -> Iterator[str | None]:
    """Yield the known key that each is a slip for, if there is just one. One in use comes first."""
    targets = list(known)
    limits = np.array([2 if len(target) >= LONG_NAME else 1 for target in targets])
    unused = np.array([target not in used for target in targets])
    for batch in batches(len(keys), 1_000):
        edits = process.cdist(keys[batch], targets, scorer=OSA.distance, score_cutoff=2)
        costs = np.where(edits <= limits, 2 * edits + unused, 9)
        for key, own, least in zip(keys[batch], costs, costs.min(axis=1).tolist(), strict=True):
            best = [targets[place] for place in np.flatnonzero(own == least)] if least < 9 else []
            is_one = len({names.members.get(target, target) for target in best}) == 1
            yield best[0] if is_one and len(key) > 1 else None


def is_related_name(value: str, names: Names) -> bool:
    """Whether it may be a member's part, group or short name: New York City, Jan-Mar, Calif."""
    words, (known_words, beginnings) = words_of(value), _parts_of(names)
    if len(words) == 1:
        return words[0] in beginnings
    return any(word in known_words or word.rstrip("0123456789") in names.members for word in words)


@cache
def _parts_of(names: Names) -> tuple[set[str], set[str]]:
    spellings = [name for usual in names.spellings.values() for name in usual.values()]
    words = {word for name in spellings for word in words_of(name) if len(word) > CODE_LENGTH}
    return words, {word[:size] for word in words for size in range(CODE_LENGTH, len(word) + 1)}
