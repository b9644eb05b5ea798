"""Joins and look-ups. In names, `here` is the left table and `there` the right one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Annotated, Any, Literal, NotRequired, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.cache import cached_per_table
from workbench.compute.grouping import Grouping
from workbench.declarations import (
    ChoiceLabels,
    ColumnName,
    ColumnRecord,
    Input,
    Lead,
    OnlyWhen,
    one_or_many,
)
from workbench.engine.computed_columns import with_added
from workbench.engine.partitioning import OuterJoin, Partitioning, RowWise, WholeTable
from workbench.engine.step import ColumnUse, Learned, Step
from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints, Mask, same
from workbench.table.column import Column
from workbench.table.row_ids import gather_cells, repeat_rows
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.transform.joins.compared_columns import likely_pairs
from workbench.transform.joins.second_table import StoredTable, WithSecondTable
from workbench.transform.joins.similar_rows import Decision, Pairing, SimilarRows
from workbench.transform.key_matching import JoinKeys, conformed, likely_key, match_names
from workbench.wording import counted, listed, quoted

_KEPT = {
    "all": "All of this table (left join)",
    "matched": "Only matched rows (inner join)",
    "unmatched": "Only rows with no match",
    "both": "All of both tables (full join)",
}
_SHARED = {
    "both": "Keep both, side by side",
    "fill": "Only fill this table's gaps",
    "overwrite": "Prefer the second table's values",
}
_MATCH = {"equal": "Equal keys", "similar": "Similar values"}
_PAIRING = {
    None: "Automatic",
    "one_to_one": "One to one",
    "many_to_one": "Many here to one there",
}
_SIMILAR_ONLY = OnlyWhen("match", ("similar",))


class JoinKey(ColumnRecord):
    column: ColumnName = Field(title="Column", description="The key in this table.")
    there: Annotated[
        str | None, Input("other_column"), Lead("="), ChoiceLabels({None: "The same name"})
    ] = Field(None, title="In the second table", description="The key in the second table.")


JoinKeyList = Annotated[tuple[JoinKey, ...], BeforeValidator(one_or_many)]


class ChosenColumns(TypedDict):
    """The names, here and there, of the columns that were chosen to compare."""

    compared: NotRequired[list[list[str]]]


def paired(
    keys: Sequence[JoinKey], table: Table, other: Table, title: str
) -> list[tuple[Column, Column]]:
    """Find the keys' columns in both tables. `title` names the second in a refusal."""
    twins, ours = (
        match_names((k.column for k in keys), other.names),
        [table[k.column] for k in keys],
    )
    try:
        theirs = [other[key.there or twins.get(key.column, key.column)] for key in keys]
    except WorkbenchError as error:
        raise WorkbenchError(f"In {title}: {error}") from None
    return list(zip(ours, theirs, strict=True))


class KeyedStep(WithSecondTable):
    match: Annotated[Literal["equal", "similar"], ChoiceLabels(_MATCH)] = Field(
        "equal", title="Match rows by", description="Similar values need no shared key."
    )
    on: Annotated[
        JoinKeyList, ChoiceLabels({"add": "Add a key"}), OnlyWhen("match", ("equal",))
    ] = Field(
        (),
        title="Match on",
        description="The columns whose values must agree. A gap matches nothing.",
    )
    ignore_case: Annotated[bool, OnlyWhen("match", ("equal",))] = Field(
        False, title="Ignore letter case in keys", description="Stray spaces never matter."
    )
    by: Annotated[JoinKeyList, ChoiceLabels({"add": "Choose columns"}), _SIMILAR_ONLY] = Field(
        (), title="Compare", description="Choose none to have them chosen from the data."
    )
    pairing: Annotated[Pairing | None, ChoiceLabels(_PAIRING), _SIMILAR_ONLY] = Field(
        None,
        title="Pairs",
        description="Whether different rows here may have the same match there.",
    )
    decisions: Annotated[tuple[Decision, ...], Input("hidden")] = Field(
        (), title="Decisions", description="Pairs of similar records that were reviewed."
    )
    bring: Annotated[tuple[str, ...], BeforeValidator(one_or_many), Input("other_columns")] = Field(
        (), title="Columns to bring", description="Choose none to bring them all."
    )
    shared: Annotated[Literal["both", "fill", "overwrite"], ChoiceLabels(_SHARED)] = Field(
        "both", title="Columns in both tables", description="A gap never replaces a value."
    )

    @model_validator(mode="after")
    def _has_its_columns(self) -> Self:
        if self.match == "equal" and not self.on:
            raise ValueError("on: choose at least one key, or match by similar values")
        if self.match == "similar" and self.on:
            raise ValueError("on: it is for equal keys; name the columns to compare in `by`")
        return self

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        stored = given.get("table")
        if not isinstance(stored, StoredTable) or not (key := likely_key(table, stored.table)):
            return {}
        return {"on": [{"column": key[0], "there": key[1]}]}

    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key.column for key in self.on or self.by))

    @property
    def learns(self) -> bool:
        """The choice of columns to compare is no statistic that a model could profit from."""
        return False

    @property
    def has_state(self) -> bool:
        return not (self.on or self.by)

    def fit(self, table: Table) -> ChosenColumns:
        if not self.has_state:
            return {}
        pairs = likely_pairs(table, self.table.table)
        return {"compared": [[here.name, there.name] for here, there in pairs]}

    def learned_columns(self, learned: Learned) -> Iterable[str]:
        return [here for here, _ in learned.get("compared", ())]

    def partitioning(self) -> Partitioning:
        return RowWise() if self.on else WholeTable()

    def data_held(self, is_fitted: bool) -> str:
        decided = f" and {counted(len(self.decisions), 'reviewed pair')}" * bool(self.decisions)
        return super().data_held(is_fitted) + decided

    def column_use(self) -> ColumnUse:
        return ColumnUse(predictors=() if self.shared == "both" else self.reads())

    def key_columns(self, table: Table) -> list[tuple[Column, Column]]:
        return paired(self.on, table, self.table.table, self.table.name)

    def similar_rows(self, table: Table, learned: Learned) -> SimilarRows:
        chosen = (JoinKey(column=here, there=there) for here, there in learned.get("compared", ()))
        pairs = paired(self.by or tuple(chosen), table, self.table.table, self.table.name)
        return SimilarRows.of(table, self.table.table, pairs, self.pairing, self.decisions)

    def deciding(self, decisions: Iterable[Decision]) -> Self:
        return self.changed(decisions=(*self.decisions, *decisions))

    def join_keys(self, table: Table, learned: Learned) -> JoinKeys:
        return self._equal_keys(table) if self.on else self.similar_rows(table, learned).keys()

    @cached_per_table
    def _equal_keys(self, table: Table) -> JoinKeys:
        return JoinKeys.of(self.key_columns(table), self.ignore_case)

    def _brought(self, table: Table) -> list[tuple[Column, Column | None]]:
        """List each column to bring, with the left table's column of the same name, if any."""
        keys = {there.name for _, there in self.key_columns(table)}
        names = self.bring or [name for name in self.table.table.names if name not in keys]
        twins = match_names(names, (column.name for column in data_columns(table)))
        return [
            (self.table.column(name), table[twins[name]] if name in twins else None)
            for name in dict.fromkeys(names)
        ]

    def _with_brought(
        self, table: Table, rows: Table, answering: Callable[[Column], Ints]
    ) -> Table:
        """Add the right table's columns to `rows`. `answering` gives each one's matching rows."""
        merged, new = [], []
        for column, twin in progress.track(self._brought(table)):
            there = answering(column)
            if twin is not None and self.shared != "both":
                merged.append(_merged(rows[twin.name], column, there, self.shared == "fill"))
            else:
                new.append(Column(column.name, gather_cells(column.cells, there), column.meaning))
        return with_added(rows.replacing(*merged), new)

    def notes(self, table: Table) -> list[str]:
        return self.notes_as_learned(table, {})

    def notes_as_learned(self, table: Table, learned: Learned) -> list[str]:
        similar = None if self.on else self.similar_rows(table, learned)
        keys = similar.keys() if similar else self._equal_keys(table)
        return [
            f"{np.count_nonzero(keys.partners):,} of {counted(len(table), 'row')} matched.",
            *(similar.notes() if similar else self._key_notes(table, keys)),
            *self._further_notes(table, keys),
        ]

    @abstractmethod
    def _further_notes(self, table: Table, keys: JoinKeys) -> list[str]: ...

    def _key_notes(self, table: Table, keys: JoinKeys) -> list[str]:
        pairs, unmatched, notes = self.key_columns(table), keys.partners == 0, []
        if (lost := unmatched & (keys.here >= 0)).any():
            first = np.flatnonzero(lost)[:1]
            example = quoted(", ".join(here.text_at(first)[0].as_py() for here, _ in pairs))
            notes.append(f"{counted(int(lost.sum()), 'row')} found no match, such as {example}.")
            loose = (
                0 if self.ignore_case else np.count_nonzero(JoinKeys.of(pairs, True).partners[lost])
            )
            notes += [f"{loose:,} of them would if letter case were ignored."] if loose else []
        if blank := int((keys.here < 0).sum()):
            notes.append(f"{counted(blank, 'row')} with a gap in the key.")
        return notes

    def _conflict_notes(
        self, twin: Column | None, column: Column, here: Ints, there: Ints
    ) -> list[str]:
        # Similar rows differ as a matter of course, which matters only if they are merged.
        if twin is None or (not self.on and self.shared == "both"):
            return []
        here, there = here[there >= 0], there[there >= 0]
        if not (differs := _differing(twin, column, here, there)).any():
            return []
        mine, theirs = (
            quoted(side.text_at(rows[differs][:1])[0].as_py())
            for side, rows in ((twin, here), (column, there))
        )
        count = counted(int(differs.sum()), "conflict")
        return [f"{count} in {twin.name}, such as {mine} here and {theirs} there."]

    @property
    def _key_names(self) -> str:
        keys = self.on or self.by
        names = listed(
            k.column + (f" = {k.there}" if k.there not in (None, k.column) else "") for k in keys
        )
        return names if self.on else f"similar {names or 'values'}"


class Join(KeyedStep):
    """Add the columns of a second table to the rows with the same key, or with similar values. A
    row that matches several there is repeated for each."""

    id = "join"
    title = "Join a table"
    icon = "set-center"
    menu = ("Clean", "Combine")
    search_terms = ("merge tables", "merge queries", "fuzzy merge", "record linkage")

    keep: Annotated[Literal["all", "matched", "unmatched", "both"], ChoiceLabels(_KEPT)] = Field(
        "all", title="Rows to keep", description="Rows with no match get empty cells."
    )

    def partitioning(self) -> Partitioning:
        if self.keep != "both" or not self.on:
            return super().partitioning()
        return OuterJoin({"keep": "all"}, lambda table: self._equal_keys(table).unused)

    def apply(self, table: Table, learned: Learned) -> Table:
        pairs, keys = self.key_columns(table), self.join_keys(table, learned)
        if self.keep == "unmatched":
            return table.without_rows(np.flatnonzero(keys.partners))
        here, there = keys.pairs(keep_unmatched=self.keep != "matched")
        if self.keep == "both":
            here = np.concatenate([here, np.full(len(keys.unused), -1)])
            there = np.concatenate([there, keys.unused])
        result = repeat_rows(table, here, there)
        for mine, theirs in pairs if self.keep == "both" else ():
            result = result.replacing(
                _merged(result[mine.name], theirs, np.where(here < 0, there, -1), False)
            )
        return self._with_brought(table, result, lambda _: there)

    def _further_notes(self, table: Table, keys: JoinKeys) -> list[str]:
        if self.keep == "unmatched":
            return []
        notes = []
        if len(several := keys.partners[keys.partners > 1]):
            notes.append(
                f"{counted(len(several), 'row')} matched several, giving {several.sum():,}."
            )
        if len(keys.unused):
            notes.append(
                f"{counted(len(keys.unused), 'row')} of {self.table.title} matched nothing."
            )
        here, there = keys.pairs(keep_unmatched=False)
        brought = progress.track(self._brought(table))
        conflicts = (self._conflict_notes(twin, c, here, there) for c, twin in brought)
        return notes + _first_few(chain.from_iterable(conflicts))

    def describe(self) -> str:
        if self.keep == "unmatched":
            return f"Kept the rows with no match in {self.table.title} on {self._key_names}"
        kept = {"matched": ", keeping matched rows", "both": ", keeping the rows of both"}
        return f"Joined {self.table.title} on {self._key_names}{kept.get(self.keep, '')}"


class LookUp(KeyedStep):
    """Fetch values from a reference table, such as the city for a postcode. The rows stay as they
    are, and a key with two different answers gets none."""

    id = "look_up"
    title = "Look up in a table"
    icon = "table-search"
    menu = ("Clean", "Combine")
    search_terms = ("VLOOKUP", "XLOOKUP", "INDEX MATCH", "cross", "fuzzy lookup")

    def apply(self, table: Table, learned: Learned) -> Table:
        keys = self.join_keys(table, learned)
        return self._with_brought(table, table, lambda column: _answers(keys, column)[0])

    def _further_notes(self, table: Table, keys: JoinKeys) -> list[str]:
        return _first_few(self._doubts(table, keys))

    def _doubts(self, table: Table, keys: JoinKeys) -> Iterator[str]:
        for column, twin in progress.track(self._brought(table)):
            there, unclear = _answers(keys, column)
            if count := int(unclear.sum()):
                yield f"{counted(count, 'row')} with several answers for {column.name}."
            yield from self._conflict_notes(twin, column, np.arange(len(table)), there)

    def describe(self) -> str:
        return (
            f"Looked up {listed(self.bring) or 'values'} in {self.table.title} by {self._key_names}"
        )


def as_keyed(step: Step) -> KeyedStep | None:
    return step if isinstance(step, KeyedStep) else None


def _answers(keys: JoinKeys, column: Column) -> tuple[Ints, Mask]:
    """For each left row, return its matching right row or -1, and whether matches conflict."""
    rows = np.flatnonzero((keys.there >= 0) & ~column.missing)
    answers = Grouping(keys.there, keys.count + 1).first_among(rows)
    unclear = np.zeros(len(answers), bool)
    first = answers[keys.there[rows]]
    if len(later := rows[column.codes[rows] != column.codes[first]]):
        unclear[
            keys.there[later[_differing(column, column, later, answers[keys.there[later]])]]
        ] = True
    return np.where(unclear, -1, answers)[keys.here], unclear[keys.here]


def _differing(mine: Column, theirs: Column, here: Ints, there: Ints) -> Mask:
    """Mark the pairs of rows in which both have a value, and the values differ."""
    differs = ~same(mine.text_at(here), theirs.text_at(there))
    if mine.meaning != theirs.meaning:
        # 1,234 may be two different numbers, and 04/07 two different days.
        differs[:] = True
    if differs.any():
        values = JoinKeys.of([(_rows_of(mine, here[differs]), _rows_of(theirs, there[differs]))])
        differs[differs] = (values.here != values.there) & (values.here >= 0) & (values.there >= 0)
    return differs


def _rows_of(column: Column, positions: Ints) -> Column:
    return column.with_cells(gather_cells(column.cells, positions))


def _merged(mine: Column, theirs: Column, there: Ints, only_gaps: bool) -> Column:
    rows = np.flatnonzero(~np.append(theirs.missing, True)[there])
    taken = mine.missing[rows]
    if not only_gaps:
        taken |= _differing(mine, theirs, rows, there[rows])
    values = conformed(theirs, mine).text_at(there[rows[taken]])
    return mine.with_cells(mine.cells.replaced(rows[taken], values))


def _first_few(notes: Iterable[str]) -> list[str]:
    first = list(islice(notes, 4))
    return first if len(first) < 4 else [*first[:2], "There is more of this in other columns."]
