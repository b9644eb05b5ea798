"""What checks keep from one scan to the next never changes what they find."""

import numpy as np
import pytest

import workbench
from tests.benchmarks.dirty_table import dirty_columns, write_dirty_table
from tests.support import project_of
from workbench.cleaning.duplicates import record_linkage
from workbench.engine.findings_file import finding_lines
from workbench.engine.scanner import Scanner


def lines(table):
    return [batch.to_pydict() for batch in finding_lines(Scanner().scan(table), table)]


@pytest.mark.parametrize("copied", [["zip"], ["city", "placed", "total"]])
def test_a_scan_after_an_edit_finds_what_a_first_scan_would(tmp_path, copied):
    write_dirty_table(tmp_path / "orders.csv", 4_000)
    table = workbench.open(tmp_path / "orders.csv").table
    before = lines(table)
    row = table["zip"].rows_with(table["zip"].counts >= 6)[:1]
    for column in table.only(copied).columns:
        edited = column.cells.replaced(row, column.text_at(np.array([3_000])))
        table = table.replacing(column.with_cells(edited))
    again = lines(table)
    for column in table.columns:
        column.cells.release()
    assert again == lines(table)
    assert again != before


def test_matches_are_searched_again_only_if_a_field_says_something_else(monkeypatch):
    columns = {name: cells.to_pylist() for name, cells in dirty_columns(200).items()}
    columns = {name: [*columns[name], columns[name][0]] for name in ("customer", "city", "amount")}
    columns["customer"][-1] = columns["customer"][0] + "x"
    project = project_of(**columns)
    searches, search = [], record_linkage.candidate_pairs
    monkeypatch.setattr(
        record_linkage, "candidate_pairs", lambda *a: searches.append(1) or search(*a)
    )

    def matched():
        return record_linkage.match_records(project.table).groups().positions.tolist()

    assert matched() == [0, 200]
    project.apply({"step": "recase", "columns": ["customer"], "case": "upper"})
    assert (matched(), len(searches)) == ([0, 200], 1)
    other = {columns["customer"][-1].upper(): "WYN QUILL"}
    project.apply({"step": "replace_values", "columns": ["customer"], "mapping": other})
    assert (matched(), len(searches)) == ([], 2)
