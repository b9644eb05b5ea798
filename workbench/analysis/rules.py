"""Rules that a user writes about a table, and the file that holds them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from workbench.declarations import ColumnName, Declared, Input
from workbench.errors import WorkbenchError
from workbench.files.documents import read_document, write_document
from workbench.table.arrays import Mask, same, texts
from workbench.table.dates import split_dates
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula
from workbench.table.numbers import split_numbers
from workbench.table.table import Table
from workbench.wording import listed, quoted

RULES_FORMAT = 1
RULES: dict[str, type[Rule]] = {}


class Rule(Declared):
    """Something that must hold in every row. A gap breaks no rule but `required`."""

    id: ClassVar[str]
    title: ClassVar[str]
    kind: ClassVar[Literal["gap", "format", "type", "range", "consistency", "duplicate"]]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "id" in vars(cls):
            RULES[cls.id] = cls

    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """The columns it judges."""

    @abstractmethod
    def failures(self, table: Table) -> Mask:
        """The rows that break it."""

    @abstractmethod
    def describe(self) -> str:
        """What must hold: `age is from 0 to 120`."""

    def to_json(self) -> dict[str, Any]:
        return {"rule": self.id, **self.model_dump(mode="json", exclude_defaults=True)}


class RangeRule(Rule):
    """Numbers or dates must lie within limits."""

    id = "range"
    title = "Range"
    kind = "range"

    column: ColumnName = Field(title="Column", description="A column of numbers or dates.")
    min: str | None = Field(None, title="At least", description="A number, or a date: 2031-07-04.")
    max: str | None = Field(None, title="At most", description="A number, or a date: 2031-07-04.")

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        limits = [_limit(text) for text in (self.min, self.max) if text is not None]
        if not limits:
            raise ValueError("Give a lower limit, an upper limit or both.")
        if len({type(limit) for limit in limits}) > 1 or limits[0] > limits[-1]:
            raise ValueError("The lower limit must come before the upper one.")
        return self

    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    def failures(self, table: Table) -> Mask:
        column = table[self.column]
        low, high = (None if text is None else _limit(text) for text in (self.min, self.max))
        wanted = "date" if isinstance(high if low is None else low, np.datetime64) else "number"
        values = column.distinct_moments if wanted == "date" else column.distinct_numbers
        unreadable = np.isnan(values).all() and not column.distinct_missing.all()
        if unreadable and column.meaning.type != wanted:
            raise WorkbenchError(f"{quoted(self.column)} holds no {wanted}s.")
        broken = np.zeros(len(values), bool)
        if low is not None:
            broken |= values < low
        if high is not None:
            # The last day counts in full, whatever the time.
            broken |= (values.astype("datetime64[D]") if wanted == "date" else values) > high
        return broken[column.codes]

    def describe(self) -> str:
        if self.min is not None and self.max is not None:
            return f"{self.column} is from {self.min} to {self.max}"
        limit = f"at least {self.min}" if self.max is None else f"at most {self.max}"
        return f"{self.column} is {limit}"


class FormulaRule(Rule):
    """A condition across columns must be true."""

    id = "formula"
    title = "Formula"
    kind = "consistency"

    formula: Annotated[str, Input("formula")] = Field(
        title="Must hold", description="Such as: discharged >= admitted"
    )

    @field_validator("formula")
    @classmethod
    def _parses(cls, text: str) -> str:
        if not Formula(text).columns:
            raise ValueError("name at least one column")
        return text

    def reads(self) -> tuple[str, ...]:
        return tuple(Formula(self.formula).columns)

    def failures(self, table: Table) -> Mask:
        return same(evaluate(Formula(self.formula), table, "condition"), False)

    def describe(self) -> str:
        return self.formula


def _limit(text: str) -> Any:
    if not np.isnan(number := split_numbers(texts([text]), ".").values[0]) and "," not in text:
        return number
    if not np.isnat(day := split_dates(texts([text]), None).days[0]):
        return day
    raise ValueError(f"{quoted(text)} is neither a number like 1250.5 nor a date like 2031-07-04.")


def parse_rule(rule: Rule | Mapping[str, Any]) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, Mapping) or str(rule.get("rule")) not in RULES:
        raise WorkbenchError(f'A rule needs "rule": {listed(RULES, len(RULES), "or")}.')
    parameters = dict(rule)
    return RULES[parameters.pop("rule")].from_parameters(parameters)


def read_rules(path: Path) -> tuple[Rule, ...]:
    return tuple(map(parse_rule, read_document(path, "rules", RULES_FORMAT)["rules"]))


def write_rules(rules: tuple[Rule, ...], path: Path) -> None:
    write_document(path, {"format": RULES_FORMAT, "rules": [rule.to_json() for rule in rules]})
