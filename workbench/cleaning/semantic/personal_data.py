"""Detection of personal data (PII) from a column's name and values."""

import re

import numpy as np

from workbench.cleaning.semantic.semantic_types import semantic_type_of
from workbench.compute.lexicon import is_made_of_names
from workbench.compute.text_patterns import has, lengths
from workbench.table.arrays import matches
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.inference.semantic_type import SEMANTIC_TYPES

_PERSONAL = re.compile(
    "person|people|patient|customer|client|employee|member|student|user|owner|author|doctor|"
    "contact|who|first|last|full|given|family|middle|maiden|(sur|fore|first|last|full|nick|user|"
    "vor|nach)name|nom|pr[eé]nom|nombre|apellido|e?mail|(tele)?phone|mobile|address|"
    "ssn|passport|iban"
)
_IMPERSONAL = re.compile(
    "city|town|country|state|region|county|district|place|location|station|store|shop|site|"
    "product|item|brand|model|category|type|status|department|team|company"
)
# These say what a column holds only together with the word before them.
_GENERAL = frozenset(["name", "names", "number", "no"])
_ANSWER = r"(?i)^(yes|no|true|false|.)$"
# Its length is measured apart, since a counted class of letters takes 40 ms to compile.
_NAME, _NAME_LENGTHS = r"^\pL[\pL\pM.,'’ -]+$", range(3, 62)
_SAMPLE_VALUES = 500
_MANY_NAMES = 8


def holds_personal_data(column: Column, is_wary: bool = False) -> bool:
    """Whether the column identifies people. If `is_wary`, any identifier, any text that few rows
    share, and a lone name count too."""
    header = name_words(column.name)
    subject = next((w for w in reversed(header) if w not in _GENERAL and not w.isdigit()), "")
    counts = column.counts[~column.distinct_missing]
    is_called_so = _PERSONAL.fullmatch(subject) if subject else "name" in " ".join(header)
    if is_called_so and not _are_answers(column):
        return True
    if (kind := semantic_type_of(column)) and kind.is_personal:
        return True
    if is_wary and column.meaning.role == "identifier":
        return True
    if column.meaning.type != "text" or not len(counts):
        return False
    if is_wary and len(counts) > counts.sum() / 2:
        return True
    values = column.distinct_tidy.filter(~column.distinct_missing)[:_SAMPLE_VALUES]
    # Too many other values hide a column's type, but not the addresses in it.
    if SEMANTIC_TYPES["email"].valid(values).mean() > 0.5:
        return True
    # A few lone names that recur are more likely places or other categories.
    is_varied = len(counts) >= _MANY_NAMES or len(counts) > counts.sum() / 2
    capitals = r"^\p{Lu}" if is_varied else r"\p{Lu}\S* .*\p{Lu}"
    if _IMPERSONAL.fullmatch(subject):
        return False
    is_shaped = has(values, _NAME) & np.isin(lengths(values), _NAME_LENGTHS)
    is_shaped &= is_wary | has(values, capitals)
    return is_shaped.mean() > 0.5 and is_made_of_names(values)


def _are_answers(column: Column) -> bool:
    """Whether the values are only yes and no, as they may be in a column called `member`."""
    return bool((matches(column.distinct_tidy, _ANSWER) | column.distinct_missing).all())
