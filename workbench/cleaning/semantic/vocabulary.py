"""Semantic types whose members can be listed, each under several names and codes."""

import math
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from workbench.shipped import resource
from workbench.table.arrays import Array, Floats, Mask, matches
from workbench.table.inference.semantic_type import SemanticType

Coverage = Literal["all", "most", "some"]

# Members are known by their names in these languages.
LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
# A key this short is a code, which any abbreviation may happen to be.
CODE_LENGTH = 3
_NAME_CHANCE = 0.001
# Abbreviations favour the same few letters, so even a short list of codes is often hit by chance.
_LEAST_CHANCE = (1, 1, 0.1, 0.03)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_SHORT_FOR = {"saint": "st", "dem": "democratic", "rep": "republic", "isl": "islands"}
_WORD, _ACCENT = re.compile(r"[^\W_]+"), re.compile(r"[\u0300-\u036f]")
_LONGEST = 80
_NO_ANSWER = (
    r"(?i)\b(others?|unknown|unk|none|not|no|non|all|totals?|average|mean|overall|various|multiple"
    r"|several|mixed|misc\w*|unspecified|undisclosed|unlisted|withheld|refused|missing|pending"
    r"|rest|both|any|tb[acd]|foreign|abroad|overseas|inter\w+al|online|remote|n/a)\b"
)


def is_no_answer(text: Array) -> Mask:
    """Mark what stands for no one value, and may be in any column: Other, Not stated, Total."""
    return matches(text, _NO_ANSWER) & ~matches(text, r"[@\d]")


def words_of(value: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", value.casefold().replace("&", " and "))
    words = _WORD.findall(plain if plain.isascii() else _ACCENT.sub("", plain))
    return [_SHORT_FOR.get(word, word) for word in words if word not in ("the", "of")] or words


@lru_cache(maxsize=1_000)
def key_of(value: str) -> str:
    """Fold away case, accents, spaces and punctuation, so that U.S. and US are one."""
    return "".join(words_of(value[:_LONGEST])) or value


@cache
def listed_names() -> dict[str, Any]:
    """The names that people use and the libraries lack."""
    return tomllib.loads(resource("names.toml").read_text(encoding="utf-8"))


class Names:
    """The members of a vocabulary, by the keys of their names and codes."""

    def __init__(self, lookalikes: Callable[[], Iterable[str]] = tuple) -> None:
        """`lookalikes` lists the names of other things, which are no misspellings of members."""
        self._lookalikes = lookalikes
        self.members: dict[str, str] = {}
        # Each member's canonical forms, such as its `name` and its `code`.
        self.forms: dict[str, dict[str, str]] = {}
        # The usual spelling of each key, by language.
        self.spellings: dict[str, dict[str, str]] = defaultdict(dict)
        # What belongs in such a column but is no one member: World, Yugoslavia, Congo.
        self.others: set[str] = set()
        # Names that a table may use on purpose beside today's, such as Burma.
        self.former: set[str] = set()

    def add(self, member: str, names: Iterable[str], language: str = "en") -> None:
        """Give a member more names. An earlier claim to a name stands."""
        for name in filter(None, names):
            after, comma, before = name.partition(", ")
            turned = f"{before} {after}" if comma else name
            for spelling in dict.fromkeys((name, turned, name.translate(_UMLAUTS))):
                key = key_of(spelling)
                if key not in self.others and self.members.setdefault(key, member) == member:
                    self.spellings[language].setdefault(key, spelling)

    def declare(self, member: str, **forms: str) -> None:
        self.forms[member] = forms
        self.add(member, forms.values())

    def allow(self, names: Iterable[str]) -> None:
        self.others |= set(map(key_of, names)) - self.members.keys()

    def member(self, value: str) -> str | None:
        after, comma, before = value.partition(",")
        turned = self.members.get(key_of(f"{before} {after}")) if comma else None
        return self.members.get(key_of(value), turned)

    def knows(self, value: str) -> bool:
        return self.member(value) is not None or key_of(value) in self.others

    @cached_property
    def lookalikes(self) -> set[str]:
        return set(map(key_of, self._lookalikes()))

    @cached_property
    def code_chances(self) -> dict[int, float]:
        """The share of all codes of each length that are members."""
        sizes = [len(key) for key in self.members if key.isalpha()]
        return {
            size: max(least, sizes.count(size) / 26**size)
            for size, least in enumerate(_LEAST_CHANCE)
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary(SemanticType):
    # This is called when the names are first needed.
    load: Callable[[], Names]
    # How much of what belongs in such a column it lists. No list has every country that there has
    # been, and a column of languages may name any dialect.
    coverage: Coverage = "all"

    @cached_property
    def names(self) -> Names:
        return self.load()

    def resembles(self, value: str) -> bool:
        return len(value) > 1 and value[0].isalpha() and key_of(value) in self.names.members

    def valid(self, text: Array) -> Mask:
        known = np.fromiter(map(self.names.knows, text.to_pylist()), bool, len(text))
        # Some members have numbers, but a number among names is more likely a stray.
        return np.asarray(known & ~matches(text, r"^[\d.,+-]+$"))

    def surprise(self, valid: Array) -> Floats:
        keys = [key_of(value) for value in valid.to_pylist()]
        surprise = np.zeros(len(valid))
        for key, place in {key: place for place, key in reversed(list(enumerate(keys)))}.items():
            if key in self.names.members:
                surprise[place] = -math.log(self.names.code_chances.get(len(key), _NAME_CHANCE))
        return surprise
