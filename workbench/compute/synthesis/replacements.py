"""Explaining results as a value in which some pieces of text were replaced."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from rapidfuzz.distance import Indel

from workbench.compute.synthesis.terms import Term

MAX_REPLACEMENTS = 5

# A function's name, the old text and the new.
Replacement = tuple[str, str, str]


def by_replacing(start: Term, values: Sequence[str], results: Sequence[str]) -> Term | None:
    """Greedily chain the replacements that bring the values nearest to the results."""

    def outcome(replacement: Replacement) -> tuple[int, float, Replacement, list[str]]:
        new = [_replaced(value, *replacement) for value in values]
        return sum(map(Indel.distance, new, results)), _cost(*replacement), replacement, new

    distance = sum(map(Indel.distance, values, results))
    for done in range(MAX_REPLACEMENTS):
        proposed = {each for pair in zip(values, results, strict=True) for each in _proposed(*pair)}
        if not proposed:
            break
        left, cost, (function, old, new), changed = min(map(outcome, proposed))
        # A replacement of letters that serves one example alone only memorises it.
        served = sum(a != b for a, b in zip(values, changed, strict=True))
        is_general = served > 1 or (not done and len(values) == 1) or not re.search(r"\w", old)
        if left >= distance or not is_general:
            break
        start, values, distance = start.within(function, "", cost, old, new), changed, left
        if not distance:
            return start
    return None


def _replaced(value: str, function: str, old: str, new: str) -> str:
    if function == "replace":
        return value.replace(old, new)
    return re.sub(rf"\b{re.escape(old)}\b", lambda _: new, value)


def _cost(function: str, old: str, new: str) -> float:
    """Replacing a word is likelier than replacing some of its letters, and digits are data."""
    if function == "replace_word":
        return 0.9 + 2 * any(map(str.isdigit, old))
    return (
        0.9 + 0.05 * bool(re.search(r"\w", old)) + 2 * any(map(str.isdigit, old)) + (old.isalnum())
    )


@lru_cache(maxsize=512)
def _proposed(value: str, result: str) -> frozenset[Replacement]:
    found = {("replace", old, "") for old in set(value) - set(result) if not old.isalnum()}
    for unit in (r"(?s).", r"(?s)\w+|."):
        for before, old, new, after in _changes(re.findall(unit, value), re.findall(unit, result)):
            for lead, tail in (("", ""), (before, ""), ("", after)):
                found.add(("replace", lead + old + tail, lead + new + tail))
            if re.fullmatch(r"\w(.*\w)?", old):
                found.add(("replace_word", old, new))
    return frozenset(each for each in found if each[1] and not {'"', "'"} <= set(each[1] + each[2]))


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """Yield each stretch that differs: the unit before, its two versions, and the unit after."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            stretches = old[:start][-1:], old[start:end], new[new_start:new_end], old[end:][:1]
            before, was, now, after = map("".join, stretches)
            yield before, was, now, after
