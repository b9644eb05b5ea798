"""Reading xlsx, xls and ods workbooks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.header_detection import HEAD_ROWS, Layout
from workbench.io.header_rows import find_header
from workbench.io.merged_cells import merges_from, merges_of, plan_filling
from workbench.io.non_records import with_row_remarks
from workbench.io.options import CELL_RANGE, ReadOptions
from workbench.io.raw_grid import blank_rows, stack_sheets, tidy_grid, with_descriptions
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.table_builder import typed_table, with_declared_text
from workbench.io.table_regions import TableChoice, choose_table, for_the_search, rows_to_read
from workbench.io.type_unification import Values
from workbench.io.workbooks.cells import sheet_columns
from workbench.io.workbooks.displayed_values import (
    unit_format,
    with_padding,
    with_units,
    without_noise,
)
from workbench.io.workbooks.survey import column_index
from workbench.io.workbooks.workbook import Workbook, Worksheet
from workbench.io.workbooks.xlsx_writer import AUTHOR
from workbench.table.arrays import Ints, Mask, as_text, chunked
from workbench.wording import counted, listed, quoted

_RECALCULATE = "Recalculate the workbook in a spreadsheet and save it again"

_ABOUT_THE_DATA = re.compile(
    r"(?i)\W*(notes?|read ?me|about|cover|info(rmation)?|contents|instructions|metadata)\W*"
)


@dataclass(frozen=True)
class _Sheet:
    columns: dict[str, Values]
    # The same columns, with the number of each cell's format in place of its value.
    formats: dict[str, Values]
    # Each row's place under the header, which skips a number at an empty row.
    rows: Ints
    layout: Layout
    header_row: int
    account: list[str]
    doubts: list[str]
    choice: TableChoice
    descriptions: dict[str, str]
    has_filled_merges: bool


@reader(
    "spreadsheet",
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    # A zip file, or the compound file of old Excel.
    signature=rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0",
    options=(
        *("sheets", "cell_range", "table", "header", "header_row", "header_rows", "merged"),
        *("empty_rows", "decimal"),
    ),
    needs_signature=True,
)
def read_spreadsheet(file: RawFile) -> Source:
    workbook, asked, most = Workbook(file.data), file.options, file.most_rows
    chosen = tuple(dict.fromkeys(map(workbook.sheet_named, asked.sheets or ())))
    chosen = chosen or (_first_table(workbook),)
    # The number of each format code, which all the sheets share.
    codes = {"": 0}
    with progress.part(0, 0.8):
        sheets = {t: _read(workbook, t, asked, most, codes) for t in progress.track(chosen)}
    first = sheets[chosen[0]]
    doubts = [doubt for sheet in sheets.values() for doubt in sheet.doubts]
    if len(sheets) == 1:
        columns, formats, rows = first.columns, first.formats, first.rows
        account = [f"sheet {quoted(chosen[0])}", *first.account]
    else:
        columns, unshared = stack_sheets({title: sheet.columns for title, sheet in sheets.items()})
        formats, _ = stack_sheets({title: sheet.formats for title, sheet in sheets.items()})
        formats.popitem()
        rows = np.arange(sum(len(sheet.rows) for sheet in sheets.values()))
        account = [f"{len(sheets)} sheets stacked"]
        account += [f"{title}: {', '.join(sheet.account)}" for title, sheet in sheets.items()]
        doubts += unshared
    if not asked.sheets and (others := [title for title in workbook.visible if title != chosen[0]]):
        doubts.append(
            f"Only the sheet {quoted(chosen[0])} was read. "
            f"The workbook also has {listed(map(quoted, others))}."
        )
    if asked.cell_range:
        account.insert(1, f"cells {asked.cell_range}")
    # Our own workbooks hold each number as it was in the table.
    columns, unit_formats, mixed = _as_shown(
        columns, formats, list(codes), workbook.author == AUTHOR
    )
    doubts += mixed
    with progress.part(0.8, 1):
        table = typed_table(columns, asked.decimal)
    ends = np.cumsum([len(sheet.rows) for sheet in sheets.values()]).tolist()
    table = with_row_remarks(
        table, rows, ends if most is None else [], asked.decimal or ".", is_sheet=True
    )
    table, text_columns = with_declared_text(table, columns)
    is_filled = any(sheet.has_filled_merges for sheet in sheets.values())
    choice = next((sheet.choice for sheet in sheets.values() if sheet.choice.labels), first.choice)
    return Source(
        with_descriptions(table, first.descriptions),
        file.name,
        kind="spreadsheet",
        resolved=first.layout.options(asked, first.header_row).changed(
            sheets=chosen,
            cell_range=asked.cell_range,
            header_row=first.header_row if len(sheets) == 1 else asked.header_row,
            table=choice.option,
            merged=asked.merged or ("labels" if is_filled else "none"),
        ),
        account=tuple(account),
        doubts=tuple(doubts),
        sheets=workbook.sheets,
        tables=choice.labels,
        titles=tuple(title for sheet in sheets.values() for title in sheet.layout.titles),
        text_columns=text_columns,
        number_formats={table[column].id: code for column, code in unit_formats.items()},
    )


def _as_shown(
    columns: dict[str, Values], formats: dict[str, Values], codes: list[str], is_exact: bool
) -> tuple[dict[str, Values], dict[str, str], list[str]]:
    """Apply number formats. Return the columns, formats with one unit, and mixed-unit warnings."""
    shown, unit_formats, doubts = dict(columns), {}, []
    for name, cells in formats.items():
        numbers = np.asarray(cells.cells.cast(pa.int32()).fill_null(0))
        values = columns[name] if is_exact else without_noise(columns[name], numbers)
        shown[name], units = with_units(values, numbers, codes)
        if units:
            doubts.append(
                f"The formats of {quoted(name)} show {listed(units)}, "
                "so each number was read with its unit."
            )
        elif code := unit_format(numbers, codes):
            unit_formats[name] = code
    return shown, unit_formats, doubts


def _first_table(workbook: Workbook) -> str:
    """Name the first sheet that is more than a cover or a page of notes."""
    filled = []
    for title in workbook.visible or workbook.sheets:
        cells = workbook.sheet(title).cells
        height, width = cells.height, cells.width
        if min(height, width) > 1 and not _ABOUT_THE_DATA.fullmatch(title):
            return title
        if height:
            filled.append((height * width, title))
    if not filled:
        raise WorkbenchError("all its sheets are empty.")
    return max(filled, key=lambda sheet: sheet[0])[1]


def _read(
    workbook: Workbook,
    title: str,
    asked: ReadOptions,
    most: int | None,
    codes: dict[str, int],
    choice: TableChoice | None = None,
) -> _Sheet:
    """Read a sheet. If it proves to hold several tables, it is read again with the `choice`."""
    top, bottom, left, right = _bounds(asked.cell_range)
    if asked.header_row and asked.header_row <= top:
        raise WorkbenchError(f"row {asked.header_row} lies above the cells {asked.cell_range}.")
    start = asked.header_row - 1 - top if asked.header_row else None
    if choice and choice.labels:
        region = choice.chosen
        top, bottom, start = region.rows.start, region.rows.stop, region.start - region.rows.start
        left, right = region.columns.start, region.columns.stop
    height, width = workbook.extent(title)
    height, width = len(range(height)[top:bottom]), len(range(width)[left:right])

    sheet = workbook.sheet(title)
    shared = np.array([codes.setdefault(code, len(codes)) for code in sheet.survey.codes], np.int32)
    area = slice(top, bottom), slice(left, right)

    def formats_of(place: int, first: int, count: int) -> Ints:
        own = sheet.survey.formats[top + first :, left + place : left + place + 1][:count].ravel()
        return np.pad(shared[own], (0, count - len(own)))

    def columns_from(first: int, count: int) -> list[Values]:
        # A stray cell far to the right makes thousands of empty columns.
        filled = [left + place in sheet.survey.filled_columns for place in range(width)]
        rows = (list(compress(row, filled)) for row in rows_from(first))
        read = sheet_columns(rows_from(first) if all(filled) else rows, count, sum(filled))
        columns = [Values(pa.nulls(count, pa.string()))] * width
        for place, values in zip(compress(range(width), filled), read, strict=True):
            columns[place] = with_padding(values, formats_of(place, first, count), list(codes))
        return columns

    def rows_from(first: int) -> Iterator[list[Any]]:
        return (row[left:right] for row in islice(workbook.rows(title), top + first, bottom))

    # A table may start far down an otherwise empty sheet.
    lead = start or next((n for n, row in enumerate(rows_from(0)) if row.count(None) < width), 0)
    with progress.part(0, 0):
        above = columns_from(0, min(height, lead + HEAD_ROWS))
    head = list(zip(*(as_text(column.cells).to_pylist() for column in above), strict=True))
    if not any(cell.strip() for row in head[lead:] for cell in row):
        place = " there" if asked.cell_range or asked.header_row else ""
        raise WorkbenchError(f"the sheet {quoted(title)} has no values{place}.")
    merges = merges_from(merges_of(sheet.survey.merges), top, left)
    layout = find_header(head, asked if choice else for_the_search(asked), start, merges)
    first = layout.start + layout.height
    values = columns_from(first, count := len(range(first, height)[: rows_to_read(most, asked)]))
    cells = [chunked(column.cells) for column in values]
    if not choice:
        choice = choose_table(head[:first], cells, layout, asked)
        if choice.labels or asked != for_the_search(asked):
            return _read(workbook, title, asked, most, codes, choice)
    cells = [column[:most] for column in cells]
    empty = np.zeros(len(cells[0]), bool) if asked.empty_rows else blank_rows(cells)
    grid = tidy_grid(layout.names if layout.header else None, cells, empty)
    below = merges_from(merges, first, 0)
    filling = plan_filling(grid.columns, grid.rows, grid.places, below, asked.merged)
    columns = {
        name: replace(values[place], cells=filling.filled(name, kept))
        for (name, kept), place in zip(grid.columns.items(), grid.places, strict=True)
    }
    header_row = top + layout.start + 1
    account = [*choice.account, *layout.account("row", header_row)]
    if skipped := int(empty.sum()) + layout.start - len(layout.titles):
        account.append(f"{counted(skipped, 'empty row')} skipped")
    places = dict(zip(columns, grid.places, strict=True))
    formats = {
        name: Values(filling.filled(name, pa.array(formats_of(place, first, count)[grid.rows])))
        for name, place in places.items()
    }
    in_sheet = {name: left + place for name, place in places.items()}
    doubts = choice.doubts(asked, f"The sheet {quoted(title)}")
    doubts += _notices(sheet, title, area, top + first + grid.rows, in_sheet)
    return _Sheet(
        columns,
        formats,
        grid.rows,
        layout,
        header_row,
        [*account, *grid.account, *filling.account],
        [*doubts, *layout.doubts, *filling.doubts],
        choice,
        grid.described(layout.descriptions),
        bool(filling.account),
    )


def _bounds(cell_range: str | None) -> tuple[int, int | None, int, int | None]:
    """Return the top, bottom, left and right of a cell range, as slice bounds."""
    if not (match := CELL_RANGE.fullmatch(cell_range or "")):
        return 0, None, 0, None
    first_column, first_row, last_column, last_row = match.groups()
    top, left = int(first_row or 1) - 1, column_index(first_column)
    bottom = int(last_row) if last_row else None
    right = column_index(last_column) + 1 if last_column else None
    if (bottom and bottom <= top) or (right and right <= left):
        raise WorkbenchError(f"the range {cell_range} must go from top left to bottom right.")
    return top, bottom, left, right


def _notices(
    sheet: Worksheet, title: str, area: tuple[slice, slice], rows: Ints, columns: Mapping[str, int]
) -> Iterator[str]:
    """Yield warnings for the `area` that was read. `rows` and `columns` are sheet positions."""
    where, survey = f"in the sheet {quoted(title)}", sheet.survey
    if count := int(sheet.uncalculated[area].sum()):
        yield (
            f"Formulas that were saved without their results were read as empty: "
            f"{counted(count, 'cell')} {where}. {_RECALCULATE} to get them."
        )
    if count := int(sheet.doubtful[area].sum()):
        yield (
            f"Formulas that give 0 may never have been calculated: "
            f"{counted(count, 'cell')} {where}. {_RECALCULATE} to be sure."
        )
    if len(hidden := rows[_within(rows, survey.hidden_rows)] + 1):
        numbers = listed(f"row {row}" for row in hidden.tolist())
        yield f"The table includes {counted(len(hidden), 'hidden row')} {where}: {numbers}."
    is_hidden = _within(np.array(list(columns.values()), int), survey.hidden_columns)
    if names := [quoted(name) for name, each in zip(columns, is_hidden, strict=True) if each]:
        yield f"The table includes {counted(len(names), 'hidden column')} {where}: {listed(names)}."


def _within(places: Ints, spans: Sequence[range]) -> Mask:
    inside = np.zeros(places.max(initial=0) + 1, bool)
    for span in spans:
        inside[span.start : span.stop] = True
    return inside[places]
