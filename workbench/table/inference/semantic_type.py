"""Semantic types, such as country or ISBN, and how a column is recognised as one.

`cleaning/semantic` declares ours. The registry is here so that inference can ask it whether a
column of digits is a code.
"""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from workbench.registry import Registry, blaming
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.column_names import name_words

SEMANTIC_TYPES: Registry[SemanticType] = Registry("semantic type", "workbench.cleaning.semantic")

# Evidence is the logarithm of the odds against chance. This much is about 8,000 to one.
ENOUGH_EVIDENCE = 9.0
MIN_VALID_SHARE = 0.6
# A value that is not valid counts against a type as if one in four were allowed to be so.
_MISS = math.log(4)
_GLANCE, _SAMPLE = 9, 300
# These words of a column's name say which one it holds, and not what.
_QUALIFIER = re.compile(
    r"\d*|names?|numbers?|num|no|nr|codes?|cd|abb\w*|iso|home|work|office|primary|main|address"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SemanticType(ABC):
    """What a column can hold. Its methods take tidy text with no gaps, on any thread."""

    id: str
    # The window shows the title beside the column's name, and sentences use the noun.
    title: str
    noun: str
    # A regular expression for the word that such a column is often called by, and its evidence.
    hint: str = ""
    hint_evidence: float = 6.0
    # True if its values identify people.
    is_personal: bool = False

    @abstractmethod
    def resembles(self, value: str) -> bool:
        """Whether the value could be of this type. Every column pays for this, so it is quick."""

    @abstractmethod
    def valid(self, text: Array) -> Mask: ...

    @abstractmethod
    def surprise(self, valid: Array) -> Floats:
        """The evidence in each valid value: minus the logarithm of its being valid by chance."""

    def is_called(self, word: str) -> bool:
        return bool(word and re.fullmatch(self.hint, word))

    def evidence(self, text: Array, counts: Ints) -> float:
        """Weigh the distinct values, which come commonest first. Rare ones count less, above all
        the invalid: a few values can have hundreds of typos."""
        valid = self.valid(text)
        if counts[valid].sum() < MIN_VALID_SHARE * counts.sum():
            return -math.inf
        weights = np.minimum(1, counts / np.average(counts, weights=counts))
        surprise = self.surprise(text.filter(valid))
        against = weights[~valid].sum() * min(_MISS, surprise.mean())
        return float(surprise @ np.sqrt(weights[valid]) - against)


def semantic_type(module: str, declared: SemanticType) -> None:
    """Register a type. `module` is the `__name__` of the module that declares it."""
    SEMANTIC_TYPES.add(declared, module, declared.id)


def recognise(name: str, text: Array, counts: Ints) -> SemanticType | None:
    """Find the type with the most evidence in a column's distinct values, if any has enough."""
    order = np.argsort(-counts, kind="stable")
    # Among values that are all as rare, the first few may be the odd ones.
    glance = text.take(np.append(order[:_GLANCE], order[_GLANCE :: len(text) // _GLANCE + 1]))
    values, subject = glance.to_pylist(), _subject(name)
    if not (
        kinds := [kind for kind in SEMANTIC_TYPES.values() if any(map(kind.resembles, values))]
    ):
        return None
    counts = counts[order]
    if len(text) > _SAMPLE:
        rows = np.linspace(0, counts.sum(), _SAMPLE, endpoint=False)
        chosen, counts = np.unique(counts.cumsum().searchsorted(rows, "right"), return_counts=True)
        order = order[chosen]
    text, evidence = text.take(order), []
    for kind in kinds:
        with blaming(SEMANTIC_TYPES.package(kind.id)):
            evidence.append(
                kind.evidence(text, counts) + kind.hint_evidence * kind.is_called(subject)
            )
    return kinds[int(np.argmax(evidence))] if max(evidence) >= ENOUGH_EVIDENCE else None


def is_hinted(name: str) -> bool:
    subject = _subject(name)
    return any(kind.is_called(subject) for kind in SEMANTIC_TYPES.values())


def _subject(name: str) -> str:
    """`Phone 2 (home)` is about a phone, and `country_of_birth` about a country."""
    words = (word.rstrip("0123456789") for word in name_words(name))
    phrase = " ".join(word for word in words if not _QUALIFIER.fullmatch(word))
    return phrase.partition(" of ")[0].rpartition(" ")[2]
