"""Matching the rows of two tables that share no key, with the decisions that a user has made."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.compute.cache import cached_latest, cached_per_column
from workbench.compute.grouping import Grouping, renumbered, repeats_by, sorted_by
from workbench.compute.threads import map_columns
from workbench.declarations import Declared
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.errors import WorkbenchError
from workbench.linkage.link_evidence import LinkEvidence
from workbench.linkage.link_model import Decided, LinkModel
from workbench.linkage.match_fields import LONGEST_COMPARED, MAX_FIELDS, MatchField
from workbench.linkage.normalisation import normalised_repeats
from workbench.table.arrays import Floats, Ints, Mask, texts
from workbench.table.column import Column
from workbench.table.keys import caseless_keys
from workbench.table.table import Table
from workbench.table.text import tidied
from workbench.transform.joins.compared_columns import Compared, grouped, likely_pairs
from workbench.transform.key_matching import JoinKeys
from workbench.wording import counted, listed

Pairing = Literal["one_to_one", "many_to_one"]

MAX_RECORDS = 1_000_000


class Decision(Declared):
    """What the user said of two records. It names them by their values, so that it holds in a
    later file too."""

    here: dict[str, str] = Field(title="Here", description="Values by column.", min_length=1)
    there: dict[str, str] = Field(title="There", description="Values by column.", min_length=1)
    same: bool = Field(True, title="The same", description="Whether the two are one record.")


class Linker:
    """Two tables' records, and the candidate pairs. Rows of one table that are equal in the
    compared columns, once normalised, are one record. Those from `split` on are the second's."""

    def __init__(self, compared: Sequence[Compared]) -> None:
        sides = [[c for each in compared for c in getattr(each, s)] for s in ("here", "there")]
        ours, theirs = map_columns(Grouping.by, len(sides[0][0]), sides, [len(s[0]) for s in sides])
        if (count := len(ours) + len(theirs)) > MAX_RECORDS:
            raise WorkbenchError(
                f"The two tables have {count:,} different rows between them, and "
                f"{MAX_RECORDS:,} can be matched by similarity. Match on equal keys, or in parts."
            )

        def prepared(each: Compared) -> tuple[Column, MatchField]:
            column = each.stacked(ours.firsts, theirs.firsts)
            return column, MatchField(column)

        with progress.part(0, 0.25):
            columns, fields = zip(*map_columns(prepared, count, compared), strict=True)
        # The fields tell equal rows at no cost, unless they hold only the start of long values.
        whole = [f for f, c in zip(fields, columns, strict=True) if _is_short(c)]
        alike = repeats_by(whole, np.arange(count), lambda f, rows: f.codes_at(rows) + 1)
        if len(whole) < len(fields):
            alike = normalised_repeats(columns, alike.positions)
        original = alike.originals(count)
        records = Grouping.of(original * 2 + (np.arange(count) >= len(ours)))
        # The record of each row of either table.
        self.here = records.of_rows[: len(ours)][ours.of_rows]
        self.there = records.of_rows[len(ours) :][theirs.of_rows]
        self.split, self.size = int(self.here.max(initial=-1)) + 1, len(records)
        gaps = np.array([column.missing[records.firsts] for column in columns])
        self.is_blank: Mask = np.asarray(gaps.all(axis=0))
        is_whole = ~gaps.any(axis=0)
        twins = records.of_rows[original[records.firsts]]
        right = np.flatnonzero(
            (twins < self.split) & (np.arange(self.size) >= self.split) & is_whole
        )
        self.equal = Decided(twins[right], right, np.ones(len(right), bool))
        self._models: dict[Pairing | None, LinkModel] = {}
        self.evidence: LinkEvidence | None = None
        if not (self.is_blank[: self.split].all() or self.is_blank[self.split :].all()):
            if self.size < count:
                fields = tuple(field.among(records.firsts) for field in fields)
            with progress.part(0.25, 1):
                self.evidence = LinkEvidence.of(fields, self.split, self.size)

    def model(self, pairing: Pairing | None) -> LinkModel | None:
        if self.evidence is None or not len(self.evidence.left):
            return None
        if pairing not in self._models:
            self._models[pairing] = (
                LinkModel(self.evidence, pairing == "one_to_one")
                if pairing
                else LinkModel.best_for(self.evidence)
            )
        return self._models[pairing]


@dataclass(frozen=True, eq=False)
class SimilarRows:
    """The candidates of this table's records, each record's best first."""

    table: Table
    other: Table
    compared: Sequence[Compared]
    linker: Linker
    is_one_to_one: bool
    # The decisions whose records are in these tables.
    decided: Decided
    left: Ints
    right: Ints
    # It is 1 only for a pair that is equal, or that the user has matched.
    probability: Floats

    @classmethod
    def of(
        cls,
        table: Table,
        other: Table,
        pairs: Sequence[tuple[Column, Column]] = (),
        pairing: Pairing | None = None,
        decisions: Sequence[Decision] = (),
    ) -> SimilarRows:
        """With no `pairs` of columns or no `pairing`, they are chosen from the data."""
        with progress.part(0, 0.9):
            compared, linker = _linked(table, other, pairs)
        model = linker.model(pairing)
        decided = _found(decisions, table, other, linker)
        certain = _with_equal(decided, linker)
        same = certain.is_same
        parts = [
            (certain.left[same], certain.right[same], np.ones(same.sum()), np.ones(same.sum()))
        ]
        if model:
            left, right = model.evidence.left, model.evidence.right
            open = model.is_open(certain)
            probability = model.probabilities(certain, decided).clip(max=0.999)
            parts.append((left[open], right[open], probability[open], model.similarity[open]))
        left, right, probability, similarity = map(np.concatenate, zip(*parts, strict=True))
        # Among hopeless candidates, the most similar is the one that a person would look at first.
        merit = np.maximum(probability, 0.01 * similarity)
        order = sorted_by(left, ((1 - merit) * 2**20).astype(np.int64))
        is_one_to_one = model.is_one_to_one if model else pairing == "one_to_one"
        found = left[order], right[order], probability[order]
        return cls(table, other, compared, linker, is_one_to_one, decided, *found)

    @cached_property
    def best(self) -> tuple[Ints, Floats]:
        """For each record of this table, its best candidate or -1, and that one's probability."""
        firsts = Grouping(self.left, self.linker.split).first_among(np.arange(len(self.left)))
        return np.append(self.right, [-1])[firsts], np.append(self.probability, [0])[firsts]

    @cached_property
    def probabilities(self) -> Floats:
        """The probability of each row's best candidate."""
        return self.best[1][self.linker.here]

    def keys(self, least: float = LIKELY) -> JoinKeys:
        """Give a row the key of its best candidate, if that is at least this probable."""
        linker, (partner, probability) = self.linker, self.best
        keys = np.where(probability >= least, partner, np.arange(linker.split))
        return JoinKeys(np.where(linker.is_blank[keys], -1, keys)[linker.here], linker.there)

    @property
    def is_doubtful(self) -> Mask:
        """Marks the rows whose best candidate is worth a look, but is not joined unreviewed."""
        return (self.probabilities >= POSSIBLE) & (self.probabilities < LIKELY)

    def notes(self) -> list[str]:
        pairing = "one to one" if self.is_one_to_one else "many to one"
        notes = [f"Compared {listed((each.title for each in self.compared), 6)}, {pairing}."]
        if doubtful := int(self.is_doubtful.sum()):
            notes.append(
                f"{counted(doubtful, 'row has', 'rows have')} a doubtful match, which is left out "
                "until you accept it in Clean > Review matches."
            )
        return notes

    def candidates(self, row: int) -> tuple[Ints, Floats]:
        """Return the positions there of a row's candidates, and their probabilities."""
        record = self.linker.here[row]
        own = slice(*np.searchsorted(self.left, [record, record + 1]))
        return self._first_there[self.right[own]], self.probability[own]

    def decision(self, row: int, other_row: int, same: bool) -> Decision:
        """Record what the user said of the rows at these positions."""
        here = _naming([c for each in self.compared for c in each.here], row, self.linker.here)
        theirs = [c for each in self.compared for c in each.there]
        return Decision(here=here, there=_naming(theirs, other_row, self.linker.there), same=same)

    @cached_property
    def _first_there(self) -> Ints:
        there = self.linker.there
        return Grouping(there, self.linker.size).first_among(np.arange(len(there)))


def _is_short(column: Column) -> bool:
    return bool(np.asarray(pc.binary_length(column.distinct)).max(initial=0) <= LONGEST_COMPARED)


def _linked(
    table: Table, other: Table, pairs: Sequence[tuple[Column, Column]]
) -> tuple[list[Compared], Linker]:
    if not (compared := grouped(pairs or likely_pairs(table, other))):
        raise WorkbenchError(
            "The two tables have no columns of names or codes in common, by heading or by "
            "content. Choose the columns to compare."
        )
    if len(compared) > MAX_FIELDS:
        raise WorkbenchError(f"At most {MAX_FIELDS} pairs of columns can be compared.")
    key = tuple(tuple(c.token for c in (*each.here, *each.there)) for each in compared)
    return compared, cached_latest("links", compared[0].here[:1], key, lambda: Linker(compared))


def _naming(columns: Sequence[Column], row: int, records: Ints) -> dict[str, str]:
    """Return the values that name a row's record. Amounts change from month to month, so they are
    left out unless they are needed to tell it from another."""
    steady = [column for column in columns if not column.meaning.is_quantity]
    alike = np.logical_and.reduce([c.codes == c.codes[row] for c in steady])
    naming = steady if steady and (records[alike] == records[row]).all() else columns
    return {column.name: column.text_at(np.array([row]))[0].as_py() for column in naming}


def _found(decisions: Sequence[Decision], table: Table, other: Table, linker: Linker) -> Decided:
    """Find the decisions' records. The last word on a pair holds, as does a record's last match."""
    left = _records_named([each.here for each in decisions], table, linker.here)
    right = _records_named([each.there for each in decisions], other, linker.there)
    said: dict[tuple[int, int], bool] = {}
    partners: dict[int, int] = {}
    for ours, theirs, decision in zip(left.tolist(), right.tolist(), decisions, strict=True):
        if min(ours, theirs) >= 0:
            said[ours, theirs] = decision.same
            partners |= {ours: theirs} if decision.same else {}
    pairs = np.array(list(said), np.int64).reshape(-1, 2)
    is_same = [same and partners[ours] == theirs for (ours, theirs), same in said.items()]
    return Decided(pairs[:, 0], pairs[:, 1], np.array(is_same, bool))


def _records_named(names: Sequence[dict[str, str]], table: Table, records: Ints) -> Ints:
    """Return the record that has each set of values, in any letter case. It is -1 if there is none,
    or if there are several."""
    found = np.full(len(names), -1)
    for columns in {tuple(values) for values in names if all(name in table for name in values)}:
        places = [place for place, values in enumerate(names) if tuple(values) == columns]
        rows, sought = np.arange(len(table)), np.zeros(len(places), np.int64)
        keys: Ints = np.zeros(len(table), np.int64)
        for name in columns:
            wanted = caseless_keys(tidied(texts([names[place][name] for place in places])))
            held = pc.index_in(_caseless(table[name]), wanted).fill_null(-1)
            codes = np.asarray(held)[table[name].codes[rows]]
            both = np.append(sought, keys[codes >= 0]) * len(places)
            both += np.append(pc.index_in(wanted, wanted), codes[codes >= 0])
            rows, (sought, keys) = rows[codes >= 0], np.split(renumbered(both), [len(places)])
        groups = Grouping(keys, len(places) + len(keys))
        first = np.append(records[rows], [-1])[groups.first_among(np.arange(len(keys)))]
        first[keys[records[rows] != first[keys]]] = -1
        found[places] = first[sought]
    return found


@cached_per_column
def _caseless(column: Column) -> pa.Array:
    return caseless_keys(column.distinct_tidy)


def _with_equal(decided: Decided, linker: Linker) -> Decided:
    """Add the pairs that are equal, unless the user has said otherwise."""
    equal = linker.equal
    is_said = np.isin(
        equal.left * linker.size + equal.right, decided.left * linker.size + decided.right
    )
    kept = ~is_said & ~np.isin(equal.left, decided.left[decided.is_same])
    return Decided(
        *(
            np.append(said, own[kept])
            for said, own in zip(vars(decided).values(), vars(equal).values(), strict=True)
        )
    )
