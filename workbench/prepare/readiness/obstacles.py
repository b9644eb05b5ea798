"""What stands between a table and a model, each with the steps that clear it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.formats.standardise_numbers import StandardiseNumbers
from workbench.cleaning.missing.deletion import DeleteIncompleteRows
from workbench.cleaning.missing.imputation.impute import Impute
from workbench.compute.categories import categories_of
from workbench.compute.column_kinds import sample_of
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.prepare.encoding.encode import Encode
from workbench.prepare.features import LabelledSample, feature_columns
from workbench.prepare.partitions import distinct_times
from workbench.prepare.readiness.choice_of_split import (
    is_named_as_time,
    repeating_identifiers,
    suitable_split,
)
from workbench.prepare.readiness.dates import EncodeDates
from workbench.prepare.readiness.leaks import restates_target, shares_a_trend
from workbench.prepare.readiness.numbers import (
    CompleteNumbers,
    StandardiseFeatures,
    is_complete,
    is_unscaled,
)
from workbench.prepare.readiness.text import encodings
from workbench.prepare.resampling.resample import Balance
from workbench.prepare.selection.joint_leaks import joint_leaks
from workbench.prepare.selection.leaks_and_labels import FOREST_ROWS, leaking_features
from workbench.prepare.splitting.overlap import (
    are_copies,
    straddling_duplicates,
    straddling_identifiers,
)
from workbench.prepare.targets import classes_of, has_classes, target_classes
from workbench.table.column import Column
from workbench.table.column_names import counts_on
from workbench.table.table import Table
from workbench.table.train_test import (
    SYNTHETIC_ID,
    WEIGHT_ID,
    data_columns,
    is_test,
    made_from_target,
    split_column,
    split_key,
    target_column,
    training,
)
from workbench.transform.columns import DeleteColumns, SetMeaning
from workbench.transform.edits import SetMissing
from workbench.transform.rows import RemoveDuplicates
from workbench.wording import counted, listed, quoted

Kind = Literal[
    "unlabelled", "split", "lags", "identifiers", "duplicates", "leaks", "unused",
    "target", "text", "dates", "gaps", "scale", "imbalance",
]  # fmt: skip

# A smaller table is neither split nor searched for leaks and identifiers: chance would decide.
MIN_ROWS = 20
# Classes are imbalanced if the commonest has this many times the rows of the rarest.
IMBALANCE = 4
# Neighbouring rows of a time series have targets whose ranks correlate by at least this.
AUTOCORRELATION = 0.3


@dataclass(frozen=True)
class Obstacle:
    kind: Kind
    title: str
    # Sentences that name columns and counts, but never a cell's value.
    detail: str
    # There are none if only the user can clear it.
    steps: Sequence[Step] = ()
    # Many models do well without clearing it, so the table counts as ready all the same.
    is_optional: bool = False


def obstacles(table: Table, skip: Collection[str], keep: Collection[str]) -> list[Obstacle]:
    """List the obstacles in the order in which their steps must run, but for the split. The kinds
    in `skip` will stay, and so will the columns named in `keep`."""
    return [*unlabelled_rows(table), *_Survey(table, skip, keep).obstacles()]


def unlabelled_rows(table: Table) -> Iterator[Obstacle]:
    if target := target_column(table):
        count, steps = _removal_of_unknown(target, as_amounts=not has_classes(target))
        if count:
            detail = f"{target.name} is unknown in {counted(count, 'row')}."
            yield Obstacle("unlabelled", "Rows with no target", detail, steps)


def unsuitable_split(
    table: Table, target: Column | None, time: Column | None
) -> Iterator[Obstacle]:
    """Judge a table that is not split, or has just been. `time` makes it a time series."""
    key = split_key(table)
    if split_column(table) is None:
        if target and len(table) >= MIN_ROWS:
            first = _removal_of_unknown(time, as_amounts=True)[1] if time else []
            detail = f"The rows are a time series, by {time.name}. " if time else ""
            detail += "Without test rows there is no telling how a model does on new ones."
            yield Obstacle(
                "split", "Missing split", detail, [*first, suitable_split(table, target, time)]
            )
    elif key is None and time and not _tests_on_latest(table, time):
        detail = f"A model would learn from later rows than it is tested on. Split by {time.name}."
        is_harmless = not (target and _follows_time(target, time))
        yield Obstacle("split", "A split that ignores time", detail, is_optional=is_harmless)
    elif key is None:
        shared = straddling_identifiers(table, is_test(table))
        if names := [c.name for c in repeating_identifiers(table) if c.name in shared]:
            detail = f"Both parts share values of {listed(names)}. Split by group."
            yield Obstacle("split", "Groups in both parts", detail)


def hidden_lags(table: Table, lags: Step, made: Iterable[Column]) -> Iterator[Obstacle]:
    """Judge the columns that a step made. The median is no guess for yesterday's price."""
    test = is_test(table)
    if names := _names(column for column in made if column.missing[test].any()):
        detail = f"Test rows have gaps in {listed(names)}, as their targets are never used."
        time = lags.setting("time")
        steps, series = [], [name for name in lags.reads() if name != time]
        if len(series) < 2 and all(name in table for name in lags.reads()):
            detail += " They take the last value known, as a forecast must."
            by = next(iter(series), None)
            steps = [Impute(columns=names, method="carry_forward", order_by=time, by=by)]
        else:
            detail += " Go back as far as the test part is long."
        yield Obstacle("lags", "Lags that test rows lack", detail, steps, is_optional=True)


def _follows_time(target: Column, time: Column) -> bool:
    """Whether a row's target tells of the next one's, in order of time or as the table has them."""
    ranks = np.argsort(np.argsort(distinct_times(target)))[target.codes].astype(float)
    ranks -= ranks.mean()
    by_time = ranks[np.argsort(distinct_times(time)[time.codes], kind="stable")]
    alike = max(each[1:] @ each[:-1] for each in (ranks, by_time))
    return bool(alike >= AUTOCORRELATION * (ranks @ ranks))


def _tests_on_latest(table: Table, time: Column) -> bool:
    times, test = distinct_times(time)[time.codes], is_test(table)
    return bool(np.nanmax(times[~test], initial=-np.inf) <= np.nanmin(times[test], initial=np.inf))


def _removal_of_unknown(column: Column, as_amounts: bool) -> tuple[int, list[Step]]:
    """Count the rows in which a column says nothing usable, and list the steps that delete them."""
    unknown = np.isnan(distinct_times(column)) if as_amounts else column.distinct_missing
    names, strays = (column.name,), column.distinct.filter(unknown & ~column.distinct_missing)
    steps: list[Step] = [DeleteIncompleteRows(columns=names)] if unknown.any() else []
    if len(strays):
        steps.insert(0, SetMissing(columns=names, values=strays.to_pylist()))
    return int(column.counts[unknown].sum()), steps


class _Survey:
    """It judges the columns by the training rows. A column that one obstacle deletes is no concern
    of the later ones."""

    def __init__(self, table: Table, skip: Collection[str], keep: Collection[str]) -> None:
        self._table, self._train, self._skip, self._keep = table, training(table), skip, keep
        self._target = target_column(self._train)
        self._features = feature_columns(self._train)
        self._dropped: set[str] = set()

    def obstacles(self) -> Iterator[Obstacle]:
        checks = self._identifiers, self._duplicates, self._leaks, self._unused, self._target_values
        for check in progress.track([*checks, self._conversions, self._imbalance]):
            yield from check()

    def _identifiers(self) -> Iterator[Obstacle]:
        found = [c for c in data_columns(self._train) if self._is_identifier(c)]
        key = split_key(self._table)
        # The same shops or sensors go on into the future, so there they are categories.
        series = repeating_identifiers(self._train) if key and key.kind == "time_order" else []
        series = [column for column in series if column.name not in self._keep]
        if "identifiers" not in self._skip:
            self._features += [column.with_meaning(role="feature") for column in series]
        names = self._drop("identifiers", (column for column in found if column not in series))
        steps: list[Step] = [DeleteColumns(columns=names)] if names else []
        if series:
            steps.append(SetMeaning(columns=_names(series), role="feature"))
        if steps:
            detail = f"A model would learn the rows by heart from {listed(names)}. " * bool(names)
            detail += f"The series go by {listed(_names(series))}." * bool(series)
            yield Obstacle("identifiers", "Identifiers", detail.strip(), steps)

    def _is_identifier(self, column: Column) -> bool:
        """Whether it is declared so, or numbers the rows, or has a code of its own for each."""
        meaning = column.meaning
        if meaning.role != "feature" or meaning.declared or len(self._train) < MIN_ROWS:
            return meaning.role == "identifier"
        column = self._train.by_id[column.id]
        if len(column.counts) < len(column) or EncodeDates.suits(column):
            return False
        if meaning.type == "text":
            return not pc.any(pc.match_substring(sample_of(column), " ")).as_py()
        offsets = self._train.rows.ids - column.numbers
        is_time = counts_on(column.name) or is_named_as_time(column)
        return not is_time and bool((offsets == 0).all() or (offsets == 1).all())

    def _duplicates(self) -> Iterator[Obstacle]:
        if not split_column(self._table) or SYNTHETIC_ID in self._table.by_id:
            return
        columns = [c for c in data_columns(self._table) if c.name not in self._dropped]
        table = self._table.with_columns(c.with_meaning(role="feature") for c in columns)
        rows = len(straddling_duplicates(table, is_test(self._table)))
        if rows and are_copies(columns):
            detail = f"{rows:,} rows equal a row of the other part, which flatters a model."
            yield Obstacle(
                "duplicates", "Duplicates across the split", detail, [RemoveDuplicates()]
            )

    def _leaks(self) -> Iterator[Obstacle]:
        target, own = self._target, set(self._features)
        judged = [c.name for c in feature_columns(self._train) if c in own]
        sure, strong, joint = [], [], []
        if target and judged and len(self._train) >= MIN_ROWS:
            with suppress(WorkbenchError):
                examples = LabelledSample(self._train, target, FOREST_ROWS, names=judged)
                alone = examples.table.only(leaking_features(examples)).columns
                sure = [c.name for c in alone if restates_target(examples, c)]
                strong = [c.name for c in alone if not shares_a_trend(examples, c)]
                joint = joint_leaks(examples, _names(alone))
        evidence, doubts = "".join(f" {leak.evidence}." for leak in joint), ""
        if target and has_classes(target):
            # Classes are often defined by a rule, and then the rule is what a model is to learn.
            joint, evidence, doubts = [], "", evidence
        sure += [leak.names[0] for leak in joint]
        # Where nothing else is left to learn from, the task is easy, and no more.
        sure = sure if len(sure) < len(self._features) else []
        advice = " Keep only what will be known when you predict."
        leaks = [*made_from_target(self._train), *self._train.only(sure).columns]
        if names := self._drop("leaks", leaks):
            detail = f"The target can be read from {listed(names)}.{evidence}{advice}"
            yield Obstacle("leaks", "Leaks", detail, [DeleteColumns(columns=names)])
        if strong := [name for name in strong if name not in {*sure, *self._keep}]:
            doubts += f" The target nearly follows from {listed(strong, joiner='or')} alone."
        if doubts:
            yield Obstacle("leaks", "A possible leak", doubts.strip() + advice, is_optional=True)

    def _unused(self) -> Iterator[Obstacle]:
        ignored = (c for c in data_columns(self._train) if c.meaning.role == "ignored")
        # A flag that a step made is there for new data too, so it stays though no row has it.
        own = (c for c in self._features if not (c.made_from and c.meaning.is_quantity))
        constant = (c for c in own if len(c.counts) < 2 or c.distinct_missing.all())
        if names := self._drop("unused", [*ignored, *constant]):
            detail = f"Ignored, empty or all alike: {listed(names)}."
            yield Obstacle("unused", "Unused columns", detail, [DeleteColumns(columns=names)])

    def _drop(self, kind: Kind, columns: Iterable[Column]) -> tuple[str, ...]:
        names = tuple(name for name in _names(columns) if name not in self._keep)
        names = tuple(name for name in names if name not in self._dropped)
        if kind not in self._skip:
            self._dropped.update(names)
            self._features = [column for column in self._features if column.name not in names]
        return names

    def _target_values(self) -> Iterator[Obstacle]:
        target = target_column(self._table)
        if self._target is not None and (~self._target.distinct_missing).sum() < 2:
            detail = f"{quoted(self._target.name)} needs two values or more to learn from."
            yield Obstacle("target", "An unfit target", detail)
            return
        if target is None or (target.is_plain_numbers and target.meaning.decimal == "."):
            return
        names, detail = (target.name,), f"{target.name} is not written as plain numbers."
        step: Step = StandardiseNumbers(columns=names)
        if target.meaning.type == "date":
            detail = f"{target.name} holds dates. Predict a number of days instead."
            yield Obstacle("target", "An unfit target", detail)
            return
        if has_classes(target):
            try:
                target_classes(self._train[target.name])
            except WorkbenchError as error:
                yield Obstacle("target", "An unfit target", str(error))
                return
            classes = target.meaning.levels or categories_of(target).names
            step = Encode(columns=names, method="ordinal", order=tuple(classes))
            if len(classes) == 2 and not target.meaning.levels:
                step = Encode(columns=names, method="binary")
                step = step.changed(positive=step.fit(self._table)[target.name]["positive"])
        elif target.is_plain_numbers:
            return
        yield Obstacle("target", "Text in the target", detail, [step])

    def _conversions(self) -> Iterator[Obstacle]:
        dates = [c for c in self._features if EncodeDates.suits(c)]
        numbers = [c for c in self._features if c.meaning.is_quantity]
        if text := [c for c in self._features if c not in {*dates, *numbers}]:
            detail = f"Categories or text in {listed(_names(text))}."
            yield Obstacle("text", "Text", detail, encodings(text, self._table))
        if dates:
            detail = f"Dates or times in {listed(_names(dates))}."
            yield Obstacle("dates", "Dates", detail, [EncodeDates()])
        unscaled = _names(filter(is_unscaled, numbers))
        if gaps := [c.name for c in numbers if not is_complete(self._table[c.name])]:
            detail = f"Some cells of {listed(gaps)} are empty, or hold no plain number."
            yield Obstacle("gaps", "Gaps", detail, [CompleteNumbers()])
        elif text or dates or unscaled:
            detail = "No number is missing here, but a later file may lack some."
            yield Obstacle("gaps", "Gaps in new data", detail, [CompleteNumbers()], True)
        if unscaled or dates:
            detail = "Linear models and neighbours need one scale; trees do not."
            yield Obstacle("scale", "Unscaled amounts", detail, [StandardiseFeatures()], True)

    def _imbalance(self) -> Iterator[Obstacle]:
        target = self._target
        if not target or not has_classes(target) or WEIGHT_ID in self._table.by_id:
            return
        if len(counts := classes_of(target).counts) and counts.max() >= IMBALANCE * counts.min():
            detail = f"The rarest class has {counts.min():,} of {counted(counts.sum(), 'row')}."
            yield Obstacle("imbalance", "Imbalanced classes", detail, [Balance()], True)


def _names(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column.name for column in columns))
