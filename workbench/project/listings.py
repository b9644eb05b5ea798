"""How a project and its findings show in a notebook and in a terminal."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.display import MAX_ROWS, Cell, Displayed, Listing, Marked, rest_note
from workbench.engine.finding import Finding
from workbench.engine.problem_counts import tally
from workbench.history.history import History
from workbench.project.checker import Checker
from workbench.table.arrays import Ints
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

FIRST_ROWS, PROBLEM_ROWS, MAX_COLUMNS = 5, 7, 40
# Showing a project must be quick, so a larger table is not checked unasked.
MAX_CELLS_TO_CHECK = 200_000


class Findings(Displayed, list[Finding]):
    """The findings on a table, the most pressing first."""

    def __init__(self, findings: Iterable[Finding], table: Table) -> None:
        super().__init__(findings)
        self._table = table

    def listing(self) -> Listing:
        rows: list[list[Cell]] = [
            [
                place,
                finding.confidence,
                finding.title,
                listed(finding.column_names(self._table), most=2) or "whole rows",
                finding.count,
                finding.fix.effect if finding.fix else "",
            ]
            for place, finding in enumerate(self[:MAX_ROWS])
        ]
        header = ("", "Confidence", "Problem", "Where", "Count", "Fix")
        return Listing(_count_of(self), header, rows, [rest_note(len(self))])


def project_listing(name: str, history: History, checker: Checker) -> Listing:
    """List the first rows and a few that have problems, with the problem cells marked."""
    table, steps = history.table, counted(len(history.current.steps), "step")
    is_quick = len(table) * len(table.columns) <= MAX_CELLS_TO_CHECK
    findings = checker.check(checker.skipped) if is_quick else checker.at_hand(history.current)
    ids = _rows_to_show(table, findings or ())
    marks, columns = _marks(findings or (), ids), table.columns[:MAX_COLUMNS]

    def cell(text: str, column: str | None, row: int | None) -> Cell:
        if not (found := marks.get((column, row))):
            return text
        return Marked(text, "\n".join(why for _, why in found), all(doubt for doubt, _ in found))

    texts = [column.text_at(table.rows.find(ids)).to_pylist() for column in columns]
    rows = [
        [
            cell(row_label(id), None, id),
            *(cell(text[place] or "", c.id, id) for c, text in zip(columns, texts, strict=True)),
        ]
        for place, id in enumerate(ids.tolist())
    ]
    hidden = len(table.columns) - len(columns)
    notes = [
        "Call check() to have its problems marked." if findings is None else _count_of(findings),
        "⚠ marks a problem and △ a possible one. Point at it for the reason." * bool(marks),
        f"{counted(hidden, 'column is', 'columns are')} not shown." * bool(hidden),
    ]
    header = ["row", *(cell(column.name, column.id, None) for column in columns)]
    title = f"{name}: {table.describe_size()}, {steps}"
    return Listing(title, header, rows, [" ".join(filter(None, notes))])


def _count_of(findings: Sequence[Finding]) -> str:
    if not findings:
        return "No problems found."
    return f"{counted(tally(findings).total(), 'problem')} in {counted(len(findings), 'finding')}."


def _rows_to_show(table: Table, findings: Sequence[Finding]) -> Ints:
    parts = (finding.flagged[0].rows for finding in findings)
    examples = dict.fromkeys(int(rows[0]) for rows in parts if rows is not None and len(rows))
    places = table.rows.find(list(examples))
    first = np.arange(min(FIRST_ROWS, len(table)))
    return table.rows.ids[np.union1d(first, places[places >= FIRST_ROWS][:PROBLEM_ROWS])]


def _marks(
    findings: Sequence[Finding], ids: Ints
) -> dict[tuple[str | None, int | None], list[tuple[bool, str]]]:
    """Map a column's id and a row's id to whether each finding there is in doubt, and why."""
    marks: dict[tuple[str | None, int | None], list[tuple[bool, str]]] = {}
    for finding in findings:
        for whole in finding.flagged:
            part = whole if whole.rows is None else whole.subset(np.isin(whole.rows, ids))
            rows = [None] if part.rows is None else part.rows.tolist()
            reasons = part.reason_texts(finding.reason).to_pylist()
            for row, why, fix in zip(rows, reasons, part.suggestion_texts(), strict=True):
                suggested = f" Suggested: {quoted(fix.as_py())}." if fix.is_valid else ""
                mark = finding.confidence == "possible", f"{finding.title}. {why}{suggested}"
                marks.setdefault((part.column, row), []).append(mark)
    return marks
