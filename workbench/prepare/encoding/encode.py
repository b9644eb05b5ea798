"""Categorical encoding: one-hot, ordinal, binary, by frequency, by the target, and of text."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.categories import categories_of, distinct_places
from workbench.compute.grouping import ColumnGrouping
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.computed_columns import fit_for_cells, flag_column, with_in_place_of
from workbench.engine.step import ColumnsStep, Inverse, KnownValues, learned_for
from workbench.engine.step_parameters import TargetName
from workbench.errors import WorkbenchError
from workbench.prepare.encoding.ngrams import TextModel, fit_text, text_components
from workbench.prepare.encoding.target_means import Answers, CrossFitting, TargetMeans, shrunk_means
from workbench.prepare.targets import chosen_target
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column, lineage
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, is_test, training
from workbench.table.typed import typed
from workbench.wording import listed, quoted

MAX_NEW_COLUMNS = 2_000
MAX_RANKS = 1_000
# A measurement with more distinct values than this is not treated as categorical.
MAX_NUMBERS = 50
# Frequency and target encoding keep this many numbers for a column, those of its commonest values.
MAX_KEPT = 20_000

EncodeMethod = Literal["one_hot", "ordinal", "binary", "frequency", "target", "text"]
METHODS: dict[EncodeMethod, str] = {
    "one_hot": "One-hot",
    "ordinal": "Ordinal",
    "binary": "Binary",
    "frequency": "Frequency",
    "target": "Target mean",
    "text": "Text",
}
_FOR_TARGET = OnlyWhen("method", ("target",))
_AFFIRMATIVE = ("yes", "y", "true", "t", "1", "positive", "present")
_A_VALUE = Input("value", of="columns")
_FOR_ONE_HOT = OnlyWhen("method", ("one_hot",))


class Codebook(TypedDict, total=False):
    """How one column is encoded. Binary encoding has only `positive`, ordinal only `levels`."""

    positive: str
    levels: list[str]
    # Whether one-hot encoding adds a column for the rarer values, and one for the gaps.
    other: bool
    missing: bool
    # The share of the rows that each level has, and then that of the gaps.
    shares: list[float]
    by_target: TargetMeans
    text: TextModel


class Encode(ColumnsStep[dict[str, Codebook]]):
    """Turn categories into numbers that a model can use."""

    id = "encode"
    title = "Encode categories"
    icon = "numeric"
    menu = ("Prepare", "Categories")
    search_terms = ("one-hot", "dummies", "target encoding", "frequency encoding", "tf-idf")
    records_values = True

    method: Annotated[EncodeMethod, ChoiceLabels(METHODS)] = Field(
        "one_hot",
        title="Method",
        description="A column for each value; ranks from 0; 1 and 0; a value's share of the rows; "
        "its mean target in other rows; or columns in which like spellings get like numbers.",
    )
    min_count: Annotated[int, _FOR_ONE_HOT] = Field(
        1, title="Fewest rows", description="Rarer values share one column, “other”.", ge=1
    )
    max_levels: Annotated[int, _FOR_ONE_HOT] = Field(
        50, title="Most values", description="Only the commonest get a column of their own.", ge=1
    )
    drop_first: Annotated[bool, _FOR_ONE_HOT] = Field(
        False,
        title="Leave out the first value",
        description="The other columns imply it, which troubles some linear models.",
    )
    order: Annotated[tuple[str, ...], _A_VALUE, OnlyWhen("method", ("ordinal",))] = Field(
        (),
        title="Order",
        description="Lowest first. Only numbers, and a column with a declared order, need none.",
    )
    positive: Annotated[str | None, _A_VALUE, OnlyWhen("method", ("binary",))] = Field(
        None,
        title="Counts as 1",
        description="The rest become 0. If left empty, a yes, or the rarer of two.",
    )
    target: Annotated[TargetName, _FOR_TARGET] = None
    smoothing: Annotated[float | None, ChoiceLabels({None: "Automatic"}), _FOR_TARGET] = Field(
        None,
        title="Smoothing",
        description="Each value counts as having this many more rows, at the overall mean.",
        ge=0,
    )
    components: Annotated[int, OnlyWhen("method", ("text",))] = Field(
        30, title="New columns", description="At most so many for each column.", ge=1, le=100
    )

    @model_validator(mode="after")
    def _order_has_no_repeats(self) -> Self:
        if len(set(self.order)) < len(self.order):
            raise ValueError("The order names a value twice.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        if column.id == SPLIT_ID:
            return "it says which rows are for testing"
        if column.meaning.role == "identifier":
            return "it is an identifier"
        return "it holds dates" if column.meaning.type == "date" else None

    @property
    def learns(self) -> bool:
        return not {"ordinal": self.order, "binary": self.positive}.get(self.method)

    @property
    def is_cross_fitted(self) -> bool:
        return self.method == "target"

    def is_tied_to_table(self, learned: dict[str, Codebook]) -> bool:
        return self.is_cross_fitted

    def data_held(self, is_fitted: bool) -> str:
        what = {"frequency": "frequency", "target": "mean target"}.get(self.method)
        return f"each value of {self._subject} with its {what}" if what and is_fitted else ""

    def fit(self, table: Table) -> dict[str, Codebook]:
        table = training(table)
        learned = {c.name: self._fitted(table, c) for c in progress.track(self.chosen(table))}
        if self.method == "one_hot":
            count = sum(len(self.new_names(name, fitted)) for name, fitted in learned.items())
            if count > MAX_NEW_COLUMNS:
                raise WorkbenchError(
                    f"That would make {count:,} columns, and the most is {MAX_NEW_COLUMNS:,}. "
                    "Let fewer values have a column of their own."
                )
        return learned

    def apply(self, table: Table, learned: dict[str, Codebook]) -> Table:
        if self.method == "target":
            return with_in_place_of(table, dict(self._by_target(table, learned)))
        ways = {"one_hot": self._spread, "frequency": self._by_frequency, "text": self._by_spelling}
        encode = ways.get(self.method, self._numbered)
        columns = progress.track(self.chosen(table))
        return with_in_place_of(
            table, {c.name: encode(c, learned_for(c, learned)) for c in columns}
        )

    def known_values(self, table: Table, learned: dict[str, Codebook]) -> Iterator[KnownValues]:
        for column in table.only(self.columns).columns:
            if (fitted := learned.get(column.name)) and self.method != "text":
                known = distinct_places(column, fitted.get("levels") or [fitted["positive"]]) >= 0
                fate = (
                    "They count as “other”." if fitted.get("other") else "They were encoded as 0."
                )
                fates = {"ordinal": "They became gaps.", "target": "They got the overall mean."}
                fate = fates.get(self.method, fate)
                yield KnownValues.of(column, known, fate, needs_record="levels" not in fitted)

    def inverse(self, column: Column, learned: dict[str, Codebook]) -> Inverse:
        fitted = learned_for(column, learned)
        levels = fitted.get("levels")
        if levels is None:
            # Several classes that all became 0 cannot be told apart again.
            others = [name for name in categories_of(column).names if name != fitted["positive"]]
            negative = others[0] if len(others) == 1 else f"not {fitted['positive']}"
            levels = [negative, fitted["positive"]]
        # Where the column has every level, they come back in its own type.
        found, first = np.unique(distinct_places(column, levels), return_index=True)
        own = typed(column).distinct.take(first[found >= 0])
        return partial(_decoded, own if len(own) == len(levels) else pa.array(levels))

    def new_names(self, name: str, fitted: Codebook) -> list[str]:
        """Name the columns that take a column's place. Most methods leave it its name."""
        if self.method == "text":
            return [f"{name}_{n + 1}" for n in range(len(fitted["text"]["units"]))]
        if self.method == "target" and len(classes := fitted["by_target"]["classes"]) > 1:
            return [f"{name}_{each}" for each in classes]
        if self.method != "one_hot":
            return [name]
        extra = ["other"] * fitted["other"] + ["missing"] * fitted["missing"]
        return [f"{name}_{level}" for level in fitted["levels"] + extra][self.drop_first :]

    def describe(self) -> str:
        if self.method == "one_hot":
            return f"One-hot encoded {self._subject}"
        if self.method == "ordinal":
            order = f": {listed(self.order, 6)}" if self.order else ""
            return f"Encoded {self._subject} as ranks{order}"
        if self.method == "frequency":
            return f"Encoded {self._subject} by frequency"
        if self.method == "target":
            return f"Encoded {self._subject} by the mean {self.target or 'target'}, out of fold"
        if self.method == "text":
            return f"Encoded the text of {self._subject} by its character n-grams"
        positive = f", with {quoted(self.positive)} as 1" if self.positive else ""
        return f"Encoded {self._subject} as 1 and 0{positive}"

    def _fitted(self, table: Table, column: Column) -> Codebook:
        name = quoted(column.name)
        if column.distinct_missing.all():
            raise WorkbenchError(f"{name} has no values to learn from.")
        if self.method == "binary":
            return {"positive": self._positive(column, categories_of(column))}
        is_measured = column.meaning.attribute in ("interval", "ratio")
        if is_measured and len(categories_of(column)) > MAX_NUMBERS:
            raise WorkbenchError(
                f"{name} holds measurements, not categories. Bin it first. "
                "If its numbers are codes, set its attribute type to nominal."
            )
        if self.method == "ordinal":
            return {"levels": self._ranks(column, categories_of(column))}
        if column.meaning.role == "target" or column.name == self.target:
            raise WorkbenchError(
                f"{name} is the target, which must stay one column. Encode it as ordinal or binary."
            )
        if self.method == "text":
            return {"text": fit_text(column, self.components)}
        categories = categories_of(column)
        if self.method == "target":
            return self._target_means(table, column, categories)
        if self.method == "frequency":
            kept = categories.commonest(MAX_KEPT)
            shares = np.append(kept.counts, column.missing_count) / len(column)
            return {"levels": kept.names, "shares": fit_for_cells(shares).tolist()}
        kept = categories.commonest(self.max_levels, self.min_count)
        if len(kept) <= self.drop_first:
            raise WorkbenchError(f"No value of {name} would get a column of its own.")
        has_gaps = bool(column.distinct_missing.any())
        return {"levels": kept.names, "other": len(kept) < len(categories), "missing": has_gaps}

    def _target_means(self, train: Table, column: Column, categories: ColumnGrouping) -> Codebook:
        target = chosen_target(train, self.target)
        answers = Answers.of(target)
        levels = categories.commonest(MAX_KEPT // answers.width).names
        places = _slots(column, levels)[column.codes]
        totals = answers.totals(places, len(levels) + 2, np.ones(len(train), bool))
        by_target: TargetMeans = {
            "target": target.name,
            "classes": answers.classes,
            "means": fit_for_cells(shrunk_means(totals, self.smoothing)).tolist(),
            "only_for_rows": answers.digest(train, places),
        }
        return {"levels": levels, "by_target": by_target}

    def _by_target(
        self, table: Table, learned: dict[str, Codebook]
    ) -> Iterator[tuple[str, list[Column]]]:
        """Give the very rows that it learned from their means out of fold, and all others the
        learned ones."""
        columns, train, rows = self.chosen(table), training(table), ~is_test(table)
        target = learned_for(columns[0], learned)["by_target"]["target"]
        answers = crossing = None
        # New data may lack the target, or have too little of it to learn from.
        with suppress(WorkbenchError):
            answers = Answers.of(train[target])
        for column in progress.track(columns):
            fitted = learned_for(column, learned)
            known, size = fitted["by_target"], len(fitted["levels"]) + 2
            codes, means = _slots(column, fitted["levels"])[column.codes], np.array(known["means"])
            if answers and answers.digest(train, codes[rows]) == known["only_for_rows"]:
                crossing = crossing or CrossFitting.of(train, train[target], self.chosen(train))
                by_fold = crossing.means(answers, codes[rows], size, self.smoothing)
                means = np.hstack([means, fit_for_cells(by_fold)])
                codes[rows] += size * (crossing.folds + 1)
            cells = (Cells.from_codes(codes, pa.array(each, from_pandas=True)) for each in means)
            yield column.name, self._amounts(column, fitted, cells)

    def _by_frequency(self, column: Column, fitted: Codebook) -> list[Column]:
        shares = np.array([*fitted["shares"], 0.0])[_slots(column, fitted["levels"])]
        return self._amounts(column, fitted, [column.cells.mapped(pa.array(shares))])

    def _by_spelling(self, column: Column, fitted: Codebook) -> list[Column]:
        text = pc.if_else(column.distinct_missing, "", column.distinct_tidy)
        scores = progress.track(list(text_components(text, fitted["text"])))
        return self._amounts(column, fitted, (column.cells.mapped(pa.array(s)) for s in scores))

    def _amounts(self, column: Column, fitted: Codebook, made: Iterable[Cells]) -> list[Column]:
        meaning = Meaning(
            type="number", attribute="interval", role=column.meaning.role, rescaled=True
        )
        return [
            replace(column, cells=cells, meaning=meaning, made_from=lineage([column]))
            if name == column.name
            else Column(name, cells, meaning)
            for name, cells in zip(self.new_names(column.name, fitted), made, strict=True)
        ]

    def _ranks(self, column: Column, categories: ColumnGrouping) -> list[str]:
        if len(categories) > MAX_RANKS:
            raise WorkbenchError(f"{quoted(column.name)} has too many different values to rank.")
        if not (self.order or has_own_order(column)):
            values = listed(map(quoted, categories.names), 6)
            raise WorkbenchError(
                f"Put the values of {quoted(column.name)} in order, lowest first: {values}. "
                "If they have no order, use one-hot encoding."
            )
        order = list(self.order or column.meaning.levels or categories.names)
        unranked = (distinct_places(column, order) < 0) & ~column.distinct_missing
        if unranked.any():
            left_out = listed(map(quoted, column.distinct.filter(unranked).to_pylist()))
            raise WorkbenchError(f"The order of {quoted(column.name)} leaves out {left_out}.")
        return order

    def _positive(self, column: Column, categories: ColumnGrouping) -> str:
        if self.positive:
            if (distinct_places(column, [self.positive]) < 0).all():
                raise WorkbenchError(f"{quoted(column.name)} never says {quoted(self.positive)}.")
            return self.positive
        if len(categories) > 2:
            raise WorkbenchError(
                f"{quoted(column.name)} has {len(categories):,} values. Say which counts as 1."
            )
        names = categories.names
        rarer = names[-1] if categories.counts[-1] <= categories.counts[0] else names[0]
        return next((name for name in names if name.casefold() in _AFFIRMATIVE), rarer)

    def _spread(self, column: Column, fitted: Codebook) -> list[Column]:
        """One-hot encode a column. An unseen value counts as "other" if there is such a column."""
        places, gaps = distinct_places(column, fitted["levels"]), column.distinct_missing
        marks: list[Mask] = [places == place for place in range(len(fitted["levels"]))]
        marks += [(places < 0) & ~gaps] * fitted["other"] + [gaps] * fitted["missing"]
        names = progress.track(self.new_names(column.name, fitted))
        return [
            flag_column(name, marked[column.codes]).with_meaning(role=column.meaning.role)
            for name, marked in zip(names, marks[self.drop_first :], strict=True)
        ]

    def _numbered(self, column: Column, fitted: Codebook) -> list[Column]:
        """Encode a column as ranks or as 1 and 0. A value that has no rank becomes missing."""
        old = column.meaning
        meaning = Meaning(
            type="number",
            attribute="ordinal",
            role=old.role,
            description=old.description,
            not_applicable=old.not_applicable,
            rescaled=True,
        )
        if self.method == "ordinal":
            places = distinct_places(column, fitted["levels"])
            numbers = pa.array(places, pa.int32(), mask=places < 0)
        else:
            places = distinct_places(column, [fitted["positive"]])
            numbers = pa.array(places + 1, pa.int8(), mask=column.distinct_missing)
            is_even = old.attribute == "symmetric_binary"
            meaning = meaning.changed(attribute=old.attribute if is_even else "asymmetric_binary")
        return [replace(column, cells=column.cells.mapped(numbers), meaning=meaning)]


def _slots(column: Column, levels: Sequence[str]) -> Ints:
    """Return each distinct value's place among the levels. Gaps come next, and all others last."""
    places = distinct_places(column, levels).astype(np.int64)
    return np.where(places < 0, len(levels) + ~column.distinct_missing, places)


def _decoded(levels: Array, numbers: Floats) -> Array:
    """A number between two ranks, such as a probability, gives the nearest."""
    ranks = np.clip(np.floor(np.nan_to_num(numbers) + 0.5), 0, len(levels) - 1)
    return levels.take(pa.array(ranks.astype(int), mask=np.isnan(numbers)))


def has_own_order(column: Column) -> bool:
    """Whether the values have a declared order or are all numbers. The alphabet does not count."""
    if column.meaning.levels or column.meaning.type != "number":
        return bool(column.meaning.levels)
    return bool((column.distinct_missing | ~np.isnan(column.distinct_numbers)).all())
