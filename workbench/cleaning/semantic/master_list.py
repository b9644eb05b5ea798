"""Matching a column's values to a master list of names that the user gives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from workbench import progress
from workbench.cleaning.semantic.near_names import members_meant
from workbench.cleaning.semantic.vocabulary import Vocabulary
from workbench.compute.column_kinds import list_separator
from workbench.compute.facets import counted_values
from workbench.compute.lexicon import EVERYDAY, folded, word_frequencies
from workbench.errors import WorkbenchError
from workbench.table.arrays import among, matches, texts
from workbench.table.column import Column
from workbench.table.inference.semantic_type import recognise
from workbench.table.keys import is_among

MAX_NAMES = 50_000
# Below this similarity, out of 100, the nearest name is no help.
LEAST_ALIKE = 82
# A shorter text is one slip away from too much, and turns up inside names by chance.
SHORTEST_NAME = 5
# Signs such as those of C++, A- and <5 tell names apart, so they count as words.
_WORD = re.compile(r"[^\W_]+(?:(?<=\d)[.,]\d+)*|[+#<>≤≥%$€£]|(?<!\w)-(?=\d)|(?<=\w)-(?!\s*\w)")


@dataclass(frozen=True)
class Match:
    value: str
    count: int
    # The proposed name, which is empty if none is near.
    name: str = ""
    reason: str = ""
    # Whether the name only writes the value another way. The others are guesses.
    is_clear: bool = False


def proposed_matches(
    column: Column, master: Iterable[str], most: int | None = None
) -> tuple[list[Match], int]:
    """Propose a name for each value, or item of a list, that is not on the master list. Return the
    `most` commonest of them, and how many there are in all."""
    names = list(dict.fromkeys(filter(None, map(str.strip, master))))
    if not 0 < len(names) <= MAX_NAMES:
        raise WorkbenchError(f"A master list needs from 1 to {MAX_NAMES:,} names.")
    text, counts = counted_values(column, column.counts, separator := list_separator(column))
    is_gap = among(text, ("", *column.meaning.missing)) if separator else column.distinct_missing
    # A dash or a question mark is no answer, though it may not yet be read as a gap.
    is_gap = is_gap | matches(text, r"^[\s.?–—-]*$")
    found = np.flatnonzero(~is_among(text, names) & ~is_gap & (counts > 0))
    top = found[np.argsort(-counts[found], kind="stable")[:most]]
    values = text.take(top).to_pylist()
    proposals = zip(values, counts[top].tolist(), _proposals(values, names), strict=True)
    return [Match(value, count, *proposal) for value, count, proposal in proposals], len(found)


def _proposals(values: list[str], names: list[str]) -> Iterator[tuple[str, str, bool]]:
    by_key: dict[str, list[str]] = {}
    for name, words in zip(names, _words(names), strict=True):
        by_key.setdefault(_key(words) or name, []).append(name)
    keys = list(by_key)
    known = _other_names(values, names)
    for words, other in zip(progress.track(_words(values)), known, strict=True):
        if same := by_key.get(key := _key(words)):
            yield same[0], "The same letters", len(same) == 1
        elif other:
            yield other, "Another name for it", True
        elif slips := _one_slip_away(key, keys):
            is_clear = len(slips) == len(by_key[slips[0]]) == 1 and _is_typo(words, slips[0])
            yield by_key[slips[0]][0], "One letter differs", is_clear
        elif held := [run for run in _runs(words) if run in by_key]:
            longest = max(held, key=len)
            is_one = all(run in longest for run in held)
            yield by_key[longest][0], "Holds the name" if is_one else "Holds several names", False
        elif near := process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=LEAST_ALIKE):
            yield by_key[near[0]][0], "Spelt alike", False
        elif len(key) >= SHORTEST_NAME and len(holders := [k for k in keys if key in k]) == 1:
            yield by_key[holders[0]][0], "Part of the name", False
        else:
            yield "", "", False


def _words(values: list[str]) -> list[list[str]]:
    plain = folded(texts(values)).to_pylist()
    return [_WORD.findall(value.replace("&", " and ")) for value in plain]


def _key(words: Sequence[str]) -> str:
    """Join the words without an article. Numbers stay apart, so that 1-10 is not 110."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(word for word in words if word != "the"))


def _runs(words: list[str], longest: int = 8) -> Iterator[str]:
    for start in range(min(len(words), 50)):
        yield from (_key(words[start : start + size + 1]) for size in range(longest))


def _one_slip_away(key: str, keys: list[str]) -> list[str]:
    if len(key) < SHORTEST_NAME:
        return []
    return [near for near, *_ in process.extract(key, keys, scorer=OSA.distance, score_cutoff=1)]


def _is_typo(words: list[str], key: str) -> bool:
    """Whether the word that differs is a long one that means nothing, unlike Zambia or A1234."""
    odd = [word for word in words if word not in key and word != "the"]
    if len(odd) != 1 or not odd[0].isalpha() or len(odd[0]) < SHORTEST_NAME:
        return False
    return bool(word_frequencies(texts(odd)).anywhere[0] < EVERYDAY)


def _other_names(values: list[str], names: list[str]) -> list[str | None]:
    """If the list is one of countries or the like, find the name of what each value stands for."""
    kind = recognise("", texts(names), np.ones(len(names), np.int64))
    if not isinstance(kind, Vocabulary) or not values:
        return [None] * len(values)
    by_member = {kind.names.member(name): name for name in reversed(names)}
    return [member and by_member.get(member) for member in members_meant(texts(values), kind.names)]
