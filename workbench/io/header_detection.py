"""Header detection: where a table starts in a text or a sheet, and whether it has a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from workbench.io.options import ReadOptions
from workbench.table.arrays import Ints, Mask, matches, texts
from workbench.table.dates import MONTHS
from workbench.wording import counted, quoted

EMPTY, LABEL, MISSING_MARKER, NUMBER, OTHER_VALUE = range(5)

HEAD_ROWS = 500
_COLUMNS_JUDGED = 100
_MAX_DETAIL_LINES = 15
_MONTH = f"({'|'.join(name[:3] for name in MONTHS)})[a-z]*"
YEAR = r"(18|19|20|21)\d\d"
NUMBER_PATTERN = r"^[\s(+−\-\p{Sc}]*[.,]?\d[\d.,'\pZ]*([eE][-+]?\d+)?[\s)%\p{Sc}]*$"
_KINDS = {
    MISSING_MARKER: r"(?i)^(#?n/?a|n\.a\.|null|none|nan|unknown|missing|\\n|[-?.]+)$",
    OTHER_VALUE: (
        rf"(?i)^(\d+[-/.:]\d[-/.:\d TZ+]*([ap]m)?|\d\d?[- ]{_MONTH}[- ]\d+|{_MONTH} \d\d?,? \d+"
        rf"|\d\d?\.? [^\d ]{{3,12}} {YEAR}"
        r"|true|false|\S+@\S+\.\pL+|https?://\S+|\d[\d.,]* ?\pL{1,3}|\pL{1,3}[-_]?\d{3,})$"
    ),
    NUMBER: NUMBER_PATTERN,
    EMPTY: "^$",
}
_DETAIL = re.compile(
    r"(?i):( |$)|^(export|generat|creat|print|download|updat|report|title|author|period|filter"
    r"|account|version|rows$|records$|date$|by$|from$|to$)"
)


@dataclass(frozen=True)
class Layout:
    # The index of the header, or of the first row of data if there is none.
    start: int
    # How many rows the header has, and the names that they give.
    height: int
    names: tuple[str, ...]
    # Titles are the non-empty rows above the start.
    titles: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    # What a survey export says of each column, under its name.
    descriptions: tuple[str, ...] = ()

    @property
    def header(self) -> bool:
        return self.height > 0

    def options(self, asked: ReadOptions, number: int) -> ReadOptions:
        """The options that a plain table with this layout was read with."""
        return ReadOptions(
            header=self.header,
            header_row=number,
            header_rows=max(1, self.height),
            empty_rows=bool(asked.empty_rows),
            decimal=asked.decimal,
        ).with_plain_layout()

    def account(self, unit: str, number: int) -> list[str]:
        """Describe the layout. `unit` is "line" or "row", and `number` is that of the start."""
        phrases = [f"header in {unit} {number:,}" if self.header else "no header"]
        if self.height > 1:
            phrases = [f"header in {unit}s {number:,} to {number + self.height - 1:,}"]
        if self.descriptions:
            phrases.append("a survey's questions kept as descriptions")
        if self.titles:
            phrases.append(f"{counted(len(self.titles), f'title {unit}')} skipped")
        return phrases


def find_layout(sample: "RowSample", header: bool | None, start: int | None = None) -> Layout:
    """Detect the start and a header of one row, unless they are given.

    A `start` without `header` is taken to be the header's row. At least one row must be non-empty.
    """
    rows, doubts = sample.rows, []
    if start is not None:
        start = next((row for row in sample.in_use if row >= start), start)
        header = header is not False
    else:
        start = sample.find_start(header)
        doubtful = [row for row in range(start) if sample.is_dense(row)]
        if start and sample.filled[start - 1].sum() > 1:
            doubtful.append(start - 1)
        if doubtful:
            doubts.append(
                f"{quoted(_joined(rows[doubtful[-1]]))}, above the header, was skipped as a title. "
                "If it belongs to the table, choose another header row."
            )
    if header is None:
        header = sample.is_header(start)
        first = quoted(_joined(rows[start]))
        if not header:
            doubts.append(
                f"The first row, {first}, looks like data, so the columns were numbered. "
                "If it holds their names, say that there is a header."
            )
        elif sample.recurring_cells(start):
            doubts.append(
                f"The first row, {first}, was taken as the header, though it shares values with "
                "the rows below. If it is data, say that there is no header."
            )
    titles = tuple(filter(None, map(_joined, rows[:start])))
    return Layout(start, int(header), tuple(rows[start]) * header, titles, tuple(doubts))


def _joined(row: Sequence[str]) -> str:
    return ", ".join(filter(None, map(str.strip, row)))


class RowSample:
    """The first rows of a grid, with each cell's kind. Its columns count from `left`."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        left = min(next((at for at, c in enumerate(row) if c.strip()), 10**9) for row in rows)
        self.rows, self.left = rows, left
        width = min(max(map(len, rows)) - left, _COLUMNS_JUDGED)
        self.cells = [
            [cell.strip().strip("\ufeff") for cell in row[left : left + width]]
            + [""] * min(width, left + width - len(row))
            for row in rows
        ]
        flat = texts([cell[:100] for row in self.cells for cell in row])
        kinds = np.full(len(flat), LABEL)
        for kind, pattern in _KINDS.items():
            kinds[matches(flat, pattern)] = kind
        self.kinds: Ints = kinds.reshape(len(rows), width)
        self.filled: Mask = self.kinds != EMPTY
        self.values: Mask = self.kinds >= NUMBER
        self.in_use: list[int] = np.flatnonzero(self.filled.any(axis=1)).tolist()
        uncommented = [row for row in self.in_use if not self.cells[row][0].startswith("#")]
        self.used_columns: Mask = self.filled[uncommented or self.in_use].mean(axis=0) >= 0.2

    def find_start(self, header: bool | None) -> int:
        start = next((row for row in self.in_use if self.is_dense(row)), self.in_use[0])
        if header is not False:
            start = self._better_header(self._after_details(start))
        if header or (header is None and self.is_header(start)):
            return start
        # Without a header, only a row with a single text cell can be told from sparse data.
        return next(row for row in self.in_use if row >= start or not self._is_lone_text(row))

    def is_header(self, row: int) -> bool:
        if not self.values[row].any():
            return self.recurring_cells(row) < 2
        if row == self.in_use[-1]:
            return bool((self.kinds[row] == LABEL).sum() > self.values[row].sum())
        of_values = self.value_columns(row)
        labels, alike = of_values & (self.kinds[row] == LABEL), of_values & self.values[row]
        if labels[0] or labels.sum() >= alike.sum():
            return True
        return self._names_a_series(row, np.flatnonzero(alike))

    def recurring_cells(self, row: int) -> int:
        """Count the cells of a row that recur below it, as data does and names do not."""
        cells = self.cells[row]
        below = [other for other in self.cells[row + 1 :] if other != cells]
        columns = zip(cells, zip(*below, strict=True), strict=False)
        return sum(bool(cell) and column.count(cell) > 1 for cell, column in columns)

    def _names_a_series(self, row: int, columns: Ints) -> bool:
        """Whether the row has years, dates or 0, 1, 2 as names above other kinds of number."""
        names = [self.cells[row][column] for column in columns]
        counts_from = 0 if self.kinds[row, 0] != LABEL else 1
        if len(names) > 2 and names == [str(counts_from + n) for n in range(len(names))]:
            return True
        return all(self._is_period(row, int(at)) for at in columns) and len(set(names)) == len(
            names
        )

    def _is_period(self, row: int, column: int) -> bool:
        """Whether a cell is a year or a date, unlike the values below it."""
        below = [other for other in self.in_use if other > row][:50]
        if self.kinds[row, column] == OTHER_VALUE:
            return not (self.kinds[below, column] == OTHER_VALUE).any()
        years = sum(bool(re.fullmatch(YEAR, self.cells[other][column])) for other in below)
        return bool(re.fullmatch(YEAR, self.cells[row][column])) and years * 2 < len(below)

    def holds_names(self, row: int) -> bool:
        """Whether a row has only labels and periods, also over the columns of values."""
        of_values = self.value_columns(row)
        if (self.kinds[row, of_values] == MISSING_MARKER).any():
            return False
        is_over_values = not of_values.any() or self.filled[row, of_values].any()
        values = np.flatnonzero(self.values[row]).tolist()
        return bool(is_over_values and all(self._is_period(row, at) for at in values))

    def is_preamble(self, row: int) -> bool:
        """Whether a row is a comment, or has details such as `Printed: 3 May`."""
        has_details = any(re.search(r":( |$)", cell) for cell in self.cells[row])
        return has_details or self._is_comment(row)

    def value_columns(self, row: int) -> Mask:
        """Mark the columns that hold mostly numbers, dates and the like below a row."""
        values = self.values[row + 1 :].sum(axis=0)
        return np.asarray(values > (self.kinds[row + 1 :] == LABEL).sum(axis=0))

    def _names(self, row: int, columns: Mask) -> int:
        """Count the columns that a row could name, allowing an empty corner above an index."""
        cells = self.cells[row]
        return len(set(compress(cells, columns)) - {""}) + (not cells[0] and all(cells[1:]))

    def is_dense(self, row: int) -> bool:
        covered = self.filled[row] & self.used_columns
        has_corner = covered.any() and not self.filled[row, 0] and self.filled[row, 1:].all()
        return bool((covered.sum() + has_corner) * 2 > self.used_columns.sum())

    def _is_lone_text(self, row: int) -> bool:
        return bool(self.filled[row].sum() == 1 and not self.values[row].any())

    def _heads_values(self, row: int) -> bool:
        """Whether a row is all names, some of them over columns of numbers or dates."""
        over_values = self.kinds[row, self.value_columns(row)]
        return bool(not self.values[row].any() and (over_values == LABEL).any())

    def _is_comment(self, row: int) -> bool:
        """Whether a row is a comment. `#` and `#id` are not, as they may be column names."""
        return self.cells[row][0].startswith(("# ", "##"))

    def _is_fuller(self, row: int, other: int) -> bool:
        """Whether a row names more of the columns that are in use below it."""
        in_use = np.asarray(self.filled[row + 1 :].any(axis=0))
        return self._names(row, in_use) > self._names(other, in_use)

    def _after_details(self, start: int) -> int:
        """Skip preamble lines such as `Exported, 3 May`, which are as wide as a narrow table.

        They look much like a table's own first rows, so it takes some sign that they are not.
        """
        for row in self.in_use[:_MAX_DETAIL_LINES]:
            if row > start and self._starts_a_table(row):
                keys = [self.cells[other][0] for other in self.in_use if start <= other < row]
                are_details = sum(bool(_DETAIL.search(key)) for key in keys) * 2 > len(keys)
                may_be_header = len(keys) == 1 and not (":" in keys[0] or self.values[start].any())
                is_wider = self._is_fuller(row, start) and self.filled[row].sum() > 2
                is_new = self.cells[row][0] not in keys
                if is_new and (is_wider or (are_details and not may_be_header)):
                    return row
            if self.filled[row].sum() > 2:
                break
        return start

    def _starts_a_table(self, row: int) -> bool:
        """Whether it is a row of names, with a gap above it and none below."""
        if row - 1 in self.in_use or row + 1 not in self.in_use or self.values[row].any():
            return False
        return self.is_dense(row) and (self._heads_values(row) or not self.value_columns(row).any())

    def _better_header(self, start: int) -> int:
        """Look for a fuller row of names before the data, which makes the rows above it titles."""
        best = start
        for row in self.in_use[self.in_use.index(start) + 1 :]:
            is_comment = self._is_comment(best)
            if is_comment and self._is_comment(row):
                continue
            if self.values[row].any() or (row > start + 10 and not is_comment):
                break
            is_fuller = self._is_fuller(row, best)
            is_apart = not self.filled[best + 1].any() and row == self._next(best)
            if self._heads_values(row) and self.is_dense(row):
                is_unlike_data = (self.kinds[row, self.value_columns(row)] == LABEL).all()
                is_lone_column = self.used_columns.sum() == 1
                if is_unlike_data and (is_fuller or is_comment or (is_apart and is_lone_column)):
                    best = row
            elif is_fuller and is_apart and not self.value_columns(row).any():
                best = row
        return best

    def _next(self, row: int) -> int:
        return self.in_use[self.in_use.index(row) + 1]
