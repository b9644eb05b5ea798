"""The diff of two tables that share no history: rows are paired by a key, and columns by name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.grouping import ascending, places_within, renumbered
from workbench.compute.sampling import at_most
from workbench.display import MAX_ROWS, Listing
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Ints, Mask, same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import value_keys
from workbench.table.meaning import Meaning
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.text import composed
from workbench.transform.key_matching import JoinKeys, match_names
from workbench.wording import counted, listed, quoted

if TYPE_CHECKING:
    import pandas as pd

# A key that is found tells this share of the rows apart, since real files repeat a few.
MIN_UNIQUE = 0.95
MAX_KEY_COLUMNS, MAX_KEY_PARTS, MAX_KEYS_TRIED = 8, 4, 6
SAMPLE_ROWS, TRIAL_ROWS = 2_000, 30_000

CHANGES_SCHEMA = pa.schema(
    {
        "change": pa.string(),
        "old_row": pa.int64(),
        "new_row": pa.int64(),
        "key": pa.string(),
        "column": pa.string(),
        "old": pa.string(),
        "new": pa.string(),
    }
)


@dataclass(frozen=True, eq=False)
class TableDiff:
    """Positions count from 0. With no key, only rows that agree in every shared column pair up."""

    old: Table
    new: Table
    # The key's columns, as the new table names them.
    key: tuple[str, ...]
    # Otherwise numbers and dates go by value, and all gaps are alike.
    exact: bool = False

    @classmethod
    def of(
        cls, old: Table, new: Table, key: Sequence[str] | None = None, exact: bool = False
    ) -> "TableDiff":
        """Compare by the given key, or by the one that is found."""
        if key is None:
            return cls(old, new, shared_key(old, new), exact)
        diff = cls(old, new, ())
        names = {before.name: name for name, (before, _) in diff.columns.items()}
        names |= match_names(key, diff.columns)
        if lacking := [name for name in key if name not in names]:
            raise WorkbenchError(
                f"{quoted(lacking[0])} cannot be in the key, because it is not a column of both "
                f"tables. They share {listed(diff.columns, 12) or 'none'}."
            )
        return cls(old, new, tuple(dict.fromkeys(names[name] for name in key)), exact)

    @cached_property
    def columns(self) -> dict[str, tuple[Column, Column]]:
        """The old and the new column, for each that both tables have, by its new name."""
        names = match_names(self.new.names, self.old.names)
        return {
            c.name: _read_alike(self.old[names[c.name]], c, self.exact)
            for c in self.new.columns
            if c.name in names
        }

    @property
    def columns_added(self) -> list[str]:
        return [name for name in self.new.names if name not in self.columns]

    @property
    def columns_removed(self) -> list[str]:
        kept = {before.name for before, _ in self.columns.values()}
        return [name for name in self.old.names if name not in kept]

    @property
    def columns_renamed(self) -> dict[str, str]:
        return {old.name: name for name, (old, _) in self.columns.items() if old.name != name}

    @cached_property
    def origins(self) -> Ints:
        """For each new row, the position of its old row, or -1.

        Of rows that share a key, equal ones pair first, and the others in their order. A row with a
        gap in its key pairs only with an equal one.
        """
        origins = np.full(len(self.new), -1)
        if not self.columns:
            return origins
        if self.key and self.keys_are_unique:
            return _paired(self._keys.here, self._keys.there)
        origins = _paired(*self.whole_rows())
        if self.key:
            old, free = self._keys.here.copy(), origins < 0
            old[origins[~free]] = -1
            origins[free] = _paired(old, self._keys.there[free])
        return origins

    @cached_property
    def added(self) -> Ints:
        return np.flatnonzero(self.origins < 0)

    @cached_property
    def removed(self) -> Ints:
        return np.flatnonzero(np.bincount(self.origins + 1, minlength=len(self.old) + 1)[1:] == 0)

    @cached_property
    def changed(self) -> dict[str, Ints]:
        """For each column that has changed cells, their positions in the new table."""
        found = {
            name: rows
            if self.exact
            else rows[~equal_cells(*self.columns[name], self.origins[rows], rows)]
            for name, rows in self.retyped.items()
        }
        return {name: positions for name, positions in found.items() if len(positions)}

    @cached_property
    def retyped(self) -> dict[str, Ints]:
        """For each column, the positions of the cells whose text differs, if only in its format."""
        kept = np.flatnonzero(self.origins >= 0)
        return {
            name: kept[~_same_text(*self.columns[name], self.origins[kept], kept)]
            for name in progress.track(self.columns)
        }

    @cached_property
    def changed_rows(self) -> Mask:
        marked = np.zeros(len(self.new), bool)
        for positions in self.changed.values():
            marked[positions] = True
        return marked

    @property
    def rows_added(self) -> int:
        return len(self.added)

    @property
    def rows_removed(self) -> int:
        return len(self.removed)

    @property
    def rows_changed(self) -> int:
        return int(self.changed_rows.sum())

    @property
    def cells_changed(self) -> int:
        return sum(map(len, self.changed.values()))

    @property
    def cells_rewritten(self) -> int:
        """The number of cells that say the same in another way. They are no difference."""
        return sum(map(len, self.retyped.values())) - self.cells_changed

    def __bool__(self) -> bool:
        """Whether the tables differ in more than the order of their rows and columns."""
        return bool(self._counts())

    def __repr__(self) -> str:
        return f"<TableDiff: {self.describe()}>"

    def _repr_html_(self) -> str:
        lines = [line for batch in self.lines(5) for line in batch.to_pylist()][:MAX_ROWS]
        header = ("change", "row", "key", "column", "old", "new")
        for line in lines:
            line["row"] = row_label(line["new_row"] or line["old_row"])
        rows = [[line[name] or "" for name in header] for line in lines]
        is_whole = len(rows) == self.rows_added + self.rows_removed + self.cells_changed
        notes = [self.describe_key(), "Some are shown; to_pandas() has all." * (not is_whole)]
        return Listing(self.describe().capitalize(), header, rows, notes).html()

    def describe(self) -> str:
        return ", ".join(self._counts()) or "no differences"

    def describe_key(self) -> str:
        if not self.columns:
            return "The tables share no column, so no rows are paired."
        if not self.key:
            return "With no key, only equal rows are paired: a changed row is removed and added."
        paired = f"Rows are paired by {listed(self.key)}."
        if self.keys_are_unique:
            return paired
        return f"{paired} Where the key repeats or is empty, equal rows are paired first."

    def to_pandas(self) -> "pd.DataFrame":
        """Return a line per row removed or added, and per changed cell."""
        import pandas as pd

        lines = pa.Table.from_batches(self.lines(), CHANGES_SCHEMA)
        return pd.DataFrame(lines.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get))

    def lines(self, most: int | None = None) -> Iterator[pa.RecordBatch]:
        """List the rows removed and added, and the changed cells by column: `most` of each."""
        yield self._lines("removed", self.removed[:most], None)
        yield self._lines("added", None, self.added[:most])
        for name, positions in self.changed.items():
            yield self._lines("changed", self.origins[positions[:most]], positions[:most], name)

    def _lines(self, change: str, old: Ints | None, new: Ints | None, name: str = "") -> Array:
        side, rows = (0, old) if new is None else (1, new)
        assert rows is not None
        no_text, no_ids = pa.nulls(len(rows), pa.string()), pa.nulls(len(rows), pa.int64())
        key = [self.columns[part][side].text_at(rows) for part in self.key]
        cells = [no_text] * 3
        if name and old is not None:
            before, after = self.columns[name]
            cells = [pa.repeat(name, len(rows)), before.text_at(old), after.text_at(rows)]
        return pa.record_batch(
            [
                pa.repeat(change, len(rows)),
                no_ids if old is None else self.old.rows.ids[old],
                no_ids if new is None else self.new.rows.ids[new],
                pc.binary_join_element_wise(*key, ", ") if key else no_text,
                *cells,
            ],
            schema=CHANGES_SCHEMA,
        )

    def _counts(self) -> list[str]:
        counts = (
            (self.rows_added, "row", "added"),
            (self.rows_removed, "row", "removed"),
            (self.cells_changed, "cell", f"changed in {counted(self.rows_changed, 'row')}"),
            (len(self.columns_added), "column", "added"),
            (len(self.columns_removed), "column", "removed"),
            (len(self.columns_renamed), "column", "renamed"),
        )
        return [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]

    @cached_property
    def _keys(self) -> JoinKeys:
        return JoinKeys.of([self.columns[name] for name in self.key])

    @cached_property
    def keys_are_unique(self) -> bool:
        sides = self._keys.here, self._keys.there
        return all(_distinct_count(keys) == len(keys) for keys in sides)

    def whole_rows(self) -> list[Ints]:
        """Number the old rows and the new, so that equal rows share a number."""
        keys: Ints = np.zeros(len(self.old) + len(self.new), np.int64)
        for old, new in progress.track(self.columns.values()):
            values = Cells.of(pa.concat_arrays(_comparable(old, new)))
            codes = values.codes[np.concatenate([old.codes, new.codes + len(old.counts)])]
            keys = renumbered(keys * len(values.values) + codes)
        return np.split(keys, [len(self.old)])


def shared_key(old: Table, new: Table) -> tuple[str, ...]:
    """Find the columns, as `new` names them, that identify a record in both tables; or none.

    Of the unique columns and small sets of them, the one whose pairs agree in the most cells wins.
    That passes over a row number that shifted when a row was inserted.
    """
    columns = TableDiff(old, new, ()).columns
    usable = [name for name, pair in columns.items() if all(map(_may_identify, pair))]
    # Ids come first, and amounts last, which are unique only by accident.
    usable.sort(key=lambda n: (new[n].meaning.role != "identifier", new[n].meaning.is_quantity))
    best: tuple[float, tuple[str, ...]] = (0, ())
    for key in islice(_unique_sets(columns, usable), MAX_KEYS_TRIED):
        keys = JoinKeys.of([columns[name] for name in key])
        origins = _paired(keys.here, keys.there)
        kept = np.flatnonzero(origins >= 0)
        rows = at_most(kept, SAMPLE_ROWS)
        others = [pair for name, pair in columns.items() if name not in key] if len(kept) else []
        agreement = np.mean(
            [equal_cells(*pair, origins[rows], rows).mean() for pair in others] or [1]
        )
        is_id = new[key[0]].meaning.role == "identifier" or key[0] == new.names[0]
        if not is_id and (agreement < 0.5 or not len(kept)):
            continue
        # An id that the user would name is given up only for a clearly better key.
        score = (1 + len(kept) * (0.1 + agreement)) * (1.5 if is_id and len(key) == 1 else 1)
        if score > 1.05 * best[0]:
            best = float(score), key
        if is_id and agreement > 0.8 and 2 * len(kept) > min(len(old), len(new)):
            break
    return tuple(name for name in columns if name in best[1])


def _may_identify(column: Column) -> bool:
    if column.missing_count > (1 - MIN_UNIQUE) * len(column):
        return False
    if not column.meaning.is_quantity:
        return True
    numbers = column.distinct_numbers
    return not (numbers[np.isfinite(numbers)] % 1).any()


def _unique_sets(
    columns: dict[str, tuple[Column, Column]], usable: list[str]
) -> Iterator[tuple[str, ...]]:
    """Yield the minimal sets of columns that tell rows apart: sets of labels before any that hold
    an amount, and the smallest first."""
    sets: list[tuple[str, ...]] = [(name,) for name in usable]
    for size in range(2, MAX_KEY_PARTS + 1):
        sets += combinations(usable[:MAX_KEY_COLUMNS], size)
    first = next(iter(columns), None)
    is_amount = {
        name: columns[name][1].meaning.attribute == "ratio" and name != first for name in usable
    }
    found: list[set[str]] = []
    for key in sorted(sets, key=lambda key: sum(is_amount[name] for name in key)):
        sides = zip(*(columns[name] for name in key), strict=True)
        if not any(known <= set(key) for known in found) and all(map(_tell_apart, sides)):
            found.append(set(key))
            yield key


def _tell_apart(columns: Sequence[Column]) -> bool:
    progress.report()
    needed = min(MIN_UNIQUE * len(columns[0]), len(columns[0]) - (len(columns[0]) >= 8))
    if np.prod([float(len(column.counts)) for column in columns]) < needed:
        return False
    # The first rows rule out most sets cheaply.
    is_long = len(columns[0]) > TRIAL_ROWS
    if is_long and _combinations(columns, TRIAL_ROWS) < MIN_UNIQUE * TRIAL_ROWS:
        return False
    return _combinations(columns, None) >= needed


def _combinations(columns: Sequence[Column], rows: int | None) -> int:
    keys = columns[0].codes[:rows].astype(np.int64)
    for column in columns[1:]:
        keys = renumbered(keys * len(column.counts) + column.codes[:rows])
    return _distinct_count(keys)


def _distinct_count(keys: Ints) -> int:
    return int(np.count_nonzero(np.bincount(keys + 1)[1:]))


def _paired(old: Ints, new: Ints) -> Ints:
    """Pair the nth new row of each key with its nth old row. A key of -1 pairs with nothing."""
    old, new = old + 1, new + 1
    kinds = int(max(old.max(initial=0), new.max(initial=0))) + 1
    old_counts, new_counts = (np.bincount(keys, minlength=kinds) for keys in (old, new))
    nth = np.empty(len(new), np.int64)
    nth[ascending(new)] = places_within(new_counts)
    places = (np.cumsum(old_counts) - old_counts)[new] + nth
    has_partner = (new > 0) & (nth < old_counts[new])
    return np.append(ascending(old), [-1])[np.where(has_partner, places, -1)]


def _read_alike(old: Column, new: Column, exact: bool) -> tuple[Column, Column]:
    """Let each column borrow what only the other's values settle, so that equal text is equal."""
    if exact:
        return replace(old, meaning=Meaning()), replace(new, meaning=Meaning())
    marks = tuple(sorted({*old.meaning.missing, *new.meaning.missing}))

    def settled(column: Column, other: Meaning) -> Column:
        unsettled = [
            part for part in ("decimal", "date_order", "years") if not getattr(column.meaning, part)
        ]
        return column.with_meaning(
            missing=marks, **{part: getattr(other, part) for part in unsettled}
        )

    return settled(old, new.meaning), settled(new, old.meaning)


def _comparable(old: Column, new: Column) -> list[Array]:
    """Give the text to compare for each distinct value. Numbers and dates go by value, so that a
    table saved in another format is the same table. All gaps are alike."""
    by_value = old.meaning.type == new.meaning.type != "text"
    return [
        pc.if_else(c.distinct_missing, "", value_keys(c) if by_value else composed(c.distinct))
        for c in (old, new)
    ]


def _same_text(old: Column, new: Column, old_rows: Ints, new_rows: Ints) -> Mask:
    return same(old.text_at(old_rows), new.text_at(new_rows))


def equal_cells(old: Column, new: Column, old_rows: Ints, new_rows: Ints) -> Mask:
    equal = _same_text(old, new, old_rows, new_rows)
    if len(rest := np.flatnonzero(~equal)):
        old, new = (
            column.with_cells(Cells.of(column.cells.values_at(rows[rest])))
            for column, rows in ((old, old_rows), (new, new_rows))
        )
        before, after = _comparable(old, new)
        equal = equal.copy()
        equal[rest] = same(before.take(old.codes), after.take(new.codes))
    return equal
