"""Discretisation and smoothing steps: binning, and smoothing by regression."""

from collections.abc import Set
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Literal, Required, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.distribution import Distribution, bin_of, equal_frequency
from workbench.compute.matrices import distinct_amounts, has_amounts
from workbench.declarations import ChoiceLabels, ColumnName, Input, OnlyWhen, Purpose
from workbench.engine.computed_columns import fit_for_cells, with_distinct_numbers, with_numbers
from workbench.engine.group_fitting import refuse_target
from workbench.engine.step import (
    ColumnsStep,
    ColumnUse,
    Step,
    learned_for,
    numbers_to_learn_from,
    unless_quantity,
)
from workbench.errors import WorkbenchError
from workbench.prepare.binning import bin_edges
from workbench.table.arrays import Floats, as_text, texts
from workbench.table.column import Column
from workbench.table.numbers import rounded
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import counted, quoted

MAX_BINS = 100

BinMethod = Literal[
    "equal_width",
    "equal_frequency",
    "quantile",
    "custom",
    "valleys",
    "clustering",
    "tree",
    "chi_merge",
]
_METHODS = {
    "equal_width": "Equal width",
    "equal_frequency": "Equal frequency",
    "quantile": "Quantiles",
    "custom": "My own edges",
    "valleys": "Histogram valleys",
    "clustering": "Clustering",
    "tree": "Tree splits",
    "chi_merge": "Chi-merge",
}
_OUTPUTS = {
    "label": "Its bin's label",
    "mean": "Its bin's mean",
    "median": "Its bin's median",
    "boundary": "The nearest boundary",
}
_BY_SHAPE = {
    "equal_width": bin_edges.equal_width,
    "equal_frequency": equal_frequency,
    "quantile": bin_edges.quantile,
    "valleys": bin_edges.valleys,
    "clustering": bin_edges.clustering,
}
_BY_TARGET = {"tree": bin_edges.tree, "chi_merge": bin_edges.chi_merge}


class Binning(TypedDict, total=False):
    """The edges between a column's bins, and for each bin what the step's output needs."""

    edges: Required[list[float]]
    labels: list[str]
    mean: list[float]
    median: list[float]
    lowest: list[float]
    highest: list[float]


class Bin(ColumnsStep[dict[str, Binning]]):
    """Cut numbers into ranges, and label or smooth them. A value on an edge goes below it."""

    id = "bin"
    title = "Cut into bins"
    icon = "chart-histogram"
    menu = ("Prepare", "Numbers")
    search_terms = ("bucket", "discretise")

    method: Annotated[BinMethod, ChoiceLabels(_METHODS)] = Field(
        "equal_width", title="Method", description="Tree splits and chi-merge follow the target."
    )
    bins: Annotated[int, OnlyWhen("method", (*_BY_SHAPE, *_BY_TARGET))] = Field(
        4,
        title="Bins",
        description="Equal values are never parted, so there may be fewer.",
        ge=2,
        le=MAX_BINS,
    )
    edges: Annotated[tuple[float, ...], OnlyWhen("method", ("custom",))] = Field(
        (),
        title="Edges",
        description="Between the bins: 17 and 64 make three.",
        max_length=MAX_BINS - 1,
    )
    target: Annotated[
        str | None,
        Input("column"),
        ChoiceLabels({None: "The table's target"}),
        Purpose("target"),
        OnlyWhen("method", tuple(_BY_TARGET)),
    ] = Field(None, title="To tell apart", description="The column that the bins should predict.")
    output: Annotated[Literal["label", "mean", "median", "boundary"], ChoiceLabels(_OUTPUTS)] = (
        Field(
            "label",
            title="Each value becomes",
            description="A boundary is the bin's smallest or largest value; a tie goes down.",
        )
    )
    labels: Annotated[tuple[str, ...], OnlyWhen("output", ("label",))] = Field(
        (), title="Labels", description="One for each bin, lowest first. With none, the ranges."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.method == "custom" and not self.edges:
            raise ValueError("Give at least one edge.")
        if self.edges and self.method != "custom":
            raise ValueError("Edges are only for the method “custom”.")
        if any(low >= high for low, high in pairwise(self.edges)):
            raise ValueError("Each edge must be larger than the one before.")
        if len(set(self.labels)) < len(self.labels) or not all(map(str.strip, self.labels)):
            raise ValueError("Each bin needs a label of its own.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    @property
    def learns(self) -> bool:
        return self.method != "custom" or self.output != "label"

    def column_use(self) -> ColumnUse:
        return ColumnUse(estimated=() if self.output == "label" else self.columns)

    def fit(self, table: Table) -> dict[str, Binning]:
        return {c.name: self._fitted(table, c) for c in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: dict[str, Binning]) -> Table:
        columns = progress.track(self.chosen(table))
        return table.replacing(*(self._binned(c, learned_for(c, learned)) for c in columns))

    def smoothed(self, numbers: Floats, fitted: Binning) -> Floats:
        """Replace each number with its bin's mean, median or nearest boundary."""
        bins = bin_of(numbers, np.array(fitted["edges"]))
        if self.output == "boundary":
            low, high = np.array(fitted["lowest"])[bins], np.array(fitted["highest"])[bins]
            # 0.2 is no nearer to 0.3 than to 0.1, whatever binary arithmetic says.
            noise = 4 * np.spacing(np.maximum(np.abs(low), np.abs(high)))
            new = np.where(numbers <= low / 2 + high / 2 + noise, low, high)
        else:
            new = np.array(fitted["mean" if self.output == "mean" else "median"])[bins]
        return np.where(np.isnan(numbers), np.nan, new)

    def describe(self) -> str:
        if self.method == "custom":
            how = counted(len(self.edges) + 1, "bin") + " with chosen edges"
        else:
            how = f"up to {self.bins} bins ({_METHODS[self.method].lower()})"
        if self.output == "label":
            return f"Cut {self._subject} into {how}"
        each = "nearest boundaries" if self.output == "boundary" else f"{self.output}s"
        return f"Smoothed {self._subject} to the {each} of {how}"

    def _fitted(self, table: Table, column: Column) -> Binning:
        if not self.learns:
            return {"edges": list(self.edges), "labels": self._labels(column, np.array(self.edges))}
        numbers = numbers_to_learn_from(column)
        if not np.isfinite(numbers.maximum - numbers.minimum):
            raise WorkbenchError(f"The numbers in {quoted(column.name)} are too far apart to bin.")
        cuts = np.array(self.edges) if self.edges else self._cuts(table, column, numbers)
        if self.output == "label":
            return {"edges": cuts.tolist(), "labels": self._labels(column, cuts)}
        bins = _contents(numbers, cuts)
        if self.output == "boundary":
            lowest, highest = [b.minimum for b in bins], [b.maximum for b in bins]
            return {"edges": cuts.tolist(), "lowest": lowest, "highest": highest}
        if self.output == "mean":
            return {"edges": cuts.tolist(), "mean": [rounded(b.mean) for b in bins]}
        return {"edges": cuts.tolist(), "median": [rounded(b.median) for b in bins]}

    def _cuts(self, table: Table, column: Column, numbers: Distribution) -> Floats:
        if numbers.minimum == numbers.maximum:
            raise WorkbenchError(f"{quoted(column.name)} has only one value, so it cannot be cut.")
        if self.method in _BY_SHAPE:
            exact = _BY_SHAPE[self.method](numbers, self.bins)
        else:
            exact = _BY_TARGET[self.method](column, self._target(table, column), self.bins)
        if self.method == "equal_frequency":
            cuts = exact
        else:
            fewest = 4 if self.method in ("valleys", "clustering") else 7
            cuts = np.array([_shortest(cut, numbers.values, fewest) for cut in exact])
        cuts = np.unique(cuts[cuts < numbers.maximum])
        if not len(cuts):
            raise WorkbenchError(
                f"This method finds no place to cut {quoted(column.name)}. Try another."
            )
        return cuts

    def _target(self, table: Table, column: Column) -> Column:
        target = table[self.target] if self.target else target_column(table)
        if target is None or target.name == column.name:
            raise WorkbenchError("Choose another column for the bins to tell apart.")
        return target

    def _labels(self, column: Column, cuts: Floats) -> list[str]:
        if not self.labels:
            return range_labels(cuts)
        if len(self.labels) != len(cuts) + 1:
            raise WorkbenchError(
                f"{quoted(column.name)} is cut into {len(cuts) + 1} bins, so it needs as many "
                f"labels, not {len(self.labels)}. The lowest and highest bins have no outer edge."
            )
        return list(self.labels)

    def _binned(self, column: Column, fitted: Binning) -> Column:
        numbers = column.distinct_numbers
        if self.output != "label":
            return with_distinct_numbers(column, self.smoothed(numbers, fitted))
        labels = texts(fitted["labels"]).take(bin_of(numbers, np.array(fitted["edges"])))
        cells = column.cells.mapped(pc.if_else(np.isnan(numbers), column.distinct, labels))
        meaning = column.meaning.changed(
            type="text",
            attribute="ordinal",
            levels=tuple(fitted["labels"]),
            thousands="",
            prefix="",
            suffix="",
            rescaled=True,
            missing=tuple(mark for mark in column.meaning.missing if mark not in fitted["labels"]),
        )
        return replace(column, cells=cells, meaning=meaning)


class Polynomial(TypedDict):
    """A curve in `(predictor - centre) / unit`, with the highest power first."""

    centre: float
    unit: float
    coefficients: list[float]


class SmoothByRegression(ColumnsStep[dict[str, Polynomial]]):
    """Replace each number with its place on a line or curve fitted against another column."""

    id = "smooth_by_regression"
    title = "Smooth by regression"
    icon = "chart-bell-curve-cumulative"
    menu = ("Prepare", "Numbers")

    predictor: ColumnName = Field(title="Against", description="A column of numbers or dates.")
    degree: int = Field(1, title="Degree", description="1 is a straight line.", ge=1, le=5)

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return "it is the target" if column.meaning.role == "target" else unless_quantity(column)

    def reads(self) -> tuple[str, ...]:
        return (*self.columns, self.predictor)

    def column_use(self) -> ColumnUse:
        return ColumnUse(self.columns, (self.predictor,), is_multivariate=True)

    def leaving_out(self, answers: Set[str]) -> Step | None:
        return None if self.predictor in answers else self.without(answers)

    def fit(self, table: Table) -> dict[str, Polynomial]:
        along = self.along(table)
        return {c.name: self._curve(along, c) for c in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: dict[str, Polynomial]) -> Table:
        along, smoothed = self.along(table), []
        for column in progress.track(self.chosen(table)):
            new = fit_for_cells(self.on_curve(along, learned_for(column, learned)))
            rows = np.flatnonzero(np.isfinite(new) & np.isfinite(column.numbers))
            smoothed.append(with_numbers(column, rows, new[rows]))
        return table.replacing(*smoothed)

    def along(self, table: Table) -> Floats:
        predictor = table[self.predictor]
        refuse_target([predictor], "shape another column")
        if not has_amounts(predictor):
            raise WorkbenchError(f"{quoted(predictor.name)} holds neither numbers nor dates.")
        return distinct_amounts(predictor)[predictor.codes]

    def on_curve(self, along: Floats, fitted: Polynomial) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = (along - fitted["centre"]) / fitted["unit"]
            return np.asarray(np.polyval(fitted["coefficients"], scores))

    def describe(self) -> str:
        shape = "a line" if self.degree == 1 else f"a curve of degree {self.degree}"
        return f"Smoothed {self._subject} to {shape} against {self.predictor}"

    def _curve(self, along: Floats, column: Column) -> Polynomial:
        usable = np.isfinite(along) & np.isfinite(column.numbers)
        x, y = along[usable], column.numbers[usable]
        spread = Distribution.of_numbers(x)
        if len(np.unique(spread.values)) <= self.degree:
            raise WorkbenchError(
                f"Too few rows have both {quoted(column.name)} and {quoted(self.predictor)}."
            )
        if max(np.abs(x).max(), np.abs(y).max()) > 1e150:
            raise WorkbenchError(f"The numbers are too large to smooth {quoted(column.name)}.")
        powers = np.vander((x - spread.mean) / spread.deviation, self.degree + 1)
        coefficients = np.linalg.lstsq(powers, y)[0].tolist()
        return {"centre": spread.mean, "unit": spread.deviation, "coefficients": coefficients}


def range_labels(cuts: Floats) -> list[str]:
    edges = as_text(pa.array(cuts)).to_pylist()
    return [f"≤ {edges[0]}", *(f"({a}, {b}]" for a, b in pairwise(edges)), f"> {edges[-1]}"]


def _shortest(cut: float, values: Floats, fewest_digits: int) -> float:
    """Round a cut point to as few digits as leave every value in its bin."""
    # Arithmetic gives 0.29999999999999993 for an edge that 0.3 should be on.
    ways = [float(f"{cut:.{digits}g}") for digits in range(fewest_digits, 16)]
    below = np.searchsorted(values, ways, side="right")
    return ways[int((below == below[-1]).argmax())]


def _contents(numbers: Distribution, cuts: Floats) -> list[Distribution]:
    """Return each bin's values. An empty bin, which later data may reach, gets its edges."""
    ends = [0, *np.searchsorted(numbers.values, cuts, side="right"), len(numbers.values)]
    return [
        Distribution(numbers.values[start:stop], numbers.counts[start:stop])
        if start < stop
        else Distribution.of_numbers(cuts[max(0, place - 1) : place + 1])
        for place, (start, stop) in enumerate(pairwise(ends))
    ]
