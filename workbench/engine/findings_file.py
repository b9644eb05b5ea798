"""The exported list of findings, which has a line for each flagged cell."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.grouping import renumbered
from workbench.engine.finding import Finding, Flagged
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.table import Table

FINDINGS_SCHEMA = pa.schema(
    {
        "row": pa.int64(),
        "column": pa.string(),
        "kind": pa.string(),
        "confidence": pa.string(),
        "value": pa.string(),
        "suggestion": pa.string(),
        "group": pa.int64(),
        "reason": pa.string(),
        "fix": pa.string(),
        "probability": pa.float64(),
        "left_open": pa.bool_(),
    }
)


def finding_lines(findings: Iterable[Finding], table: Table) -> Iterator[pa.RecordBatch]:
    groups_used = 0
    for finding in findings:
        for part in finding.flagged:
            count = len(part)
            column = table.by_id[part.column] if part.column else None
            name = finding.absent_column if column is None else column.name
            values = pa.repeat(NO_TEXT, count)
            if column is not None and part.rows is not None:
                values = column.text_at(table.rows.find(part.rows))
            groups = pa.nulls(count, pa.int64())
            if part.groups is not None and count:
                groups = renumbered(part.groups) + groups_used + 1
                groups_used = int(groups.max())
            yield pa.record_batch(
                [
                    pa.nulls(count, pa.int64()) if part.rows is None else part.rows,
                    pa.repeat(name or NO_TEXT, count),
                    pa.repeat(finding.kind, count),
                    pa.repeat(finding.confidence, count),
                    values,
                    part.suggestion_texts(),
                    groups,
                    part.reason_texts(finding.reason),
                    _fix_effects(finding, part),
                    finding.probabilities_in(part).round(3),
                    pa.repeat(finding.left_open, count),
                ],
                schema=FINDINGS_SCHEMA,
            )


def _fix_effects(finding: Finding, part: Flagged) -> Array:
    """Give each cell the effect of its fix, or null if the cell has no suggestion."""
    effect = finding.fix.effect if finding.fix else NO_TEXT
    if part.column is None or part.rows is None:
        return pa.repeat(effect, len(part))
    return pc.if_else(part.suggestion_texts().is_valid(), effect, NO_TEXT)
