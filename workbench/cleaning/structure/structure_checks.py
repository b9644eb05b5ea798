"""The checks that report the reader's remarks: ragged rows, bad quotes, totals and notes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.cleaning.structure.non_records import RemoveNonRecords
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.engine.fix import Restating
from workbench.engine.step import Step
from workbench.table.arrays import Array, Ints, Mask, joined, matches, same
from workbench.table.remarks import ERROR_VALUE, TOTAL_LABEL, Remark, RemarkKind
from workbench.table.table import Table
from workbench.transform.columns import SetMeaning
from workbench.transform.rows import DeleteRows
from workbench.wording import quoted


def _is_filled(text: Array) -> Mask:
    return matches(text, r"\S")


@dataclass(frozen=True)
class _FindingTemplate:
    """How one kind of reader's remark is reported as a finding."""

    confidence: Confidence
    title: str
    reason: str
    # This tests whether the remark's cell still shows the fault.
    persists: Callable[[Array], Mask] = _is_filled
    about: Literal["row", "cell"] = "row"
    deleting: Literal["fix", "offer", None] = None
    # If set, this is the sentence for each row, with {} for the remark's count.
    detail: str = ""


_TEMPLATES: dict[RemarkKind, _FindingTemplate] = {
    "short_row": _FindingTemplate(
        "likely",
        "Rows with too few cells",
        "The line ends early, so values may be missing or stand in the wrong column.",
        persists=lambda text: same(text, ""),
        detail="The line ends after cell {}, so values may be missing or in the wrong column.",
    ),
    "long_row": _FindingTemplate(
        "sure",
        "Rows with too many cells",
        "The line has more cells than the header, so values may stand in the wrong column. "
        "What was left over is kept in the last column.",
        detail="The line has {} cells, more than the header. The surplus is in the last column.",
    ),
    "extra_separator": _FindingTemplate(
        "possible",
        "Rows with a separator too many",
        "The line has an empty cell more than the others, so its values may have shifted right.",
    ),
    "swallowed_rows": _FindingTemplate(
        "likely",
        "Rows swallowed by a quote",
        "A stray quote seems to have pulled the next lines into this cell. "
        "Reading the file with the quotes set to none gives them back.",
        persists=lambda text: matches(text, r"[\r\n]"),
        about="cell",
    ),
    "unclosed_quote": _FindingTemplate(
        "likely",
        "Quotes that are never closed",
        "The cell opens a quote that is not closed, so the quote was read as part of the text.",
        persists=lambda text: matches(text, "^[\"']") & ~matches(text, r'^("[^"]*"[^"]*)+$'),
        about="cell",
    ),
    "error_cell": _FindingTemplate(
        "sure",
        "Spreadsheet errors",
        "A formula failed here, and left its error in place of a value.",
        persists=lambda text: matches(text, ERROR_VALUE),
        about="cell",
    ),
    "repeated_header": _FindingTemplate(
        "sure", "Repeated headers", "The row only repeats the column names.", deleting="fix"
    ),
    "units_row": _FindingTemplate(
        "likely",
        "A second header row",
        "The row has words or dashes where the others have numbers, like a row of units.",
        persists=lambda text: _is_filled(text) & ~matches(text, r"^\W*\d"),
        deleting="offer",
    ),
    "totals_row": _FindingTemplate(
        "likely",
        "Totals rows",
        "The row holds the sum or mean of other rows, which would count them twice.",
        deleting="fix",
    ),
    "closing_total": _FindingTemplate(
        "likely",
        "Rows labelled as totals",
        "The last row is labelled as a total, but does not hold the sum of those above it.",
        persists=lambda text: matches(text, TOTAL_LABEL),
        deleting="offer",
    ),
    "labelled_total": _FindingTemplate(
        "likely",
        "Rows labelled as totals",
        "The row is labelled as a total, so it may count other rows twice.",
        persists=lambda text: matches(text, TOTAL_LABEL),
        deleting="offer",
    ),
    "footnote": _FindingTemplate(
        "likely", "Footnotes", "This is a note below the table, not a record.", deleting="fix"
    ),
    "closing_note": _FindingTemplate(
        "likely",
        "Last rows that read as notes",
        "The row has a single cell, and reads as a note below the table.",
        deleting="offer",
    ),
    "thin_last_row": _FindingTemplate(
        "possible",
        "Nearly empty last rows",
        "The row is far emptier than those above it, and may be a note.",
        deleting="offer",
    ),
}
# In a table that is known to have totals or notes, these are no longer in doubt.
_CONFIRMED_KINDS: dict[RemarkKind, RemarkKind] = {
    "closing_total": "totals_row",
    "closing_note": "footnote",
}


@table_check("structure")
def structure(table: Table) -> Iterator[Finding]:
    by_kind: dict[RemarkKind, list[Remark]] = defaultdict(list)
    kinds = {remark.kind for remark in table.remarks}
    for remark in table.remarks:
        if remark.kind in _TEMPLATES and remark.column in table.by_id:
            confirmed = _CONFIRMED_KINDS.get(remark.kind)
            by_kind[confirmed if confirmed and confirmed in kinds else remark.kind].append(remark)
    # A row that is reported as a footnote is not reported as a short row too.
    explained = np.empty(0, np.int64)
    for kind in sorted(by_kind, key=lambda kind: not _TEMPLATES[kind].deleting):
        template, parts = _TEMPLATES[kind], []
        for remark in by_kind[kind]:
            part = _still_faulty(table, remark, template)
            if part.column is None and part.rows is not None:
                ids = part.rows
                part = part.subset(~np.isin(ids, explained))
                if template.deleting and template.confidence != "possible":
                    explained = np.append(explained, ids)
            parts.append(part)
        if parts := [part for part in parts if len(part)]:
            yield _finding(table, kind, parts)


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


def _still_faulty(table: Table, remark: Remark, template: _FindingTemplate) -> Flagged:
    ids = np.array(remark.rows, np.int64)
    positions = table.rows.find(ids)
    persists = positions >= 0
    persists[persists] = template.persists(table.by_id[remark.column].text_at(positions[persists]))
    reasons = None
    if template.detail:
        counts, index = np.unique(remark.counts, return_inverse=True)
        start, end = template.detail.split("{}")
        sentences = joined(start, pa.array(counts).cast(pa.string()), end)
        reasons = pa.DictionaryArray.from_arrays(index.astype(np.int32), sentences)
    column = remark.column if template.about == "cell" else None
    return Flagged(column, ids, reasons=reasons).subset(persists)


def _removal(table: Table, kind: RemarkKind, ids: Ints) -> Step:
    """Remove by a rule if one takes just these rows, so that a recipe finds such rows again."""
    positions = np.sort(table.rows.find(ids))
    if kind == "thin_last_row":
        return DeleteRows(rows=tuple(ids.tolist()))
    if kind == "labelled_total":
        labelled = (remark for remark in table.remarks if remark.kind == kind)
        column = next(table.by_id[each.column] for each in labelled if each.column in table.by_id)
        labels = column.text_at(positions).unique().to_pylist()
        rule = RemoveNonRecords.of_labels(column.name, labels)
        is_exact = "" not in labels and np.array_equal(rule.positions(table), positions)
        return rule if is_exact else DeleteRows(rows=tuple(ids.tolist()))
    rule = RemoveNonRecords.of_kind(kind, table)
    is_exact = np.array_equal(rule.positions(table), positions)
    return rule if is_exact else rule.changed(only_rows=tuple(ids.tolist()))


def _finding(table: Table, kind: RemarkKind, parts: list[Flagged]) -> Finding:
    template, deletion = _TEMPLATES[kind], None
    if template.deleting:
        ids = np.concatenate([part.rows for part in parts if part.rows is not None])
        parts, deletion = [Flagged(None, ids)], _removal(table, kind, ids)
    return Finding(
        "structure",
        template.confidence,
        template.title,
        template.reason,
        tuple(parts),
        fix=Restating(deletion) if deletion and template.deleting == "fix" else None,
        offer=deletion if template.deleting == "offer" else None,
    )
