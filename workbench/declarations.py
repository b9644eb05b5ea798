"""Typed parameters with help text, from which forms, JSON and reference pages derive."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.fields import FieldInfo

from workbench.errors import WorkbenchError

M = TypeVar("M")
PurposeKind = Literal[
    "columns", "rows", "groups", "target", "time",
    "role", "date_order", "decimal", "meanings", "applicability",
]  # fmt: skip

# These replace pydantic's own messages, by its type of error.
_ADVICE = {
    "too_short": "choose at least one",
    **dict.fromkeys(("float_parsing", "finite_number"), "write a number"),
    **dict.fromkeys(("int_parsing", "int_from_float"), "write a whole number"),
}


@dataclass(frozen=True)
class Input:
    """Names the form widget for a parameter whose type alone does not determine it."""

    kind: Literal[
        "column", "columns", "order", "value", "item", "formula", "file", "hidden",
        "table", "other_column", "other_columns", "weights", "numbers",
    ]  # fmt: skip
    # For a value, or an item of a list: the parameter that names the columns to offer them from.
    of: str = "column"


@dataclass(frozen=True)
class OnlyWhen:
    """The parameter matters only while another one has one of these values."""

    parameter: str
    values: tuple[object, ...]


@dataclass(frozen=True)
class OnlyWithSeveral:
    """The parameter matters only while another one lists more than one thing."""

    parameter: str


@dataclass(frozen=True)
class Lead:
    """The word shown before a field in a list of settings, where there is no room for titles."""

    word: str


@dataclass(frozen=True)
class Purpose:
    """What a step's parameter says, so that other code can read or change it in any step."""

    kind: PurposeKind


class ChoiceLabels:
    """Gives the label of each choice in a form. For free text, it lists the usual answers."""

    def __init__(self, labels: Mapping[Any, str]) -> None:
        self.labels = labels


def one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str | dict | BaseModel) else value


ColumnName = Annotated[str, Input("column")]
ColumnNames = Annotated[
    tuple[str, ...], BeforeValidator(one_or_many), Input("columns"), Field(min_length=1)
]
RowIds = Annotated[tuple[int, ...], Input("hidden")]
ChosenRows = Annotated[RowIds, Purpose("rows")]
SomeRowIds = Annotated[tuple[int, ...] | None, Input("hidden")]


class Declared(BaseModel):
    """A frozen set of parameters. A field's title and description are its label and help."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
        # A traceback would otherwise quote the input, which may be an address with a password.
        hide_input_in_errors=True,
    )

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        with cls.naming_faults():
            return cls.model_validate(parameters)

    @classmethod
    @contextmanager
    def naming_faults(cls) -> Iterator[None]:
        """Name the first fault in what a user gave, in a sentence."""
        try:
            yield
        except ValidationError as error:
            # A misspelt name also makes the right one seem to be missing.
            fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            name = str(fault["loc"][0]) if fault["loc"] else ""
            message = fault["msg"].removeprefix("Value error, ")
            inner = [part for part in fault["loc"][1:] if isinstance(part, str)]
            if inner and fault["type"] in ("missing", "extra_forbidden"):
                message = f"{inner[-1]} is {'needed' if fault['type'] == 'missing' else 'unknown'}"
            elif fault["type"] == "extra_forbidden":
                message = f"no such parameter; there are {', '.join(cls.model_fields)}"
            else:
                message = _ADVICE.get(fault["type"], message)
            raise WorkbenchError(f"{name}: {message}" if name else message) from error

    def changed(self, **parameters: Any) -> Self:
        return self.model_copy(update=parameters)


class ColumnRecord(Declared):
    """An item in a list of per-column settings, which may be given as just the column's name."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given


def marker(field: FieldInfo, kind: type[M]) -> M | None:
    return next((item for item in field.metadata if isinstance(item, kind)), None)
