"""Reading a table from a grid of text cells, wherever the grid came from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.io.header_detection import HEAD_ROWS, Layout
from workbench.io.header_rows import find_header
from workbench.io.merged_cells import NO_MERGES, Merges, merges_from, plan_filling
from workbench.io.non_records import with_row_remarks
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import blank_rows, tidy_grid, with_descriptions
from workbench.io.reader_registry import RawFile
from workbench.io.source import Source
from workbench.io.table_builder import table_within_limits
from workbench.io.table_regions import TableChoice, choose_table, for_the_search
from workbench.table.arrays import Chunks
from workbench.wording import counted


def read_tables(file: RawFile, columns: Sequence[Chunks], unit: str) -> Source:
    """Read the chosen one of the grid's tables. `unit` is "line" or "row"."""
    asked = file.options
    head, layout = _layout(columns, for_the_search(asked), unit, 0, NO_MERGES)
    first = layout.start + layout.height
    choice = choose_table(head[:first], [cells[first:] for cells in columns], layout, asked)
    region = choice.chosen
    if choice.labels:
        file = replace(file, options=asked.changed(header_row=region.start + 1))
    part = [columns[place][region.rows.start : region.rows.stop] for place in region.columns]
    source = read_grid(file, part, unit, region.rows.start)
    return with_choice(source, choice, asked, "The file")


def with_choice(source: Source, choice: TableChoice, asked: ReadOptions, holder: str) -> Source:
    return replace(
        source,
        resolved=source.resolved.changed(table=choice.option),
        account=(*choice.account, *source.account),
        doubts=(*choice.doubts(asked, holder), *source.doubts),
        tables=choice.labels,
    )


def read_grid(
    file: RawFile, columns: Sequence[Chunks], unit: str, top: int = 0, merges: Merges = NO_MERGES
) -> Source:
    """Read a grid that holds one table. `top` rows of the file lie above the grid."""
    asked, most = file.options, file.most_rows
    _, layout = _layout(columns, asked, unit, top, merges)
    first = layout.start + layout.height
    body = [cells[first:][:most] for cells in columns]
    empty = np.zeros(len(body[0]), bool) if asked.empty_rows else blank_rows(body)
    grid = tidy_grid(layout.names if layout.header else None, body, empty)
    below = merges_from(merges, first, 0)
    filling = plan_filling(grid.columns, grid.rows, grid.places, below, asked.merged)
    filled = {name: filling.filled(name, cells) for name, cells in grid.columns.items()}
    table = table_within_limits(filled, asked.decimal)
    table = with_row_remarks(table, grid.rows, [len(table)] if most is None else [], asked.decimal)
    start = top + layout.start + 1
    account = layout.account(unit, start)
    if skipped := int(empty.sum()) + layout.start - len(layout.titles):
        account.append(f"{counted(skipped, f'empty {unit}')} skipped")
    return Source(
        with_descriptions(table, grid.described(layout.descriptions)),
        file.name,
        resolved=layout.options(asked, start).changed(
            merged=asked.merged or ("labels" if filling.account else "none")
        ),
        account=(*account, *grid.account, *filling.account),
        doubts=(*layout.doubts, *filling.doubts),
        titles=layout.titles,
    )


def _layout(
    columns: Sequence[Chunks], asked: ReadOptions, unit: str, top: int, merges: Merges
) -> tuple[list[tuple[str, ...]], Layout]:
    start = asked.header_row - 1 - top if asked.header_row else None
    count = (start or 0) + HEAD_ROWS
    head = list(zip(*(cells[:count].to_pylist() for cells in columns), strict=True))
    if not any(cell.strip() for row in head[start:] for cell in row):
        raise WorkbenchError("it has no values" + (f" from that {unit} on." if start else "."))
    return head, find_header(head, asked, start, merges)
