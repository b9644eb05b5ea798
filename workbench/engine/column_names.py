"""Renaming the columns that a declaration's parameters name."""

from collections.abc import Mapping
from typing import TypeVar

from workbench.declarations import Declared, Input, marker
from workbench.table.formulas.formula import with_columns_renamed

D = TypeVar("D", bound=Declared)


def with_new_names(declared: D, names: Mapping[str, str]) -> D:
    changes: dict[str, object] = {}
    for parameter, field in type(declared).model_fields.items():
        asked, value = marker(field, Input), getattr(declared, parameter)
        match asked.kind if asked else None, value:
            case "column", _:
                changes[parameter] = names.get(value, value)
            case "columns", _:
                changes[parameter] = tuple(names.get(name, name) for name in value)
            case "formula", str():
                changes[parameter] = with_columns_renamed(value, names)
            case None, (Declared(), *_):
                changes[parameter] = tuple(with_new_names(item, names) for item in value)
    return declared.changed(**changes)
