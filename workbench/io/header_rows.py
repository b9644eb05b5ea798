"""Headers of several rows: names under group labels, and the headers of survey exports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from workbench.errors import WorkbenchError
from workbench.io.header_detection import Layout, RowSample, find_layout
from workbench.io.merged_cells import NO_MERGES, Merges
from workbench.io.options import MAX_HEADER_ROWS, ReadOptions
from workbench.table.arrays import Mask

# SurveyMonkey writes these under a question that has no parts.
_ANSWER_WORDS = ("Response", "Open-Ended Response")
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")
_LONGEST_LONE_LABEL = 3  # words


def find_header(
    rows: Sequence[Sequence[str]],
    asked: ReadOptions,
    start: int | None = None,
    merges: Merges = NO_MERGES,
) -> Layout:
    """Detect where a table starts, how many rows its header has, and the names that they give.

    At least one row must be non-empty.
    """
    sample = RowSample(rows)
    layout = find_layout(sample, asked.header, start)
    if asked.header is False or asked.header_rows == 1:
        return layout
    header = _Header(sample, merges[merges[:, 0] < len(rows)], highest=start or 0)
    described = header.described_rows(layout.start)
    found = described or header.grouped_rows(layout.start)
    if asked.header_rows and asked.header_rows != len(found):
        found, described = header.rows_around(layout.start, asked.header_rows), range(0)
    if not found:
        return layout
    layout = replace(find_layout(sample, True, found.start), height=len(found))
    if described:
        return replace(layout, descriptions=tuple(map(str.strip, rows[found.start + 1])))
    return replace(layout, names=header.joined_names(found))


class _Header:
    def __init__(self, sample: RowSample, merges: Merges, highest: int) -> None:
        self._sample, self._highest = sample, highest
        self._merges: list[list[int]] = merges.tolist()

    def described_rows(self, top: int) -> range:
        """Find a header as Qualtrics writes it: names, then questions, then perhaps import ids."""
        names, questions, ids = [*self._sample.cells[top : top + 3], [], []][:3]
        if any(ids) and all(map(_IMPORT_ID.match, filter(None, ids))):
            return range(top, top + 3)
        # Without the ids, it shows in `Start Date` under `StartDate`.
        pairs = [pair for pair in zip(names, questions, strict=False) if pair[0] != pair[1]]
        respelt = sum(" " in text and name == text.replace(" ", "") for name, text in pairs)
        return range(top, top + 2) if 1 < respelt < len(pairs) else range(0)

    def grouped_rows(self, start: int) -> range:
        """Find the header that includes this row or ends just above it, if it has several rows."""
        if self._is_answer_row(start + 1):
            return range(start, start + 2)
        if start > self._highest and self._is_answer_row(start):
            return range(start - 1, start + 1)
        for anchor in (start, start - 1):
            rows = range(anchor, anchor + 1)
            while len(rows) < MAX_HEADER_ROWS and self._labels_the_next(rows[-1]):
                rows = range(rows.start, rows.stop + 1)
            while len(rows) < MAX_HEADER_ROWS and self._labels_the_next(rows.start - 1):
                rows = range(rows.start - 1, rows.stop)
            if len(rows) > 1:
                return range(rows.start, rows.stop + self._names_the_index(rows))
        return range(0)

    def rows_around(self, start: int, count: int) -> range:
        """Choose so many rows for the header. Those just above the start may have been titles."""
        filled, top = self._sample.filled, start
        while top > max(self._highest, start - count + 1) and filled[top - 1, 1:].any():
            top -= 1
        if top + count > len(filled):
            raise WorkbenchError(f"it ends before its header of {count} rows does.")
        return range(top, top + count)

    def joined_names(self, rows: range) -> tuple[str, ...]:
        """Join each column's labels from the top down, as in `Spring Units`."""
        written = [self._sample.rows[row] for row in rows]
        width = max(map(len, written))
        cells = [[*map(str.strip, row), *[""] * (width - len(row))] for row in written]
        if is_survey := self._is_answer_row(rows[-1]):
            parts = ["" if cell in _ANSWER_WORDS else cell for cell in cells[-1]]
        else:
            parts = cells[-1]
        named = np.array([[bool(cell) for cell in row] for row in cells])
        for level, row in enumerate(rows[:-1]):
            higher = np.flatnonzero(named[:level].any(axis=0)).tolist()
            below = np.asarray(named[level + 1 :].any(axis=0))
            for span in list(self._spans(row, cells[level], below, higher, left=0)):
                cells[level][span.start : span.stop] = [cells[level][span.start]] * len(span)
        return tuple(
            (" - " if is_survey else " ").join(_without_repeats(labels))
            for labels in zip(*cells[:-1], parts, strict=True)
        )

    def _names_the_index(self, rows: range) -> bool:
        """Whether the next row only names the first columns, as pandas writes an index."""
        below = self._sample.filled[rows.stop :]
        width = int(self._sample.filled[rows.start : rows.stop].any(axis=0).argmax())
        is_lone = np.asarray(below[:, :width].all(axis=1) & ~below[:, width:].any(axis=1))
        return bool(width and len(rows) < MAX_HEADER_ROWS and is_lone[0] and is_lone.sum() == 1)

    def _is_answer_row(self, row: int) -> bool:
        """Whether it is SurveyMonkey's second row, which is empty under the respondent's id."""
        cells = self._sample.cells
        if row >= len(cells) or cells[row][0] or not cells[row - 1][0]:
            return False
        words = [place for place, cell in enumerate(cells[row]) if cell in _ANSWER_WORDS]
        recurs = any(other[at] in _ANSWER_WORDS for other in cells[row + 1 :] for at in words)
        return bool(words) and not recurs

    def _labels_the_next(self, upper: int) -> bool:
        """Whether a row's cells label groups of the names in the next row."""
        sample, lower = self._sample, upper + 1
        if upper < self._highest or lower >= sample.in_use[-1] or sample.is_preamble(upper):
            return False
        labels, names = sample.cells[upper], sample.cells[lower]
        used = np.asarray(sample.filled[lower:].any(axis=0))
        spans = self._spans(upper, labels, used, (), sample.left)
        under = (_without_repeats(names[span.start : span.stop]) for span in spans)
        groups = [group for group in under if 1 < len(group) == len(set(group))]
        is_lone = sample.filled[upper].sum() == 1
        is_title = bool(labels[0]) or len(" ".join(labels).split()) > _LONGEST_LONE_LABEL
        if not groups or (is_lone and is_title):
            return False
        own = [merge for merge in self._merges if merge[0] == upper]
        if any(bottom > lower for _, _, bottom, _ in own):
            return True
        if not sample.holds_names(lower):
            return False
        is_repeated = len({name for group in groups for name in group}) < sum(map(len, groups))
        if not sample.value_columns(lower).any():
            return is_repeated and not sample.recurring_cells(lower)
        completes = (sample.filled[upper] & ~sample.filled[lower] & used).any()
        if is_repeated or completes:
            return True
        # The names would do by themselves, so the row above must be unlike a title.
        are_all_groups = len(groups) == sample.filled[upper].sum()
        return bool(are_all_groups and (own or (len(groups) > 1 and not labels[0])))

    def _spans(
        self, row: int, labels: list[str], used: Mask, stops: Sequence[int], left: int
    ) -> Iterator[range]:
        """Yield the columns that each label covers: those merged with it, or else those up to the
        next label, unused column or stop. `labels` starts at the column `left`."""
        merged = [
            range(first - left, min(last - left, len(labels)))
            for top, first, _, last in self._merges
            if top == row and last - first > 1 and 0 <= first - left < len(labels)
        ]
        if merged:
            yield from (span for span in merged if labels[span.start])
            return
        start = 0
        for end in range(1, len(labels) + 1):
            goes_on = end < len(labels) and labels[end] in ("", labels[start]) and end not in stops
            if not (goes_on and used[end] and used[start]):
                if labels[start]:
                    yield range(start, end)
                start = end


def _without_repeats(cells: Sequence[str]) -> list[str]:
    """Drop the empty cells, and those that only repeat the one before."""
    return [cell for cell, _ in groupby(filter(None, cells))]
