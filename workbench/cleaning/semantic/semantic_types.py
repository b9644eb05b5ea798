"""Semantic types: what a column holds, such as email addresses, recognised from its values."""

from dataclasses import dataclass

from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import is_prose, list_separator, sample_of
from workbench.table.arrays import matches
from workbench.table.column import Column


@dataclass(frozen=True)
class SemanticType:
    noun: str
    pattern: str


_TYPES = (
    SemanticType("an email address", r"^[^@\s,;]+@[^@\s,;.]+(\.[^@\s,;.]+)*\.[^@\s,;.\d]{2,}$"),
    SemanticType("a web address", r"^(?i:https?://|www\.)[^\s/.]+\.\S+$"),
)


@cached_per_column
def semantic_type_of(column: Column) -> SemanticType | None:
    if column.meaning.type != "text" or not matches(sample := sample_of(column), "@|//|www").any():
        return None
    if is_prose(column) or list_separator(column):
        return None
    return next((kind for kind in _TYPES if matches(sample, kind.pattern).mean() >= 2 / 3), None)
