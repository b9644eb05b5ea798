"""Table segmentation: finding the tables that share a sheet or a file, and choosing one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from statistics import mode

import numpy as np
import pyarrow as pa

from workbench.compute.text_patterns import replaced
from workbench.errors import WorkbenchError
from workbench.io.header_detection import LABEL, NUMBER_PATTERN, YEAR, Layout, RowSample
from workbench.io.header_rows import find_header
from workbench.io.options import ALL_TABLES, ReadOptions
from workbench.io.raw_grid import blank
from workbench.table.arrays import Chunks, Ints, Mask, as_text, matches, texts
from workbench.table.text import value_shapes
from workbench.wording import listed, quoted, shortened

MAX_TABLES = 100
_ROWS_JUDGED = 30
_COLUMNS_JUDGED = 100
# A table beside another shows in its height, as a spacer column may lie within one table.
_UNLIKE_HEIGHT = 0.8
# Under a new header, some column's share of numbers and dates changes by more than this.
_CHANGED = 0.6
# So many rows of two tables are seldom written alike.
_MANY_ROWS = 10
# A preview looks through this many rows for further tables.
PREVIEW_SEARCH_ROWS = 2_000


@dataclass(frozen=True)
class Region:
    """Where a table lies, with its titles and notes. `start` is its header's first row."""

    rows: range
    columns: range
    start: int
    names: tuple[str, ...]
    title: str = ""

    @property
    def heading(self) -> str:
        """Its first names, by which it is found again when its title and its place have changed."""
        return ", ".join(" ".join(name.split()) for name in self.names[:12] if name.strip())

    @property
    def label(self) -> str:
        return shortened(self.title or self.heading)


@dataclass(frozen=True)
class TableChoice:
    """The tables that were found, and the one to read."""

    regions: Sequence[Region]
    chosen: Region

    @classmethod
    def among(cls, regions: Sequence[Region], wanted: str | None, usual: Region) -> "TableChoice":
        """Find a table by its number from 1, its title, or most of its column names."""
        if wanted is None:
            return cls(regions, usual)
        key, numbered = wanted.strip().casefold(), list(enumerate(regions, start=1))
        for number, region in numbered:
            if key in (str(number), region.title.casefold()):
                return cls(regions, region)
        names = set(key.split(", "))

        def likeness(region: Region) -> float:
            own = set(region.heading.casefold().split(", "))
            return len(names & own) / len(names | own)

        best = max(regions, key=likeness)
        if likeness(best) < 0.5:
            there = listed((f"{number}: {quoted(region.label)}" for number, region in numbered), 8)
            raise WorkbenchError(f"it has no table {quoted(wanted)}, only {there}.")
        return cls(regions, best)

    @property
    def labels(self) -> tuple[str, ...]:
        """What the option `table` can choose from, which is nothing if there is but one."""
        numbered = enumerate(self.regions if len(self.regions) > 1 else (), start=1)
        return tuple(f"{number}: {region.label}" for number, region in numbered)

    @property
    def option(self) -> str:
        """The value of the option `table` that finds this one in a later file."""
        if not self.labels:
            return ALL_TABLES
        is_unique = [region.heading for region in self.regions].count(self.chosen.heading) == 1
        return (is_unique and self.chosen.heading) or str(self._number)

    @property
    def account(self) -> list[str]:
        return [f"table {self._number} of {len(self.regions)}"] if self.labels else []

    def doubts(self, asked: ReadOptions, holder: str) -> list[str]:
        if asked.table or not self.labels:
            return []
        others = (quoted(region.label) for region in self.regions if region is not self.chosen)
        return [
            f"Only the table {quoted(self.chosen.label)} was read. {holder} also holds "
            f"{listed(others)}. Choose another table, or all to read them as one."
        ]

    @property
    def _number(self) -> int:
        return self.regions.index(self.chosen) + 1


def rows_to_read(most: int | None, asked: ReadOptions) -> int | None:
    """How many rows a preview of `most` rows must read, in order to know the tables."""
    if most is None or asked.chooses_table:
        return None
    return max(most, PREVIEW_SEARCH_ROWS)


def for_the_search(asked: ReadOptions) -> ReadOptions:
    """What is said of a chosen table's header does not hold for the first table's."""
    return asked.changed(header_rows=None) if asked.chooses_table else asked


def choose_table(
    above: Sequence[Sequence[str]], body: Sequence[Chunks], layout: Layout, asked: ReadOptions
) -> TableChoice:
    """Find the tables in a grid, given as the rows down to the layout's header and the columns
    below that. The table with that header is read unless another is asked for."""
    if asked.header_row:
        above = [*[()] * layout.start, *above[layout.start :]]
    grid = _Grid(above, body, range(len(body)))
    regions = [Region(range(grid.height), grid.columns, layout.start, layout.names)]
    if asked.table == ALL_TABLES:
        return TableChoice(regions, regions[0])
    if layout.header and not asked.cell_range:
        regions = _side_by_side(grid) or _stacked(grid, layout)
    usual = next((region for region in regions if layout.start in region.rows), regions[0])
    return TableChoice.among(regions, asked.table, usual)


@dataclass(frozen=True)
class _Grid:
    above: Sequence[Sequence[str]]
    body: Sequence[Chunks]
    columns: range

    @property
    def height(self) -> int:
        return len(self.above) + len(self.body[0])

    def rows(self, positions: Sequence[int] | Ints) -> list[list[str]]:
        """Return the text of some rows, which must be in order."""
        columns, split = self.columns, len(self.above)
        upper = [
            list(self.above[row][columns.start : columns.stop]) for row in positions if row < split
        ]
        places = pa.array([row - split for row in positions if split <= row < self.height], "int64")
        first = places[0].as_py() if len(places) else 0
        # Taking rows joins a column's chunks, so only the stretch that holds them is taken from.
        stretch = slice(first, places[-1].as_py() + 1 if len(places) else 0)
        within = np.asarray(places) - first
        text = (as_text(self.body[c][stretch].take(within)).to_pylist() for c in columns)
        padded = [row + [""] * (len(columns) - len(row)) for row in upper]
        return padded + [list(row) for row in zip(*text, strict=True)]

    def filled_counts(self) -> Ints:
        """Count each row's filled cells, up to 2."""
        counts = np.zeros(len(self.body[0]), np.int8)
        for column in self.columns:
            if not (thin := counts < 2).any():
                break
            cells = self.body[column]
            counts[thin] += ~blank(cells if thin.all() else cells.filter(thin))
        upper = (row[self.columns.start : self.columns.stop] for row in self.above)
        first = [min(2, sum(bool(cell.strip()) for cell in row)) for row in upper]
        return np.concatenate([np.array(first, np.int8), counts])

    def is_empty(self, column: int, start: int) -> bool:
        if any("".join(row[column : column + 1]).strip() for row in self.above[start:]):
            return False
        return bool(blank(self.body[column][:100]).all() and blank(self.body[column]).all())


def _stacked(grid: _Grid, layout: Layout) -> list[Region]:
    """Cut a grid before each header that follows an empty row or a title."""
    counts = grid.filled_counts()
    end = layout.start + layout.height
    before, after = np.r_[np.int8(0), counts[:-1]], np.r_[counts[1:], np.int8(0)]
    blocks = np.flatnonzero((counts > 1) & (before < 2) & (after > 0))
    headers = _possible_headers(grid, blocks).tolist()

    def cut_below(has_gaps: bool) -> list[tuple[int, tuple[str, ...]]]:
        found = [(layout.start, layout.names)]
        for row in headers:
            if row >= end and (names := _table_below(grid, counts, row, *found[-1], has_gaps)):
                found.append((row, names))
        return found

    if 1 < len(below := cut_below(has_gaps=False)) <= (blocks > end).sum():
        below = cut_below(has_gaps=True)
    above = ((r, _table_above(grid, counts, r, layout.start)) for r in headers if r < layout.start)
    tables = [*((row, names) for row, names in above if names), *below]
    tops = [_title_rows(counts, start) for start, _ in tables]
    edges = [0, *(top.start for top in tops[1:]), grid.height]
    return [
        Region(range(*edges[n : n + 2]), grid.columns, start, names, _title(grid, top, tables))
        for n, ((start, names), top) in enumerate(zip(tables, tops, strict=True))
    ]


def _title(grid: _Grid, rows: range, tables: Sequence[object]) -> str:
    lines = ("".join(row).strip() for row in grid.rows(rows)) if len(tables) > 1 else ()
    return next(filter(None, lines), "")


def _title_rows(counts: Ints, header: int) -> range:
    """Find the titles above a header. Lone cells right under the previous table are its notes."""
    filled = np.flatnonzero(counts[:header])
    if not len(filled) or counts[last := int(filled[-1])] > 1:
        return range(header, header)
    top = last
    while top and counts[top - 1] == 1:
        top -= 1
    if top and counts[top - 1]:
        top = last if last == header - 1 else header
    return range(top, header)


def _possible_headers(grid: _Grid, rows: Ints) -> Ints:
    """Of the rows that start a block of several, keep those without numbers."""
    if len(rows) > 10 * MAX_TABLES:
        # These are the gaps of one sparse table.
        return rows[:0]
    if len(rows) > 1:
        judged = replace(grid, columns=grid.columns[:_COLUMNS_JUDGED])
        cells = pa.array([cell for row in judged.rows(rows) for cell in row], pa.string())
        numbers = matches(cells, NUMBER_PATTERN) & ~matches(cells, f"^{YEAR}$")
        rows = rows[~numbers.reshape(len(rows), -1).any(axis=1)]
    return rows if len(rows) <= MAX_TABLES else rows[:0]


def _block(grid: _Grid, counts: Ints, row: int, stop: int) -> list[list[str]]:
    """Return the rows from this one to the next empty row."""
    ahead = counts[row : min(stop, row + _ROWS_JUDGED)]
    return grid.rows(range(row, row + int(np.r_[ahead, 0].argmin())))


def _names_of(block: list[list[str]]) -> tuple[RowSample, tuple[str, ...]] | None:
    """Read a block's header, if its first rows name each column that it uses, and only once."""
    sample = RowSample(block)
    layout = find_header(block, ReadOptions(), 0) if "" in sample.cells[0] else None
    names, last = (layout.names, layout.height - 1) if layout else (tuple(block[0]), 0)
    given = [name.strip() for name in names[sample.left :]][: len(sample.cells[0])]
    used = np.asarray(sample.filled[last + 1 :].any(axis=0))
    is_named = all(name for name, is_used in zip(given[1:], used[1:], strict=False) if is_used)
    is_once = len(set(given) - {""}) == sum(map(bool, given)) and not sample.recurring_cells(last)
    if not (used.sum() > 1 and is_named and is_once and sample.holds_names(last)):
        return None
    return (RowSample(block[last:]) if last else sample), names


def _table_above(grid: _Grid, counts: Ints, row: int, stop: int) -> tuple[str, ...]:
    """Judge a block among the title lines, most of which are details such as `Author, Ann`."""
    block = _block(grid, counts, row, stop)
    found = _names_of(block) if len(block) > 2 else None
    return found[1] if found and found[0].value_columns(0).any() else ()


def _table_below(
    grid: _Grid,
    counts: Ints,
    row: int,
    last_start: int,
    last_names: tuple[str, ...],
    has_gaps: bool,
) -> tuple[str, ...]:
    """Return the names of a table that starts at this row, or none if the last one goes on.
    `has_gaps` says that records go on after an empty or nearly empty row elsewhere."""
    earlier = np.flatnonzero(counts[last_start + 1 : row] > 1)[-_ROWS_JUDGED:] + last_start + 1
    if not len(earlier) or not (found := _names_of(_block(grid, counts, row, grid.height))):
        return ()
    sample, names = found
    own, last = ({name.strip().casefold() for name in each} - {""} for each in (names, last_names))
    before = grid.rows(earlier)
    cells = [(place, name) for place, name in enumerate(names) if name.strip()]
    if own == last or any(name == other[place] for other in before for place, name in cells):
        return ()
    width = max(place for place, name in enumerate(last_names) if name.strip())
    is_wider = cells[-1][0] > width and len(cells) > 2
    of_values = sample.value_columns(0)
    if not of_values.any():
        is_narrower = sample.filled[:, : len(cells)].all() and cells[-1][0] < width
        is_narrower &= all(other[width].strip() for other in before)
        is_apart = not counts[earlier[-1] : row].all()
        return names if is_apart and (is_wider or is_narrower or own & last) else ()
    # A faulty record looks much like a header, but the columns go on as before under it.
    body = RowSample([*before, *sample.rows[1:]])
    above, below = np.split(body.values | _are_mistyped_values(body.cells), [len(before)])
    needed = _CHANGED + has_gaps * _CHANGED / len(below)
    is_changed = np.abs(above.mean(axis=0) - below.mean(axis=0)).max() > needed
    words = (of_values & sample.filled[0] & ~_are_mistyped_values(sample.cells[:1])[0]).sum()
    is_titled = counts[row - 1] == 1 and not counts[row - 2]
    is_headed = words + is_titled > 1 and not has_gaps
    is_headed = is_headed and (is_titled or not _goes_on(before, sample.rows[1:]))
    return names if is_changed or is_headed or is_wider or own & last else ()


def _goes_on(above: Sequence[Sequence[str]], below: Sequence[Sequence[str]]) -> bool:
    """Whether many rows are written like those above them, digit for digit, in every column."""

    def shapes(cells: Sequence[str]) -> list[str]:
        found = value_shapes(texts([cell.strip()[:100] for cell in cells]))
        return list(replaced(found, r"\pL[\pL ]*", "a").to_pylist())

    columns = zip(*(zip(*rows, strict=False) for rows in (above, below)), strict=False)
    return min(len(above), len(below)) >= _MANY_ROWS and all(
        mode(shapes(under)) in shapes(over) for over, under in islice(columns, _COLUMNS_JUDGED)
    )


def _are_mistyped_values(cells: list[list[str]]) -> Mask:
    """Mark what would be a number or a date but for one letter, as `2o31-05-17` would."""
    flat = texts([cell[:100] for row in cells for cell in row])
    return (matches(flat, r"^\PL*\pL?\PL*$") & matches(flat, r"\d")).reshape(len(cells), -1)


def _side_by_side(grid: _Grid) -> list[Region]:
    """Cut a grid at its empty columns, if each part has a key of its own and they end unevenly."""
    panes = list(_panes(grid))
    if not 1 < len(panes) <= MAX_TABLES or any(len(pane.columns) < 2 for pane in panes):
        return []
    regions, heights = [], []
    for pane in panes:
        counts = pane.filled_counts()
        if not len(filled := np.flatnonzero(counts > 1)):
            return []
        head = pane.rows(range(filled[0] + _ROWS_JUDGED))
        layout = find_header(head, ReadOptions())
        block = _block(pane, counts, layout.start, pane.height)
        if not (layout.header and len(block) > 2 and (found := _names_of(block))):
            return []
        keys = [cells[0] for cells in found[0].cells[1:]]
        has_key = all(keys) and len(set(keys)) == len(keys) and found[0].kinds[1, 0] == LABEL
        own = _stacked(pane, layout)
        is_solid = len(filled) >= _UNLIKE_HEIGHT * (filled[-1] - filled[0]) or len(own) > 1
        if pane is not panes[0] and not (has_key and is_solid):
            return []
        title = _title(pane, _title_rows(counts, own[0].start), panes)
        regions += [replace(own[0], title=title), *own[1:]]
        heights.append(len(filled))
    return regions if min(heights) <= _UNLIKE_HEIGHT * max(heights) else []


def _panes(grid: _Grid) -> Iterator[_Grid]:
    start = max(0, len(grid.above) - 1)
    for is_empty, run in groupby(grid.columns, lambda column: grid.is_empty(column, start)):
        if not is_empty:
            columns = list(run)
            yield replace(grid, columns=range(columns[0], columns[-1] + 1))
