"""The step that removes totals, footnotes and other lines of a file that are not records."""

from collections.abc import Collection
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from workbench.declarations import Input, SomeRowIds
from workbench.engine.step import Learned, Step
from workbench.table.arrays import Ints, among
from workbench.table.remarks import RemarkKind
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

# Each option of the step has a label, and the kinds of reader's remark that it acts on.
_CHOICES: dict[str, tuple[str, tuple[RemarkKind, ...]]] = {
    "totals": ("totals", ("totals_row", "closing_total")),
    "footnotes": ("footnotes", ("footnote", "closing_note")),
    "headers": ("repeated headers", ("repeated_header",)),
    "units": ("the row of units", ("units_row",)),
}


class RemoveNonRecords(Step):
    """Remove totals, footnotes and repeated headers. They are recognised as a file is read, so a
    recipe finds them in the next file too, however many there are and wherever they stand."""

    id = "remove_non_records"
    title = "Remove totals and notes"
    icon = "table-row-remove"
    menu = ("Clean", "Rows")
    reads_remarks = True

    totals: bool = Field(
        True, title="Totals", description="Rows that sum up those above, and a closing Total."
    )
    footnotes: bool = Field(True, title="Footnotes", description="Notes below the table.")
    headers: bool = Field(
        True, title="Repeated headers", description="Rows that only repeat the column names."
    )
    units: bool = Field(
        False, title="A row of units", description="A first row of units or of dashes."
    )
    column: Annotated[str | None, Input("column")] = Field(
        None, title="Also by label, in", description="A column whose text marks other such rows."
    )
    labels: Annotated[tuple[str, ...], Input("value", "column")] = Field(
        (), title="Labels", description="A row goes if that column holds one of these."
    )
    only_rows: SomeRowIds = Field(
        None, title="Only rows", description="Row ids. On another table, every such row goes."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.labels and self.column is None:
            raise ValueError("Choose the column that holds the labels.")
        if not self._subjects:
            raise ValueError("Choose what to remove.")
        return self

    @classmethod
    def of_kind(cls, kind: RemarkKind, table: Table) -> Self:
        """Make the step for this kind, and for the usual kinds that only the next file may have."""
        own = {name: kind in kinds for name, (_, kinds) in _CHOICES.items()}
        present = {name for name, (_, kinds) in _CHOICES.items() if len(_remarked(table, kinds))}
        usual = {name: own[name] or name not in present for name in own.keys() - {"units"}}
        return cls.from_parameters(own if own["units"] else own | usual)

    @classmethod
    def of_labels(cls, column: str, labels: list[str]) -> Self:
        choices = dict.fromkeys(_CHOICES, False)
        return cls.from_parameters({**choices, "column": column, "labels": labels})

    def reads(self) -> tuple[str, ...]:
        return (self.column,) if self.column and self.labels else ()

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.without_rows(self.positions(table))

    def positions(self, table: Table) -> Ints:
        kinds = [k for name, (_, kinds) in _CHOICES.items() if getattr(self, name) for k in kinds]
        found = _remarked(table, kinds)
        for column in table.only(self.reads()).columns:
            labelled = among(column.distinct, self.labels) | among(
                column.distinct_tidy, self.labels
            )
            found = np.union1d(found, column.rows_with(labelled))
        if self.only_rows is None:
            return found
        return found[np.isin(table.rows.ids[found], self.only_rows)]

    def notes(self, table: Table) -> list[str]:
        doubtful: list[RemarkKind] = []
        doubtful += ["labelled_total"] if self.totals else []
        doubtful += ["thin_last_row"] if self.footnotes else []
        rows = table.rows.ids[np.setdiff1d(_remarked(table, doubtful), self.positions(table))]
        if not len(rows):
            return []
        names = f"{'row' if len(rows) == 1 else 'rows'} {listed(map(row_label, rows.tolist()), 5)}"
        return [f"Kept {names}, which could be a record as well as a total or a note."]

    def describe(self) -> str:
        only = self.only_rows
        limit = "" if only is None else f" ({counted(len(only), 'chosen row')})"
        return f"Removed {listed(self._subjects)}{limit}"

    def limited_to(self, rows: Ints) -> Step | None:
        kept = rows if self.only_rows is None else np.intersect1d(self.only_rows, rows)
        return self.changed(only_rows=tuple(kept.tolist())) if len(kept) else None

    def for_other_rows(self) -> Step:
        return self.changed(only_rows=None)

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, RemoveNonRecords):
            return None
        either = {name: getattr(self, name) or getattr(other, name) for name in _CHOICES}
        both = self.changed(**either)
        return both if both == other.changed(**either) else None

    @property
    def _subjects(self) -> list[str]:
        chosen = [words for name, (words, _) in _CHOICES.items() if getattr(self, name)]
        labels = listed(map(quoted, self.labels), 3, "or")
        return chosen + [f"rows labelled {labels}"] * bool(self.labels)


def _remarked(table: Table, kinds: Collection[RemarkKind]) -> Ints:
    ids = (row for remark in table.remarks if remark.kind in kinds for row in remark.rows)
    return np.unique(table.rows.positions(ids))
