"""A step's parameters as Python's help and editors show them."""

import inspect
import textwrap
from datetime import date
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from workbench.declarations import Declared, Input, marker, one_or_many

_PLAIN: dict[object, str] = {
    **{kind: kind.__name__ for kind in (bool, int, float, str)},
    NoneType: "None",
    date: "datetime.date | str",
}


class _Code(str):
    """Source text, which a signature shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def parameters_help(declared: type[Declared]) -> str:
    lines = ["Parameters", "----------"]
    for name, field in declared.model_fields.items():
        lines.append(f"{name} : {_accepted(field)}")
        lines += (f"    {line}" for line in textwrap.wrap(field.description or "", 84))
    return "\n".join(lines)


def plain_signature(declared: type[Declared]) -> inspect.Signature:
    """Give the types that a caller may pass, without the markers that the forms go by."""
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=_default(field),
            annotation=_Code(_accepted(field)),
        )
        for name, field in declared.model_fields.items()
    ]
    return inspect.Signature(parameters)


def _default(field: FieldInfo) -> object:
    if field.is_required():
        return inspect.Parameter.empty
    return _Code("...") if field.default_factory else field.default


def _accepted(field: FieldInfo) -> str:
    if marker(field, Input) == Input("table"):
        return "Any"
    written = _written(field.annotation)
    if (before := marker(field, BeforeValidator)) and before.func is one_or_many:
        return f"{_written(get_args(field.annotation)[0])} | {written}"
    return written


def _written(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _written(parts[0])
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, parts))}]"
    if origin in (Union, UnionType):
        return " | ".join(map(_written, parts))
    if origin is tuple:
        return f"Sequence[{_written(parts[0])}]"
    if origin is dict:
        return f"Mapping[{', '.join(map(_written, parts))}]"
    # A record, such as a condition, may be given as a dictionary or in some shorter form.
    return _PLAIN.get(kind, "Any")
