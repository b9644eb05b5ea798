"""The current problem's record, shown above the record that is best to compare it with."""

import re
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt

from workbench.gui.review.review import Review
from workbench.gui.state.display import CellRef
from workbench.gui.state.problems import Hit, Problems
from workbench.gui.widgets.records_table import RecordCell, RecordsTable
from workbench.prepare.suitable_columns import naming_column
from workbench.table.arrays import Ints, same
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.table import Table

ROW_HEIGHT = 22
MAX_COLUMNS = 16
MAX_CANDIDATES = 500
_LANE = "evidence"


class EvidenceTable(RecordsTable):
    def __init__(self, review: Review) -> None:
        super().__init__("The record and its evidence", ROW_HEIGHT)
        self._review = review
        self._columns: list[Column] = []
        self._rows: list[int] = []
        self._subject: object = None
        self.setFixedHeight(3 * ROW_HEIGHT + 2)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setMinimumWidth(96)
        self.doubleClicked.connect(self._visit)

    def refresh(self, hit: Hit | None) -> None:
        review = self._review
        row, problems = review.display.cell.row, review.document.problems
        self.setVisible(hit is not None and hit.row is not None)
        if hit is None or hit.row is None or row is None:
            review.document.jobs.abandon(_LANE)
            self._subject = None
            return
        subject = (row, hit.part.column, hit.finding.title, hit.reason, review.text)
        if subject == self._subject:
            return
        self._subject, table = subject, problems.table
        involved = involved_columns(hit, table)
        duplicate = next((other for other in hit.group[:2] if other != row), None)
        others = _telling_first(table, involved, [row, duplicate or row])
        self._columns = [*involved, *others][:MAX_COLUMNS]
        self._show(hit, table, row, duplicate)
        review.document.jobs.abandon(_LANE)
        # Under a gap, another row's value would read as the one to fill in.
        is_open_gap = hit.finding.kind == "gap" and not hit.suggestion
        if duplicate is None and hit.part.column and not is_open_gap:
            find = partial(similar_clean_row, hit, problems, involved, others[:8])
            show = partial(self._show, hit, table, row)
            review.document.jobs.run(_LANE, "Finding evidence", find, show)

    def _show(self, hit: Hit, table: Table, row: int, other: int | None) -> None:
        self._rows = [row] if other is None else [row, other]
        positions = table.rows.find(self._rows)
        texts = [column.text_at(positions).to_pylist() for column in self._columns]
        suggestions = {each.part.column: each.suggestion for each in hit.linked}
        own, compared = [], []
        for column, text in zip(self._columns, texts, strict=True):
            if hit.group:
                tints = (hit.finding.kind,) * 2 if text[0] != text[-1] else ("", "")
            else:
                # Green is for the suggested value, not for whatever the other row holds.
                other_tint = "good" if text[-1] == suggestions.get(column.id) else ""
                tints = (hit.finding.kind, other_tint) if column.id in suggestions else ("", "")
            own.append(RecordCell(text[0], tints[0]))
            compared.append(RecordCell(text[-1], tints[1], is_muted=not tints[1]))
        down = [f"Row {row_label(row)}"]
        if other is not None:
            down.append(f"{'Row' if hit.group else 'Like row'} {row_label(other)}")
        self.show_values([c.name for c in self._columns], down, [own, compared][: len(down)])
        self.horizontalScrollBar().setValue(0)

    def _visit(self, index: QModelIndex) -> None:
        self._review.display.go_to(
            CellRef(self._rows[index.row()], self._columns[index.column()].id)
        )


def involved_columns(hit: Hit, table: Table) -> list[Column]:
    """Return the flagged columns, those of the finding's rule, and those that its words name."""
    flagged = [each.part.column for each in (hit, *hit.linked) if each.part.column]
    ruled = (
        [table[n].id for n in hit.finding.rule.reads() if n in table] if hit.finding.rule else []
    )
    # The reason for duplicates names nearly every column.
    named = [] if hit.duplicates else _named_in(f"{hit.finding.title}. {hit.reason}", table)
    ids = dict.fromkeys([*flagged, *ruled, *named])
    return [table.by_id[id] for id in ids if id in table.by_id]


def _named_in(text: str, table: Table) -> list[str]:
    """Find the ids of the columns that a text names, leaving aside the values that it quotes."""
    # The longest goes first, so that "Center Director" does not name "Director" too.
    names = sorted((name for name in table.names if name in text), key=len, reverse=True)
    pattern = rf"“.*?”|(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"
    found = (words.strip("“”") for words in re.findall(pattern, text))
    return [table[name].id for name in found if name in names]


def similar_clean_row(
    hit: Hit, problems: Problems, involved: list[Column], others: list[Column]
) -> int | None:
    """Return the id of the most similar row that has no problem in the hit's column, provided that
    it holds the suggestion or shares a value that the finding is about."""
    table, column = problems.table, involved[0]
    here = table.rows.find([hit.row or 0])
    sound = (problems.layers[column.id].marks == 0) & ~column.missing
    wanted = [same(column.distinct, hit.suggestion)[column.codes]] if hit.suggestion else []
    is_related = False
    for agrees in (*wanted, *(other.codes == other.codes[here] for other in involved[1:4])):
        if (both := sound & agrees).any():
            sound, is_related = both, True
    if not is_related:
        return None
    candidates: Ints = np.flatnonzero(sound)
    start = max(0, int(np.searchsorted(candidates, here[0])) - MAX_CANDIDATES // 2)
    candidates = candidates[start : start + MAX_CANDIDATES]
    likeness = -np.abs(candidates - here) / len(table)
    for other in others:
        likeness += same(other.text_at(candidates), other.text_at(here)[0].as_py())
    return int(table.rows.ids[candidates[likeness.argmax()]])


def _telling_first(table: Table, involved: list[Column], rows: list[int]) -> list[Column]:
    """Order the other columns: the record's name, where the rows differ, and blanks last."""
    positions, name = table.rows.find(rows), naming_column(table.columns)

    def rank(column: Column) -> tuple[bool, bool, bool]:
        own, other = column.text_at(positions).to_pylist()
        is_id = column.meaning.role == "identifier"
        return column is not name, own == other or is_id, not own.strip()

    rest = (column for column in table.columns[: 5 * MAX_COLUMNS] if column not in involved)
    return sorted(rest, key=rank)
