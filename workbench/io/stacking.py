"""Concatenation of several sheets into one table, by column name."""

from collections.abc import Mapping

import pyarrow as pa

from workbench.io.mixed_columns import TypedChunk, Values, concat_chunks
from workbench.io.sheet_columns import column_names
from workbench.io.workbooks.cells import whole_if_possible
from workbench.wording import listed, quoted

Columns = dict[str, Values]


def stack_sheets(sheets: Mapping[str, Columns]) -> tuple[Columns, list[str]]:
    """Stack the sheets, matching names in any letter case, and add a column for the sheet.

    Also returns a sentence about the columns that not all sheets have.
    """
    heights = {t: len(next(iter(s.values())).cells) if s else 0 for t, s in sheets.items()}
    parts: dict[str, Columns] = {}
    for title, sheet in sheets.items():
        known = {name.casefold(): name for name in parts if name not in sheet}
        for name, values in sheet.items():
            twin = name if name in parts else known.pop(name.casefold(), name)
            parts.setdefault(twin, {})[title] = values
    columns = {name: _joined(by_sheet, heights) for name, by_sheet in parts.items()}
    origin = pa.concat_arrays([pa.repeat(title, height) for title, height in heights.items()])
    columns[column_names([*columns, "sheet"])[0][-1]] = Values(origin, is_declared_text=True)
    unshared = [quoted(name) for name, by_sheet in parts.items() if len(by_sheet) < len(sheets)]
    doubt = f"Not every sheet has {listed(unshared)}; the cells are empty for those that do not."
    return columns, [doubt] if unshared else []


def _joined(by_sheet: Columns, heights: Mapping[str, int]) -> Values:
    each = (by_sheet.get(title, Values(pa.nulls(height))) for title, height in heights.items())
    return whole_if_possible(concat_chunks([TypedChunk(values) for values in each]))
