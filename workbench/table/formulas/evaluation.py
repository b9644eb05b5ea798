"""Vectorised evaluation of formulas. A missing value makes the result null, as in SQL."""

import ast
import re
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.table.arrays import (
    Array,
    Floats,
    Mask,
    Moments,
    among,
    as_nullable_text,
    joined,
    to_mask,
)
from workbench.table.column import Column
from workbench.table.dates import ParsedDates, parse_dates
from workbench.table.formulas.arithmetic import add, multiply, on_numbers, remainder, subtract
from workbench.table.formulas.formula import Formula
from workbench.table.formulas.functions import FUNCTIONS, MICROSECONDS_PER_DAY, Kind, days_between
from workbench.table.keys import clock_moments, index_among, time_zone, zoned_values
from workbench.table.numbers import parse_numbers
from workbench.table.table import Table
from workbench.table.text import composed
from workbench.wording import quoted


@dataclass(frozen=True, eq=False)
class _Input:
    """A column operand, not converted until its use calls for text, numbers or dates."""

    column: Column
    # This marks the distinct values that are present but could not be converted as needed.
    unreadable: Mask


Operand = _Input | Array

_ARITHMETIC = {
    ast.Add: on_numbers(add),
    ast.Sub: on_numbers(subtract),
    ast.Mult: on_numbers(multiply),
    ast.Div: on_numbers(np.divide),
    ast.Pow: on_numbers(np.power),
    ast.Mod: on_numbers(remainder),
}
_COMPARISONS = {
    ast.Eq: pc.equal,
    ast.NotEq: pc.not_equal,
    ast.Lt: pc.less,
    ast.LtE: pc.less_equal,
    ast.Gt: pc.greater,
    ast.GtE: pc.greater_equal,
}
_TRUE, _FALSE = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")
# Shifted by more days than this, a date would leave the calendar.
_LONGEST_SHIFT = 700_000
_NOUNS = {"number": "a number", "text": "text", "date": "a date", "condition": "a condition"}


def evaluate(formula: Formula, table: Table, wanted: Kind = "any") -> Array:
    """Evaluate a formula, giving one value per row."""
    if len(formula.columns) == 1 and 2 * len((column := table[formula.columns[0]]).counts) < len(
        table
    ):
        # One row stands for all that hold its value.
        holders = np.empty(len(column.counts), np.int64)
        holders[column.codes] = np.arange(len(table))
        few = table.with_columns([column]).select(holders)
        return _Evaluator(formula, few).result(wanted).take(column.codes)
    return _Evaluator(formula, table).result(wanted)


def evaluate_condition(formula: Formula, table: Table) -> tuple[Array, Mask]:
    """Evaluate a condition, and mark the rows that are null because of an unreadable value."""
    evaluator = _Evaluator(formula, table)
    answers, unreadable = evaluator.result("condition"), np.zeros(len(table), bool)
    for each in evaluator.inputs.values():
        unreadable[each.column.rows_with(each.unreadable)] = True
    return answers, unreadable & to_mask(answers.is_null())


class _Evaluator:
    def __init__(self, formula: Formula, table: Table) -> None:
        self._formula, self._length = formula, len(table)
        self.inputs = {
            f"c{index}": _Input(table[name], np.zeros(len(table[name].counts), bool))
            for index, name in enumerate(formula.columns)
        }

    def result(self, wanted: Kind) -> Array:
        try:
            return _as(self.value(self._formula.tree.body), wanted)
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            text = quoted(self._formula.text)
            raise WorkbenchError(f"{text} cannot be worked out: {error}") from error

    def value(self, node: ast.expr) -> Operand:
        progress.report()
        match node:
            case ast.Constant(value=bool() | str() as constant):
                return pa.repeat(constant, self._length)
            case ast.Constant(value=int() | float() as number):
                return pa.repeat(float(number), self._length)
            case ast.Name(id=name) if name in self.inputs:
                return self.inputs[name]
            case ast.UnaryOp(op=ast.Not()):
                return pc.invert(_as(self.value(node.operand), "condition"))
            case ast.UnaryOp():
                number = _as(self.value(node.operand), "number")
                return pc.negate(number) if isinstance(node.op, ast.USub) else number
            case ast.BoolOp():
                join = pc.and_kleene if isinstance(node.op, ast.And) else pc.or_kleene
                return reduce(join, [_as(self.value(part), "condition") for part in node.values])
            case ast.BinOp():
                return _arithmetic(node.op, self.value(node.left), self.value(node.right))
            case ast.Compare():
                pairs = zip(
                    [node.left, *node.comparators], node.ops, node.comparators, strict=False
                )
                return reduce(pc.and_kleene, [self._compare(*pair) for pair in pairs])
            case ast.IfExp():
                branches = _alike(self.value(node.body), self.value(node.orelse))
                return pc.if_else(_as(self.value(node.test), "condition"), *branches)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, node.args)
        raise WorkbenchError(
            'Commas belong in a function or a list, as in: ward in ["A", "B"]. '
            "Write numbers as 1250.5."
        )

    def _compare(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Array:
        if any(isinstance(side, ast.Constant) and side.value == "" for side in (left, right)):
            raise WorkbenchError("An empty cell equals nothing. Ask with is_missing(column).")
        if not isinstance(operator, ast.In | ast.NotIn):
            return _comparison(operator, self.value(left), self.value(right))
        if not isinstance(right, ast.List | ast.Tuple | ast.Constant):
            raise WorkbenchError('A list must follow “in”. To search, use contains(text, "part").')
        subject = self.value(left)
        choices = [right] if isinstance(right, ast.Constant) else right.elts
        literals = [choice.value for choice in choices if isinstance(choice, ast.Constant)]
        words = [literal for literal in literals if isinstance(literal, str)]
        if len(words) == len(choices) and _kind(subject) != "date":
            text = _as(subject, "text")
            found = pc.if_else(text.is_valid(), index_among(text, words).is_valid(), None)
        else:
            hits = (_comparison(ast.Eq(), subject, self.value(choice)) for choice in choices)
            found = reduce(pc.or_kleene, hits, pa.repeat(False, self._length))
        return found if isinstance(operator, ast.In) else pc.invert(found)

    def _call(self, name: str, arguments: list[ast.expr]) -> Array:
        function = FUNCTIONS[name]
        misuse = WorkbenchError(f"Write {name} as {function.signature}.")
        if not 0 <= len(function.takes) - len(arguments) <= function.optional:
            raise misuse
        if function.takes == ("date", "date"):
            return function.run(*_as_dates(*map(self.value, arguments)))
        values: list[Array | str | int] = []
        for kind, argument in zip(function.takes, arguments, strict=False):
            if kind == "count":
                if not re.fullmatch(r"-?\d{1,9}", written := ast.unparse(argument)):
                    raise misuse
                values.append(int(written))
            elif kind != "constant":
                value = self.value(argument)
                # Text in a column of numbers is unreadable, but it is not missing.
                values.append(_as(value, "text" if kind == "any" else kind))
            elif isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                values.append(argument.value)
            else:
                raise misuse
        result = function.run(*values)
        return result.cast(pa.float64()) if pa.types.is_integer(result.type) else result


def _kind(operand: Operand) -> Kind:
    if isinstance(operand, _Input):
        column = operand.column
        return "condition" if pa.types.is_boolean(column.cells.type) else column.meaning.type
    if pa.types.is_boolean(operand.type):
        return "condition"
    if pa.types.is_timestamp(operand.type):
        return "date"
    return "number" if pa.types.is_floating(operand.type) else "text"


def _as(operand: Operand, wanted: Kind) -> Array:
    kind = _kind(operand)
    if wanted == "numeral" and kind == "text" and not isinstance(operand, _Input):
        read = parse_numbers(operand.fill_null(""), ".")
        return pa.array(np.where(read.in_unit(""), read.values, np.nan), from_pandas=True)
    wanted = kind if wanted == "any" else "number" if wanted == "numeral" else wanted
    if isinstance(operand, _Input):
        values = _column_as(operand.column, wanted)
        operand.unreadable[to_mask(values.is_null()) & ~operand.column.distinct_missing] = True
        return values.take(operand.column.codes)
    if wanted == "clock":
        return pc.local_timestamp(_as(operand, "date"))
    if kind == wanted:
        return operand
    if wanted == "text":
        return as_nullable_text(operand)
    if (kind, wanted) == ("condition", "number"):
        return operand.cast(pa.float64())
    if (kind, wanted) == ("text", "date"):
        distinct = operand.fill_null("").dictionary_encode()
        moments = (parts := parse_dates(distinct.dictionary, None)).moments
        if len(moments) and np.isnat(moments).all():
            example = quoted(distinct.dictionary[0].as_py())
            raise WorkbenchError(f"{example} is not a clear date. Write dates as 2031-07-04.")
        return _timestamps(moments, parts).take(distinct.indices)
    raise WorkbenchError(f"The formula has {_NOUNS[kind]} where it needs {_NOUNS[wanted]}.")


def _column_as(column: Column, wanted: Kind) -> Array:
    if wanted in ("date", "clock"):
        column.require_century()
    if wanted == "text":
        return column.distinct_or_null
    if wanted == "condition":
        said = pc.utf8_lower(column.distinct_tidy)
        readable = pa.array(among(said, _TRUE), mask=~among(said, _TRUE + _FALSE))
    elif wanted == "number":
        readable = pa.array(column.distinct_numbers, from_pandas=True)
    elif wanted == "date" and zoned_values(column).any():
        readable = _timestamps(column.distinct_moments, column.date_parts)
    else:
        moments = clock_moments(column) if wanted == "clock" else column.distinct_moments
        readable, wanted = pa.array(moments, from_pandas=True), "date"
    if column.distinct_missing.all() or readable.null_count < len(readable):
        return readable
    name = quoted(column.name)
    if wanted == "date" and column.date_parts.ambiguous.any():
        raise WorkbenchError(f"The day order of {name} is not settled. Standardise its dates.")
    raise WorkbenchError(f"The formula needs {_NOUNS[wanted]} where it has {name}.")


def _timestamps(moments: Moments, parts: ParsedDates) -> Array:
    """Build timestamps, with a time zone if the values were written with offsets."""
    zone = time_zone(parts.utc_offset[parts.is_date]) if parts.zoned.any() else None
    return pa.array(moments, from_pandas=True).cast(pa.timestamp("us", zone))


def _as_dates(left: Operand, right: Operand) -> tuple[Array, Array]:
    """Convert to comparable dates: instants if both have offsets, otherwise local times."""
    first, second = _as(left, "date"), _as(right, "date")
    if first.type == second.type:
        return first, second
    if first.type.tz and second.type.tz:
        return first, second.cast(first.type)
    return _as(left, "clock"), _as(right, "clock")


def _alike(left: Operand, right: Operand) -> tuple[Array, Array]:
    kinds = {_kind(left), _kind(right)}
    typed_text = any(not isinstance(x, _Input) and _kind(x) == "text" for x in (left, right))
    if "date" in kinds:
        return _as_dates(left, right)
    if typed_text:
        kind: Kind = "text"
    elif kinds == {"text", "condition"}:
        kind = "condition"
    else:
        kind = "number" if "number" in kinds else kinds.pop()
    return _as(left, kind), _as(right, kind)


def _comparison(operator: ast.cmpop, left: Operand, right: Operand) -> Array:
    first, second = _alike(left, right)
    if pa.types.is_floating(first.type):
        first = on_numbers(_equal_but_for_noise)(first, second)
    elif first.type == pa.string():
        first, second = composed(first), composed(second)
    return _COMPARISONS[type(operator)](first, second)


def _equal_but_for_noise(x: Floats, y: Floats) -> Floats:
    """Snap `x` to `y` where only rounding error parts them, so that 1/3 * 2 equals 2/3."""
    return np.where(np.abs(x - y) <= np.minimum(1e-14 * np.abs(y), 0.001), y, x)


def _arithmetic(operator: ast.operator, left: Operand, right: Operand) -> Array:
    kinds = (_kind(left), _kind(right))
    if isinstance(operator, ast.Add) and kinds == ("text", "text"):
        return joined(_as(left, "text"), _as(right, "text"))
    if isinstance(operator, ast.Add) and kinds == ("number", "date"):
        return _arithmetic(operator, right, left)
    if isinstance(operator, ast.Add | ast.Sub) and kinds == ("date", "number"):
        days = _as(right, "number")
        return _shifted(_as(left, "date"), pc.negate(days) if type(operator) is ast.Sub else days)
    if isinstance(operator, ast.Sub) and "date" in kinds:
        return days_between(*_as_dates(right, left))
    return _ARITHMETIC[type(operator)](_as(left, "number"), _as(right, "number"))


def _shifted(dates: Array, days: Array) -> Array:
    days = pc.if_else(pc.less(pc.abs(days), _LONGEST_SHIFT), days, None)
    shift = pc.round(pc.multiply(days, float(MICROSECONDS_PER_DAY))).cast(pa.int64())
    return pc.add(dates, shift.cast(pa.duration("us")))
