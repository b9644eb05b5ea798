"""Steps that sample the training rows, and that correct class imbalance."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.grouping import ColumnGrouping
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.computed_columns import with_numbers
from workbench.engine.step import Learned, Step
from workbench.engine.step_parameters import Seed, TargetName, percent
from workbench.errors import WorkbenchError
from workbench.prepare import partitions
from workbench.prepare.features import feature_columns
from workbench.prepare.resampling.smote import Smote, holds_amounts
from workbench.prepare.targets import chosen_target, classes_of, magnitudes, strata, target_classes
from workbench.table.arrays import Floats, Ints, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.row_ids import concat_cells, gather_rows, row_keys
from workbench.table.table import Rows, Table
from workbench.table.train_test import (
    SYNTHETIC_ID,
    WEIGHT_ID,
    is_synthetic,
    is_test,
    training,
    with_bookkeeping,
)

MAX_NEW_ROWS = 10_000_000

_SAMPLES = {
    "without_replacement": "At random, without replacement",
    "with_replacement": "At random, with replacement",
    "stratified": "Stratified",
    "cluster": "Whole clusters",
}
_BALANCES = {
    "weights": "Add class weights",
    "undersample": "Undersample: drop rows",
    "oversample": "Oversample: copy rows",
    "smote": "SMOTE: make up rows",
}
_RESAMPLED = OnlyWhen("method", ("undersample", "oversample", "smote"))


class SampleRows(Step):
    """Keep a sample of the training rows. Test rows all stay."""

    id = "sample"
    title = "Sample the training rows"
    icon = "dice-5-outline"
    operation = "sampling"

    method: Annotated[
        Literal["without_replacement", "with_replacement", "stratified", "cluster"],
        ChoiceLabels(_SAMPLES),
    ] = Field(
        "without_replacement",
        title="Method",
        description="With replacement, a row drawn again is copied and marked as synthetic.",
    )
    column: Annotated[
        str | None, Input("column"), OnlyWhen("method", ("stratified", "cluster"))
    ] = Field(None, title="Column", description="Its values are the strata or the clusters.")
    share: float = Field(
        0.5, title="Share", description="Of the training rows: 0.1 is one in ten.", gt=0, le=1
    )
    size: Annotated[int | None, ChoiceLabels({None: "By share"})] = Field(
        None,
        title="Number of rows",
        description="If given, it counts instead of the share.",
        ge=1,
        le=MAX_NEW_ROWS,
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _column_is_given(self) -> Self:
        if self.method in ("stratified", "cluster") and self.column is None:
            raise ValueError("Choose the column to sample by.")
        return self

    @property
    def learns(self) -> bool:
        return True

    def apply(self, table: Table, learned: Learned) -> Table:
        places = np.flatnonzero(~is_test(table))
        if not len(places):
            raise WorkbenchError("There are no training rows to sample.")
        return _resampled(table, places[self.draws(training(table))])

    def draws(self, train: Table) -> Ints:
        """Return the positions drawn, which may repeat."""
        count = self.size or max(1, round(self.share * len(train)))
        if self.method == "with_replacement":
            return np.random.RandomState(self.seed).randint(len(train), size=count)
        if count >= len(train):
            return np.arange(len(train))
        if self.method == "cluster":
            return np.flatnonzero(
                partitions.group_sample(train[str(self.column)], count, self.seed)
            )
        by = train[str(self.column)] if self.method == "stratified" else None
        layers = np.zeros(len(train), np.int64) if by is None else strata(by)
        return np.flatnonzero(partitions.stratified_sample(layers, count, self.seed))

    def describe(self) -> str:
        amount = f"{self.size:,}" if self.size else percent(self.share)
        how = {
            "stratified": f"stratified by {self.column}",
            "cluster": f"in whole clusters of {self.column}",
        }.get(self.method, self.method.replace("_", " "))
        return f"Sampled {amount} of the training rows, {how}"


class ClassBalance(TypedDict, total=False):
    """By class, either its weight or the number of rows that it is resampled to."""

    weights: dict[str, float]
    rows: dict[str, int]


class Balance(Step[ClassBalance]):
    """Even out the classes of the training rows. New rows are marked as synthetic, and test rows
    stay as they are."""

    id = "balance"
    title = "Balance the classes"
    icon = "scale-balance"
    operation = "sampling"

    target: TargetName = None
    method: Annotated[
        Literal["weights", "undersample", "oversample", "smote"], ChoiceLabels(_BALANCES)
    ] = Field("weights", title="Method", description="Weights neither lose a row nor invent one.")
    ratio: Annotated[float, _RESAMPLED] = Field(
        1.0, title="Ratio", description="Of the smallest class to the largest.", gt=0, le=1
    )
    neighbours: Annotated[int, OnlyWhen("method", ("smote",))] = Field(
        5,
        title="Neighbours",
        description="A new row lies between a real one and one of its nearest.",
        ge=1,
        le=100,
    )
    seed: Annotated[Seed, _RESAMPLED] = 0

    def fit(self, table: Table) -> ClassBalance:
        classes = target_classes(chosen_target(table, self.target))
        counts, names = classes.counts, classes.names
        if self.method == "weights":
            each = (counts.sum() / (len(counts) * counts)).round(6)
            return {"weights": dict(zip(names, each.tolist(), strict=True))}
        wanted = self._wanted(counts)
        if wanted.sum() - counts.sum() > MAX_NEW_ROWS:
            raise WorkbenchError(f"That would add over {MAX_NEW_ROWS:,} rows. Lower the ratio.")
        return {"rows": dict(zip(names, wanted.tolist(), strict=True))}

    def apply(self, table: Table, learned: ClassBalance) -> Table:
        target = chosen_target(table, self.target)
        if self.method == "weights":
            return _weighted(table, target, learned["weights"])
        train, places = training(table), np.flatnonzero(~is_test(table))
        classes = classes_of(train[target.name])
        if self.method == "smote":
            return self._with_smote(table, train, target, classes)
        return _resampled(table, places[self._draws(classes)])

    def describe(self) -> str:
        subject = f"the classes of {self.target or 'the target'}"
        if self.method == "weights":
            return f"Added weights that balance {subject}"
        how = {"smote": "SMOTE", "undersample": "undersampling"}.get(self.method, "oversampling")
        return f"Balanced {subject} by {how}" + f", to {percent(self.ratio)}" * (self.ratio < 1)

    def _wanted(self, counts: Ints) -> Ints:
        if self.method == "undersample":
            return np.minimum(counts, int(min(counts.min() / self.ratio, counts.max())))
        return np.maximum(counts, int(counts.max() * self.ratio))

    def _draws(self, classes: ColumnGrouping) -> Ints:
        """Return the positions drawn by random under- or oversampling. Unlabelled rows all stay."""
        from imblearn.over_sampling import RandomOverSampler
        from imblearn.under_sampling import RandomUnderSampler

        kind = RandomUnderSampler if self.method == "undersample" else RandomOverSampler
        wanted = dict(enumerate(self._wanted(classes.counts).tolist()))
        labelled = np.flatnonzero(classes.of_rows >= 0)
        sampler = kind(sampling_strategy=wanted, random_state=self.seed)
        drawn, _ = sampler.fit_resample(labelled[:, None], classes.of_rows[labelled])
        return np.concatenate([drawn[:, 0], np.flatnonzero(classes.of_rows < 0)])

    def _with_smote(
        self, table: Table, train: Table, target: Column, classes: ColumnGrouping
    ) -> Table:
        columns = feature_columns(train, target)
        if not any(map(holds_amounts, columns)):
            raise WorkbenchError("SMOTE needs a feature that holds amounts. Oversample instead.")
        smote, made = Smote(train, columns, self.neighbours, self.seed), []
        counts = classes.counts
        for number, count in enumerate((self._wanted(counts) - counts).tolist()):
            if count:
                with progress.part(number / len(counts), (number + 1) / len(counts)):
                    made += smote.between(np.flatnonzero(classes.of_rows == number), count)
        if not made:
            return table
        parents, origins = np.unique(np.concatenate([b.nearest for b in made]), return_inverse=True)
        real = train.select(parents)
        new = gather_rows(real, origins, _new_ids(real, origins))
        changed = [
            _emptied(c) for c in new.columns if c.meaning.role == "identifier" and c.id != target.id
        ]
        for name in progress.track(made[0].numbers):
            column = train[name]
            numbers = _as_precise_as(column, np.concatenate([b.numbers[name] for b in made]))
            # Where the nearest real row has a missing value, so has the new one.
            filled = np.flatnonzero(~np.isnan(column.numbers[parents[origins]]))
            changed.append(with_numbers(new[name], filled, numbers[filled]))
        return _marked(_stacked(table, new.replacing(*changed)))


def _weighted(table: Table, target: Column, by_class: dict[str, float]) -> Table:
    """Add the class weights. Test rows weigh 1, so that none reveals its class."""
    each = np.array([*by_class.values(), 1.0])
    classes = classes_of(training(table)[target.name])
    places = pc.index_in(classes.text(), texts(list(by_class))).fill_null(len(by_class))
    codes = np.full(len(table), len(by_class))
    codes[~is_test(table)] = np.append(places, [len(by_class)])[classes.of_rows]
    return with_bookkeeping(table, WEIGHT_ID, Cells.from_codes(codes, pa.array(each)))


def _resampled(table: Table, draws: Ints) -> Table:
    """Keep the test rows and the rows drawn, with a copy for each time that one was redrawn."""
    times = np.bincount(draws, minlength=len(table))
    kept = np.flatnonzero((times > 0) | is_test(table))
    again = np.repeat(np.arange(len(table)), (times - 1).clip(min=0))
    if not len(again):
        return table.select(kept)
    ids = np.concatenate([table.rows.ids[kept], _new_ids(table, again)])
    return _marked(gather_rows(table, np.concatenate([kept, again]), ids))


def _new_ids(table: Table, parents: Ints) -> Ints:
    order = np.argsort(parents, kind="stable")
    serial = np.empty_like(order)
    serial[order] = np.arange(len(order)) - np.searchsorted(parents[order], parents[order])
    return -row_keys(table.rows.ids[parents], serial)


def _marked(table: Table) -> Table:
    """Flag the new rows, whose ids are still negative, as synthetic."""
    marks = (is_synthetic(table) | (table.rows.ids < 0)).astype(np.int32)
    return with_bookkeeping(table, SYNTHETIC_ID, Cells.from_codes(marks, pa.array([0, 1])))


def _stacked(top: Table, bottom: Table) -> Table:
    pairs = progress.track(list(zip(top.columns, bottom.columns, strict=True)))
    columns = tuple(
        upper.with_cells(concat_cells(upper.cells, lower.cells)) for upper, lower in pairs
    )
    return replace(top, columns=columns, rows=Rows(np.concatenate([top.rows.ids, bottom.rows.ids])))


def _as_precise_as(column: Column, numbers: Floats) -> Floats:
    """Round synthetic numbers to the decimals of the real ones, so that counts stay whole."""
    real = magnitudes(column)
    real = real[~np.isnan(real)]
    decimals = next((n for n in range(7) if np.array_equal(real.round(n), real)), None)
    return numbers if decimals is None else numbers.round(decimals) + 0.0


def _emptied(column: Column) -> Column:
    nothing = pa.array([""]) if column.cells.is_text else pa.nulls(1, column.cells.type)
    return column.with_cells(Cells.from_codes(np.zeros(len(column), np.int32), nothing))
