"""Rows and cells that the file's reader found to be out of shape, or not to be data."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.checks.check import table_check
from workbench.checks.finding import Confidence, Finding, Flagged
from workbench.checks.fixes import Restating
from workbench.steps.columns import SetMeaning
from workbench.steps.rows import DeleteRows
from workbench.table.arrays import Array, Mask, joined, matches, same
from workbench.table.remarks import ERROR_VALUE, TOTAL_LABEL, Remark, RemarkKind
from workbench.table.table import Table
from workbench.wording import quoted


def _is_filled(text: Array) -> Mask:
    return matches(text, r"\S")


@dataclass(frozen=True)
class _Telling:
    confidence: Confidence
    title: str
    reason: str
    # Whether the remark's cell still shows the fault.
    stands: Callable[[Array], Mask] = _is_filled
    about: Literal["row", "cell"] = "row"
    deleting: Literal["fix", "offer", None] = None
    # A sentence for each row, with {} for the remark's count.
    detail: str = ""


_TELLINGS: dict[RemarkKind, _Telling] = {
    "short_row": _Telling(
        "likely",
        "Rows with too few cells",
        "The line ends early, so values may be missing or stand in the wrong column.",
        stands=lambda text: same(text, ""),
        detail="The line ends after cell {}, so values may be missing or in the wrong column.",
    ),
    "long_row": _Telling(
        "sure",
        "Rows with too many cells",
        "The line has more cells than the header, so values may stand in the wrong column. "
        "What was left over is kept in the last column.",
        detail="The line has {} cells, more than the header. The surplus is in the last column.",
    ),
    "extra_separator": _Telling(
        "possible",
        "Rows with a separator too many",
        "The line has an empty cell more than the others, so its values may have shifted right.",
    ),
    "swallowed_rows": _Telling(
        "likely",
        "Rows swallowed by a quote",
        "A stray quote seems to have pulled the next lines into this cell. "
        "Reading the file with the quotes set to none gives them back.",
        stands=lambda text: matches(text, r"[\r\n]"),
        about="cell",
    ),
    "unclosed_quote": _Telling(
        "likely",
        "Quotes that are never closed",
        "The cell opens a quote that is not closed, so the quote was read as part of the text.",
        stands=lambda text: matches(text, "^[\"']") & ~matches(text, r'^("[^"]*"[^"]*)+$'),
        about="cell",
    ),
    "error_cell": _Telling(
        "sure",
        "Spreadsheet errors",
        "A formula failed here, and left its error in place of a value.",
        stands=lambda text: matches(text, ERROR_VALUE),
        about="cell",
    ),
    "repeated_header": _Telling(
        "sure", "Repeated headers", "The row only repeats the column names.", deleting="fix"
    ),
    "units_row": _Telling(
        "likely",
        "A second header row",
        "The row has words or dashes where the others have numbers, like a row of units.",
        stands=lambda text: _is_filled(text) & ~matches(text, r"^\W*\d"),
        deleting="offer",
    ),
    "totals_row": _Telling(
        "likely",
        "Totals rows",
        "The row holds the sum of those above it, which would count everything twice.",
        deleting="fix",
    ),
    "labelled_total": _Telling(
        "likely",
        "Rows labelled as totals",
        "The row is labelled as a total, so it may count other rows twice.",
        stands=lambda text: matches(text, TOTAL_LABEL),
        deleting="offer",
    ),
    "footnote": _Telling(
        "likely", "Footnotes", "This is a note below the table, not a record.", deleting="fix"
    ),
    "thin_last_row": _Telling(
        "possible",
        "Nearly empty last rows",
        "The row is far emptier than those above it, and may be a note.",
        deleting="offer",
    ),
}


@table_check("structure")
def structure(table: Table) -> Iterator[Finding]:
    by_kind: dict[RemarkKind, list[Remark]] = defaultdict(list)
    for remark in table.remarks:
        if remark.kind in _TELLINGS and remark.column in table.by_id:
            by_kind[remark.kind].append(remark)
    # That a footnote is also a short row says nothing more.
    explained = np.empty(0, np.int64)
    for kind in sorted(by_kind, key=lambda kind: not _TELLINGS[kind].deleting):
        telling, parts = _TELLINGS[kind], []
        for remark in by_kind[kind]:
            part = _still_standing(table, remark, telling)
            if part.column is None and part.rows is not None:
                ids = part.rows
                part = part.subset(~np.isin(ids, explained))
                if telling.deleting and telling.confidence != "possible":
                    explained = np.append(explained, ids)
            parts.append(part)
        if parts := [part for part in parts if len(part)]:
            yield _finding(telling, parts)


@table_check("format")
def numbers_stored_as_text(table: Table) -> Iterator[Finding]:
    for remark in table.remarks:
        column = table.by_id.get(remark.column)
        if remark.kind == "numbers_as_text" and column and column.meaning.type == "text":
            yield Finding(
                "format",
                "likely",
                title="Numbers stored as text",
                reason=f"The file holds {quoted(column.name)} as text, though it is all numbers.",
                flagged=(Flagged(column.id, None),),
                fix=Restating(SetMeaning(columns=(column.name,), type="number")),
            )


def _still_standing(table: Table, remark: Remark, telling: _Telling) -> Flagged:
    ids = np.array(remark.rows, np.int64)
    positions = table.rows.find(ids)
    stands = positions >= 0
    stands[stands] = telling.stands(table.by_id[remark.column].text_at(positions[stands]))
    reasons = None
    if telling.detail:
        counts, index = np.unique(remark.counts, return_inverse=True)
        start, end = telling.detail.split("{}")
        sentences = joined(start, pa.array(counts).cast(pa.string()), end)
        reasons = pa.DictionaryArray.from_arrays(index.astype(np.int32), sentences)
    column = remark.column if telling.about == "cell" else None
    return Flagged(column, ids, reasons=reasons).subset(stands)


def _finding(telling: _Telling, parts: list[Flagged]) -> Finding:
    deletion = None
    if telling.deleting:
        ids = np.concatenate([part.rows for part in parts if part.rows is not None])
        parts, deletion = [Flagged(None, ids)], DeleteRows(rows=tuple(ids.tolist()))
    return Finding(
        "structure",
        telling.confidence,
        telling.title,
        telling.reason,
        tuple(parts),
        fix=Restating(deletion) if deletion and telling.deleting == "fix" else None,
        offer=deletion if telling.deleting == "offer" else None,
    )
