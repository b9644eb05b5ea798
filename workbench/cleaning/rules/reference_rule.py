"""Referential integrity: the rule that looks rows up in a stored extract of another table."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench.compute.grouping import renumbered, repeats_by, rows_with_full_key
from workbench.declarations import ColumnNames, Declared, Input
from workbench.engine.rule import Rule, Violations
from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.io.reading import read_file
from workbench.io.source import Source
from workbench.io.table_builder import build_table
from workbench.table.arrays import Ints, texts
from workbench.table.cells import Cells
from workbench.table.keys import as_keys
from workbench.table.table import Table
from workbench.transform.joins.second_table import StoredTable
from workbench.wording import listed

MAX_REFERENCE_ROWS = 500_000


class ReferenceExtract(Declared):
    """The distinct combinations in some columns of a file, as they were when it was read."""

    file: str
    sheet: str | None = None
    # The hash of the file's bytes, which shows whether it is the project's own workbook.
    sha256: str = ""
    columns: dict[str, tuple[str, ...]]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if len(set(map(len, self.columns.values()))) > 1:
            raise ValueError("its columns must be equally long")
        return self

    @classmethod
    def of(
        cls, source: Source | StoredTable, file: str, sheet: str | None, names: Sequence[str]
    ) -> Self:
        try:
            columns = source.table.only(names).columns
        except WorkbenchError as error:
            raise WorkbenchError(f"{source.name} cannot be the reference. {error}") from error
        rows = rows_with_full_key(columns)
        copies = repeats_by(columns, rows, lambda column, some: column.codes[some])
        rows = np.setdiff1d(rows, copies.all_but_first(), assume_unique=True)
        if len(rows) > MAX_REFERENCE_ROWS:
            raise WorkbenchError(
                f"{source.name} has {len(rows):,} different entries; "
                f"a reference may have {MAX_REFERENCE_ROWS:,}."
            )
        values = {c.name: c.distinct_tidy.take(c.codes[rows]).to_pylist() for c in columns}
        return cls(file=file, sheet=sheet, sha256=source.sha256, columns=values)

    @cached_property
    def lookup(self) -> StoredTable:
        """The extract as a lookup table, which a project shows and reads again like any other."""
        table = build_table({name: texts(values) for name, values in self.columns.items()})
        path = Path(self.file).absolute()
        source = Source(table, path.name, self.sha256, path=path, asked=_reading(self.sheet))
        return StoredTable.of(source).model_copy(update={"sheet": self.sheet})


def _reading(sheet: str | None) -> ReadOptions:
    return ReadOptions(sheets=(sheet,) if sheet else None)


class ReferenceRule(Rule):
    """A row's values must occur together in a row of another table."""

    id = "reference"
    title = "Reference table"
    holds_data = True
    kind = "consistency"

    columns: ColumnNames = Field(title="Columns", description="Such as a postcode and its city.")
    file: Annotated[str, Input("file")] = Field(
        title="Reference table",
        description="The rule keeps a copy of these columns, and a refresh reads them again.",
        min_length=1,
    )
    sheet: str | None = Field(None, title="Sheet", description="In a workbook, if not the first.")
    named: dict[str, str] = Field(
        {},
        title="Named differently",
        description="A column's name here, and its name in the reference table.",
    )
    extract: Annotated[ReferenceExtract | None, Input("hidden")] = Field(
        None, title="Copy", description="What was read from the reference table.", repr=False
    )

    @model_validator(mode="after")
    def _holds_its_extract(self) -> Self:
        if unknown_names := [name for name in self.named if name not in self.columns]:
            raise ValueError(f"{listed(unknown_names)} must be among the columns to look up.")
        if not self.has_its_copy(vars(self)):
            source = read_file(Path(self.file), _reading(self.sheet))
            extract = ReferenceExtract.of(source, self.file, self.sheet, self._names_there)
            # The rule is frozen, but it is still being built, so setting a field is safe.
            vars(self)["extract"] = extract
        return self

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        if not cls.has_its_copy(parameters):
            raise WorkbenchError(
                "A reference rule in a recipe or a project must hold a copy of its table. "
                "Add the rule in the window or from a rules file, and save from there."
            )

    @staticmethod
    def has_its_copy(parameters: Mapping[str, Any]) -> bool:
        """Whether these parameters, which may be unchecked, leave no file to be read."""
        try:
            extract, named = dict(parameters["extract"]), parameters.get("named", {})
            columns = parameters["columns"]
            wanted = {named.get(c, c) for c in ([columns] if isinstance(columns, str) else columns)}
            is_same = all(extract.get(part) == parameters.get(part) for part in ("file", "sheet"))
            return is_same and set(extract["columns"]) == wanted
        except (AttributeError, KeyError, TypeError, ValueError):
            return False

    @property
    def _names_there(self) -> list[str]:
        return [self.named.get(name, name) for name in self.columns]

    def with_table(self, table: StoredTable) -> Self:
        """Return the rule for a later version of its table."""
        file, sheet = str(table.path or table.name), table.sheet
        extract = ReferenceExtract.of(table, file, sheet, self._names_there)
        return self.changed(file=file, sheet=sheet, extract=extract)

    def reads(self) -> tuple[str, ...]:
        return self.columns

    def renamed(self, names: Mapping[str, str]) -> Self:
        moved = super().renamed(names)
        pairs = zip(moved.columns, self._names_there, strict=True)
        return moved.changed(named={here: there for here, there in pairs if here != there})

    def violations(self, table: Table) -> Violations:
        assert self.extract is not None
        columns = [table[name] for name in self.columns]
        rows = rows_with_full_key(columns)
        keys: Ints | int = 0
        for column, name in zip(columns, self._names_there, strict=True):
            copy = column.with_cells(Cells.of(texts(self.extract.columns[name])))
            there = as_keys(copy, copy.distinct).take(copy.codes)
            there = there.dictionary_encode()
            unknown = len(there.dictionary)
            here = pc.index_in(as_keys(column, column.distinct_tidy), there.dictionary)
            codes = np.concatenate(
                [here.fill_null(unknown).to_numpy()[column.codes[rows]], there.indices]
            )
            keys = renumbered(keys * (unknown + 1) + codes)
        ours, theirs = np.split(np.asarray(keys), [len(rows)])
        return Violations(rows[~np.isin(ours, theirs)])

    def describe(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are together"
        return f"{listed(self.columns)} {verb} in {self.sheet or Path(self.file).name}"


def reference_tables(rules: Iterable[Rule]) -> dict[ReferenceRule, StoredTable]:
    return {r: r.extract.lookup for r in rules if isinstance(r, ReferenceRule) and r.extract}


def with_references(
    rules: Sequence[Rule], later: Mapping[StoredTable, StoredTable]
) -> tuple[Rule, ...]:
    """Return the rules with the later versions of their reference tables."""
    tables = reference_tables(rules).items()
    changed: dict[Rule, Rule] = {r: r.with_table(later[t]) for r, t in tables if t in later}
    return tuple(changed.get(rule, rule) for rule in rules)
