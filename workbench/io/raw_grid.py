"""Turning raw grids of cells into named columns, and stacking those of several sheets."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.io.type_unification import Values, concat_chunks, whole_if_possible
from workbench.table.arrays import Array, Chunks, Ints, Mask, take_rows, to_mask
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

Columns = dict[str, Values]


@dataclass(frozen=True)
class NamedColumns:
    columns: dict[str, Chunks]
    # `rows` and `places` are the positions of the rows and the columns that were kept.
    rows: Ints
    places: list[int]
    account: list[str]

    def described(self, descriptions: Sequence[str]) -> dict[str, str]:
        """Map each name to the description at its column's place, if that says anything more."""
        places = zip(self.columns, self.places, strict=True)
        found = {name: descriptions[at] for name, at in places if at < len(descriptions)}
        return {name: text for name, text in found.items() if text not in ("", name)}


def with_descriptions(table: Table, descriptions: Mapping[str, str]) -> Table:
    described = [table[name].with_meaning(description=text) for name, text in descriptions.items()]
    return table.replacing(*described) if described else table


def tidy_grid(
    header: Sequence[str] | None, columns: Sequence[Chunks], empty_rows: Mask
) -> NamedColumns:
    """Name the columns, and drop the empty rows and any column with neither name nor value."""
    written = [*(header or ()), *[""] * len(columns)][: len(columns)]
    places = [
        place
        for place, (name, cells) in enumerate(zip(written, columns, strict=True))
        if name.strip() or not blank(cells[:100]).all() or not blank(cells).all()
    ]
    rows = np.flatnonzero(~empty_rows)
    names, account = column_names([written[place].strip() for place in places])
    if header is None:
        account = []
    if padded := sum(written[place] != written[place].strip() for place in places):
        account.append(f"spaces around {counted(padded, 'column name')} dropped")
    if dropped := len(columns) - len(places):
        account.append(f"{counted(dropped, 'empty column')} skipped")
    kept = take_rows([columns[place] for place in places], rows)
    return NamedColumns(dict(zip(names, kept, strict=True)), rows, places, account)


def column_names(written: Sequence[str]) -> tuple[list[str], list[str]]:
    """Make the names unique and non-empty. Also return phrases that describe the changes."""
    reserved, names = set(written), dict[str, None]()
    last_suffix: Counter[str] = Counter()
    for number, given in enumerate(written, start=1):
        name = stem = given or f"column_{number}"
        while name in names or (name != given and name in reserved):
            last_suffix[stem] += 1
            name = f"{stem}_{last_suffix[stem] + 1}"
        names[name] = None
    changed = [given for given, name in zip(written, names, strict=True) if given != name]
    account = []
    if unnamed := changed.count(""):
        account.append(f"{counted(unnamed, 'unnamed column')} numbered")
    if repeated := len(changed) - unnamed:
        account.append(f"{counted(repeated, 'repeated column name')} numbered")
    return list(names), account


def blank(cells: Array | Chunks) -> Mask:
    if cells.type != pa.string():
        return to_mask(cells.is_null())
    return ~to_mask(pc.and_not(pc.not_equal(cells, ""), pc.utf8_is_space(cells)))


def blank_rows(columns: Sequence[Chunks]) -> Mask:
    found = blank(columns[0])
    for cells in columns[1:]:
        if not found.any():
            break
        found[found] = blank(cells.filter(found))
    return found


def matched_names(tables: Mapping[str, Collection[str]]) -> dict[str, dict[str, str]]:
    """For each column of stacked tables, return its own name in each table that has it."""
    matched: dict[str, dict[str, str]] = {}
    for title, names in tables.items():
        own = set(names)
        known = {name.casefold(): name for name in matched if name not in own}
        for name in names:
            twin = name if name in matched else known.pop(name.casefold(), name)
            matched.setdefault(twin, {})[title] = name
    return matched


def stack_sheets(sheets: Mapping[str, Columns]) -> tuple[Columns, list[str]]:
    """Stack the sheets, matching names in any letter case, and add a column for the sheet.

    Also returns a sentence about the columns that not all sheets have.
    """
    heights = {t: len(next(iter(s.values())).cells) if s else 0 for t, s in sheets.items()}
    parts, columns = matched_names(sheets), {}
    for name, own_names in parts.items():
        by_sheet = {title: sheets[title][own] for title, own in own_names.items()}
        pieces = [by_sheet.get(t, Values(pa.nulls(height))) for t, height in heights.items()]
        columns[name] = whole_if_possible(concat_chunks(pieces))
    origin = pa.concat_arrays([pa.repeat(title, height) for title, height in heights.items()])
    columns[column_names([*columns, "sheet"])[0][-1]] = Values(origin, is_declared_text=True)
    unshared = [quoted(name) for name, by_sheet in parts.items() if len(by_sheet) < len(sheets)]
    doubt = f"Not every sheet has {listed(unshared)}; the cells are empty for those that do not."
    return columns, [doubt] if unshared else []
