"""The next delivery of a project's source: reading it and its lookups, and the record of that."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.cleaning.drift.profile import Profile
from workbench.cleaning.rules.reference_rule import with_references
from workbench.declarations import Declared
from workbench.engine.left_open import OpenCells
from workbench.engine.rule import Rule
from workbench.errors import WorkbenchError
from workbench.io.databases.address import is_address
from workbench.io.options import ReadOptions
from workbench.io.reading import Fetched, Origin, fetch, read_frame
from workbench.io.rereading import read_like
from workbench.io.source import Source
from workbench.io.table_builder import build_table
from workbench.project.lookups import is_version_of, lookup_named, notices_of, read_again
from workbench.recipes.recipe import Recipe
from workbench.recipes.refreshing import LeftBehind
from workbench.table.arrays import texts
from workbench.table.table import Table
from workbench.transform.joins.second_table import StoredTable, with_tables
from workbench.wording import counted, listed, quoted

_LAST_ROW = re.compile(r":[A-Z]+\d+$")


class Refreshed(Declared):
    """What a refresh did. The new project keeps this."""

    # The earlier delivery, under the new file's column names.
    earlier: Profile
    # The ids of the projects that the work came down from, which saving must not replace.
    ancestors: tuple[str, ...]
    # How the rows compare with the earlier ones, in a sentence.
    overview: str
    failures: tuple[str, ...]
    notes: tuple[str, ...]
    left_behind: tuple[LeftBehind, ...]
    left_open: tuple[OpenCells, ...] = ()
    # The columns that did not count in telling whether a record is the same, as the new file names
    # them; and those that did, though they differ in nearly every record.
    ignored: tuple[str, ...] = ()
    changing: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        done = f"Carried over the work on {self.earlier.name}."
        lost = f" Not carried over: {counted(len(self.left_behind), 'item')}."
        return f"{done} {self.overview}{lost * bool(self.left_behind)}"

    def left_behind_table(self) -> Table:
        columns = dict(
            zip(("What", "Records", "Why"), zip(*self.left_behind, strict=True), strict=False)
        )
        return build_table({name: texts(cells) for name, cells in columns.items()})

    def sentences(self) -> list[str]:
        return [
            self.headline,
            *self.failures,
            *self.notes,
            *(
                f"{quoted(name)} differs in nearly every record. If it only describes the "
                "delivery, refresh with `ignore` (--ignore) to carry your decisions over."
                for name in self.changing
                if any(each.records for each in self.left_behind)
            ),
            *(f"Not carried over: {each}" for each in self.left_behind),
        ]


@dataclass(frozen=True)
class Delivery:
    """A later version of a source, read as the earlier one was."""

    source: Source
    data: bytes = b""
    notes: tuple[str, ...] = ()
    # The server that the user named, if any. It may have a password, so it is never kept or shown.
    address: str = field(default="", repr=False)

    @classmethod
    def read(
        cls,
        origin: Origin | pd.DataFrame,
        earlier: Source,
        earlier_bytes: Callable[[], bytes],
        reading: Mapping[str, Any],
    ) -> Delivery:
        """`reading` holds the options in which it differs from the earlier one."""
        if not isinstance(origin, str | PathLike | Sequence):
            return cls(read_frame(origin))
        if str(origin).lower().endswith(".wbp"):
            raise WorkbenchError("That is a project. Refresh with the new file of data.")
        before = _open_ended(earlier, earlier_bytes)
        options = ReadOptions.from_parameters(dict(before) | dict(reading))
        if earlier.files and isinstance(origin, str | PathLike) and not is_address(origin):
            # Even one file is then a stack, and so has the column that names it.
            origin = [origin]
        fetched = fetch(origin, options)
        new = fetched.read(options) if reading else read_like(earlier.table, options, fetched.read)
        read = new.resolved.sheets or ()
        was, now = (listed(map(quoted, s.resolved.sheets or ())) for s in (earlier, new))
        notes = [
            doubt
            for doubt in new.doubts
            if doubt.replace(now, was, bool(now)) not in earlier.doubts
        ]
        if was and now and was != now:
            notes.append(f"Read the sheet {now} in place of {was}.")
        if added := [n for n in new.sheets if earlier.sheets and n not in (*earlier.sheets, *read)]:
            notes.append(f"New in the workbook, and not read: {listed(map(quoted, added))}.")
        if _LAST_ROW.search(cells := new.asked.cell_range or ""):
            notes.append(f"Only the cells {cells} were read. Check that the table ends there.")
        address = origin if isinstance(origin, str) and is_address(origin) else ""
        return cls(new, fetched.data, tuple(notes), address)

    def lookups(
        self,
        earlier: Source,
        tables: dict[str, StoredTable],
        rules: Sequence[Rule],
        files: Mapping[str, Origin],
    ) -> tuple[dict[StoredTable, StoredTable], list[str]]:
        """Read each lookup table again, from its given file or from where it is likely to be.
        Return the later versions, and a sentence on each table."""
        chosen = {
            (old := lookup_named(title, tables)): read_again(old, path)
            for title, path in files.items()
        }
        return self._later(tables, rules, lambda old: chosen.get(old) or self._found(old, earlier))

    @classmethod
    def for_recipe(
        cls, recipe: Recipe, source: Source, data: Callable[[], bytes]
    ) -> tuple[Recipe, list[str]]:
        """Where a recipe looked up in its own workbook, have it look in this source's instead.
        No other file is read. Also return a sentence on each such table."""
        if not (own := recipe.own_lookups) or recipe.fits_file(source.sha256, source.asked):
            return recipe, []
        delivery = cls(source, data())
        later, notes = delivery._later(own, recipe.rules, delivery._within)
        steps = tuple(replace(item, step=with_tables(item.step, later)) for item in recipe.steps)
        return replace(recipe, steps=steps, rules=with_references(recipe.rules, later)), notes

    def _later(
        self,
        tables: dict[str, StoredTable],
        rules: Sequence[Rule],
        find: Callable[[StoredTable], StoredTable],
    ) -> tuple[dict[StoredTable, StoredTable], list[str]]:
        later, notes = {}, []
        for title, old in tables.items():
            try:
                new = find(old)
                # This refuses a table that has lost a column which a rule needs.
                with_references(rules, {old: new})
            except WorkbenchError as error:
                notes.append(f"The lookup table {title} stays as it was. {error}")
            else:
                later[old] = new
                where = new.path if new.path and new.sha256 != self.source.sha256 else new.name
                is_same = new.data == old.data or new.sha256 == old.sha256
                state = "has not changed" if is_same else f"now has {new.size}"
                notes.append(f"Read {title} again from {where}: it {state}.")
                notes += notices_of(new, old)
        return later, notes

    def _within(self, old: StoredTable) -> StoredTable:
        if not self.data:
            raise WorkbenchError("There is no file to read it from.")
        source = read_like(old.table, old.reading, Fetched.kept(self.data, self.source).read)
        new, is_main = StoredTable.of(source), source.resolved.sheets == self.source.resolved.sheets
        if is_main and not is_version_of(old, new):
            raise WorkbenchError(f"{self.source.name} does not have it.")
        return new

    def _found(self, old: StoredTable, earlier: Source) -> StoredTable:
        if old.sha256 == earlier.sha256 != "" and self.data:
            return self._within(old)
        if self.address and not old.path and old.name == earlier.name:
            # It came from the source's database. No address that a project stores is ever used.
            if not is_version_of(old, new := read_again(old, self.address)):
                raise WorkbenchError(f"In {new.name} it has other columns or values now.")
            return new
        places = [old.path] if old.path else []
        was_beside = not (old.path and earlier.path) or old.path.parent == earlier.path.parent
        if self.source.path and was_beside:
            places.insert(0, self.source.path.parent / Path(old.name).name)
        if self.source.path and old.path and old.path == earlier.path:
            places = [self.source.path]
        if not (place := next(filter(Path.exists, places), None)):
            raise WorkbenchError("It was not found. Give its file or its address.")
        if not is_version_of(old, new := read_again(old, place)):
            raise WorkbenchError(f"{place} no longer looks like it.")
        return new


def _open_ended(source: Source, data: Callable[[], bytes]) -> ReadOptions:
    """A range that ran to the end of the earlier table must not cut a longer one short."""
    options = source.options
    if _LAST_ROW.search(options.cell_range or ""):
        looser = options.changed(cell_range=(options.cell_range or "").rstrip("0123456789"))
        with suppress(WorkbenchError):
            if len(Fetched.kept(data(), source).read(looser).table) == len(source.table):
                return looser
    return options
