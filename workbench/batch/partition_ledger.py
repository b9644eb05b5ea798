"""A step's ledger lines for each partition, and counts that add up across partitions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pyarrow as pa

from workbench.history.difference import Difference, Effect
from workbench.history.ledger import LEDGER_SCHEMA, StepLines, move_lines
from workbench.io.atomic_write import replacing
from workbench.io.delimited.writer import write_batches
from workbench.recipes.unseen import Unseen
from workbench.table.arrays import Ints


@dataclass(frozen=True)
class PartitionAccount:
    effect: Effect = field(default_factory=Effect)
    # The lines about whole columns, which every part would repeat.
    column_lines: tuple[pa.RecordBatch, ...] = ()
    # The ids of the columns with changed cells.
    changed: frozenset[str] = frozenset()
    unseen: tuple[Unseen, ...] = ()


@dataclass(frozen=True)
class StepLedger:
    """The ledger files of one step. All steps' files, in order of name, form one ledger."""

    folder: Path
    number: int
    reason: str
    exact: bool

    def record(
        self, part: int, difference: Difference, unseen: Sequence[Unseen] = ()
    ) -> PartitionAccount:
        """Write a part's lines, except reorderings: only `record_moves` knows the rows' places."""
        column_lines = []

        def row_lines() -> Iterator[pa.RecordBatch]:
            for lines in filter(len, StepLines(self.number, self.reason, difference)):
                if lines["row"].null_count:
                    column_lines.append(lines)
                elif lines["action"][0].as_py() != "rows_reordered":
                    yield lines

        self.write(f"part-{part + 1:05}", row_lines())
        changed = frozenset(cells.after.id for cells in difference.changed)
        return PartitionAccount(difference.effect, tuple(column_lines), changed, tuple(unseen))

    def record_moves(self, part: int, ids: Ints, was: Ints, now: Ints) -> bool:
        moved = was != now
        lines = move_lines(self.number, self.reason, ids[moved], was[moved], now[moved])
        self.write(f"reordered-{part + 1:05}", [lines])
        return bool(moved.any())

    def write(self, name: str, batches: Iterable[pa.RecordBatch]) -> None:
        filled = filter(len, batches)
        if (first := next(filled, None)) is not None:
            with replacing(self.folder / f"step-{self.number:04}-{name}.csv") as file:
                write_batches(file, LEDGER_SCHEMA, chain([first], filled), self.exact)

    def close(self, accounts: Sequence[PartitionAccount]) -> PartitionAccount:
        """Write the lines about columns, once, and add the parts up."""
        fullest = max(accounts, key=lambda account: len(account.column_lines))
        self.write("columns", fullest.column_lines)
        cells: Counter[str] = Counter()
        unseen: dict[str, Unseen] = {}
        for account in accounts:
            cells.update(account.effect.cells_by_column)
            for found in account.unseen:
                earlier = unseen.get(found.column)
                unseen[found.column] = earlier + found if earlier else found
        effect = fullest.effect.changed(
            cells_by_column=dict(cells),
            rows_removed=sum(account.effect.rows_removed for account in accounts),
            rows_added=sum(account.effect.rows_added for account in accounts),
        )
        changed = frozenset[str]().union(*(account.changed for account in accounts))
        return PartitionAccount(effect, (), changed, tuple(unseen.values()))
