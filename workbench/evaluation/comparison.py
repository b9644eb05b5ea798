"""Comparing two points of the history by cross-validating baseline models at each."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from workbench import progress
from workbench.compute.grouping import places_in
from workbench.display import Displayed, Listing
from workbench.engine.partitioning import ByKey, RowWise
from workbench.engine.splitting_step import SplittingStep, as_split
from workbench.errors import WorkbenchError
from workbench.evaluation.refitting import refitted
from workbench.evaluation.scoring import BASELINE, ERRORS, MEASURES, FoldResult, Scores, score_fold
from workbench.history.editing import split_entry
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.history.step_order import StepOrder
from workbench.prepare import partitions
from workbench.prepare.baseline_models import FEW_ROWS, MODEL_TITLES
from workbench.prepare.features import describe_sample
from workbench.prepare.targets import chosen_target, has_classes, strata
from workbench.table.arrays import Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.row_ids import gather_cells, row_keys
from workbench.table.table import Table
from workbench.table.train_test import is_test, training, with_parts
from workbench.wording import counted, listed, quoted

FOLDS = 5
MAX_ROWS = 10_000
MAX_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Point:
    """The models' scores after the first `entries` entries of the history."""

    entries: int
    # The score of each fold, by model and then by metric.
    folds: dict[str, dict[str, list[float]]]
    # The ids of the rows that were predicted, and their true targets.
    ids: Ints
    answers: np.ndarray
    features: int
    # The class that precision, recall and F1 are of. None where they are the mean over more
    # than two classes, and for a numeric target.
    positive: str | None

    @property
    def scores(self) -> Scores:
        """The mean of each metric over the folds."""
        return {
            model: {measure: float(np.mean(each)) for measure, each in measures.items()}
            for model, measures in self.folds.items()
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    target: str
    before: Point
    after: Point
    # These sentences say what limits the comparison.
    notes: list[str]

    def change(self, model: str, measure: str) -> tuple[float, bool]:
        """Return a metric's change, and whether it exceeds twice its standard error over folds."""
        before, after = (p.folds[model][measure] for p in (self.before, self.after))
        moved = float(np.mean(after) - np.mean(before))
        if len(before) != len(after) or len(after) < 2:
            return moved, False
        error = np.std(np.subtract(after, before), ddof=1) / np.sqrt(len(after))
        return moved, bool(abs(moved) > max(2 * error, 1e-9))

    def verdict(self, measure: str) -> str:
        """Say for which models a measure got clearly better or worse."""
        outcomes: dict[str, list[str]] = {
            "Better for": [],
            "Worse for": [],
            "No clear change for": [],
        }
        for model, title in MODEL_TITLES.items():
            moved, is_clear = self.change(model, measure)
            is_better = (moved < 0) == (measure in ERRORS)
            outcome = "Better for" if is_better else "Worse for"
            outcomes[outcome if is_clear else "No clear change for"].append(
                title if model == "k_nn" else title.lower()
            )
        return " ".join(
            f"{outcome} {listed(models)}." for outcome, models in outcomes.items() if models
        )

    def listing(self) -> Listing:
        before, after, rows = self.before.scores, self.after.scores, []
        titles = {BASELINE: "Guessing"} | {str(name): t for name, t in MODEL_TITLES.items()}
        for model, measures in after.items():
            for measure, score in measures.items():
                moved, is_clear = self.change(model, measure)
                figures = [f"{before[model][measure]:#.4g}", f"{score:#.4g}"]
                names = titles[model], MEASURES[measure]
                rows.append([*names, *figures, f"{moved:+.3g}{' (clear)' * is_clear}"])
        title = (
            f"Predicting {self.target}, after {self.before.entries:,} and "
            f"after {counted(self.after.entries, 'step')}"
        )
        positive = self.after.positive
        of = f"Precision, recall and F1 are of {quoted(positive)}." if positive else ""
        header = ("Model", "Metric", "Before", "After", "Change")
        return Listing(title, header, rows, [of, *self.notes])


def compare(
    history: History, revision: Revision, before: int = 0, after: int | None = None, seed: int = 0
) -> Comparison:
    """Compare the table after `before` entries with that after `after`. Any thread may call."""
    count = len(revision.entries)
    after = count if after is None else after
    if not (0 <= before <= count and 0 <= after <= count):
        raise WorkbenchError(f"A point of the log is a number from 0 to {count}.")
    judge = _CrossValidator(history, revision, seed)
    with progress.part(0, 0.5):
        second = judge.point(after)
    with progress.part(0.5, 1):
        try:
            first = second if after == before else judge.point(before, second.positive)
        except WorkbenchError as error:
            raise WorkbenchError(f"The point to compare from will not do. {error}") from error
    notes = [*_differences(first, second), describe_sample(judge.rows_used, judge.rows_available)]
    if judge.rows_used < FEW_ROWS:
        notes.append(
            f"With {counted(judge.rows_used, 'row')}, the scores say little: a row that is left "
            "out may be the only one of its kind."
        )
    return Comparison(judge.target.name, first, second, list(filter(None, notes)))


class _CrossValidator:
    def __init__(self, history: History, revision: Revision, seed: int) -> None:
        self._history, self._revision, self._seed = history, revision, seed
        entries = revision.entries
        latest = training(history.table_after(entries))
        self.target = chosen_target(latest)
        self._as_classes = has_classes(self.target)
        # Everything from here on is run again for each fold.
        split = split_entry(entries)
        self._start = entries.index(split) if split else StepOrder(history, entries).split_place()
        self._split = as_split(split.step) if split else None
        self._held_out: Ints = np.empty(0, np.int64)
        self._start_table = history.table_after(entries[: self._start])
        if split:
            table = history.table_after(entries[: self._start + 1])
            self._held_out = table.rows.ids[is_test(table)]
        self.rows_available = len(self._start_table) - len(self._held_out)
        # A step that leaves few columns, such as a PCA, has still to read them all in each fold.
        added = (each.effect.columns_added - each.effect.columns_removed for each in entries)
        widest = max(accumulate(added, initial=len(history.source.columns)))
        self.rows_used = min(self.rows_available, MAX_ROWS, max(1000, MAX_CELLS // widest))
        is_all = self.rows_used == self.rows_available
        self._turns = None if is_all else self._turns_in_series()
        # Sampling by a hash of the row id gives both points the same sample.
        keys = np.sort(self._lots(self._without_held_out(self._start_table)))
        self._last_lot = np.inf if is_all else keys[self.rows_used - 1]

    def point(self, count: int, positive: str | None = None) -> Point:
        start = min(count, self._start)
        table = self._rows_at(start)
        trials: list[FoldResult] = []
        split, key = self._split, None
        if split and split.preserves:
            key = partitions.key_of(split.preserves, self._key(split, table), table.rows)
        for number, (used, test) in enumerate(self._folds(table)):
            with progress.part(number / FOLDS, (number + 1) / FOLDS):
                with progress.part(0, 0):
                    fold = with_parts(table, test, key).without_rows(np.flatnonzero(~used))
                    fold = refitted(fold, self._history, self._revision.entries[:count], start)
                if self.target.id not in fold.by_id:
                    raise WorkbenchError(
                        f"The target {quoted(self.target.name)} is not there yet after "
                        f"{counted(count, 'step')}. Compare from a later point."
                    )
                trials.append(
                    score_fold(fold, self.target.id, self._as_classes, positive, self._seed)
                )
                positive = trials[-1].positive
        folds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for trial in trials:
            for model, measures in trial.scores.items():
                for measure, score in measures.items():
                    folds[model][measure].append(score)
        ids = np.concatenate([trial.ids for trial in trials])
        answers = np.concatenate([trial.answers for trial in trials])[np.argsort(ids)]
        plain = {model: dict(measures) for model, measures in folds.items()}
        return Point(count, plain, np.sort(ids), answers, trials[0].features, positive)

    def _rows_at(self, count: int) -> Table:
        for entry in self._revision.entries[count : self._start] if self._split else ():
            effect = entry.effect
            if effect.replaced_by or (effect.rows_added and effect.rows_removed):
                raise WorkbenchError(
                    f"Before “{entry.step.describe()}” there is no telling which rows will be "
                    "for testing. Compare from a later point."
                )
        table = self._without_held_out(self._history.table_after(self._revision.entries[:count]))
        with progress.part(0, 0):
            return _compacted(
                table.without_rows(np.flatnonzero(self._lots(table) > self._last_lot))
            )

    def _without_held_out(self, table: Table) -> Table:
        return table.without_rows(table.rows.positions(self._held_out))

    def _turns_in_series(self) -> Ints | None:
        """Lags need unbroken series. If there are any, rank the rows by series, latest first."""
        table, entries = self._start_table, self._revision.entries[self._start :]
        ways = (e.step.partitioning() for e in entries if e.is_on and e.step.is_cross_fitted)
        if (way := next((each for each in ways if not isinstance(each, RowWise)), None)) is None:
            return None
        keys = [-np.arange(len(table), dtype=float)]
        if self._split and self._split.preserves == "time_order":
            keys = [-partitions.times_of(self._split.key(table))]
        # A later step may make the column that names the series.
        with suppress(WorkbenchError):
            for names, codes in way.key(table).columns if isinstance(way, ByKey) else ():
                keys.append(np.random.RandomState(self._seed).rand(len(names))[codes])
        # The spare last turn is for rows that are gone by then.
        return np.append(places_in(np.lexsort(keys), len(table)), [len(table)])

    def _lots(self, table: Table) -> Ints:
        if self._turns is not None:
            return self._turns.take(self._start_table.rows.find(table.rows.ids))
        return row_keys(table.rows.ids, np.full(len(table), self._seed))

    def _folds(self, table: Table) -> Iterator[tuple[Mask, Mask]]:
        """Yield each fold as masks of the rows that take part and of the rows to predict.

        Folds follow the split's method: groups stay whole, and the past predicts the future.
        """
        if self._split and self._split.preserves:
            key = self._key(self._split, table)
            if self._split.preserves == "time_order":
                yield from _time_series_folds(partitions.times_of(key))
                return
            folds = partitions.group_folds(key, min(FOLDS, max(2, len(key.counts))), self._seed)
        else:
            target = table.by_id.get(self.target.id)
            layers = np.zeros(len(table), np.int64) if target is None else strata(target)
            folds = partitions.stratified_folds(layers, min(FOLDS, max(2, len(table))), self._seed)
        for fold in range(folds.max() + 1):
            yield np.ones(len(table), bool), folds == fold

    def _key(self, split: SplittingStep, table: Table) -> Column:
        """Return the split's key column, for the rows of this table."""
        key = split.key(self._start_table)
        if split.earlier_steps():
            rows = self._start_table.rows.find(table.rows.ids)
            return key.with_cells(gather_cells(key.cells, rows))
        if key.id not in table.by_id:
            raise WorkbenchError(
                f"The split goes by {quoted(key.name)}, which is not there yet. "
                "Compare from a later point."
            )
        return table.by_id[key.id]


def _compacted(table: Table) -> Table:
    """Give each column storage of its own.

    Otherwise every selection from a sample of a large table would go through all of that table's
    distinct values.
    """
    columns = progress.track(table.columns)
    return table.with_columns(
        c.with_cells(Cells.from_codes(c.codes, c.cells.values)) for c in columns
    )


def _time_series_folds(times: np.ndarray) -> Iterator[tuple[Mask, Mask]]:
    ends = np.unique(np.quantile(times, np.arange(1, FOLDS + 2) / (FOLDS + 1), method="lower"))
    if len(ends) < 2:
        raise WorkbenchError("The training rows span too few times to predict later from earlier.")
    for start, end in pairwise(ends):
        yield times <= end, times > start


def _differences(before: Point, after: Point) -> Iterator[str]:
    shared, mine, theirs = np.intersect1d(before.ids, after.ids, return_indices=True)
    if not len(shared) == len(before.ids) == len(after.ids):
        yield (
            f"The two points hold different rows: {len(before.ids):,} before and "
            f"{len(after.ids):,} after, {len(shared):,} of them the same. A score can rise only "
            "because hard rows are gone."
        )
    old, new = before.answers[mine], after.answers[theirs]
    # Classes that were only given other names, or numbers, are the same classes.
    has_classes = "f" not in (old.dtype.kind, new.dtype.kind)
    is_renamed = has_classes and len({*old}) == len({*new}) == len({*zip(old, new, strict=True)})
    if not is_renamed and (changed := int((old != new).sum())):
        yield (
            f"The target itself differs in {counted(changed, 'row')}, so the two points may not "
            "be measured against the same thing."
        )
